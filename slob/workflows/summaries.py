"""The thesis's summaries of one series of log returns, or of many."""

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats
from slob.errors import InputError
from slob.parallel.threads import count_threads, map_threads
from slob.summary.returns import as_rows, batches
from slob.summary.thesis import NAMES, summarise


def summaries(
    returns: ArrayLike, observed: ArrayLike | None = None, threads: int | None = None
) -> dict[str, float] | dict[str, Floats]:
    """The 17 summaries by name: numbers for one series of log returns, arrays for rows of many.

    `ks` is the Kolmogorov–Smirnov statistic against the `observed` returns, and is left out when
    there are none. A row that holds a NaN or an infinity gets NaN summaries.
    """
    series = _numbers("returns", returns)
    if series.ndim not in (1, 2):
        raise InputError(
            f"returns must be one series, or a table with a series in each row, not an array of "
            f"shape {series.shape}."
        )
    sample = np.zeros(1) if observed is None else _numbers("observed", observed)
    if np.squeeze(sample).ndim > 1:
        raise InputError(f"observed must be one series of returns, not of shape {sample.shape}.")

    rows = as_rows(series)
    table = np.empty((len(NAMES), len(rows)))

    def fill(batch: slice) -> None:
        table[:, batch] = summarise(rows[batch], sample).T

    map_threads(fill, batches(len(rows), rows.shape[1]), count_threads(threads))
    named = dict(zip(NAMES, table, strict=True))
    if observed is None:
        del named["ks"]
    return named if series.ndim == 2 else {name: float(only) for name, (only,) in named.items()}


def _numbers(name: str, given: ArrayLike) -> Floats:
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold only numbers, in rows of equal length.") from None
