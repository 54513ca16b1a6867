from slob.cli.main import main

main()
