import runpy
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
INPUTS = {
    "book": "book",
    "check": "check",
    "impact": "impact",
    "posterior": "run",
    "stylised_facts": "run",
    "surface": "surface",
}


@pytest.fixture
def execute(monkeypatch):
    def call(script, *arguments):
        monkeypatch.setattr(sys, "argv", [str(script), *map(str, arguments)])
        runpy.run_path(str(script), run_name="__main__")

    return call


@pytest.mark.parametrize("script", sorted(ROOT.glob("analysis/*.py")), ids=lambda path: path.stem)
def test_each_analysis_script_writes_its_figures(script, files, execute, tmp_path):
    source = shutil.copy(files[INPUTS[script.stem]], tmp_path / "a.h5")
    execute(script, source)
    figures = list(tmp_path.glob("a-*.pdf"))
    assert figures
    for figure in figures:
        assert figure.read_bytes().startswith(b"%PDF")
        with Image.open(figure.with_suffix(".png")) as picture:
            assert picture.convert("L").getextrema()[0] < 100  # it is not blank
    if script.stem == "book":
        with Image.open(tmp_path / "a-book.gif") as animation:
            assert animation.n_frames == 41
    assert not list(tmp_path.glob(".*"))


def test_the_thesis_is_reproduced_in_miniature(series, execute, tmp_path, capsys):
    execute(ROOT / "scripts" / "reproduce_thesis.py", series, "--quick", "--out", tmp_path)
    tables = (tmp_path / "tables.md").read_text("utf-8")
    assert (tables.count("### Table"), tables.count("\n| pmc")) == (5, 10)
    assert tables.count("\n| rejection") == tables.count("\n| nelder-mead") == 6
    assert "| true value | 1 | 1.5 | 0.5 | 1 | 100 | 1.5 |" in tables
    assert "Comparison of 22 results" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "table7-stylised-facts.pdf").exists()
    assert "Took" in capsys.readouterr().out
