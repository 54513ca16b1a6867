"""Joins the arguments of `slob.cost` to a market, and to the stored command."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from slob.costs.market import Market, trading_days
from slob.costs.orders import Orders, require_room, sizes_in_shares
from slob.errors import InputError
from slob.jobs.commands import FromMemory
from slob.jobs.orders import unless_stored
from slob.price_impact.request import request_orders
from slob.price_impact.schedule import finite_numbers, read_volumes
from slob.timeunits import format_duration
from slob.words import counted


def plan_orders(
    amounts: Mapping[str, ArrayLike | None],
    over: str | Iterable[str] | None,
    side: str,
    schedule: object,
    market: Market,
    bar: int | None,
) -> tuple[Orders, dict[str, object]]:
    """Check the orders, and return them with the options that spell them in a command.

    `amounts` has the arguments "size", "money" and "share". `bar` is the length of the data's
    bars, which a schedule's rows have unless `over` is given.
    """
    given = {unit: finite_numbers(unit, each) for unit, each in amounts.items() if each is not None}
    if len(given) > 1:
        raise InputError("Give the orders by only one of --size, --money and --share.")
    if not given and schedule is None:
        raise InputError("Say what to trade: give --size, --money or --share, or a --schedule.")
    unit = next(iter(given), "size")
    volumes = np.ones(1)
    if schedule is not None:
        volumes = read_volumes(unless_stored(schedule), has_duration=over is not None)
    request = request_orders(given.get(unit), None, None, side, volumes)
    if over is not None:
        several = isinstance(over, Iterable) and not isinstance(over, str)
        durations = [str(each) for each in (over if several else [over])]
        days = np.array([trading_days(text, market) for text in durations])
    elif schedule is not None and bar:
        durations = [counted(len(volumes), "bar")]
        days = np.array([len(volumes) * trading_days(format_duration(bar), market)])
    else:
        raise InputError("Say how long the order lasts: give --over, such as --over 10min 1h 1d.")
    sizes = sizes_in_shares(request.amounts, unit, days, market)
    orders = Orders(sizes=sizes, durations=durations, days=days, schedule=request.weights)
    require_room(orders, market)

    typed: dict[str, object] = {name: each.tolist() for name, each in given.items()}
    typed |= {"over": None if over is None else durations, "side": None if side == "buy" else side}
    if isinstance(schedule, str | os.PathLike):
        typed["schedule"] = Path(schedule)
    elif schedule is not None:
        # The result keeps the schedule's shape, and the orders' sizes carry their side.
        typed |= {unit: request.amounts.tolist(), "side": None, "schedule": FromMemory.IN_RESULT}
    return orders, typed
