"""Refuses the orders for which a book model has no answer that could be true of a market.

The lattice's speed is checked before any work. The other checks need the simulated impact.
"""

import numpy as np

from slob.arrays import Floats
from slob.errors import Hopeless, InputError
from slob.price_impact.records import OrderImpacts
from slob.price_impact.study import ImpactStudy
from slob.words import spell

# A price cannot keep up one cell in a step, because the book must spread ahead of it. Impact falls
# short long before that, by about a tenth at this fraction of it.
MAX_SPEED = 1 / 3
MAX_OUTRUN_DRAWS = 0.05  # fewer draws than this lie outside the band, and get a finding instead
MAX_DISCOUNT = 0.2  # of a slow order's cost; a smaller discount for haste gets a finding
MAX_LOG_MOVE = 30.0  # after a larger fall, float64 can barely tell the price from zero


def high_speeds(study: ImpactStudy) -> Floats:
    """Give each simulated size the speed that all but a few of its draws stay under."""
    return np.quantile(study.speeds, 1 - MAX_OUTRUN_DRAWS, axis=0, method="inverted_cdf")


def require_within_top_speed(study: ImpactStudy) -> None:
    """Raise InputError if an order's busiest bar asks the price to outrun the lattice."""
    speeds = high_speeds(study)[study.request.columns]
    if speeds.max() <= MAX_SPEED:
        return
    if study.request.unit == "share":
        remedy = "Give a smaller --share"
    else:
        remedy = "Give a smaller --size, or spread the order over more --bars"
    if study.refined_model:
        lattice = "the finest lattice that refinement can afford"
    else:
        lattice = "the lattice"
        remedy += ", or use a finer lattice: a smaller --set dx=..., or svlob with dx unset"
    excess = spell(np.ceil(10 * speeds.max() / MAX_SPEED) / 10, 3)
    raise InputError(
        f"{_name(study, int(speeds.argmax()))} passes the top speed of {lattice}: its busiest bar "
        f"would move the price {excess} times as fast as the lattice can follow, so the order "
        f"would look cheaper than it is. {remedy}. For what a real order costs, use `slob cost`."
    )


def haste_discounts(study: ImpactStudy, orders: OrderImpacts) -> Floats:
    """Find the fraction of a slow order's cost that each order saves, as (draws, orders).

    It is 0 where haste cannot be the cause: for an order that never trades faster than the book
    does, and on a lattice so coarse that it understates a slow order's impact too.
    """
    weights = study.order.weights
    decay_length = np.sqrt(study.derived["diffusion"] / study.values["nu"])
    fast = np.abs(orders.share) * len(weights) * np.abs(weights).max() > 1
    # A slow order pays half of its permanent impact, on its net volume.
    slow_cost = study.slow_impacts[:, study.request.columns] / 2 * weights.sum() ** 2
    applies = fast & (orders.dx < decay_length[:, None] / 4) & (slow_cost > 0)
    return 1 - np.divide(orders.cost, slow_cost, out=np.ones_like(slow_cost), where=applies)


def require_no_reward_for_haste(study: ImpactStudy, orders: OrderImpacts) -> None:
    """Raise Hopeless if an order costs far less than it would if it were traded slowly."""
    typical = np.median(haste_discounts(study, orders), axis=0)
    if typical.max() > MAX_DISCOUNT:
        raise Hopeless(
            f"{_name(study, int(typical.argmax()))} would cost {typical.max():.0%} less than if it "
            "were traded slowly, which no market allows. The model's book gives way less to a "
            "large, fast order than to a slow one. Give a smaller order, or trade less in each "
            "bar. For what a real order costs, use `slob cost`."
        )


def require_finite_log_move(study: ImpactStudy, log_moves: Floats) -> None:
    """Raise Hopeless if a move of the log price, of (draws, orders), leaves no usable price."""
    largest = np.abs(log_moves).max(axis=0)
    if largest.max() > MAX_LOG_MOVE:
        raise Hopeless(
            f"{_name(study, int(largest.argmax()))} moves the log price by "
            f"{spell(largest.max(), 3)}, which is too far to give in price units. Give a smaller "
            "order."
        )


def require_positive_price(study: ImpactStudy, orders: OrderImpacts, price: float) -> None:
    """Raise Hopeless if an order takes a positive price to zero or below, in any draw."""
    falls = -np.minimum(orders.path.min(axis=2), orders.peak).min(axis=0)
    if 0 < price <= falls.max():
        raise Hopeless(
            f"{_name(study, int(falls.argmax()))} takes the price from {spell(price)} to "
            f"{spell(price - falls.max(), 3)}, because the model is not in log prices and nothing "
            "stops it at zero. Sell less, or work in log prices with --set log=1."
        )


def require_no_profit(study: ImpactStudy, orders: OrderImpacts) -> None:
    """Raise Hopeless if a schedule that both buys and sells gains from its own impact."""
    costs = orders.cost.mean(axis=0)
    if study.order.weights.min() < 0 and costs.min() < 0:
        raise Hopeless(
            f"{_name(study, int(costs.argmin()))} would make money from its own impact, which no "
            "market allows. The model's book gives way less to a large, fast trade than to a slow "
            "one, and a coarse lattice adds to that. Trade less in the schedule's busiest bars, or "
            "raise --draws in case noise hides a small cost. For what a real schedule costs, use "
            "`slob cost`."
        )


def _name(study: ImpactStudy, order: int) -> str:
    amount = abs(study.request.amounts[order])
    if study.request.unit == "share":
        return f"The order of {spell(100 * amount)}% of the volume"
    return f"The order of size {spell(amount)}"
