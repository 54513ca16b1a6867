"""The features from which the learned distance predicts a model's parameters."""

import numpy as np

from slob.arrays import Floats
from slob.native import kernel
from slob.summary.returns import as_rows

NAMES = (
    *("log_mean_abs", "root_zeros"),
    *("mean", "std", "kurtosis", "skew", "leverage", "sq_acf1"),
    *(f"pacf{lag}" for lag in range(1, 6)),
    *(f"abs_band{2**octave}" for octave in range(6)),
    *("log_core_std", "core_kurtosis", "core_acf1"),
    *(f"size_q{level}" for level in (25, 50, 75, 96, 98.4, 99.2, 99.6, 99.8, 99.9, 99.98)),
    *("share_over_3.5", "share_over_5", "jump_excess", "jump_drift"),
    *("log_size_mean", "log_size_variance"),
    *(f"log_size_band{2**octave}" for octave in range(9)),
)


def features(returns: Floats, observed: Floats | None = None) -> Floats:
    """A row of features for each row of returns; all NaN where a return is not finite.

    This is called as `summarise` is, but no feature depends on the observed returns, so one table
    of simulations serves any data.
    """
    rows = as_rows(returns)
    table = np.full((len(rows), len(NAMES)), np.nan)
    kernel("slob.summary._statistics").features(rows, table)
    return table
