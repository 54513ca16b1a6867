"""Reads a schedule of trades from a table."""

import re
from typing import Any

import numpy as np
import pandas as pd

from slob.arrays import Floats
from slob.errors import InputError
from slob.market.tables.orders import numbers_in, opened, read_rows, require_cells, signed
from slob.market.tables.table import CellTable

# These words may name each kind of column. The likeliest comes first.
AMOUNT = ("quantity", "qty", "size", "shares", "amount", "volume", "weight")
SIDE = ("side", "direction", "action", "buy/sell")
POSITION = ("bar", "time", "minute", "second", "hour", "period", "step", "slice")


def read_schedule(source: Any, has_duration: bool, max_bars: int) -> Floats:
    """Read the volume of each slice of time from a file or a DataFrame, negative to sell.

    Rows that go by the clock are refused unless `has_duration` says that the user has given the
    number of bars that they cover. `max_bars` bounds how much is read.
    """
    with opened(source, "schedule") as table:
        return _volumes(table, has_duration, max_bars)


def _volumes(table: CellTable, has_duration: bool, max_bars: int) -> Floats:
    rows = read_rows(table, max_bars, "Add them up by bar.")
    timed = [column for column, kind in enumerate(table.kinds) if kind in ("date", "clock")]
    position = timed[-1] if timed else _named(table, POSITION)
    amount = _named(table, AMOUNT)
    if amount is None:
        numeric = [i for i in _columns(table) if table.kinds[i] == "number" and i != position]
        if len(numeric) == 2 and position is None and not table.names[numeric[0]]:
            position = numeric.pop(0)
        if len(numeric) != 1:
            raise InputError(
                f"{table.source} does not show which column to trade. Name that one 'quantity'."
            )
        amount = numeric[0]
    volumes = numbers_in(table, rows, amount)
    if _ends_in_total(rows, volumes):
        rows, volumes = rows[:-1], volumes[:-1]
    if (side := _named(table, SIDE)) is not None:
        volumes = signed(table, rows, side, amount, volumes)
    if position is None:
        return volumes
    if not timed and table.names[position].lower() in ("bar", "bars"):
        bars = numbers_in(table, rows, position)
        bars = bars - bars.min()
        require_cells(table, rows, position, (bars % 1 == 0) & (bars < max_bars), "a bar's number")
        return np.bincount(bars.astype(int), volumes).astype(float)
    _require_even(table, rows, position, has_duration)
    return volumes


def _ends_in_total(rows: pd.DataFrame, volumes: Floats) -> bool:
    """Tell whether the last row has a label such as "Total bought", and adds up the rest."""
    labelled = rows.apply(lambda column: column.str.contains(r"\b(?:total|sum)\b", case=False))
    alone = labelled.iloc[-1] & (labelled.sum() == 1)
    sums = volumes[:-1].sum(), np.abs(volumes[:-1]).sum()
    return bool(alone.any() and np.isclose(volumes[-1], sums).any())


def _columns(table: CellTable) -> list[int]:
    """List the columns, leaving out running totals and the market's own volume."""
    others = re.compile("cum|remain|total|market|mkt", re.I)
    return [column for column, name in enumerate(table.names) if not others.search(name)]


def _named(table: CellTable, wanted: tuple[str, ...]) -> int | None:
    for word in wanted:
        for column in _columns(table):
            if re.search(rf"(?<![a-z]){word}s?(?![a-z])", table.names[column], re.I):
                return column
    return None


def _require_even(table: CellTable, rows: pd.DataFrame, column: int, has_duration: bool) -> None:
    if table.kinds[column] == "number":
        gaps = np.diff(numbers_in(table, rows, column))
        has_duration |= bool(np.all(gaps == 1))  # the rows are merely counted
    elif rows[column].str.contains(":").any():
        times = pd.to_datetime(rows[column], format="mixed", errors="coerce", utc=True)
        require_cells(table, rows, column, times.notna().to_numpy(), "a time")
        gaps = times.diff().dt.total_seconds().to_numpy()[1:]
    else:  # dates, between which weekends do not count
        gaps = np.ones(len(rows) - 1)
    even = np.concatenate([[True], (gaps > 0) & np.isclose(gaps, gaps[:1])])
    wanted = "one step after the row before (a slice without trades needs a row of 0)"
    require_cells(table, rows, column, even, wanted)
    if not has_duration:
        raise InputError(
            f"{table.source} goes by {table.label(column)}, but the model counts bars. Give "
            f"--bars, the number of bars that its {len(rows):,} rows cover together; or, to "
            "`slob cost`, give their time as --over."
        )
