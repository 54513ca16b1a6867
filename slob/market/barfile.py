"""The small files of bars that `slob prepare` writes."""

import re
from collections.abc import Iterable
from itertools import count

import numpy as np

from slob.market.prices import Prices
from slob.market.units import SECOND, spell_times


def bars_as_csv(prices: Prices, symbol: str | None) -> str:
    """It names the sessions and the bar's length, so that reading it back infers neither."""
    sessions = np.searchsorted(prices.session_starts, np.arange(len(prices)), "right")
    columns = {"price": prices.prices.tolist(), "session": sessions.tolist()}
    if prices.times is not None:
        columns = {"time": spell_times(prices.times, prices.utc_offsets)} | columns
    constants = {"bar_seconds": (prices.bar or 0) / SECOND, **prices.recorded}
    for name, value in (constants | ({"symbol": symbol} if symbol else {})).items():
        columns[name] = [value] * len(prices)
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(f"{','.join(map(str, row))}\n" for row in rows)


def safe_names(symbols: Iterable[str | None]) -> dict[str | None, str]:
    """Plain text to a shell and a spreadsheet, and distinct on a disk that ignores case."""
    plain = {
        symbol: re.sub(r"[^\w.-]+", "-", symbol)[:48].strip("-._") or "symbol"
        for symbol in filter(None, symbols)
    }
    names: dict[str | None, str] = {}
    taken = set()
    for symbol in sorted(plain, key=lambda each: (plain[each] != each, each)):
        choices = (plain[symbol] + f"-{number}" * (number > 1) for number in count(1))
        names[symbol] = next(name for name in choices if name.casefold() not in taken)
        taken.add(names[symbol].casefold())
    return names
