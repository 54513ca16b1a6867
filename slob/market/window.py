"""The part of a series that --start, --end and --hours leave."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from slob.arrays import Mask
from slob.errors import InputError
from slob.market.options import Reading
from slob.market.rows import Rows
from slob.market.units import DAY, HOUR, MINUTE, SECOND, spell_times


def within_window(rows: Rows, reading: Reading) -> Rows:
    kept = rows
    if reading.start:
        kept = kept.drop(_before(kept, "--start", str(reading.start)), "before --start")
    if reading.end:
        kept = kept.drop(~_before(kept, "--end", str(reading.end)), "after --end")
    if reading.hours:
        kept = _within_hours(kept, reading.hours)
    if not len(kept):
        first, last = spell_times(rows.local_times[[0, -1]].view("M8[ns]"))
        raise InputError(
            f"--start, --end and --hours leave nothing of {rows.source}, which runs from {first} "
            f"to {last}. Widen them, or give the exchange's --timezone."
        )
    return kept


def _before(rows: Rows, option: str, text: str) -> Mask:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"{option} {text} is not a date. Write it like 2024-01-31 or '2024-01-31 09:30'."
        ) from None
    if moment.tzinfo and rows.offset is None:
        raise InputError(f"{rows.source} has no time zone. Give --timezone, or none in {option}.")
    limit = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) * SECOND // 10**6
    if option == "--end" and len(text) <= len("2024-01-31"):
        limit += DAY
    return (rows.times if moment.tzinfo else rows.local_times) < limit


def _within_hours(rows: Rows, hours: str) -> Rows:
    """Each opening starts a session, so a lunch break is left out as a night is."""
    local = rows.local_times
    opened = np.zeros(len(rows), np.int64)
    inside = np.zeros(len(rows), bool)
    for span in hours.split(","):
        clock = r" *([01]?\d|2[0-4])(?::([0-5]\d))? *"
        if not (match := re.fullmatch(f"{clock}-{clock}", span)):
            raise InputError(
                f"--hours {hours} is not a span of hours. Write it like 09:30-16:00, or like "
                "09:00-11:30,12:30-15:00."
            )
        opens, closes = (int(match[i]) * HOUR + int(match[i + 1] or 0) * MINUTE for i in (1, 3))
        since = (local - opens) % DAY
        is_open = since < ((closes - opens) % DAY or DAY)
        opened[is_open] = (local - since)[is_open]
        inside |= is_open
    if rows.session is not None:
        opened += rows.session
    return replace(rows, session=opened).drop(~inside, "outside --hours")
