"""The random numbers of a path, which depend on its seed and its number alone."""

import numpy as np

from slob.arrays import Floats, Integers
from slob.models.compiled import kernels


def draw_normals(seed: int, paths: Integers, count: int) -> Floats:
    """The first `count` standard normals of each path."""
    normals = np.empty((len(paths), count))
    kernels().draw_normals(seed, paths, kernels().Stream.DRIFT, normals)
    return normals


def draw_waits(seed: int, path: int, alpha: float, steps_per_bar: float, steps: int) -> Floats:
    """The waits between resets, in bars, up to the first that outlasts the path."""
    if alpha == 0:
        return np.empty(0)
    count = 8 + int(1.2 * steps / max(alpha * steps_per_bar, 1))
    while True:
        waits = np.empty(count)
        kernels().draw_waits(seed, path, waits)
        waits *= alpha
        resets = len(reset_steps(waits, steps_per_bar, steps))
        if resets < count:
            return waits[: resets + 1]
        count *= 2


def reset_steps(waits: Floats, steps_per_bar: float, steps: int) -> Integers:
    """Which of the steps 1, 2, ... are resets: each comes after a wait's whole steps."""
    resets = np.cumsum(np.floor(waits * steps_per_bar) + 1)
    return resets[resets <= steps].astype(np.int64)
