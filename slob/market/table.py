"""A table of cells, whether it comes from text or from pandas."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from slob.arrays import Integers
from slob.errors import InputError
from slob.market.cells import count_values, marks_that_fit, usual_kind
from slob.market.heading import SAMPLE_ROWS, Heading, find_heading
from slob.market.names import rank

Batch = tuple[Integers, dict[int, pa.Array]]  # each row's number, and the cells of some columns
Types = dict[int, pa.DataType]
HEAD_BYTES = 2**20
BATCH_BYTES = 2**21


@dataclass(frozen=True)
class Table:
    source: str
    place: str  # the words before a row's number in a message
    names: list[str]
    tickers: list[str]
    sample: list[Sequence[str]]  # the first cells of each column, as text
    batches: Callable[..., Iterator[Batch]]  # given columns, and perhaps the types they may have
    separator: str = ","

    @cached_property
    def kinds(self) -> list[str]:
        return [usual_kind(cells) for cells in self.sample]

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def mark_for(self, columns: Iterable[int]) -> str:
        """The decimal mark, from these columns if they show it, and else from the others."""
        own = [cell for column in columns for cell in self.sample[column]]
        others = (cell.rstrip("%KMB") for cells in self.sample for cell in cells)
        for cells in (own, others):
            votes = Counter(marks[0] for marks in map(marks_that_fit, cells) if len(marks) == 1)
            if votes:
                return votes.most_common(1)[0][0]
        if not (doubtful := [cell for cell in own if "," in cell and marks_that_fit(cell)]):
            return "point"
        if self.separator == ";":  # which is there to leave the comma free
            return "comma"
        raise InputError(
            f"{self.source}: the comma in {doubtful[0]} may mark decimals or thousands. "
            "Give --decimal comma or --decimal point."
        )

    def cells(self, wanted: Integers, columns: list[int]) -> dict[tuple[int, int], str]:
        """Text by line and column, for messages. It takes another pass over the table."""
        found: dict[tuple[int, int], str] = {}
        for lines, cells in self.batches(columns):
            for row in np.flatnonzero(np.isin(lines, wanted)):
                found |= {(lines[row], i): str(cells[i][row].as_py() or "") for i in columns}
            if len(found) == len(wanted) * len(columns):
                break
        return found


def text_table(source: str, stream: Callable[[], pa.NativeFile], unit: str = "line") -> Table:
    with stream() as file:
        head = file.read(HEAD_BYTES)
    if b"\0" in head[:1000]:
        raise InputError(
            f"{source} is a binary file, or text in UTF-16. Give text in UTF-8 (such as CSV), "
            "or a file whose name ends in .gz, .zip, .parquet or .xlsx."
        )
    lines = re.split(r"\r\n?|\n", head.decode("utf-8-sig", "replace"), maxsplit=SAMPLE_ROWS + 100)
    whole = len(head) < HEAD_BYTES and len(lines) <= SAMPLE_ROWS + 100
    heading = find_heading([line[:100_000] for line in (lines if whole else lines[:-1] or lines)])
    if heading is None:
        what = "has no rows of numbers" if head.strip() else "is empty"
        raise InputError(f"{source} {what}. Give a table with a row for each price.")

    def batches(columns: list[int], types: Types | None = None) -> Iterator[Batch]:
        as_text = dict.fromkeys(columns, pa.string())
        done = 0
        if types:  # faster, until a cell is not of its type
            with suppress(InputError), stream() as file:
                for batch in _text_batches(file, heading, as_text | types, source, unit, quoted):
                    yield batch
                    done += len(batch[0])
                return
        with stream() as file:
            for lines, cells in _text_batches(file, heading, as_text, source, unit, quoted):
                if len(lines) > done:
                    yield lines[done:], {column: each[done:] for column, each in cells.items()}
                done = max(done - len(lines), 0)

    quoted = b'"' in head
    sample: list[Sequence[str]] = list(zip(*heading.sample, strict=True))
    place = f"{source}, {unit}"
    return Table(source, place, heading.names, heading.tickers, sample, batches, heading.separator)


def _text_batches(
    file: pa.NativeFile, heading: Heading, columns: Types, source: str, unit: str, quoted: bool
) -> Iterator[Batch]:
    remarks: list[int] = []  # for each line that is left out, the number of rows before it
    ragged: list[pa.csv.InvalidRow] = []

    def on_odd_row(row: pa.csv.InvalidRow) -> str:
        cells = row.text.replace('"', "").split(heading.separator)
        holds_data = count_values(cells) >= min(2, len(heading.names))
        if holds_data and not re.match("END|Total", cells[0]):
            ragged.append(row)
            return "error"
        remarks.append(row.number - heading.lines_above - 1 - len(remarks))
        return "skip"

    names = [str(column) for column in range(len(heading.names))]
    try:
        reader = pa.csv.open_csv(
            file,
            pa.csv.ReadOptions(
                use_threads=False,
                block_size=BATCH_BYTES,
                skip_rows=heading.lines_above,
                column_names=names,
            ),
            pa.csv.ParseOptions(
                delimiter=heading.separator,
                newlines_in_values=quoted,  # which costs a second pass over the bytes
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            pa.csv.ConvertOptions(
                include_columns=[names[column] for column in columns],
                column_types={names[column]: kind for column, kind in columns.items()},
                strings_can_be_null=True,
                null_values=[""],
            ),
        )
        done = 0
        for batch in reader:
            rows = np.arange(done, done := done + len(batch))
            rows += np.searchsorted(remarks, rows, "right") if remarks else 0
            yield rows + heading.lines_above + 1, dict(zip(columns, batch.columns, strict=True))
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"Cannot read {source}: {error}. Save it as CSV in UTF-8.") from None
        raise InputError(
            f"{source}, {unit} {ragged[0].number} has {ragged[0].actual_columns} cells where the "
            f"others have {len(names)}: {ragged[0].text[:80]!r}. Complete it or remove it."
        ) from None


def frame_table(source: str, frame: pd.DataFrame) -> Table:
    if frame.empty:
        raise InputError(f"{source} is empty. Give a table with a row for each price.")
    levels = [frame.columns.get_level_values(i) for i in range(frame.columns.nlevels)]
    levels.sort(key=lambda level: all(rank("price", str(name)) is None for name in level))
    names = [name if isinstance(name, str) else "" for name in levels[0]]
    tickers = [str(name) for name in levels[1]] if len(levels) > 1 else [""] * len(names)
    series = [frame.iloc[:, column] for column in range(len(names))]
    for level, name in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        is_count = pd.api.types.is_integer_dtype(index) and index.max() < 10**7
        if name or not is_count:
            series.insert(level, pd.Series(index))
            names.insert(level, str(name or ""))
            tickers.insert(level, "")

    def batches(columns: list[int], types: Types | None = None) -> Iterator[Batch]:
        for start in range(0, len(frame), 2**18):
            part = slice(start, min(start + 2**18, len(frame)))
            cells = {column: _arrow(series[column].iloc[part]) for column in columns}
            yield np.arange(part.start, part.stop) + 1, cells

    sample: list[Sequence[str]] = [
        [str(cell).strip() for cell in each.iloc[:SAMPLE_ROWS]] for each in series
    ]
    return Table(source, f"{source}, row", names, tickers, sample, batches)


def _arrow(column: pd.Series) -> pa.Array:
    """Numbers and timestamps as they are, and anything else as text."""
    typed = column.dtype.kind in "iufM" and not isinstance(column.dtype, pd.CategoricalDtype)
    cells = pa.array(column) if typed else pa.array(column.astype("string")).cast(pa.string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
