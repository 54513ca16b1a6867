"""Measures the figures that scale the square-root law: volatility, volume and trading time."""

import math
import re
from dataclasses import dataclass

import numpy as np

from slob.arrays import Integers
from slob.errors import InputError, require_number
from slob.series import Prices
from slob.timeunits import DAY, HOUR, MINUTE, parse_duration

HORIZON = 5 * MINUTE  # shorter returns are swollen by the bounce between the bid and the ask
STOCK_DAY = 390 * MINUTE  # the length of a day that the data does not show
SHORTEST_DAY = 4 * HOUR  # data with less than this in a day is taken to cover only part of it


@dataclass(frozen=True)
class Market:
    """The figures of one market that the cost of an order depends on."""

    price: float  # the last price
    daily_volatility: float  # the standard deviation of a day's log return, as a fraction
    daily_volume: float  # in shares, or whatever the file's volume counts
    day: int  # a day's trading time, in nanoseconds
    half_spread_bp: float | None = None  # None if the data has no quotes
    notes: tuple[str, ...] = ()  # sentences on what was assumed
    days_a_week: int = 5


def measure_market(prices: Prices, daily_volume: float | None = None) -> Market:
    """Measure a market from its bars. A `daily_volume` takes the place of the data's own."""
    if prices.times is None or prices.bar is None:
        raise InputError(f"{prices.source} has no times. Give data with a column of times.")
    times = prices.times.astype("M8[ns]").astype(np.int64)
    if prices.bar >= DAY:
        day, bars_a_day = STOCK_DAY, DAY / prices.bar
    else:
        opens = prices.session_starts
        counts = np.searchsorted(times, times[opens] + DAY) - opens
        day = max(int(np.quantile(counts, 0.75, method="higher")) * prices.bar, SHORTEST_DAY)
        bars_a_day = day / prices.bar
    if daily_volume is None:
        if prices.volume is None:
            raise InputError(f"{prices.source} has no volume. Give --daily-volume, in shares.")
        daily_volume = float(prices.volume.mean() * bars_a_day)
    require_number("--daily-volume", daily_volume)
    lag = max(round(HORIZON / prices.bar), 1)
    session: Integers = np.searchsorted(prices.session_starts, np.arange(len(prices)), "right")
    logs = np.log(prices.prices)
    returns = (logs[lag:] - logs[:-lag])[session[lag:] == session[:-lag]]
    volatility = math.sqrt(np.mean(returns**2) / lag * bars_a_day)
    spread = None if prices.spreads is None else float(np.nanmean(prices.spreads)) / 2
    return Market(float(prices.prices[-1]), volatility, daily_volume, day, spread)


def trading_days(text: str, market: Market) -> float:
    """Turn a duration such as "10min", "1h" or "1d" into days of trading time."""
    try:
        length = parse_duration(text)
    except InputError:
        raise InputError(
            f"The duration {text!r} is not a length of time. Write it like 10min, 1h or 1d."
        ) from None
    if re.search(r"w(eeks?)?$", text.strip(), re.I):
        return length / (7 * DAY) * market.days_a_week
    return length / (
        DAY if re.search(r"d(ays?)?$", text.strip().replace("cond", "")) else market.day
    )
