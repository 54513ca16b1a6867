"""Runs the reader's three stages to turn market data into one series of bars."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from slob.errors import InputError
from slob.market.bars.build import make_bars
from slob.market.bars.spacing import BarGrid, choose_grid
from slob.market.bars.totals import REVERSED, counted_once, volume_notes
from slob.market.bars.window import within_window
from slob.market.options import Reading, choose_label
from slob.market.tables.paths import File
from slob.market.ticks.arrays import array_ticks
from slob.market.ticks.join import join_ticks, require_undamaged
from slob.market.ticks.record import Ticks
from slob.series import Prices
from slob.timeunits import MINUTE


def read(data: Any, reading: Reading) -> Prices:
    """Read a path, several paths, an array, a Series, a DataFrame or a `Prices` as bars."""
    if isinstance(data, Prices):
        if reading.spikes != "drop" and replace(reading, spikes="refuse") == Reading():
            return replace(data, spike_action="keep") if reading.spikes == "keep" else data
        raise InputError(
            "These prices were already made into bars, so reading options cannot apply. "
            "Give the options to the slob.read_prices call that reads the file."
        )
    ticks, grid = ticks_and_grid(_one_instrument(data, reading), reading)
    prices = make_bars(ticks, grid, reading.spikes)
    notes = [] if ticks.trades is None else volume_notes(prices, ticks.trades)
    return replace(prices, notes=(*prices.notes, *notes))


def ticks_and_grid(parts: list[Ticks], reading: Reading) -> tuple[Ticks, BarGrid]:
    """Join one instrument's ticks, choose the bars' length, and keep the requested times.

    This empties `parts`, so that their memory is free before the bars are made.
    """
    ticks = join_ticks(parts, same_instrument=bool(reading.symbol))
    parts.clear()  # this frees a large file's bids and asks
    grid = choose_grid(ticks, reading)
    ticks = within_window(ticks, reading)
    if (trades := ticks.trades) is not None:
        try:
            trades = within_window(trades, reading)
        except InputError:  # the window has quotes, but no trade
            return replace(ticks, trades=None), grid
        if reading.signs == "reversed" and trades.flow is not None:
            trades = replace(trades, flow=-trades.flow, signs=f"{trades.signs}{REVERSED}")
        ticks = replace(ticks, trades=counted_once(trades) if grid.spacing >= MINUTE else trades)
    return ticks, grid


def paths_in(data: Any) -> list[Path]:
    """Return the paths that `data` names, or an empty list if it is data in memory."""
    items = data if isinstance(data, list | tuple) else [data]
    named = all(isinstance(item, str | os.PathLike) for item in items)
    return [Path(item).expanduser() for item in items] if named else []


def files_read(data: Any) -> list[Path]:
    """List every file that this data comes from, whether or not it was named."""
    if isinstance(data, Prices):
        return list(data.files)
    # A LOBSTER pair is named by either half.
    halves = ("_message_", "_orderbook_"), ("_orderbook_", "_message_")
    paths = paths_in(data)
    return paths + [path.parent / path.name.replace(*half) for path in paths for half in halves]


def sources_in(data: Any) -> list[Any]:
    """List the files that `data` names, with those in archives; or else the data itself."""
    if not (paths := paths_in(data)):
        return [data]
    from slob.market.tables.files import list_files

    return list_files(paths)


def ticks_in(source: Any, reading: Reading) -> list[Ticks]:
    """Return the ticks of each instrument in one item of `sources_in`."""
    if not isinstance(source, File) and not hasattr(source, "iloc"):
        return [array_ticks(source)]
    # Only tables need pandas and Arrow, which are slow to import.
    from slob.market.tables.files import readable
    from slob.market.tables.formats import open_table
    from slob.market.tables.frames import frame_table
    from slob.market.ticks.extract import extract_ticks

    if isinstance(source, File):
        with readable(source):
            return extract_ticks(open_table(source), reading)
    frame = source.to_frame("price") if source.ndim == 1 else source
    return extract_ticks(frame_table(f"the {type(source).__name__}", frame), reading)


def _one_instrument(data: Any, reading: Reading) -> list[Ticks]:
    """Return the ticks of the only or the chosen instrument, in one part for each file."""
    sources = sources_in(data)
    parts = [part for source in sources for part in ticks_in(source, reading)]
    if not reading.symbol:
        require_undamaged(parts)  # a damaged row may pass for another symbol
    if not (symbols := sorted({part.symbol for part in parts if part.symbol})):
        return parts
    place = "The data" if len(sources) > 1 else parts[0].source
    symbol = choose_label("symbol", reading.symbol, symbols, place)
    return [part for part in parts if part.symbol in (symbol, None)]
