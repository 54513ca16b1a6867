import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import slob
from slob.results.hdf5 import read_tree

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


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
