"""Columns of labels: symbols, venues and kinds of event."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from slob.arrays import Integers, Mask
from slob.market.options import Reading
from slob.market.rows import Rows, choose
from slob.market.table import Table


class Labels:
    """A column in which a few texts repeat."""

    def __init__(self, batches: list[pa.DictionaryArray]) -> None:
        column = pa.concat_arrays(batches)
        self.texts: list[str] = [(text or "").strip() for text in column.dictionary.to_pylist()]
        self.codes = column.indices.to_numpy()

    def matching(self, pattern: str) -> Mask:
        return np.array([bool(re.fullmatch(pattern, t, re.I)) for t in self.texts])[self.codes]


def by_event(rows: Rows, events: Labels, split: bool) -> Rows:
    """Quotes come from the rows that are not trades, and trade prices from those that are."""
    if rows.price is None:
        if not (trades := events.matching("trade")).any():
            return rows
        return rows.with_sides(lambda side: np.where(trades, np.nan, side))
    bids, asks = events.matching("(best.?)?bid"), events.matching("(best.?)?(ask|offer)")
    if split and bids.any() and asks.any():
        name = rows.columns["price"]
        columns = {role: each for role, each in rows.columns.items() if role != "price"}
        columns |= {"bid": f"{name} in bid rows", "ask": f"{name} in ask rows"}
        bid, ask = (np.where(side, rows.price, np.nan) for side in (bids, asks))
        return replace(rows, price=None, bid=bid, ask=ask, columns=columns)
    trades = events.matching("trade|t")
    return replace(rows, price=np.where(trades, rows.price, np.nan)) if trades.any() else rows


def symbol_groups(
    data: dict[str, Any], count: int
) -> Iterator[tuple[str | None, Integers | slice]]:
    if "symbol" not in data:
        yield None, slice(count)
        return
    names, codes = data["symbol"].texts, data["symbol"].codes
    if "suffix" in data:
        endings = data["suffix"].texts
        names = [f"{name}.{ending}" if ending else name for name in names for ending in endings]
        codes = codes * len(endings) + data["suffix"].codes
    if len(named := set(filter(None, names))) <= 1:
        yield next(iter(named), None), slice(count)
        return
    distinct, merged = np.unique(names, return_inverse=True)
    codes = merged.astype(np.min_scalar_type(len(distinct)))[codes]  # small, for a radix sort
    ends = np.cumsum(np.bincount(codes, minlength=len(distinct)))
    groups = np.split(np.argsort(codes, kind="stable"), ends[:-1])
    yield from ((str(name) or "(blank)", i) for name, i in zip(distinct, groups, strict=True))


def other_venues(
    venues: Labels, index: Integers | slice, kept: Mask, reading: Reading, table: Table
) -> Mask:
    codes = venues.codes[index]
    if reading.venue == "all":
        return np.zeros(len(codes), bool)
    texts = venues.texts
    present = [texts[code] for code in np.flatnonzero(np.bincount(codes[kept[index]]))]
    if not reading.venue and len(set(filter(None, present))) <= 1:
        return np.zeros(len(codes), bool)
    chosen = choose("venue", reading.venue, sorted(set(texts) - {""}), table.source)
    return np.array([text != chosen for text in texts])[codes]
