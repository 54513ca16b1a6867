"""Reads a user's own short table of orders as text, and refuses a faulty cell by its line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from slob.arrays import Floats
from slob.errors import InputError
from slob.market.tables.cells import marks_that_fit, to_numbers
from slob.market.tables.files import list_files, readable
from slob.market.tables.formats import open_table
from slob.market.tables.frames import frame_table
from slob.market.tables.table import CellTable

TOTAL = r"(grand |sub-?)?(totals?|sum)( of .+| (shares|quantity|qty|size|volume|amount|order))? ?:?"
BUYS = ("buy", "b", "1", "+1", "bought", "bot", "cover", "buy to cover")
SELLS = ("sell", "s", "-1", "sold", "sld", "short", "sell short", "ss")
SIGNS = dict.fromkeys(BUYS, 1.0) | dict.fromkeys(SELLS, -1.0)


@contextmanager
def opened(source: Any, noun: str) -> Iterator[CellTable]:
    """Open one file or a DataFrame as a table. `noun` names it in messages, as in "schedule"."""
    if isinstance(source, pd.DataFrame):
        yield frame_table(f"The {noun}", source)
        return
    file, *others = list_files([Path(source)])
    if others:
        raise InputError(f"{source} holds several files. Give only the one with the {noun}.")
    with readable(file):
        yield open_table(file)


def read_rows(table: CellTable, most: int, remedy: str) -> pd.DataFrame:
    """Read the cells as text, by line and column, without blank lines or lines of totals.

    A table with far more than `most` rows is refused, with the `remedy`.
    """
    parts = []
    for lines, cells in table.batches(list(range(len(table.names)))):
        text = {i: each.cast(pa.string()).fill_null("").to_pylist() for i, each in cells.items()}
        parts.append(pd.DataFrame(text, lines, dtype=str))
        if sum(map(len, parts)) > 2 * most:
            raise InputError(f"{table.source} has over {most:,} rows. {remedy}")
    rows = pd.concat(parts).apply(lambda column: column.str.strip())
    filled = rows.ne("").any(axis=1)
    labelled = rows.apply(lambda column: column.str.fullmatch(TOTAL, case=False))
    # A word that stands in every row is the name of a share.
    filled &= ~labelled.loc[:, ~labelled[filled].all()].any(axis=1)
    # In a lone column, a blank before the last number may be a bar.
    return rows[filled[::-1].cummax()[::-1] if len(table.names) == 1 else filled]


def numbers_in(table: CellTable, rows: pd.DataFrame, column: int) -> Floats:
    """Convert a column to numbers, and refuse any cell that is not one."""
    numbers = to_numbers(pa.array(rows[column].tolist(), pa.string()), _mark(table, rows, column))
    require_cells(table, rows, column, np.isfinite(numbers), "a number")
    return numbers


def signed(table: CellTable, rows: pd.DataFrame, side: int, amount: int, volumes: Floats) -> Floats:
    """Give the `volumes`, which are from the column `amount`, the signs of the column `side`."""
    signs = rows[side].str.lower().map(SIGNS).where(volumes != 0, 1.0).to_numpy(float)
    require_cells(table, rows, side, ~np.isnan(signs), "buy or sell")
    require_cells(table, rows, amount, (volumes >= 0) | (signs < 0), "a volume to buy")
    return signs * np.abs(volumes)


def require_cells(
    table: CellTable, rows: pd.DataFrame, column: int, good: ArrayLike, wanted: str
) -> None:
    """Refuse the first row that is not `good`, quoting its cell and saying what was `wanted`."""
    if not np.all(good):
        line = rows.index[np.argmin(good)]
        raise InputError(
            f"{table.place} {line}: {table.label(column)} is {rows[column][line][:40]!r}, which is "
            f"not {wanted}. Correct it."
        )


def _mark(table: CellTable, rows: pd.DataFrame, column: int) -> str:
    """Find the decimal mark. Volumes are often in thousands, so 20,000 does not mean twenty."""
    for marks in map(marks_that_fit, rows[column]):
        if len(marks) == 1:
            return marks[0]
    if table.separator == ";":  # either convention is likely
        doubtful = rows[column].str.contains(r"\d[.,]\d").to_numpy()
        require_cells(
            table, rows, column, ~doubtful, "clear: write 1500 or 1.5, with no thousands mark"
        )
    return "point"
