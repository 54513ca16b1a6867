"""A user's own past orders, and what they say about the square-root law's prefactor Y."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import chdtri, softmax

from slob.arrays import Floats
from slob.costs.belief import CROSSOVER_WEIGHTS, YBelief, literature, wide_prior
from slob.costs.market import Market
from slob.costs.past_orders import Fills
from slob.errors import InputError
from slob.series import BASIS_POINTS
from slob.words import counted, spell

# Given orders' sizes in shares and their durations in days, this returns the mean impact paid at
# Y = 1 as a fraction of the price, with a row for each order and a column for each of `CROSSOVERS`.
Paid = Callable[[Floats, Floats], Floats]

CLEAR = 3.5  # this many standard errors show that the table is not what it seems
LARGEST_Y = 10.0  # fills that clearly give more are in other units
RARE = 0.01  # a scatter that chance exceeds less often than this is taken as real


def read_fills(source: Any, market: Market) -> Fills:
    """Read past orders from a file or a DataFrame."""
    from slob.costs.fills_table import read_table  # pandas is slow to import

    return read_table(source, market)


def update(belief: YBelief, fills: Fills, market: Market, paid: Paid) -> YBelief:
    """Update a belief by Bayes' rule. The result's notes include those of the fills.

    An order's slippage is Y times its `paid`, plus half the spread, plus the price's own wandering.
    The literature's belief first gives way to `wide_prior`.
    """
    prior = wide_prior() if belief.source == "literature" else belief
    impact = fills.slippage - (market.half_spread_bp or 0) / BASIS_POINTS
    unit = paid(fills.size, fills.days)
    precision = 3 / (market.daily_volatility**2 * fills.days)
    typical = unit @ CROSSOVER_WEIGHTS
    _require_plausible(fills, typical, precision)
    excess = _excess_variance(impact, unit, precision)
    precision = precision / excess
    linear, square = (precision * impact) @ unit, precision @ unit**2
    fit = np.outer(linear, prior.values) - np.outer(square, prior.values**2) / 2
    with np.errstate(divide="ignore"):
        joint = softmax(np.log(prior.joint) + fit)
    posterior = YBelief(prior.values, joint, "fills", prior.count + len(fills.size))
    return replace(posterior, notes=(*fills.notes, *_doubts(posterior, fills, market, excess)))


def _excess_variance(impact: Floats, unit: Floats, precision: Floats) -> float:
    """Return the residuals' variance over that of the price's wandering, or 1 if it is no more.

    `unit` has a column for each crossover, and the one that fits best is used.
    """
    if not (degrees := len(impact) - 1):
        return 1.0
    explained = ((precision * impact) @ unit) ** 2 / (precision @ unit**2)
    residual = precision @ impact**2 - explained.max()
    return float(residual / degrees) if residual > chdtri(degrees, RARE) else 1.0


def _least_squares(slippage: Floats, unit: Floats, precision: Floats) -> tuple[float, float]:
    """Estimate Y with no prior, and return it with `CLEAR` times its standard error."""
    information = precision @ unit**2
    excess = _excess_variance(slippage, unit[:, None], precision)
    estimate = (precision * slippage) @ unit / information
    return float(estimate), CLEAR * math.sqrt(excess / information)


def _require_plausible(fills: Fills, unit: Floats, precision: Floats) -> None:
    """Refuse fills whose slippage clearly has the wrong sign, or the wrong unit."""
    estimate, margin = _least_squares(fills.slippage, unit, precision)
    if fills.sold is not None and (sold := fills.sold).any():
        sales, sales_margin = _least_squares(fills.slippage[sold], unit[sold], precision[sold])
        if sales < -sales_margin and (sold.all() or estimate > sales + sales_margin / CLEAR):
            raise InputError(
                "The sales among the fills gain on average, by more than chance allows. Their "
                "slippage seems to be the price's move, or their sides to be reversed. Write a "
                "cost as a positive number for a sale too, and check the sides."
            )
    if estimate < -margin:
        raise InputError(
            "The fills gain on average, by more than chance allows, so the sign of their slippage "
            "seems reversed. Write a cost as a positive number, and check the sides. If the "
            "orders were passive and really did gain, the square-root law does not describe them."
        )
    if estimate - margin > LARGEST_Y:
        raise InputError(
            f"The fills give a Y of about {spell(estimate, 2)}, where studies find 0.1 to 1. "
            "Check that they are from this market, that their sizes are in the unit of its "
            "volume, and that their slippage is in the unit that its column names."
        )


def _doubts(posterior: YBelief, fills: Fills, market: Market, excess: float) -> Iterator[str]:
    """Say what weakens the fills' evidence, a sentence at a time."""
    if excess > 1:
        yield (
            f"The fills scatter {math.sqrt(excess):.1f} times as widely as this market's "
            "volatility explains, so they count for less. Check that they are from this market, "
            "and from a time like the data's."
        )
    if over := int(np.count_nonzero(fills.size > market.daily_volume * fills.days)):
        yield (
            f"In {counted(over, 'fill')}, the size is more than the market usually trades in that "
            "time, where the law is untested. Check the units of the sizes and the durations."
        )
    if market.half_spread_bp is None:
        yield (
            "The data has no quotes, so the spread that the fills paid counts as impact, and "
            "raises Y. Do not add it again. Give data with bids and asks to tell the two apart."
        )
    ours, theirs = (each.quantiles([0.05, 0.95]) for each in (posterior, literature()))
    if np.ptp(ours) > np.ptp(theirs):
        yield (
            f"Y is hardly measured by {counted(len(fills.size), 'fill')} of this kind, so its band "
            "is wider than the literature's, which assumes that this market is a usual one. Give "
            "more fills, above all fast ones, or leave out --fills."
        )
