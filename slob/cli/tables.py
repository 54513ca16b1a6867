"""Results in the terminal."""

from collections.abc import Iterable, Sequence

import rich.box
import rich.table
from rich.console import JustifyMethod

from slob.cli.output import console, print_json
from slob.reporting.blocks import blocks_of, comparison_key, comparison_table
from slob.reporting.tables import TextTable
from slob.results.result import Result


def print_result(result: Result, *, as_json: bool) -> None:
    """Print a result's tables and its findings, or else its summary as JSON."""
    if as_json:
        print_json(result.summary())
    else:
        print_blocks([*blocks_of(result), *result.findings()])


def print_comparison(results: Sequence[Result]) -> None:
    """Print one table, with a row for each result."""
    table = comparison_table(results, [str(each.path) for each in results])
    print_blocks([table, *comparison_key(results)])


def print_blocks(blocks: Iterable[str | TextTable]) -> None:
    """Print paragraphs and tables, with a blank line between them."""
    screen = console()
    parts: list[str | rich.table.Table] = []
    for block in filter(None, blocks):
        parts += [block] if isinstance(block, str) else _fitted(block, screen.width)
    for place, part in enumerate(parts):
        if place:
            screen.print()
        screen.print(part)


def _fitted(table: TextTable, room: int) -> list[rich.table.Table]:
    """Split a table that is too wide into several, each of which repeats its first column."""
    widths = [2 + max(map(len, column)) for column in zip(table.headings, *table.rows, strict=True)]
    widths[0] = min(widths[0], room // 2)  # a long file name may fold
    groups = [[0]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[each] for each in [*groups[-1], column]) > room + 2:
            groups.append([0])
        groups[-1].append(column)
    return [_ruled(table, columns) for columns in groups]


def _ruled(table: TextTable, columns: list[int]) -> rich.table.Table:
    ruled = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for column in columns:
        side: JustifyMethod = "right" if table.numeric[column] else "left"
        ruled.add_column(table.headings[column], justify=side, overflow="fold", no_wrap=column > 0)
    for row in table.rows:
        ruled.add_row(*(row[column] for column in columns))
    return ruled
