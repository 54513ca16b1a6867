"""Keeps the end of the data out of a fit, and scores predictions of it."""

import math
from dataclasses import dataclass

import numpy as np

from slob.arrays import Floats
from slob.errors import InputError, require_number

HORIZONS = {"r2": 1, "r2_15": 15, "r2_60": 60}  # the bars that each score sums
LEAST_SUMS = 10  # a score from fewer is mostly chance


@dataclass(frozen=True)
class Scores:
    """The share of the held-out returns' variance that is explained, at each of `HORIZONS`.

    A score is None if too few bars were held out for it.
    """

    r2: float | None = None
    r2_15: float | None = None
    r2_60: float | None = None


def count_held_out(returns: int, holdout: float | None, least: int) -> int:
    """Count the returns in the held-out share, which must leave at least `least` to fit."""
    if holdout is None:
        return 0
    require_number("holdout", holdout)
    if not 0 < holdout < 1:
        raise InputError(
            "--holdout is the share of the data, at its end, that is not fitted. Give one between "
            f"0 and 1, such as 0.5, not {holdout:g}."
        )
    held_out = math.ceil(returns * holdout * (1 - 1e-12))  # 100 * 0.07 is just over 7
    if (fitted := returns - held_out) < least:
        raise InputError(
            f"--holdout {holdout:g} leaves {fitted:,} of the {returns:,} returns to fit, and at "
            f"least {least:,} are needed. Hold out less, or give more data."
        )
    return held_out


def score(expected: Floats, returns: Floats, volatility: Floats) -> Scores:
    """Score expected returns against the real ones, with both over the recent volatility.

    That scaling keeps a few wild bars from deciding the score.
    """
    real, missed = returns / volatility, (returns - expected) / volatility
    return Scores(**{name: _explained(real, missed, bars) for name, bars in HORIZONS.items()})


def _explained(real: Floats, missed: Floats, bars: int) -> float | None:
    sums = len(real) // bars
    if sums < LEAST_SUMS:
        return None
    total, left = (
        np.square(each[: sums * bars].reshape(sums, bars).sum(axis=1)).sum()
        for each in (real, missed)
    )
    return float(1 - left / total) if total else None
