"""`flob`'s two books: their moves under a net flow, and their shape at rest.

The functions here read `nu`, `steepness`, `J` and `J_slow` from the values, and give a row for
each set of them.
"""

from dataclasses import dataclass

import numpy as np

from slob.arrays import Floats, Singles, Values
from slob.errors import InputError
from slob.models.compiled import kernels
from slob.models.values import count_rows, each_path, one_path

BOOK_VALUES = ("nu", "steepness", "J", "J_slow")
# Newton's method stops at a step of this share of the move, which leaves about its square as error.
TOLERANCE = 0.003
FINE_TOLERANCE = 3e-4  # leaves only float32's rounding, for moves that are subtracted from others
WIDEST_LANES = 16
MOVES_A_CALL = 2**22  # 16 MB, unless one group of lanes needs more


def drive(
    values: Values, flow: Floats, activity: Floats | float = 1.0, tolerance: float = TOLERANCE
) -> Singles:
    """Give the price's move in each bar, in units of √D, for books that start at rest.

    Parameters
    ----------
    flow
        The net flow of each bar, in mean volumes: one series for all rows, or one for each.
    activity
        The books trade flow / activity^b. The values need no `b` if the activity is 1.
    """
    count, bars = flow.shape if flow.ndim == 2 else (count_rows(values), len(flow))
    each, moves = each_path({"b": 0.0, **values}, count), np.empty((count, bars), np.float32)
    nu, steepness, J, J_slow = (each[name] for name in BOOK_VALUES)
    flow, logs = np.broadcast_to(flow, moves.shape), np.broadcast_to(np.log(activity), bars)
    kernels().drive_books(nu, steepness, J, J_slow, each["b"], flow, logs, tolerance, moves)
    if not np.isfinite(moves[:, -1:]).all():  # a failure spoils the rest of its row
        row, bar = np.argwhere(~np.isfinite(moves))[0]
        failed = one_path(each, row)
        raise InputError(
            f"No move of the price lets the books trade the net flow of {flow[row, bar]:g} mean "
            f"volumes in bar {bar:,}, with {', '.join(f'{n}={failed[n]:g}' for n in BOOK_VALUES)}. "
            "The flow is out of all proportion to the books. Check its units, or raise J."
        )
    return moves


def row_groups(count: int, bars: int, threads: int = 1) -> list[slice]:
    """Cut rows into groups that fill the lanes, keep their moves small and occupy the threads."""
    most = min(MOVES_A_CALL // max(bars, 1), -(-count // threads))
    size = max(most // WIDEST_LANES, 1) * WIDEST_LANES
    return [slice(start, start + size) for start in range(0, count, size)]


@dataclass(frozen=True)
class RestingBooks:
    """One side of both books at rest. Each array has the shape (rows, bands)."""

    distance: Floats  # from the price to each band's point, in log price
    width: Floats  # of each band, in log price
    fast: Floats  # the density of orders, in mean volumes for each unit of log price
    slow: Floats


def resting_books(values: Values) -> RestingBooks:
    """Give the books as they stand under a still price. The values must also hold `D`."""
    count, bands = count_rows(values), kernels().FLOB_BANDS
    each = each_path(values, count)
    distance, width, density = np.empty(bands), np.empty(bands), np.empty((count, 2, bands))
    kernels().rest_books(*(each[name] for name in BOOK_VALUES), distance, width, density)
    unit = np.sqrt(each["D"])[:, None]
    return RestingBooks(distance * unit, width * unit, density[:, 0] / unit, density[:, 1] / unit)
