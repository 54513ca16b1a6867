"""One instrument's rows, from one file or several, become one price a row in time order."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from slob.arrays import Floats, Mask
from slob.errors import InputError
from slob.market.rows import LINES_PER_FILE, Rows
from slob.market.units import DAY, HOUR

SESSION_GAP = 4 * HOUR


def one_series(parts: Sequence[Rows], same_instrument: bool) -> Rows:
    """Without `same_instrument`, files whose prices do not meet are refused."""
    rows = _joined(parts) if len(parts) > 1 else parts[0]
    if rows.bid is not None and rows.ask is not None:
        rows = _mid_prices(rows, rows.bid, rows.ask)
    if not len(rows):
        raise InputError(f"{rows.source} has no row with a price. Choose a column with --price.")
    if len(parts) > 1 and not same_instrument:
        _require_one_instrument(rows, {part.places[0]: part.source for part in parts})
    return rows


def _joined(parts: Sequence[Rows]) -> Rows:
    for part in parts:
        if part.arrays().keys() != parts[0].arrays().keys() or part.recorded != parts[0].recorded:
            raise InputError(
                f"{parts[0].source} and {part.source} are different kinds of data: they differ in "
                "having quotes, times, a time zone or a recorded setting. Read them separately, "
                "or make them alike with --price or --timezone."
            )
    timed = parts[0].time is not None
    if timed:
        parts = sorted(parts, key=lambda part: (part.times[0], part.times[-1]))
        for earlier, later in pairwise(parts):
            if later.times[0] < earlier.times[-1]:
                raise InputError(
                    f"{earlier.source} and {later.source} overlap in time, so they are not one "
                    "series. Leave one out, or use `slob prepare` for several instruments."
                )
    arrays: dict[str, Any] = {
        name: np.concatenate([part.arrays()[name] for part in parts]) for name in parts[0].arrays()
    }
    files = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    arrays["line"] += files * LINES_PER_FILE
    if not timed:
        arrays["session"] = files
    return replace(
        parts[0],
        **arrays,
        places=tuple(part.places[0] for part in parts),
        source=f"{parts[0].source} and {len(parts) - 1:,} more",
        dropped=sum((part.dropped for part in parts), Counter()),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _require_one_instrument(rows: Rows, sources: dict[str, str]) -> None:
    files = rows.line // LINES_PER_FILE
    for first in np.flatnonzero(np.diff(files)) + 1:
        before = np.median(rows.prices[files.searchsorted(files[first - 1]) : first][-9:])
        after = np.median(rows.prices[first : files.searchsorted(files[first], "right")][:9])
        days = 1 if rows.time is None else (rows.time[first] - rows.time[first - 1]) / DAY
        if min(before, after) > 0 and abs(np.log(after / before)) > 0.2 + 0.05 * np.sqrt(days):
            earlier, later = (sources[rows.places[file]] for file in files[first - 1 : first + 1])
            raise InputError(
                f"{earlier} ends near {before:g} and {later} starts near {after:g}, so they look "
                "like different instruments. Read them separately; or, if they are one, say so "
                "with --symbol NAME."
            )


def _mid_prices(rows: Rows, bid: Floats, ask: Floats) -> Rows:
    if np.isnan(bid).any() or np.isnan(ask).any():
        opens = np.zeros(len(rows), bool)
        if rows.time is not None:
            opens[1:] = np.diff(rows.time) > SESSION_GAP
        bid, ask = _carried(bid, opens), _carried(ask, opens)
    mid = bid + ask
    mid /= 2
    quoted = (bid > 0) & (ask >= bid)
    if np.fmax.reduce(ask) > 10 * np.fmin.reduce(bid):
        wide = np.flatnonzero(quoted & (ask > 10 * bid))
        quoted[wide] = ~(_is_dummy(ask[wide]) | (bid[wide] <= 0.01) & (ask[wide] >= 1))
    for side in (bid, ask):  # a negative side stays, to be refused as any such price is
        negative = np.flatnonzero(side < 0)
        negative = negative[~_is_dummy(side[negative])]
        mid[negative], quoted[negative] = side[negative], True
    return replace(rows, price=mid, bid=None, ask=None).drop(~quoted, "one-sided or crossed")


def _carried(side: Floats, opens: Mask) -> Floats:
    """An empty side keeps its last value, within a session."""
    latest = np.arange(len(side))
    latest[np.isnan(side) & ~opens] = 0
    return side[np.maximum.accumulate(latest, out=latest)]


def _is_dummy(sides: Floats) -> Mask:
    """A row of nines, TAQ's 199999.99, or the largest 64-bit integer."""
    values, which = np.unique(np.abs(sides), return_inverse=True)
    dummy = [re.match(r"1?9{4}|9223372036", f"{each:.4f}".replace(".", "")) for each in values]
    return np.array([match is not None for match in dummy], bool)[which]
