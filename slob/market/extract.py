"""A table's cells become rows of numbers, in time order, for each instrument."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from slob.errors import InputError
from slob.market.cells import kind_of, to_numbers
from slob.market.clock import in_time_order, with_times
from slob.market.columns import Roles, find_roles
from slob.market.faults import unreadable_rows
from slob.market.labels import Labels, by_event, other_venues, symbol_groups
from slob.market.names import plain, rank
from slob.market.options import Reading
from slob.market.rows import PRICE_ROLES, Rows, choose
from slob.market.stream import Growing, one_ahead
from slob.market.table import Table
from slob.market.times import NO_OFFSET, TimeColumn

LABELS = ("symbol", "suffix", "venue", "event", "offset")
SIDES = {"buy", "sell", "bid", "ask", "s", "true", "false"}  # a spread apart, but one instrument
RECORDED = ("dx", "bar_seconds")
SHOWN = ("date", "time", "offset", *PRICE_ROLES, "symbol", "venue")


def extract(table: Table, reading: Reading) -> list[Rows]:
    """Each instrument's rows. Where the table has a column for each, --symbol saves the work."""
    numeric = (t for t, kind in zip(table.tickers, table.kinds, strict=True) if kind != "text")
    tickers = list(dict.fromkeys(filter(None, numeric))) or [""]
    if reading.symbol and len(tickers) > 1:
        tickers = [choose("symbol", reading.symbol, tickers, table.source)]
    if len(tickers) > 1:
        batches = list(table.batches(list(range(len(table.names)))))
        table = replace(table, batches=lambda *_: iter(batches))
    found: list[Rows] = []
    for ticker in tickers:
        roles = find_roles(table, reading, ticker)
        spare = roles.pop("price", None) if "bid" in roles else None
        parts = list(_instruments(table, roles, reading))
        if not parts and spare is not None:
            roles = {role: i for role, i in roles.items() if role not in PRICE_ROLES}
            parts = list(_instruments(table, roles | {"price": spare}, reading))
        if len(parts) == 1 and not ticker and "symbol" not in roles:
            parts = _hidden_instruments(table, roles, reading, parts[0]) or parts
        found += [replace(rows, symbol=rows.symbol or ticker or None) for rows in parts]
    if not found:
        raise InputError(f"{table.source} has no row with a price. Choose a column with --price.")
    return found


def _hidden_instruments(table: Table, roles: Roles, reading: Reading, whole: Rows) -> list[Rows]:
    """A column of text, whatever its name, holds symbols if prices are far smoother within each."""
    if (mixed := _roughness(whole)) > 0.002:
        for column, kind in enumerate(table.kinds):
            texts = {cell.casefold() for cell in table.sample[column]}
            repeats = kind == "text" and len(texts) < len(table.sample[column]) / 2
            if repeats and column not in roles.values() and not texts & SIDES:
                parts = list(_instruments(table, roles | {"symbol": column}, reading))
                if (
                    1 < len(parts) < len(whole) / 10
                    and np.mean([*map(_roughness, parts)]) < mixed / 3
                ):
                    return parts
    return []


def _roughness(rows: Rows) -> float:
    """The mean size of a move, among the first rows. No one spike can make it large."""
    prices = next(iter(rows.sides().values()))[:10_000]
    moves = np.abs(np.diff(np.log(prices[prices > 0])))
    return float(moves.clip(max=0.2).mean()) if len(moves) else 0.0


