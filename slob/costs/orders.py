"""The orders whose cost a user asks for: each of some sizes, over each of some durations."""

from dataclasses import dataclass

import numpy as np

from slob.arrays import Floats
from slob.costs.market import RARE_TURNOVER, Market, volume_in_money
from slob.errors import InputError, require_count
from slob.price_impact.linear_book import steps_of
from slob.price_impact.schedule import volumes_by_bar
from slob.words import spell

MOST_DURATIONS = 20
MOST_STEPS = 1300  # the solver's time grows as the square of this
AVERAGED_SLICES = 400  # these never need more than `MOST_STEPS`, if they are all on one side
ROUNDING = 1 + 1e-9  # a share that is exactly at a limit is not over it


@dataclass(frozen=True, kw_only=True)
class Orders:
    """A table of orders that have one shape in time. In a flat list, sizes vary slowest."""

    sizes: Floats  # (amounts, durations), in shares, negative to sell
    durations: list[str]  # as the user wrote them
    days: Floats  # the same, in days of trading time
    schedule: Floats  # the part of an order in each equal slice of its time

    def shares(self, market: Market) -> Floats:
        """Give each order's gross size as a share of the market's volume while it runs."""
        return np.abs(self.sizes) / (market.daily_volume * self.days)


def sizes_in_shares(amounts: Floats, unit: str, days: Floats, market: Market) -> Floats:
    """Turn amounts of "size", "money" or "share" into shares, as (amounts, durations)."""
    require_count("The number of durations", len(days), 1, MOST_DURATIONS)
    if not amounts.all():
        raise InputError(f"--{unit} 0 trades nothing. Give an amount other than 0.")
    if unit == "share" and (most := np.abs(amounts).max()) > 1:
        raise InputError(
            f"A share of {spell(most)} is {spell(100 * most)}% of the volume, and no order can be "
            "over 100% of it. Write five percent as --share 0.05 or --share 5%."
        )
    one = np.ones_like(days)
    in_shares = {"size": one, "money": one / market.price, "share": market.daily_volume * days}
    return np.outer(amounts, in_shares[unit])


def require_volume_in_shares(market: Market) -> None:
    """Refuse to turn money into shares if the data's volume all but surely counts money itself."""
    if market.price * market.daily_volume > 10 * RARE_TURNOVER:
        raise InputError(
            "--money cannot be turned into a share of this volume. "
            + volume_in_money(market.price, market.daily_volume)
        )


def require_room(orders: Orders, market: Market) -> None:
    """Refuse a table in which every order is more than the market trades while it runs."""
    if (least := orders.shares(market).min()) > ROUNDING:
        size, longest = np.abs(orders.sizes).min(), orders.durations[orders.days.argmax()]
        raise InputError(
            f"An order of {spell(size)} shares over {longest} is {spell(100 * least, 3)}% of the "
            f"volume, and no order can be over 100% of it. The market trades "
            f"{spell(market.daily_volume)} shares a day. Give a smaller order or a longer --over, "
            "or correct --daily-volume."
        )


def solvable(schedule: Floats) -> Floats:
    """Return the schedule, averaged into fewer slices if it has too many to solve in seconds."""
    if len(steps_of(schedule).rates) <= MOST_STEPS:
        return schedule
    if schedule.min() < 0:  # averaging would cancel its buys against its sells
        raise InputError(
            f"The schedule buys and sells, and its {len(schedule):,} rows change their rate or "
            "their side too often for its cost to be found. Add it up into 100 rows or fewer, or "
            "give its buys and its sells as two orders."
        )
    return volumes_by_bar(schedule, AVERAGED_SLICES)
