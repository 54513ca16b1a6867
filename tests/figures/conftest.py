from dataclasses import replace

import numpy as np
import pytest

import slob

QUICK = {"distance": "bbwm", "particles": 40, "max_simulations": 600, "seed": 1, "quiet": True}


@pytest.fixture(scope="session")
def files(tmp_path_factory, series, flob_run):
    """A small result file of each kind."""
    folder = tmp_path_factory.mktemp("results")
    names = "book", "run", "points", "surface", "check", "impact"
    made = {name: folder / f"{name}.h5" for name in names}
    slob.simulate("svlob", 5, T=40, density=True, seed=1, out=made["book"], quiet=True)
    two = {"D": 1, "mu": 1, "alpha": 100}
    slob.calibrate(series, fixed=two, out=made["run"], **QUICK)
    slob.calibrate(series, "arma", method="nelder-mead", starts=1, out=made["points"], **QUICK)
    grid = {"distance": "bbwm", "points": 4, "replicates": 1, "seed": 1, "quiet": True}
    slob.surface(series, ["sigma", "nu"], out=made["surface"], **grid)
    slob.check(model="arma", T=60, trials=20, out=made["check"], **QUICK | {"distance": "madwe"})
    slob.impact("lob", size=[1, 2], bars=3, after=3, seed=1, out=made["impact"], quiet=True)
    return made | {"flob": flob_run}


@pytest.fixture(scope="session")
def run(files):
    return slob.load(files["run"])


@pytest.fixture(scope="session")
def lopsided(run):
    """Nearly all of the weight is on the particles whose nu is under its median."""
    weights = np.where(run.values["nu"] < np.median(run.values["nu"]), 1, 1e-6)
    return replace(run, weights=weights / weights.sum())
