"""The length of a bar: what was asked for, or the data's own spacing where that is coarser."""

import numpy as np

from slob.arrays import Integers
from slob.errors import InputError
from slob.market.options import Reading
from slob.market.rows import Rows
from slob.market.series import SESSION_GAP
from slob.market.units import DAY, HOUR, MINUTE, SECOND, parse_length, spell_length


def bar_and_spacing(rows: Rows, reading: Reading) -> tuple[int, int]:
    """The bar, and the regular time between rows (0 for ticks)."""
    asked = parse_length(reading.bar) if reading.bar else 0
    if rows.time is None:
        if asked not in (0, MINUTE) or reading.start or reading.end or reading.hours:
            raise InputError(
                f"{rows.source} has no times, so each row is a bar. Leave out --bar, --start, "
                "--end and --hours, or name the column of times with --time."
            )
        return 0, 0
    spacing = round(rows.recorded.get("bar_seconds", 0) * SECOND)
    bar = asked or spacing or MINUTE
    spacing = spacing or _spacing(rows.time, SECOND if bar < MINUTE else MINUTE)
    if not asked and spacing >= DAY and np.mean(np.diff(rows.time) == 0) > 0.6:
        raise InputError(
            f"{rows.source} has many rows for each date, and no time of day. Name both columns "
            "with --time DATE,TIME; or give --time none for a bar a row, or --bar 1d for one a day."
        )
    if MINUTE <= bar < spacing or bar == spacing:
        return spacing, spacing
    if spacing and bar < DAY and bar % spacing:
        raise InputError(
            f"The rows of {rows.source} are {spell_length(spacing)} apart, so they cannot give "
            f"bars of {spell_length(bar)}. Give a multiple of {spell_length(spacing)} as --bar."
        )
    return bar, spacing


def _spacing(times: Integers, unit: int) -> int:
    gaps = np.diff(times)
    distinct = np.count_nonzero(gaps)
    if not distinct or np.count_nonzero(gaps > 0.9 * unit) < 0.9 * distinct:
        return 0
    gaps = (gaps[gaps > 0] + unit // 2) // unit * unit  # prices that are polled come a little late
    lengths, counts = np.unique(gaps, return_counts=True)
    if np.mean(gaps >= 22 * HOUR) > 0.8:
        return round(np.quantile(gaps, 0.25) / DAY) * DAY
    commonest = max(int(lengths[counts.argmax()]), unit)
    within = gaps[gaps <= max(SESSION_GAP, commonest)]
    if np.mean(within == commonest) > 0.7 and commonest <= 12 * HOUR:
        return commonest
    # Bars with many missing still lie on a grid; sparse ticks do not.
    return int(np.gcd.reduce(within)) if not (np.diff(times) % unit).any() else 0
