"""Market data, as people have it, becomes one series of bars."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from slob.errors import InputError
from slob.market.bars import make_bars
from slob.market.options import Reading
from slob.market.prices import Prices
from slob.market.rows import Rows, choose
from slob.market.series import one_series
from slob.market.spacing import bar_and_spacing
from slob.market.window import within_window


def read(data: Any, reading: Reading) -> Prices:
    """`data` is a path, several paths, an array, a Series, a DataFrame or a Prices."""
    if isinstance(data, Prices):
        if reading.spikes != "drop" and replace(reading, spikes="refuse") == Reading():
            return replace(data, spike_action="keep") if reading.spikes == "keep" else data
        raise InputError("These prices are bars already. Give the options to read_prices instead.")
    parts = list(instruments(data, reading))
    symbols = sorted({part.symbol for part in parts if part.symbol})
    if len(symbols) > 1 or (symbols and reading.symbol):
        several = len({part.source for part in parts}) > 1
        symbol = choose(
            "symbol", reading.symbol, symbols, "The data" if several else parts[0].source
        )
        parts = [part for part in parts if part.symbol in (symbol, None)]
    rows = one_series(parts, same_instrument=bool(reading.symbol))
    del parts  # a large file's quotes
    bar, spacing = bar_and_spacing(rows, reading)
    return make_bars(within_window(rows, reading), bar, spacing, reading.spikes)


def instruments(data: Any, reading: Reading) -> Iterator[Rows]:
    """The rows of each instrument in each file."""
    items = data if isinstance(data, list | tuple) else [data]
    is_paths = len(items) > 0 and all(isinstance(item, str | os.PathLike) for item in items)
    if not is_paths and not hasattr(data, "iloc"):
        yield _array_rows(data)
        return
    # Only tables need pandas and Arrow, which are slow to import.
    from slob.market.extract import extract
    from slob.market.files import list_files, open_table, readable
    from slob.market.table import frame_table

    if not is_paths:
        frame = data.to_frame(data.name or "price") if data.ndim == 1 else data
        yield from extract(frame_table(f"the {type(data).__name__}", frame), reading)
        return
    for file in list_files([Path(item).expanduser() for item in items]):
        with readable(file):
            yield from extract(open_table(file), reading)


def _array_rows(data: Any) -> Rows:
    try:
        prices = np.atleast_1d(np.squeeze(np.asarray(data, np.float64)))
    except (TypeError, ValueError):
        raise InputError(
            f"Cannot read prices from this {type(data).__name__}. Give a path, several paths, "
            "an array of numbers, a Series or a DataFrame."
        ) from None
    if prices.ndim > 1:
        raise InputError(f"The array has the shape {prices.shape}. Give one row of prices.")
    rows = Rows(("the array, index",), np.arange(len(prices)), prices, source="the array")
    if np.isinf(prices).any():
        raise InputError(f"{rows.place(np.isinf(prices).argmax())} is infinite. Correct it.")
    return rows.drop(np.isnan(prices), "no price")
