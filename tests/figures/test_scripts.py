import runpy
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

import slob

ROOT = Path(__file__).parents[2]
INPUTS = {
    "book": "book",
    "check": "check",
    "flow": "flob",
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


def row_of(tables, number, technique):
    """The means in one row of one of the script's tables, by column."""
    lines = tables.split(f"### Table {number}")[1].splitlines()
    headings, cells = (
        [cell.strip() for cell in line.split("|")[2:-3]]
        for line in (lines[2], next(each for each in lines if each.startswith(f"| {technique}")))
    )
    return {name: float(cell.split()[0]) for name, cell in zip(headings, cells, strict=True)}


def test_the_thesis_is_reproduced_in_miniature(execute, tmp_path, capsys):
    # These prices stand in for the thesis's, whose published σ/√D is 0.30.
    prices = slob.simulate("lob", T=400, D=1.79, sigma=0.401, seed=1, out=tmp_path / "prices.csv")
    execute(ROOT / "scripts" / "reproduce_thesis.py", prices.path, "--quick", "--out", tmp_path)
    tables = (tmp_path / "tables.md").read_text("utf-8")
    for number, name, truth, allowance in [
        (3, "phi", 0.7, 0.1),
        (3, "sigma", 0.01, 0.002),
        (4, "σ/√D", 1.5, 0.15),
        (6, "σ/√D", 0.3, 0.045),
        (7, "σ/√D", 0.3, 0.045),
    ]:
        assert abs(row_of(tables, number, "pmc, bbwm")[name] - truth) < allowance, (number, name)
        assert abs(row_of(tables, number, "prior mean")[name] - truth) > allowance, (number, name)
    assert (tables.count("### Table"), tables.count("\n| pmc")) == (5, 10)
    assert tables.count("\n| rejection") == tables.count("\n| nelder-mead") == 6
    assert "| true value | 1 | 1.5 | 0.5 | 1 | 100 | 1.5 |" in tables
    assert "Comparison of 22 results" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "table7-stylised-facts.pdf").exists()
    assert "Took" in capsys.readouterr().out
