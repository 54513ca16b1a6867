"""A user's own past orders, and what they say about the square-root law's prefactor Y."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from slob.arrays import Floats
from slob.costs.belief import YBelief
from slob.costs.market import Market, trading_days

# Given orders' sizes in shares and their durations in days, this returns the mean impact paid at
# Y = 1 as a fraction of the price, with a row for each order and a column for each of `CROSSOVERS`.
Paid = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Fills:
    """Past orders, with an entry in each array for each order."""

    size: Floats  # in shares, above zero for a sale too
    days: Floats  # the duration, in days of trading time
    slippage: Floats  # as a fraction of the arrival price, above zero where it was a cost
    notes: tuple[str, ...] = ()


def read_fills(source: Any, market: Market) -> Fills:
    """Read past orders from a file or a DataFrame."""
    table = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    days = np.array([trading_days(text, market) for text in table["duration"]])
    return Fills(np.abs(table["size"].to_numpy(float)), days, table["cost_bp"].to_numpy() / 1e4)


def update(belief: YBelief, fills: Fills, market: Market, paid: Paid) -> YBelief:
    """Update a belief by Bayes' rule. The result's notes include those of the fills."""
    impact = fills.slippage - (market.half_spread_bp or 0) / 1e4
    precision = 3 / (market.daily_volatility**2 * fills.days)
    unit = paid(fills.size, fills.days)
    linear, square = (precision * impact) @ unit, precision @ unit**2
    fit = np.outer(linear, belief.values) - np.outer(square, belief.values**2) / 2
    joint = belief.joint * np.exp(fit - fit.max())
    return YBelief(belief.values, joint / joint.sum(), "fills", len(fills.size), fills.notes)
