"""Measures the figures that scale the square-root law: volatility, volume and trading time."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slob.arrays import Floats
from slob.errors import InputError, require_number
from slob.market.fitness import require_calibratable
from slob.series import Prices
from slob.timeunits import DAY, HOUR, MINUTE, format_duration, parse_duration
from slob.words import counted, spell

HORIZON = 5 * MINUTE  # shorter returns are swollen by the bounce between the bid and the ask
STOCK_DAY = 390 * MINUTE  # the length of a day that the data does not show
SHORTEST_DAY = 4 * HOUR  # data with less than this in a day is taken to cover only part of it
LEAST_RETURNS = 5
ROUGH = 0.1  # a volatility with a larger relative standard error earns a note
# A day's volume times the price passes this in few markets whose volume counts shares.
RARE_TURNOVER = 1e12

_PART = r"(\d+(?:\.\d+)?|\.\d+) *([A-Za-z]+),? *"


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


class _Day(NamedTuple):
    """A trading day's length in nanoseconds and in bars, with a sentence on what was assumed."""

    length: int
    bars: float
    note: str = ""


def measure_market(prices: Prices, daily_volume: float | None = None) -> Market:
    """Measure a market from its bars. A `daily_volume` takes the place of the data's own.

    The variance and the volume are both averages for a bar, times the bars in a trading day.
    """
    if prices.times is None or prices.bar is None:
        raise InputError(
            f"{prices.source} has no times, so its volatility over an hour or a day is unknown. "
            "Add a column of times or dates, or name it with --time."
        )
    require_calibratable(prices, least_returns=0)
    times, bar = prices.times, prices.bar
    lag = max(round(HORIZON / bar), 1)
    returns = _returns_by_the_clock(prices, times, lag, bar)
    day = _day_of_long_bars(times, bar) if bar >= DAY else _day_of_sessions(prices, times, bar)
    spreads = np.zeros(0) if prices.spreads is None else prices.spreads[np.isfinite(prices.spreads)]
    price, volume = float(prices.prices[-1]), _daily_volume(prices, daily_volume, bar, day)
    notes = [day.note, *_doubts(times, bar, returns)]
    if daily_volume is None and price * volume > RARE_TURNOVER:
        notes.append(
            f"{volume_in_money(price, volume)} Until then sizes are in the volume's own unit, and "
            "only the figures in basis points hold."
        )
    return Market(
        price=price,
        daily_volatility=math.sqrt(np.mean(returns**2) / lag * day.bars),
        daily_volume=volume,
        day=day.length,
        half_spread_bp=float(spreads.mean()) / 2 if len(spreads) else None,
        notes=tuple(filter(None, notes)),
        days_a_week=7 if bar <= DAY and _has(times, "Sat") and _has(times, "Sun") else 5,
    )


def volume_in_money(price: float, volume: float) -> str:
    """Say that a day's volume is too large to count shares, and how to correct or confirm it."""
    return (
        f"A day's volume times the price is {spell(price * volume, 2)}, so the volume may count "
        "money, or the shares of an index's members. If it counts money, give --daily-volume "
        f"{volume / price:.4g}; if it does count what the price is for, give --daily-volume "
        f"{volume:.4g}."
    )


def trading_days(text: str | timedelta, market: Market) -> float:
    """Turn a duration such as "10min", "1h30min", "0:10:00" or "2d" into days of trading time.

    Days and weeks are trading days and weeks, and shorter units count while the market is open.
    """
    spelled = re.sub(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)$", r"\1h \2min \3s", str(text).strip())
    bare = re.fullmatch(r"[\d.]+", spelled)
    refusal = InputError(
        f"The duration {str(text)!r} {'has no unit' if bare else 'is not a length of time'}. "
        "Write it like 30s, 10min, 1h or 1d."
    )
    days = 0.0
    for count, name in re.findall(_PART, spelled) if re.fullmatch(f"({_PART})+", spelled) else ():
        try:
            unit = parse_duration(name)
        except InputError:
            raise refusal from None
        days += float(count) * {DAY: 1, 7 * DAY: market.days_a_week}.get(unit, unit / market.day)
    if not days:
        raise refusal
    return days


def _returns_by_the_clock(
    prices: Prices, times: NDArray[np.datetime64], lag: int, bar: int
) -> Floats:
    """Return the log returns within sessions that a file in bars `lag` times as long would give."""
    session = prices.session_starts.searchsorted(np.arange(len(prices)), "right")
    period = times.astype("M8[ns]").astype(np.int64) // (lag * bar)
    closes = np.append((np.diff(period) != 0) | (np.diff(session) != 0), True) | (lag == 1)
    returns = np.diff(np.log(prices.prices[closes]))[np.diff(session[closes]) == 0]
    if len(returns) < LEAST_RETURNS or not returns.any():
        raise InputError(
            f"{prices.source} has too few moves of the price to measure a volatility from. That "
            f"takes at least {LEAST_RETURNS} returns of {format_duration(lag * bar)} within "
            "sessions. Give more data."
        )
    return returns


