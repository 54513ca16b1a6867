"""The stylised facts on which a fitted model is compared with the data."""

import numpy as np

from slob.arrays import Floats
from slob.native import kernel
from slob.summary.returns import as_rows

NAMES = (
    *("std", "mean_abs", "kurtosis", "zeros", "acf1"),
    *("abs_acf1", "abs_acf5", "abs_acf10", "abs_acf30"),
)


def facts(returns: Floats) -> Floats:
    """A row of facts for each row of returns; all NaN where a return is not finite."""
    rows = as_rows(returns, least=2)
    table = np.full((len(rows), len(NAMES)), np.nan)
    kernel("slob.summary._statistics").facts(rows, table)
    return table
