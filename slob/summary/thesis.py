"""The thesis's 17 summaries of log returns."""

import numpy as np

from slob.arrays import Floats
from slob.errors import InputError
from slob.native import kernel
from slob.summary.returns import as_rows

NAMES = (
    *("mean", "std", "kurtosis", "ks", "hurst"),
    *(of + name for of in ("", "sq_", "abs_") for name in ("acf1", "pacf1", "acf5", "pacf5")),
)


def summarise(returns: Floats, observed: Floats) -> Floats:
    """A row of summaries for each row of returns; all NaN where a return is not finite."""
    rows = as_rows(returns)
    ordered = np.sort(np.asarray(observed, float), axis=None)
    if not (ordered.size and np.isfinite(ordered[[0, -1]]).all()):
        raise InputError("The observed returns must be one or more finite numbers. Drop any NaN.")
    summaries = np.full((len(rows), len(NAMES)), np.nan)
    kernel("slob.summary._statistics").summarise(rows, ordered, summaries)
    return summaries
