"""A result as one row of a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from slob.results.check import Check
from slob.results.result import Result
from slob.results.run import Run

Row = dict[str, object]

COLUMNS = (
    *("file", "kind", "finished", "model", "method", "distance", "seed", "simulations"),
    *("effective_sample_size", "stop_reason", "settled", "symbol", "date", "last_date"),
    *("log_evidence", "log_evidence_error"),
)


def row_of(result: Result) -> Row:
    """Give the usual columns, then one for each figure of each parameter, such as `sigma_mean`.

    Any held-out scores come last, as in `holdout_kyle_r2`.
    """
    summary = result.summary()
    row = {column: summary.get(column) for column in COLUMNS}
    if isinstance(result, Run | Check):
        for name, figures in result.parameters.items():
            row |= {f"{name}_{figure}": value for figure, value in figures.items()}
    if isinstance(result, Run) and result.flow_fit:
        for name, scores in result.flow_fit.holdout.items():
            row |= {f"holdout_{name}_{key}": score for key, score in vars(scores).items()}
    return row


def as_csv(rows: Sequence[Row]) -> str:
    """Write rows as CSV, in which users' text stays text."""
    text = io.StringIO()
    writer = csv.DictWriter(text, {name: None for row in rows for name in row}, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Quote text that starts like a formula, which a spreadsheet would run."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
