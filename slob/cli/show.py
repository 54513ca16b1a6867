"""`slob show`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slob.cli import options as o
from slob.cli.output import print_json
from slob.errors import InputError


def show(
    files: Annotated[list[Path], Argument(metavar="FILE.h5...", help="Finished or in progress.")],
    csv: Annotated[bool, Option("--csv", help="Print CSV, with a row for each file.")] = False,
    json: o.Json = False,
) -> None:
    """Print a result, or put many in one table."""
    from slob.cli.tables import print_comparison, print_result
    from slob.results.load import load
    from slob.workflows.show import as_csv, rows_of

    if csv and json:
        raise InputError("Choose one of --csv and --json.")
    if csv:
        print(as_csv(rows_of(map(load, files))), end="")
    elif len(files) == 1:
        print_result(load(files[0]), as_json=json)
    elif json:
        print_json({"runs": [load(file).summary() for file in files]})
    else:
        print_comparison([load(file).summary() for file in files])
