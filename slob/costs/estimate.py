"""Averages the impact of orders over what is believed of Y and c."""

import math
from dataclasses import dataclass

import numpy as np

from slob.arrays import Columns, Floats
from slob.costs.belief import YBelief, grid_quantiles
from slob.costs.market import Market
from slob.costs.orders import Orders, solvable
from slob.costs.response import unit_response, unit_risk
from slob.errors import InputError

CURVE_POINTS = 50
CURVE_REACH = 10  # the curve goes this factor beyond the orders' shares, but not past 100%
LARGEST_FACTOR = 1000  # by which an order may change the price


@dataclass(frozen=True)
class Bands(Columns):
    """Means, and the ends of their 90% bands."""

    mean: Floats
    q05: Floats
    q95: Floats

    def times(self, factor: Floats | float) -> "Bands":
        """Scale each row."""
        return Bands(self.mean * factor, self.q05 * factor, self.q95 * factor)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """The figures of a table of orders, flat, with sizes varying slowest. Moves are in log price.

    The curve gives the mean paid over σ·√T at other shares of the volume, for charts.
    """

    Y: Bands  # one row
    peak: Bands
    paid: Bands
    risk: Floats
    curve_shares: Floats
    curve_paid: Bands
    slices: int  # how many the schedule was solved in


def estimate(orders: Orders, market: Market, belief: YBelief) -> Estimate:
    """Work out each order's peak impact, the mean impact that it pays, and its risk."""
    shares, schedule = orders.shares(market).ravel(), solvable(orders.schedule)
    highest = max(shares.max(), min(shares.max() * CURVE_REACH, 1))
    curve = np.geomspace(shares.min() / CURVE_REACH, highest, CURVE_POINTS)
    unit, count = unit_response(schedule, np.concatenate([shares, curve])), len(shares)
    scale = market.daily_volatility * np.sqrt(np.tile(orders.days, len(orders.sizes)))
    peak, paid = bands(unit.peak[:count], belief).times(scale), bands(unit.paid, belief)
    if not peak.q95.max() < math.log(LARGEST_FACTOR):
        raise InputError(
            f"The largest order could change the price {LARGEST_FACTOR:,}-fold, where the "
            "square-root law means nothing. Check the units of the sizes and of the volume."
        )
    return Estimate(
        Y=bands(np.ones((1, len(belief.joint))), belief),
        peak=peak,
        paid=paid[:count].times(scale),
        risk=scale * unit_risk(orders.schedule),
        curve_shares=curve,
        curve_paid=paid[count:],
        slices=len(schedule),
    )


def bands(at_unit_y: Floats, belief: YBelief) -> Bands:
    """Summarise figures that are proportional to Y, given at Y = 1 with a column for each c."""
    found, weights = np.empty((3, len(at_unit_y))), belief.joint.ravel()
    for row, by_crossover in enumerate(at_unit_y):
        values = np.outer(by_crossover, belief.values).ravel()
        found[:, row] = np.sum(values * weights), *grid_quantiles(values, weights, [0.05, 0.95])
    return Bands(*found)
