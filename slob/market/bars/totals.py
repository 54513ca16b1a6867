"""Adds up what was traded in each bar."""

from dataclasses import replace

import numpy as np

from slob.arrays import Floats, Integers
from slob.market.ticks.record import Ticks
from slob.series import Prices
from slob.timeunits import MINUTE

REVERSED = ", reversed"  # ends the account of signs that --signs has turned over


def with_totals(prices: Prices, ticks: Ticks, closes: Integers) -> Prices:
    """Give each bar its volume, flow and spread. `closes` has the tick that closes each bar."""
    if ticks.spread is not None:
        prices = replace(prices, spreads=ticks.spread[closes])
    if (trades := ticks.trades) is None:
        return prices
    clock = trades.line if trades.time is None else trades.time
    edges = clock.searchsorted(_spans(prices, ticks, closes)).ravel()
    if not (volume := _sums(trades.volumes, edges)).any():
        return prices
    prices = replace(prices, volume=volume)
    unsigned = np.zeros(len(volume)) if trades.unsigned is None else _sums(trades.unsigned, edges)
    if trades.flow is None or np.array_equal(unsigned, volume):
        return prices
    flow = _sums(trades.flow, edges)
    return replace(prices, flow=flow, unsigned_volume=unsigned, signs=trades.signs)


def _spans(prices: Prices, ticks: Ticks, closes: Integers) -> Integers:
    """Return the start and the end of each bar, in two columns, as times or else as lines.

    A bar is stretched or cut to hold its own ticks and no others. That matters where a session
    starts within a bar's time, where rows come a little late, and where the clocks change.
    """
    if prices.times is None or prices.bar is None:
        ends = ticks.line[closes] + 1
        return np.column_stack([np.append(0, ends[:-1]), ends])
    starts = prices.times.view(np.int64)
    if prices.utc_offsets is not None:
        starts = starts - prices.utc_offsets * MINUTE
    lasts = ticks.times[closes]
    ends = np.maximum(starts + prices.bar, lasts + 1)
    firsts = ticks.times[np.append(0, closes[:-1] + 1)]
    starts = np.minimum(np.maximum(starts, np.append(starts[0], lasts[:-1] + 1)), firsts)
    ends[:-1] = np.minimum(ends[:-1], starts[1:])
    return np.column_stack([starts, ends])


def _sums(values: Floats, edges: Integers) -> Floats:
    """Sum the values between each pair of `edges`: from the first to the second, and so on."""
    sums = np.zeros(len(edges))
    if inside := np.count_nonzero(edges < edges[-1]):
        sums[:inside] = np.add.reduceat(values[: edges[-1]], edges[:inside])
    return np.where(edges[1::2] > edges[::2], sums[::2], 0)


def counted_once(trades: Ticks) -> Ticks:
    """Leave out a vendor's bars that occur twice, as they do where two downloads overlap."""
    volume = trades.volumes
    again = np.append(False, np.diff(trades.times) == 0)
    same = np.append(False, np.diff(volume) == 0)
    return trades.take(~again) if again.any() and same[again].all() and np.ptp(volume) else trades


def volume_notes(prices: Prices, trades: Ticks) -> list[str]:
    """Say if some of the `trades` are in no bar, or if their signs seem to be the wrong way up."""
    notes, total = [], trades.volumes.sum()
    if not total:
        notes.append("the volume is zero throughout, so it is not used")
    lost = total - (0 if prices.volume is None else prices.volume.sum())
    if lost > 1e-9 * total:
        notes.append(
            f"{100 * lost / total:.2g}% of the volume was traded when there was no price, and is "
            "in no bar"
        )
    if signs_seem_reversed(prices):
        notes.append(
            "the price tends to fall when the flow is positive, so the signs may be reversed "
            "(--signs reversed turns them over)"
        )
    return notes


def signs_seem_reversed(prices: Prices) -> bool:
    """Tell whether returns oppose their bars' flow more often than not, by four standard errors."""
    if prices.flow is None:
        return False
    agreement = np.sign(prices.by_return(prices.flow)) * np.sign(prices.returns)
    return bool(agreement.sum() < -4 * np.sqrt(np.count_nonzero(agreement)))