def _instruments(table: Table, roles: Roles, reading: Reading) -> Iterator[Rows]:
    mark = reading.decimal or table.mark_for(roles[role] for role in PRICE_ROLES if role in roles)
    data = _convert(table, roles, mark, reading)
    rows = Rows(
        (table.place,),
        source=table.source,
        columns={role: table.label(roles[role]) for role in SHOWN if role in roles},
        notes=() if reading.price else tuple(_notes(table, roles, reading, mark)),
        **{role: data[role] for role in ("line", *PRICE_ROLES, "session") if role in data},
    )
    if "event" in data:
        rows = by_event(rows, data["event"], split=not reading.price)
    unpriced = np.logical_and.reduce([np.isnan(side) for side in rows.sides().values()])
    groups = dict(symbol_groups(data, len(rows)))
    unreadable, faults = unreadable_rows(table, roles, data, unpriced, list(groups.values()))
    unwanted = {"no price": unpriced, "not data": unreadable}
    if "time" in data:
        rows = with_times(rows, data, reading)
    kept = ~(unpriced | unreadable)
    for setting in RECORDED:
        if setting in data and len(values := np.unique(data[setting][kept])) == 1 and values[0] > 0:
            rows = replace(rows, recorded=rows.recorded | {setting: float(values[0])})
    if "rtype" in table.names:
        rows = _from_fixed_point(rows)

    for (symbol, index), fault in zip(groups.items(), faults, strict=True):
        part = replace(rows.take(index), symbol=symbol, fault=fault)
        left_out = {reason: mask[index] for reason, mask in unwanted.items()}
        if "venue" in data and kept[index].any():
            left_out["other venue"] = other_venues(data["venue"], index, kept, reading, table)
        part = part.drop_all(left_out)
        if fault or len(part):
            yield part if fault or part.time is None else in_time_order(part, reading)


def _convert(table: Table, roles: Roles, mark: str, reading: Reading) -> dict[str, Any]:
    """One pass over the table, which keeps no text."""
    clocks = {
        role: TimeColumn(table, roles[role], role == "time" and "date" in roles, mark)
        for role in ("date", "time")
        if role in roles
    }
    numbers: dict[str, Growing] = defaultdict(Growing)
    labels = defaultdict(list)
    types = {roles[role]: pa.float64() for role in PRICE_ROLES if role in roles and mark == "point"}
    types |= {clock.column: pa.int64() for clock in clocks.values() if clock.style == "epoch"}
    for lines, cells in one_ahead(table.batches(sorted(set(roles.values())), types)):
        numbers["line"].append(lines)
        for role, column in roles.items():
            if role in clocks:
                clocks[role].add(cells[column])
            elif role in LABELS:
                labels[role].append(pc.dictionary_encode(cells[column].cast(pa.string()), "encode"))
            else:
                numbers[role].append(to_numbers(cells[column], mark))
    data: dict[str, Any] = {role: each.values for role, each in numbers.items()}
    data |= {role: Labels(labels.pop(role)) for role in list(labels)}
    data["zone"] = clocks["time"].zone if clocks else None
    data["undated"] = len(clocks) == 1 and clocks["time"].is_clock
    for role in list(clocks):
        data[role], offsets = clocks.pop(role).finish(reading.day_first)
        if role == "date" or (offsets != NO_OFFSET).any() or "written_offset" not in data:
            data["written_offset"] = offsets
    return data


def _from_fixed_point(rows: Rows) -> Rows:
    """Databento counts in billionths, and writes no price as the largest integer."""
    sides = rows.sides()
    if any(np.nanmin(np.abs(side[side != 0]), initial=np.inf) < 10**6 for side in sides.values()):
        return rows
    return rows.with_sides(lambda side: np.where(side < 9e18, side / 1e9, 0))


def _notes(table: Table, roles: Roles, reading: Reading, mark: str) -> Iterator[str]:
    if "time" not in roles and not reading.time and "text" in table.kinds:
        yield "no column of times was found (--time names one)"
    column = roles.get("price", roles.get("bid", 0))
    cells = [cell for cell in table.sample[column] if kind_of(cell) == "number"]
    grouped = cells and all(re.fullmatch(r"[1-9]\d?\d?[.,]\d{3}", cell) for cell in cells)
    if grouped and table.separator == ";" and not reading.decimal:
        yield f"{cells[0]} is read with a decimal {mark} (--decimal changes that)"
    for other, name in enumerate(table.names):
        same_instrument = table.tickers[other] == table.tickers[column]
        if "price" in roles and same_instrument and rank("price", name) is not None:
            differs = table.kinds[other] == "number" and table.sample[other] != table.sample[column]
            if differs and (rank("price", name) in range(4) or "adj" in plain(name)):
                yield f"{name} is not used (--price chooses it)"
