"""The volume that an order trades in each bar."""

import os
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats
from slob.errors import InputError, require_count
from slob.files import PathLike

if TYPE_CHECKING:
    import pandas as pd

MAX_BARS = 100_000

# A schedule is a table's file, a DataFrame, or a list of volumes.
ScheduleSource: TypeAlias = "PathLike | pd.DataFrame | ArrayLike"


def read_volumes(schedule: ScheduleSource, *, has_duration: bool) -> Floats:
    """Read the volume of each of a schedule's rows, negative to sell.

    Rows that go by the clock are refused, unless the user has said how long they last together.
    """
    if isinstance(schedule, str | os.PathLike) or hasattr(schedule, "columns"):
        from slob.price_impact.schedule_table import read_schedule  # pandas is slow to import

        return read_schedule(schedule, has_duration, MAX_BARS)
    return finite_numbers("schedule", schedule)


def volumes_by_bar(schedule: ScheduleSource, bars: int | None) -> Floats:
    """Read a schedule into the volume of each bar, negative to sell.

    Each row is one bar. If `bars` is given, the rows are instead equal slices of that many bars.
    """
    volumes = read_volumes(schedule, has_duration=bars is not None)
    if bars is not None and bars != len(volumes):
        done = np.concatenate([[0], np.cumsum(volumes)])
        bar_ends = np.linspace(0, len(volumes), int(bars) + 1)
        volumes = np.diff(np.interp(bar_ends, np.arange(len(done)), done))
    require_count("The schedule's length in bars", len(volumes), 1, MAX_BARS)
    if not volumes.any():
        raise InputError("The schedule trades nothing in any bar. Give it a volume other than 0.")
    return volumes


def finite_numbers(name: str, given: object) -> Floats:
    """Convert one number or a list of them to an array, or raise an InputError that names it."""
    try:
        numbers = np.atleast_1d(np.array(given, float))
        if numbers.ndim == 1 and len(numbers) and np.isfinite(numbers).all():
            return numbers
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be a finite number, or a list of them.")