def _day_of_sessions(prices: Prices, times: NDArray[np.datetime64], bar: int) -> _Day:
    """Find the trading time in the 24 hours from a session's start, which needs no time zone."""
    opens = prices.session_starts
    counts = times.searchsorted(times[opens] + np.timedelta64(DAY, "ns")) - opens
    # A weekend, a holiday or the data's end cuts some of these spans short.
    length, note = min(int(np.quantile(counts, 0.75, method="higher")) * bar, DAY), ""
    if length < SHORTEST_DAY:
        note = (
            f"The data covers only {_hours(length)} of a day. Its volatility and volume are "
            f"scaled up to a day of {_hours(STOCK_DAY)}, though other hours may be busier or "
            "quieter. Give whole days to measure them."
        )
        length = STOCK_DAY
    elif length == len(times) * bar < DAY:
        note = (
            f"The data covers only {_hours(length)}, which is taken as one whole trading day. If "
            "the market trades for longer, give several whole days."
        )
    elif 10 * HOUR < length < 20 * HOUR:
        note = (
            f"A day has {_hours(length)} of trading, and all hours count alike. If you trade only "
            "in the main session, give its --hours, such as 09:30-16:00."
        )
    return _Day(length, length / bar, note)


def _day_of_long_bars(times: NDArray[np.datetime64], bar: int) -> _Day:
    """Choose a day's length for bars of a day or more, which show only the days of trading."""
    length, bars, reason = STOCK_DAY, 1.0, ""
    if bar > DAY:
        bars, reason = 7 / 5 * DAY / bar, ", and a week to have 5 trading days"
    elif _has(times, "Sun") and _has(times, "Fri"):
        length, reason = DAY, ", since the market trades on Sundays as well as Fridays"
        if not _has(times, "Sat"):  # a Sunday evening's bar is the start of Monday's trading
            bars = 1 / np.is_busday(times.astype("M8[D]")).mean()
    note = (
        f"Bars of {format_duration(bar)} do not show the trading hours, so a day is taken to last "
        f"{_hours(length)}{reason}. Their volatility includes moves while the market is closed. "
        "Give bars of five minutes or less to measure both."
    )
    return _Day(length, float(bars), note)


def _has(times: NDArray[np.datetime64], weekday: str) -> bool:
    """Tell whether a weekday, such as "Sat", has bars regularly, and not just once in a while."""
    return bool(np.is_busday(times.astype("M8[D]"), weekmask=weekday).mean() > 0.05)


def _daily_volume(prices: Prices, given: float | None, bar: int, day: _Day) -> float:
    if given is not None:
        require_number("--daily-volume", given)
        if not 0 < given < math.inf:
            raise InputError(f"--daily-volume must be a number of shares above zero, not {given}.")
        return float(given)
    volume = np.zeros(1) if prices.volume is None else prices.volume
    if bar >= DAY:  # the first and the last day or week are often incomplete
        volume = volume[1:-1]
    if not volume.any():
        notes = "".join(f" Reading noted that {n}." for n in prices.notes if "volume" in n)
        raise InputError(
            f"{prices.source} has no volume, and an order's cost depends on its share of the "
            f"volume.{notes} Give --daily-volume, the number of shares traded in a usual day."
        )
    return float(volume.mean() * day.bars)


def _doubts(times: NDArray[np.datetime64], bar: int, returns: Floats) -> Iterator[str]:
    """Say why the figures may be far from the market's present ones, a sentence at a time."""
    if HORIZON < bar < DAY:
        yield (
            f"The volatility comes from bars of {format_duration(bar)}, and misses the move in "
            "each session's first bar. Bars of five minutes or less measure it better."
        )
    count, squares = len(returns), returns**2
    # The error of normal returns is the least, since a small sample hides its heavy tails.
    error = max(squares.std() / squares.mean(), math.sqrt(2)) / (2 * math.sqrt(count))
    if error > ROUGH:
        yield (
            f"The volatility, from {counted(count, 'return')}, is uncertain by about {error:.0%}. "
            "Every cost is in proportion to it, and the bands leave that out. Give more data."
        )
    if (years := (times[-1] - times[0]) / np.timedelta64(365, "D")) > 2:
        yield (
            f"The volatility and the volume are averages over {spell(float(years), 2)} years. "
            "Give --start to use only recent ones."
        )


def _hours(length: int) -> str:
    return f"{spell(length / HOUR, 3)} h"
