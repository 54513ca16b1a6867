"""Tells whether a launcher started this process, and makes functions work under one."""

import functools
import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

# Where each launcher puts the number of processes and this one's rank. An mpirun inside a
# SLURM job leaves SLURM's variables set too, so those come last.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)


def launched() -> tuple[int, int]:
    """How many processes a launcher started (0 without one), and which of them this is."""
    for size, rank in _LAUNCHERS:
        if size in os.environ:
            # One task of srun's, or its interactive shell, needs no MPI and may use its cores.
            alone = os.environ[size] == "1" or "SLURM_PTY_PORT" in os.environ
            if alone and size.startswith("SLURM"):
                break
            return int(os.environ[size]), int(os.environ.get(rank, 0))
    return 0, 0


def collective(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Under MPI the root runs `function` while the others work for it; all get its outcome."""

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        if launched()[0] < 2:
            return function(*args, **kwargs)
        from slob.parallel.world import join

        return join().lead(functools.partial(function, *args, **kwargs))

    return call
