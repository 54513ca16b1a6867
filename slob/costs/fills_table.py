"""Reads a table of a user's own past orders, with a row for each whole order."""

import os
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from slob.arrays import Floats
from slob.costs.market import Market, trading_days
from slob.costs.past_orders import Fills
from slob.errors import InputError
from slob.market.tables.orders import numbers_in, opened, read_rows, require_cells, signed
from slob.market.tables.table import CellTable
from slob.timeunits import DAY
from slob.words import counted, listed

MAX_FILLS = 1_000_000

_AMOUNT, _PRICE = "(quantity|qty|size|shares|volume|amount|contracts)", "(price|px|prc)"
_SPAN = "(order|exec|execution|trading)?(duration|horizon|over|length|elapsed|time)"
_SLIP = "(arrival|realized|realised|total)?(slippage|slip|cost|(implementation)?shortfall|is)(in)?"
_START, _END = "(start|begin|arrival|firstfill)", "(end|finish|stop|completion|lastfill)"
UNITS = {"ms": "ms|millis(econds)?", "s": "s|secs?|seconds?", "min": "m|mins?|minutes?"}
UNITS |= {"h": "h|hrs?|hours?", "d": "d|days"}
# For each role, patterns for a name in lower case without punctuation. An earlier pattern wins.
NAMES = {
    "size": (
        f"(filled|fill|executed|exec|done|cum){_AMOUNT}|{_AMOUNT}?(filled|executed)",
        "(order|total|signed|trade)?(quantity|qty|size|shares|contracts)(shares)?",
        _AMOUNT,
    ),
    "side": ("(order|trade)?(side|direction)", "action|buysell|bs|sign"),
    "symbol": ("symbol|ticker|sym|ric|instrument|isin",),
    "duration": ("(order|exec|execution)?duration", "horizon|over|length|elapsed"),
    # A unit alone must be a plural, since a column called "hour" is a time of day.
    **{unit: (f"{_SPAN}(in)?({words})", f"(?=..+s$)({words})") for unit, words in UNITS.items()},
    "start": (f"(order)?{_START}(ed)?(at|time|datetime|timestamp|ts)?(utc)?",),
    "end": (f"(order)?{_END}(ed)?(at|time|datetime|timestamp|ts)?(utc)?",),
    "start date": (f"{_START}(date|day)",),
    "end date": (f"{_END}(date|day)",),
    "arrival": (
        f"arrival(mid)?{_PRICE}?",
        f"(decision|benchmark|start)(mid|{_PRICE})",
        f"(mid|{_PRICE}|mid{_PRICE})(at)?(arrival|start)",
    ),
    "average": (
        f"(average|avg|mean)(fill|exec|execution)?{_PRICE}?|{_PRICE}(average|avg)",
        f"(fill|filled|exec|executed|execution)({_PRICE}|vwap)|{_PRICE}paid",
        _PRICE,
    ),
    "bp": (f"{_SLIP}(bps?|basispoints)",),
    "percent": (f"{_SLIP}(pct|percent)",),
    "slippage": (_SLIP,),
}


def read_table(source: Any, market: Market) -> Fills:
    """Read each order's size, duration and slippage from a file or a DataFrame."""
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise InputError(f"fills must be a path or a DataFrame, not a {type(source).__name__}.")
    if isinstance(source, pd.DataFrame) and source.empty:
        raise InputError("The table of fills is empty. Give a row for each past order.")
    with opened(source, "table of fills") as table:
        rows = read_rows(table, MAX_FILLS, "Give one row for each whole order.")
    columns = _roles(table)
    if "size" not in columns:
        raise _missing(table, "orders' sizes", "Name a column 'size' or 'quantity', in shares.")
    if "symbol" in columns and len(symbols := sorted(set(rows[columns["symbol"]]) - {""})) > 1:
        raise InputError(
            f"{table.source} has orders in {len(symbols):,} instruments, such as "
            f"{listed(symbols[:2])}, and the data gives the volatility and the volume of only "
            "one. Keep the rows of that one."
        )
    sizes = numbers_in(table, rows, columns["size"])
    if "side" in columns:
        sizes = signed(table, rows, columns["side"], columns["size"], sizes)
    if not sizes.any():
        raise InputError(f"{table.source} has no order that traded anything. Check its sizes.")
    unfilled = int(np.count_nonzero(sizes == 0))
    notes = [f"The fills leave out {counted(unfilled, 'order')} of size 0."] if unfilled else []
    rows, sizes = rows[sizes != 0], sizes[sizes != 0]
    has_sides = "side" in columns or bool((sizes < 0).any())
    days = _durations(table, rows, columns, market, notes)
    slippage = _slippage(table, rows, columns, np.sign(sizes) if has_sides else None, notes)
    return Fills(np.abs(sizes), days, slippage, tuple(notes), sizes < 0 if has_sides else None)


def _roles(table: CellTable) -> dict[str, int]:
    """Find the column that plays each role, among the roles that the table has."""
    names = [re.sub(r"[\W_]", "", name.casefold().replace("%", "pct")) for name in table.names]
    columns: dict[str, int] = {}
    for role, patterns in NAMES.items():
        # "Arrival" may be a time or a price.
        timed = role.startswith(("start", "end"))
        fitting = (
            column
            for pattern in patterns
            for column, name in enumerate(names)
            if re.fullmatch(pattern, name)
            and (role == "duration" or timed == (table.kinds[column] in ("date", "clock")))
        )
        if (found := next(fitting, None)) is not None:
            columns[role] = found
    return columns


def _missing(table: CellTable, what: str, remedy: str) -> InputError:
    names = list(filter(None, table.names))
    has = f"Its columns are {listed(names[:20])}." if names else "It has no header."
    return InputError(f"{table.source} does not show the {what}. {has} {remedy}")


