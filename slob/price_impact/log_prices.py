"""Converts the outcome of a model of the log price to price units.

Such a model's coordinate is p0 times the log price, so a move of x in it multiplies the price by
exp(x / p0). A sale therefore moves the price by less than the same purchase, and never to zero.
"""

from dataclasses import replace

import numpy as np

from slob.arrays import Floats
from slob.price_impact.limits import require_finite_log_move
from slob.price_impact.records import ImpactOutcome
from slob.price_impact.study import ImpactStudy


def in_price_units(study: ImpactStudy, outcome: ImpactOutcome, price: float) -> ImpactOutcome:
    """Convert an outcome from the model's coordinate, for orders that start at `price`.

    The curve serves buys and sells alike, so it stays the move of the log price, times `price`.
    """
    p0 = study.values["p0"][0]
    orders, curve, book = outcome.orders, outcome.curve, outcome.book
    require_finite_log_move(study, orders.peak / p0)

    def change(move: Floats) -> Floats:
        return price * np.expm1(move / p0)

    traded = np.outer(np.sign(study.request.amounts), _traded_between(study, outcome.times))
    return replace(
        outcome,
        orders=replace(
            orders,
            peak=change(orders.peak),
            permanent=change(orders.permanent),
            cost=price * _relative_cost(orders.path / p0, orders.cost / p0, traded),
            path=change(orders.path),
            rule_of_thumb=change(orders.rule_of_thumb),
        ),
        curve=replace(
            curve,
            peak=curve.peak * price / p0,
            permanent=curve.permanent * price / p0,
            rule_of_thumb=curve.rule_of_thumb * price / p0,
            law=None if curve.law is None else curve.law * price / p0,
        ),
        book=replace(
            book,
            prices=change(book.prices),
            x=change(book.x),
            density=book.density * p0 / price * np.exp(-book.x / p0),
        ),
    )


def _traded_between(study: ImpactStudy, times: Floats) -> Floats:
    """Give the part of the order that is traded between each two successive times."""
    done = np.cumsum(np.append(0, study.order.weights))
    return np.diff(np.interp(times, np.arange(len(done)), done))


def _relative_cost(log_paths: Floats, log_costs: Floats, traded: Floats) -> Floats:
    """Find the mean impact paid as a fraction of the first price, as (draws, orders).

    The stored times are coarser than the steps at which `log_costs` were summed. What they miss of
    that sum is added back, at the order's mean price.
    """
    moves = (log_paths[..., 1:] + log_paths[..., :-1]) / 2
    missed = log_costs - np.sum(traded * moves, axis=-1)
    mean_price = 1 + np.sum(np.abs(traded) * np.expm1(moves), axis=-1)
    return np.sum(traded * np.expm1(moves), axis=-1) + missed * mean_price
