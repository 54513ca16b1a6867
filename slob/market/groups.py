"""Exports become a series for each symbol, day or both. One group's fault stops no other."""

import pickle
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slob.errors import InputError
from slob.market.bars import make_bars, session_opens, without_closures
from slob.market.files import symbol_in_name
from slob.market.options import Reading
from slob.market.prices import Prices
from slob.market.read import instruments, rows_and_bar, sources_in
from slob.market.rows import File, Rows, choose
from slob.market.units import DAY


class Group(NamedTuple):
    symbol: str | None
    day: str | None = None
    prices: Prices | None = None
    fault: str | None = None  # why there are no prices


def read_groups(
    data: Any,
    reading: Reading,
    by_symbol: bool,
    by_day: bool,
    scratch: Path,
    say: Callable[[str], None],
) -> Iterator[Group]:
    """Rows wait on disk, so that memory holds one file or one symbol and not the whole study."""
    with tempfile.TemporaryFile(dir=scratch) as waiting:
        places: dict[str | None, list[int]] = defaultdict(list)
        named = set()  # by the data itself, and not by a file's name
        sources = sources_in(data)
        for number, source in enumerate(sources, 1):
            name = None
            if isinstance(source, File):
                name = symbol_in_name(str(source)) if by_symbol else None
                say(f"Reading {source} ({number:,} of {len(sources):,})")
            try:
                for rows in instruments(source, reading):
                    named.add(rows.symbol)
                    places[rows.symbol or name].append(waiting.tell())
                    pickle.dump(rows, waiting, pickle.HIGHEST_PROTOCOL)
            except InputError as error:
                yield Group(None, fault=str(error))

        def load(place: int) -> Rows:
            waiting.seek(place)
            return pickle.load(waiting)

        for symbol, starts in _wanted(places, named != {None}, reading, by_symbol).items():
            try:
                yield from _groups(symbol, [load(place) for place in starts], reading, by_day)
            except InputError as error:
                yield Group(symbol, fault=str(error))


def _wanted(
    places: dict[str | None, list[int]], named: bool, reading: Reading, by_symbol: bool
) -> dict[str | None, list[int]]:
    """--symbol chooses an instrument, or says that files which name none are all of one."""
    symbols = sorted(filter(None, places))
    if not places or (by_symbol and not reading.symbol):
        return {symbol: places[symbol] for symbol in symbols or places}
    if not named and str(reading.symbol).casefold() not in map(str.casefold, symbols):
        return {reading.symbol: [place for each in places.values() for place in each]}
    symbol = choose("symbol", reading.symbol, symbols, "The data")
    return {symbol: places[symbol] + places.get(None, [])}


def _groups(
    symbol: str | None, parts: list[Rows], reading: Reading, by_day: bool
) -> Iterator[Group]:
    rows, bar, spacing = rows_and_bar(parts, reading)
    for day, part in _days(rows, bar, spacing) if by_day else [(None, rows)]:
        try:
            yield Group(symbol, day, make_bars(part, bar, spacing, reading.spikes))
        except InputError as error:
            yield Group(symbol, day, fault=str(error))


def _days(rows: Rows, bar: int, spacing: int) -> Iterator[tuple[str, Rows]]:
    """A session stays whole, in the day of its middle, unless it lasts for a day or more."""
    if rows.time is None or rows.undated or bar >= DAY:
        cause = "has bars of a day or more" if bar >= DAY else "has no dates"
        raise InputError(f"{rows.source} {cause}, so it has no days to split. Give --by symbol.")
    rows = replace(without_closures(rows, bar, spacing), dropped=Counter())
    local = rows.local_times
    firsts = np.flatnonzero(session_opens(rows, spacing))
    counts = np.diff(firsts, append=len(rows))
    lengths = local[firsts + counts - 1] - local[firsts]
    middles = np.repeat(local[firsts] + lengths // 2, counts)
    days = np.maximum.accumulate(np.where(np.repeat(lengths < DAY, counts), middles, local) // DAY)
    names, starts = np.unique(days.view("M8[D]"), return_index=True)
    for name, start, end in zip(names, starts, [*starts[1:], len(rows)], strict=True):
        yield str(name), rows.take(slice(start, end))