def _durations(
    table: CellTable, rows: pd.DataFrame, columns: dict[str, int], market: Market, notes: list[str]
) -> Floats:
    """Return the orders' durations in trading days, adding to `notes` what was assumed."""
    if unit := next((each for each in UNITS if each in columns), None):
        counts = numbers_in(table, rows, columns[unit])
        require_cells(table, rows, columns[unit], counts > 0, "a duration above zero")
        return counts * trading_days(f"1{unit}", market)
    column = columns.get("duration")
    if column is not None and table.kinds[column] != "number":
        lengths = {}
        for text in rows[column].unique():
            with suppress(InputError):  # the refusal below names the line
                lengths[text] = trading_days(text, market)
        days = rows[column].map(lengths).to_numpy(float)
        require_cells(table, rows, column, days > 0, "a duration such as 10min, 1d or 0:10:00")
        return days
    if all(edge in columns or f"{edge} date" in columns for edge in ("start", "end")):
        return _between_times(table, rows, columns, market, notes)
    if column is not None:
        raise InputError(
            f"{table.source}: {table.label(column)} has bare numbers, which could be seconds, "
            "minutes or days. Name the column 'duration_min', 'duration_s' or 'duration_days', or "
            "write each like 10min."
        )
    remedy = (
        "Give a column 'duration' with cells like 10min, or 'duration_min', or the columns 'start' "
        "and 'end' with times like 2024-01-31 09:30."
    )
    raise _missing(table, "orders' durations", remedy)


def _between_times(
    table: CellTable, rows: pd.DataFrame, columns: dict[str, int], market: Market, notes: list[str]
) -> Floats:
    """Return the trading days from each order's start to its end.

    Nights and weekends are told by their length, so the times may be in any zone.
    """
    (start, _, _), (end, texts, column) = (
        _times(table, rows, columns, edge) for edge in ("start", "end")
    )
    dates = start.astype("M8[D]"), end.astype("M8[D]")
    unclear = (dates[0] != dates[1]) & texts.str.match(r"\d\d?[-/.]\d").to_numpy(bool)
    wanted = "clear about its day and month: write the year first, as in 2024-01-31"
    require_cells(table, rows, column, ~unclear, wanted)
    elapsed = (end - start).astype(np.int64)
    require_cells(table, rows, column, elapsed > 0, "later than the order's start")
    weekends = np.minimum(np.busday_count(*dates, weekmask="Sat"), elapsed // (2 * DAY))
    whole, rest = np.divmod(elapsed - weekends * (7 - market.days_a_week) * DAY, DAY)
    overnight = rest > max(market.day, DAY // 2)
    days = whole + np.minimum((rest - overnight * (DAY - market.day)) / market.day, 1)
    wanted = "within this market's trading hours (a column 'duration' can give the trading time)"
    require_cells(table, rows, column, days > 0, wanted)
    if market.day < DAY and (spanning := int(np.count_nonzero(overnight | (whole > 0)))):
        notes.append(
            f"Nights and weekends are left out of the duration of {counted(spanning, 'fill')}, "
            "but holidays are not. A column 'duration' can give the trading time exactly."
        )
    return days


def _times(
    table: CellTable, rows: pd.DataFrame, columns: dict[str, int], edge: str
) -> tuple[np.ndarray, pd.Series, int]:
    """Read the orders' "start" or "end", and return it with its text and its column."""
    parts = [columns[role] for role in (f"{edge} date", edge) if role in columns]
    column, texts = parts[-1], rows[parts[-1]]
    if len(parts) == 2 and table.kinds[column] == "clock":
        texts = rows[parts[0]].str.replace(r"[ T]00:00.*", "", regex=True) + " " + texts
    times = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True)
    good = times.notna() & texts.str.contains(":")
    require_cells(table, rows, column, good.to_numpy(), "a time such as 2024-01-31 09:30")
    return times.dt.tz_localize(None).to_numpy("M8[ns]"), texts, column


def _slippage(
    table: CellTable,
    rows: pd.DataFrame,
    columns: dict[str, int],
    signs: Floats | None,
    notes: list[str],
) -> Floats:
    """Return each order's cost as a fraction of its arrival price, adding to `notes`.

    Prices with sides come first, since they leave no doubt about the sign.
    """
    has_prices = "arrival" in columns and "average" in columns
    if has_prices and signs is not None:
        arrival, average = (numbers_in(table, rows, columns[r]) for r in ("arrival", "average"))
        require_cells(table, rows, columns["arrival"], arrival > 0, "a price above zero")
        near = (average > arrival / 2) & (average < arrival * 2)
        require_cells(table, rows, columns["average"], near, "a price near the arrival price")
        return signs * (average / arrival - 1)
    for role, scale in (("bp", 1e-4), ("percent", 1e-2)):
        if role in columns:
            notes.append(
                f"A positive {table.label(columns[role])} is read as a cost, for a sale as for a "
                "purchase. If it is a gain in your table, reverse the signs."
            )
            return scale * numbers_in(table, rows, columns[role])
    if has_prices:
        raise InputError(
            f"{table.source} has prices but no sides, so a higher price could be a cost or a "
            "gain. Add a column 'side' with buy or sell, or make the sizes of sales negative."
        )
    if "slippage" in columns:
        raise InputError(
            f"{table.source}: {table.label(columns['slippage'])} names no unit, so it could be "
            "basis points, a fraction or money. Give basis points in a column 'slippage_bp', with "
            "a cost positive, or give 'arrival_price' and 'average_price'."
        )
    remedy = "Give 'slippage_bp', with a cost positive, or 'arrival_price' and 'average_price'."
    raise _missing(table, "orders' slippage", remedy)
