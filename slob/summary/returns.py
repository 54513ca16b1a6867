"""Log returns, and the shapes that every statistic of them takes."""

import numpy as np

from slob.arrays import Floats
from slob.errors import InputError
from slob.native import kernel

MIN_RETURNS = 40  # the Hurst exponent fits a line to every 19th return, which takes three of them
BATCH_RETURNS = 1 << 18


def log_returns(prices: Floats) -> Floats:
    """Along the last axis. NaN on both sides of a price that is not finite and above zero."""
    prices = np.ascontiguousarray(prices, float)
    bars = prices.shape[-1]
    returns = np.empty((*prices.shape[:-1], max(bars - 1, 0)))
    if returns.size:
        kernel("slob.summary._returns").log_returns(
            prices.reshape(-1, bars), returns.reshape(-1, bars - 1)
        )
    return returns


def as_rows(returns: Floats, least: int = MIN_RETURNS) -> Floats:
    """The layout that the kernels read: contiguous float64 rows, each long enough."""
    rows = np.ascontiguousarray(np.atleast_2d(returns), float)
    if rows.shape[1] < least:
        raise InputError(
            f"Summaries need at least {least} returns in a series, not {rows.shape[1]}. "
            "Give a longer series, or use shorter bars."
        )
    return rows


def batches(rows: int, length: int) -> list[slice]:
    """Runs of rows that are long enough to repay a call, and short enough to stay in the cache."""
    size = max(BATCH_RETURNS // length, 1)
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
