"""Runs the commands and examples of the README and the manual, on a small budget."""

import glob
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slob
from slob import defaults
from slob.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Blocks marked bash set things up or need a cluster; tests/hpc runs those scripts.
BLOCK = re.compile(r"^```(sh|python) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
HELD = (
    "nu=5 steepness=0.05 J_slow=0.01 a=0 b=0 bounce=0 k=0 dof=30"  # so that flob's report is quick
)
RUNNABLE = [page for page in PAGES if re.search(r"^(slob|import) ", page.read_text(), re.MULTILINE)]


@pytest.fixture(scope="module")
def desk(tmp_path_factory, signed_bars):
    """The files that the manual supposes its reader has."""
    folder = tmp_path_factory.mktemp("desk")
    mid = slob.simulate("svlob", T=299, sigma=0.05, tick=0.01, seed=1).prices[0]
    times = pd.date_range("2024-03-08 09:30", periods=len(mid), freq="min")
    quotes = pd.DataFrame({"time": times, "bid": mid - 0.01, "ask": mid + 0.01})
    for name in ("exports", "runs"):
        (folder / name).mkdir()
    for name in ("prices.csv", "quotes.csv.gz", "exports/XYZ.csv.gz"):
        quotes.to_csv(folder / name, index=False)
    signed_bars[:121].to_csv(folder / "klines.csv", index=False)
    for seed in (1, 2):
        options = {"particles": 50, "max_simulations": 1000, "seed": seed}
        slob.calibrate(mid, out=folder / "runs" / f"{seed}.h5", **options)
    return folder


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, desk, cli, tmp_path, monkeypatch):
    shutil.copytree(desk, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(defaults, "SIMULATIONS_PER_PARTICLE", 2)
    text = page.read_text()
    if "--out run.h5" not in text:
        shutil.copy("runs/1.h5", "run.h5")
    for language, file_name, code in BLOCK.findall(text):
        if file_name:
            Path(file_name).write_text(code)
        elif language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                words = shlex.split(line, comments=True)
                words = [found for word in words for found in glob.glob(word) or [word]]  # noqa: PTH207
                # Tempering has no result on so small a budget.
                if "calibrate" in words and "klines.csv" in words:
                    words += ["--particles", "50", "--max-simulations", "50000", "--seed", "1"]
                    words += [f"--set={each}" for each in HELD.split()]
                if words[0] == "mpirun":
                    cli(*words[4:], "--max-simulations", 2000, ranks=int(words[2]))
                elif words[0] == "slob":
                    assert run(words[1:]) == 0, line
                else:
                    assert (ROOT / words[1]).is_file(), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\D\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_garch_example_is_short_and_makes_garch(tmp_path):
    _, name, code = BLOCK.search((ROOT / "docs" / "own-model.md").read_text()).groups()
    assert len(code.splitlines()) < 30
    (tmp_path / name).write_text(code)
    values = {"sigma": 0.002, "persistence": 0.8, "reaction": 0.125}
    made = slob.simulate(f"{tmp_path / name}:garch", 100, T=4000, seed=1, **values)
    found = slob.summaries(np.diff(np.log(made.prices)))
    a, b = 0.1, 0.7
    assert found["std"].mean() == pytest.approx(0.002, rel=0.01)
    assert found["sq_acf1"].mean() == pytest.approx(
        a + a * a * b / (1 - 2 * a * b - b * b), abs=0.01
    )
