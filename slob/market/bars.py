"""Priced rows in time order become bars in sessions."""

import numpy as np

from slob.arrays import Integers, Mask
from slob.errors import InputError
from slob.market.prices import Prices
from slob.market.rows import Rows
from slob.market.series import SESSION_GAP
from slob.market.spikes import find_spikes
from slob.market.units import DAY, MINUTE, spell_length

MOST_BARS = 10_000_000  # 19 years of minutes, day and night
MONDAY = 4 * DAY  # weeks start on one, and 1970 began on a Thursday


def make_bars(rows: Rows, bar: int, spacing: int, spike_action: str) -> Prices:
    """`bar` and `spacing` are those of `bar_and_spacing`."""
    rows = without_closures(_positive(rows, spike_action), bar, spacing)
    numbers, opens = _bar_numbers(rows, bar, spacing)
    spiked = find_spikes(rows.prices, numbers)
    spikes = tuple(f"{rows.place(row)}: {rows.prices[row]:.10g}" for row in np.flatnonzero(spiked))
    if spikes and spike_action == "drop":
        rows = rows.drop(spiked, "spike")
        numbers, opens = _bar_numbers(rows, bar, spacing)

    # Each bar's last row lasts until the next such row.
    lasts = np.flatnonzero(np.append(numbers[1:] != numbers[:-1], True))
    lengths = np.diff(numbers[lasts], append=numbers[-1] + 1)
    closes = np.repeat(lasts, lengths)
    times = None
    if bar:
        starts = rows.take(lasts).local_times
        starts -= 0 if bar == spacing else (starts - MONDAY * (bar >= DAY)) % bar
        filled_for = np.arange(len(closes)) - numbers[closes]
        times = (np.repeat(starts, lengths) + filled_for * bar).view("M8[ns]")
    return Prices(
        prices=rows.prices[closes],
        session_starts=numbers[opens],
        times=times,
        recorded={name: value for name, value in rows.recorded.items() if name != "bar_seconds"},
        source=rows.source,
        symbol=rows.symbol,
        utc_offsets=None if rows.offset is None else rows.offset[closes].astype(np.int64),
        bar=bar or None,
        columns=rows.columns,
        filled_bars=len(closes) - len(lasts),
        dropped_rows=dict(rows.dropped),
        spikes=spikes,
        spike_action=spike_action,
        notes=rows.notes,
    )


def _positive(rows: Rows, spike_action: str) -> Rows:
    wrong = rows.prices <= 0
    if not wrong.any():
        return rows
    first = f"{rows.place(wrong.argmax())}: the price is {rows.prices[wrong.argmax()]:g}"
    signs = np.sign(rows.prices[rows.prices != 0])
    if np.count_nonzero(np.diff(signs)) > max(2, len(signs) / 10):
        raise InputError(
            f"{first}, and the values keep changing sign, so they look like returns. "
            "Give prices, such as 100 * exp(cumsum(returns)), or choose their column with --price."
        )
    if spike_action != "drop" or wrong.all():
        raise InputError(
            f"{first}, and a zero or negative price has no log return. Correct it, or give "
            f"--spikes drop to leave out such rows ({wrong.sum():,} of {len(rows):,})."
        )
    return rows.drop(wrong, "zero or negative")


def without_closures(rows: Rows, bar: int, spacing: int) -> Rows:
    """Drops the repeats of any price that repeats, with no long gap, for longer than such a gap."""
    if not bar or spacing >= DAY or "bar_seconds" in rows.recorded:
        return rows
    gap = _long_gap(spacing)
    marks = rows.times.searchsorted(np.arange(rows.times[0], rows.times[-1], gap // 2))
    if np.diff(rows.prices[marks]).all():  # a closure would span two marks
        return rows
    repeats = np.zeros(len(rows) + 1, bool)
    repeats[1:-1] = (rows.prices[1:] == rows.prices[:-1]) & (np.diff(rows.times) <= gap)
    firsts, lasts = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
    closed = np.zeros(len(rows), bool)
    long = rows.times[lasts] - rows.times[firsts] > gap
    for first, last in zip(firsts[long], lasts[long], strict=True):
        closed[first + 1 : last + 1] = True
    return rows.drop(closed, "closed market")


def session_opens(rows: Rows, spacing: int) -> Mask:
    opens = np.zeros(len(rows), bool)
    opens[0] = True
    if rows.session is not None:
        opens[1:] = np.diff(rows.session) != 0
    if rows.time is not None:
        opens[1:] |= np.diff(rows.time) > _long_gap(spacing)
    return opens


def _long_gap(spacing: int) -> int:
    return max(SESSION_GAP, 3 * spacing // 2)


def _bar_numbers(rows: Rows, bar: int, spacing: int) -> tuple[Integers, Mask]:
    """The bar that each row falls in, counted from 0, and which rows open a session."""
    opens = session_opens(rows, spacing) if bar < DAY else np.arange(len(rows)) == 0
    if not bar:
        steps = np.ones(len(rows) - 1, np.int64)
    elif bar >= DAY:  # one session, in which weekends and holidays are not bars
        periods = (rows.local_times - MONDAY) // (DAY if bar == spacing else bar)
        steps = (np.diff(periods) > 0).astype(np.int64)
    elif bar == spacing > MINUTE:  # such bars need not start on the hour
        steps = (np.diff(rows.times) + bar // 2) // bar
    else:  # bars follow the exchange's clock, but that clock's changes add or remove none
        shift = 0 if rows.offset is None or not MINUTE % bar else rows.offset * np.int64(MINUTE)
        slots = (rows.times + shift % bar if np.any(shift) else rows.times) // bar
        steps = np.diff(slots)
        np.maximum(steps, 0, out=steps)
    steps[opens[1:]] = 1
    numbers = np.zeros(len(rows), np.int64)
    np.cumsum(steps, out=numbers[1:])
    if numbers[-1] >= MOST_BARS:
        raise InputError(
            f"{rows.source} would give {numbers[-1] + 1:,} bars"
            f"{f' of {spell_length(bar)}' if bar else ''}, and the limit is {MOST_BARS:,}. "
            "Give a longer --bar, or a shorter span with --start and --end."
        )
    return numbers, opens
