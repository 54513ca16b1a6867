"""Puts rows on the exchange's clock, and in time order."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from slob.arrays import Integers, Mask
from slob.errors import InputError
from slob.market.dates import offsets_in_zone, utc_from_zone
from slob.market.options import Reading
from slob.market.rows import Rows
from slob.market.times import NO_OFFSET
from slob.market.units import DAY, HOUR, MINUTE, NO_TIME

SUNDAY = 3 * DAY  # 1970 began on a Thursday


def with_times(rows: Rows, data: dict[str, Any], reading: Reading) -> Rows:
    """From the columns of times and offsets. A row with no time gets a meaningless one."""
    times, written = data["time"], data["written_offset"]
    timed = times != NO_TIME
    if "date" in data:
        timed &= data["date"] != NO_TIME
        times = data["date"] // DAY * DAY + np.where(times > DAY, times % DAY, times)
    if not timed.all():
        times = np.where(timed, times, 0)
    if data["undated"]:
        rows = replace(rows, undated=True).noting("the times have no date")

    name = rows.columns.get("date", "") + rows.columns["time"]
    offsets = None
    if (zoned := written != NO_OFFSET).any():
        if (lacking := timed & ~zoned).any():
            raise InputError(
                f"{rows.place(lacking.argmax())} has no time zone, though other rows have. "
                "Write all the times alike."
            )
        offsets = written
        if written.any():
            times = times - written * np.int64(MINUTE)
    elif re.search(r"gmt|utc|\[g\]", name, re.I):
        offsets = np.zeros(len(rows), np.int16)
    if "offset" in data and any(data["offset"].texts):
        minutes = np.array([_minutes(text) for text in data["offset"].texts], np.int16)
        exchange = minutes[data["offset"].codes]
        if (exchange[timed] != NO_OFFSET).all():
            if offsets is None and re.search(r"local|\[l\]", name, re.I):
                times = times - exchange * np.int64(MINUTE)
            offsets = exchange
    if offsets is not None and (zone := reading.timezone or data["zone"]):
        offsets = offsets_in_zone(zone, times).astype(np.int16)
    return replace(rows, time=times, offset=offsets)


def in_time_order(rows: Rows, reading: Reading) -> Rows:
    """Rows at the same time keep their order, or reverse it if the file is newest first."""
    earlier = np.count_nonzero(rows.times[1:] < rows.times[:-1])
    if earlier and earlier > np.count_nonzero(rows.times[1:] > rows.times[:-1]):
        rows = rows.take(slice(None, None, -1))
    if reading.timezone and rows.offset is None:
        utc = utc_from_zone(reading.timezone, np.ascontiguousarray(rows.times))
        if (skipped := utc == NO_TIME).any():
            raise InputError(
                f"{rows.place(skipped.argmax())} has a time that the clocks of {reading.timezone} "
                "skipped. Give the file's own --timezone, or none."
            )
        rows = replace(rows, time=utc, offset=((rows.times - utc) // MINUTE).astype(np.int16))
    elif not earlier:
        return rows
    backwards = np.flatnonzero(rows.times[1:] < rows.times[:-1])
    if not len(backwards):
        return rows
    steps = rows.times[backwards] - rows.times[backwards + 1]
    where = rows.place(backwards[steps.argmax()] + 1)
    if rows.undated and steps.max() > HOUR:
        raise InputError(
            f"{where}: the clock starts again, and there is no date to tell the days apart. "
            "Name both columns with --time DATE,TIME, or give --time none for a bar a row."
        )
    if rows.offset is None and (again := _clocks_went_back(rows.times, backwards)).any():
        raise InputError(
            f"{rows.place(backwards[again][0] + 1)}: an hour starts again, as when the clocks go "
            "back. Give the --timezone that the times are in, such as America/New_York."
        )
    order = np.argsort(rows.times, kind="stable")
    return rows.take(order).noting(f"sorted, since time runs backwards at {where}")


def _clocks_went_back(times: Integers, backwards: Integers) -> Mask:
    """They do so by an hour, early on a Sunday, and other disorder is not that rare."""
    before, after = times[backwards], times[backwards + 1]
    same_hour = (before // HOUR == after // HOUR) & (before - after > 40 * MINUTE)
    rare = len(backwards) <= 1 + (times.max() - times.min()) // (300 * DAY)
    return same_hour & ((after - SUNDAY) % (7 * DAY) < 4 * HOUR) & rare


def _minutes(hours: str) -> int:
    """Of an offset such as -5, +5.5 or +05:30."""
    if not (match := re.fullmatch(r"([-+]?)(\d\d?(?:[.,]\d+)?)(?::(\d\d))?", hours)):
        return NO_OFFSET
    minutes = round(float(match[2].replace(",", ".")) * 60) + int(match[3] or 0)
    return -minutes if match[1] == "-" else minutes
