"""Results in the terminal."""

from collections.abc import Iterable, Sequence

import rich.box
import rich.table

from slob.arrays import Tree
from slob.cli.output import console, print_json
from slob.results.result import Result
from slob.results.tables import Table, blocks_of, comparison


def print_result(result: Result, *, as_json: bool) -> None:
    if as_json:
        print_json(result.summary())
    else:
        print_blocks([*blocks_of(result), "\n".join(result.findings())])


def print_comparison(summaries: Sequence[Tree]) -> None:
    print_blocks(comparison(summaries))


def print_blocks(blocks: Iterable[str | Table]) -> None:
    screen = console()
    for place, block in enumerate(filter(None, blocks)):
        if place:
            screen.print()
        screen.print(block if isinstance(block, str) else _ruled(block))


def _ruled(table: Table) -> rich.table.Table:
    ruled = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for heading, numeric in zip(table.headings, table.numeric, strict=True):
        ruled.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        ruled.add_row(*row)
    return ruled
