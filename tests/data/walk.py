"""A user's model for the tests of clusters. Its environment can make it slow, or make it fail."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

import slob
from slob import native
from slob.parallel.launch import launched


def misbehave():
    rank = launched()[1]
    if folder := os.environ.get("WALK_NOTES"):
        most = max(pool["num_threads"] for pool in threadpool_info())
        Path(folder, f"rank-{rank}").write_text(f"{native.instruction_set()} {most}")
        with suppress(FileExistsError):
            Path(folder, f"pid-{rank}").symlink_to(f"/proc/{os.getpid()}")
    if os.environ.get("WALK_FAULTY_RANK") in (str(rank), "all"):
        Path(os.environ["WALK_NOTES"], "fault").touch()
        if os.environ["WALK_FAULT"] == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise ArithmeticError("the walk tripped")
    if "SLURM_RESTART_COUNT" not in os.environ:
        time.sleep(float(os.environ.get("WALK_SECONDS", 0)))


@slob.model(sigma=(0.001, 0.1))
def walk(rng, T, p0, sigma):
    misbehave()
    steps = sigma[:, None] * rng.standard_normal((len(sigma), T + 1))
    return p0[:, None] * np.exp(steps.cumsum(axis=1) - steps[:, :1])
