"""An order's impact at Y = 1 in the latent book that the square-root law describes.

With volatility σ and volume V, that book has J = c·V and D = c·σ²/2. An order that lasts for T and
is a share s of the volume therefore moves the log price by σ·√T times a function of s and c alone.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev

from slob.arrays import Floats
from slob.costs.belief import CROSSOVERS
from slob.costs.market import Market
from slob.price_impact.laws import no_cancellation_limit
from slob.price_impact.linear_book import Response, respond

STEADY = np.ones(1)
STEADY_PAID = 2 / 3  # of the peak, because a steady order's impact grows as the root of time
# Outside these participations a schedule's response is a fixed multiple of a steady order's.
LINEAR_BELOW, ROOT_ABOVE = 1e-3, 1e4
SOLUTIONS_A_DECADE = 2


def unit_response(schedule: Floats, shares: Floats) -> Response:
    """Give the impact over σ·√T at Y = 1, with a row for each share and a column for each c."""
    participations = shares[:, None] / CROSSOVERS
    steady = np.sqrt(CROSSOVERS / 2) * _steady(participations)
    if np.allclose(schedule, schedule[0], rtol=1e-9, atol=0):
        return Response(steady, STEADY_PAID * steady)
    multiple = _against_steady(schedule, participations)
    return Response(multiple.peak * steady, multiple.paid * steady)


def steady_paid(market: Market, sizes: Floats, days: Floats) -> Floats:
    """Give the mean impact that steady orders pay at Y = 1, in log price, as (orders, c)."""
    paid = unit_response(STEADY, sizes / (market.daily_volume * days)).paid
    return market.daily_volatility * np.sqrt(days)[:, None] * paid


def unit_risk(schedule: Floats) -> float:
    """Give the standard deviation over σ·√T that the price's own moves add to the mean price paid.

    A move of the price counts for the net part of the order that is still to trade.
    """
    after = schedule.sum() - np.cumsum(schedule)
    before = after + schedule
    return math.sqrt(np.mean(before**2 + before * after + after**2) / 3)


def _steady(participations: Floats) -> Floats:
    return no_cancellation_limit(participations.ravel()).reshape(participations.shape)


def _against_steady(schedule: Floats, participations: Floats) -> Response:
    """Give a schedule's response over a steady order's peak.

    That ratio is smooth in the log of the participation, so a few solutions serve a whole table.
    """
    logs = np.log10(np.clip(participations, LINEAR_BELOW, ROOT_ABOVE))
    low, high = logs.min() - 0.01, logs.max() + 0.01  # the ends must differ
    count = 3 + math.ceil(SOLUTIONS_A_DECADE * (high - low))
    nodes = low + (high - low) * (chebyshev.chebpts1(count) + 1) / 2
    solved, steady = respond(schedule, 10**nodes), _steady(10**nodes)

    def interpolated(values: Floats) -> Floats:
        return np.asarray(Chebyshev.fit(nodes, values / steady, count - 1)(logs))

    return Response(interpolated(solved.peak), interpolated(solved.paid))
