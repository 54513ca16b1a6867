import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import slob
from slob.results.hdf5 import read_tree

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "mpi: CI repeats it on Open MPI")


@pytest.fixture(scope="session")
def golden():
    return json.loads((Path(__file__).parent / "data" / "golden.json").read_text())


@pytest.fixture(scope="session")
def market():
    if not os.environ.get("SLOB_MARKET_DATA"):
        pytest.skip("SLOB_MARKET_DATA is unset: it names the folder of real market files")
    return Path(os.environ["SLOB_MARKET_DATA"]).resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs the real command: alone, or on that many MPI ranks."""

    def run(*arguments, ranks=0, status=0, **options):
        done = subprocess.run(
            command(*arguments, ranks=ranks), capture_output=True, text=True, timeout=240, **options
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def launcher(ranks):
    """SLOB_MPIRUN names another launcher than the `mpich` wheel's, with its options."""
    mpirun = os.environ.get("SLOB_MPIRUN") or str(Path(sys.executable).with_name("mpirun"))
    return [*shlex.split(mpirun), "-n", str(ranks)] if ranks else []


def command(*arguments, ranks=0):
    return [*launcher(ranks), sys.executable, "-m", "slob", *map(str, arguments)]


@pytest.fixture(scope="session", name="command")
def command_fixture():
    return command


@pytest.fixture(scope="session", name="launcher")
def launcher_fixture():
    return launcher


@pytest.fixture(scope="session")
def series(tmp_path_factory):
    """A short simulated path of `slob`, in a file that knows its parameters."""
    path = tmp_path_factory.mktemp("series") / "series.h5"
    slob.simulate("slob", T=300, seed=1, out=path, quiet=True)
    return path


@pytest.fixture(scope="session")
def same_result():
    """Asserts that two result files agree bit for bit, but for their names and writers."""

    def compare(first, second):
        trees = [read_tree(Path(path)) for path in (first, second)]
        for tree in trees:
            assert tree["finished"]
            del tree["command"], tree["writer"]
        np.testing.assert_equal(*trees)

    return compare


@pytest.fixture(scope="session")
def count_stops():
    """Resumes a job until it ends, or 100 times, and counts its stops. `look` runs after each."""

    def count(resume, look=lambda: None):
        for stops in range(100):
            try:
                resume()
            except slob.Interrupted:
                look()
            else:
                return stops
        return 100

    return count


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    """Arguments that calibrate tests/data/walk.py, in about 200 calls of the model."""
    prices = tmp_path_factory.mktemp("walk") / "prices.h5"
    slob.simulate("arma", T=60, phi=0, theta=0, seed=1, out=prices, quiet=True)
    model = f"{Path(__file__).parent / 'data' / 'walk.py'}:walk"
    sampler = "--distance madwe --particles 200 --max-simulations 51200 --seed 3"
    return [str(prices), "--model", model, *sampler.split()]


@pytest.fixture(scope="session")
def unbroken_walk(cli, walk, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken") / "run.h5"
    cli("calibrate", *walk, "--out", out)
    return out


@pytest.fixture(scope="session")
def until():
    """Waits for a condition, and gives its value."""

    def wait(condition, seconds=240):
        limit = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < limit, "waited in vain"
            time.sleep(0.1)
        return value

    return wait


@pytest.fixture(scope="session")
def has_progress():
    """Whether a file is a checkpoint with some work in it."""

    def check(path):
        return path.exists() and read_tree(path, deep=False).get("progress", "0")[0] != "0"

    return check


@pytest.fixture
def start():
    """Starts a command in a process group of its own, as a shell would, with further variables."""
    started = []

    def run(words, **variables):
        # A shell's background job, as this test run may be, inherits a Ctrl-C that is ignored.
        words = ["env", "--default-signal=INT", *(f"{n}={v}" for n, v in variables.items()), *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(words, stdin=subprocess.DEVNULL, process_group=0, **pipes))
        return started[-1]

    yield run
    for process in started:
        with process, suppress(ProcessLookupError):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="session")
def needs_root():
    """Skips unless namespaces can be made and these programs exist. In CI it fails instead."""

    def require(*programs):
        script = f"PATH=$PATH:/usr/sbin:/sbin; unshare -n -m which unshare {' '.join(programs)}"
        if subprocess.run(["sh", "-c", script], capture_output=True).returncode:
            reason = f"needs root, for {', '.join(['unshare', *programs])}: see .ci/run"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return require


@pytest.fixture(scope="session")
def signed_bars():
    """401 five-minute bars, whose returns are half noise and half a concave function of flow."""
    import pandas as pd

    rng = np.random.default_rng(1)
    volume = np.round(rng.lognormal(6, 0.5, 401))
    flow = np.round(volume * rng.uniform(-0.6, 0.6, 401))
    returns = 4e-5 * np.sign(flow) * np.abs(flow) ** 0.6 + 8e-4 * rng.standard_normal(401)
    times = pd.date_range("2024-03-05", periods=401, freq="5min")
    close = 100 * np.exp(returns.cumsum())
    return pd.DataFrame({"time": times, "close": close, "volume": volume, "signed_flow": flow})


@pytest.fixture(scope="session")
def flob_run(signed_bars, tmp_path_factory):
    """The file of a small calibration of flob to the first half of `signed_bars`."""
    path = tmp_path_factory.mktemp("flob") / "run.h5"
    slob.calibrate(signed_bars, "flob", holdout=0.5, particles=50, seed=1, out=path, quiet=True)
    return path
