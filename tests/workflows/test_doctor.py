import slob
from slob import native
from slob.cli.main import run


def test_alone_it_names_the_processor_and_the_library_and_leaves_nothing(tmp_path):
    found = slob.doctor(tmp_path)
    assert found["instruction_set"] == native.instruction_set()
    assert "MPI" in found["mpi_library"]
    assert (found["ranks"], found["launcher_matches"], found["write_problem"]) == (1, None, None)
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_fails_after_the_rest_is_shown(tmp_path, capsys):
    assert run(["doctor", str(tmp_path / "nowhere")]) == 2
    printed = capsys.readouterr()
    assert "Instruction set" in printed.out
    assert "There is no folder" in printed.err
