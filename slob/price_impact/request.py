"""The orders that a user asks about, after they have been checked."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats, Integers
from slob.errors import InputError, require_count, require_known
from slob.price_impact.records import SizeUnit
from slob.price_impact.schedule import MAX_BARS, ScheduleSource, finite_numbers, volumes_by_bar

MAX_SIZES = 100
SIDES = {"buy": 1.0, "sell": -1.0}


@dataclass(frozen=True)
class OrderRequest:
    """Several orders that have the same shape in time."""

    weights: Floats  # each bar's part of an order, as in `Metaorder`
    amounts: Floats  # the size of each order in `unit`, negative to sell
    unit: SizeUnit

    @property
    def magnitudes(self) -> Floats:
        """The amounts that are simulated, without their signs and in rising order.

        A lone amount is joined by its half and its double, so that it has an exponent.
        """
        distinct = np.unique(np.abs(self.amounts))
        if np.count_nonzero(distinct) == 1:
            return np.union1d(distinct, distinct[-1] * np.array([0.5, 2]))
        return distinct

    @property
    def columns(self) -> Integers:
        """The index of each order's amount in `magnitudes`."""
        return np.searchsorted(self.magnitudes, np.abs(self.amounts))

    def in_book_units(self, amounts: Floats, traded: Floats) -> Floats:
        """Convert amounts to (draws, sizes), given the volume that each book trades in a bar."""
        if self.unit == "share":
            return np.outer(traded * len(self.weights), amounts)
        return np.outer(np.ones_like(traded), amounts)


def refuse_volume() -> NoReturn:
    """Tell whoever gives `impact` the market's volume which command prices real shares."""
    raise InputError(
        "impact no longer takes --volume (in Python, volume=), because a model that was fitted to "
        "prices alone cannot say what real shares cost. For that, run `slob cost DATA --size "
        "SHARES --over 1h` (in Python, slob.cost). Leave out --volume to see a model's response: "
        "give the order with --share, or for flob with --size in the data's own units."
    )


def request_orders(
    size: ArrayLike | None,
    share: ArrayLike | None,
    bars: int | None,
    side: str,
    schedule: "ScheduleSource | None",
) -> OrderRequest:
    """Check the arguments of `slob.impact` that describe the orders, and combine them."""
    require_known("side", side, SIDES)
    if size is not None and share is not None:
        raise InputError("Give the orders by --size or by --share, not by both.")
    if bars is not None:
        require_count("bars", bars, 1, MAX_BARS)
    name, given = ("size", size) if share is None else ("share", share)
    if schedule is not None:
        volumes = volumes_by_bar(schedule, bars)
    elif given is None:
        raise InputError("Say what to trade: give --size or --share with --bars, or --schedule.")
    elif bars is None:
        raise InputError("Say how long the order lasts: give --bars.")
    else:
        volumes = np.ones(int(bars))
    gross = np.abs(volumes).sum()
    amounts = finite_numbers(name, gross if given is None else given)
    require_count("The number of sizes", len(amounts), 1, MAX_SIZES)
    only_sells = volumes.max() <= 0
    if sum([side == "sell", only_sells, amounts.min() < 0]) > 1:
        raise InputError(
            "A sell is marked twice, which would make it a buy. Keep one of --side sell, a "
            "negative size and a schedule of sells."
        )
    # A schedule of sells becomes a schedule of buys with a negative amount.
    sign = -1 if only_sells else 1
    unit: SizeUnit = "share" if share is not None else "book"
    return OrderRequest(sign * volumes / gross, sign * SIDES[side] * amounts, unit)
