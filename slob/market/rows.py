"""One instrument's rows, as numbers, on their way from a table to bars."""

import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from slob.arrays import Floats, Integers, Mask
from slob.errors import InputError
from slob.market.units import MINUTE

File = Path | zipfile.Path
PRICE_ROLES = ("bid", "ask", "price")
ARRAYS = ("line", *PRICE_ROLES, "time", "offset", "session")
LINES_PER_FILE = 2**40


@dataclass(frozen=True)
class Rows:
    places: tuple[str, ...]  # for each file, the words before a row's number: "a.csv, line"
    line: Integers  # the row's number, plus LINES_PER_FILE for each file before its own
    price: Floats | None = None  # NaN where there is none, as in the next two
    bid: Floats | None = None
    ask: Floats | None = None
    time: Integers | None = None  # UTC if the offset is known, else the file's own clock
    offset: NDArray[np.int16] | None = None  # minutes by which the exchange is ahead of UTC
    session: Integers | None = None  # a change starts a session, whatever the gap
    undated: bool = False  # the times are only times of day
    source: str = "prices"
    symbol: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    recorded: dict[str, float] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)
    notes: tuple[str, ...] = ()
    fault: str | None = None  # a damaged row, which matters only if this instrument is wanted

    def __len__(self) -> int:
        return len(self.line)

    @property
    def prices(self) -> Floats:
        assert self.price is not None, "quotes have not been turned into prices"
        return self.price

    @property
    def times(self) -> Integers:
        assert self.time is not None, "the rows have no times"
        return self.time

    @property
    def local_times(self) -> Integers:
        return self.times if self.offset is None else self.times + self.offset * np.int64(MINUTE)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in ARRAYS if getattr(self, name) is not None}

    def sides(self) -> dict[str, Floats]:
        return {name: each for name, each in self.arrays().items() if name in PRICE_ROLES}

    def with_sides(self, change: Callable[[Floats], Floats]) -> Self:
        changed: dict[str, Any] = {name: change(each) for name, each in self.sides().items()}
        return replace(self, **changed)

    def take(self, index: Integers | Mask | slice) -> Self:
        taken: dict[str, Any] = {name: values[index] for name, values in self.arrays().items()}
        return replace(self, **taken)

    def drop(self, unwanted: Mask, reason: str) -> Self:
        return self.drop_all({reason: unwanted})

    def drop_all(self, unwanted: dict[str, Mask]) -> Self:
        """Each row is counted under the first reason that applies to it."""
        kept, counts = np.ones(len(self), bool), Counter[str]()
        for reason, mask in unwanted.items():
            counts[reason] = int(np.count_nonzero(mask & kept))
            kept &= ~mask
        return self if kept.all() else replace(self.take(kept), dropped=self.dropped + counts)

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def place(self, row: int | np.integer) -> str:
        file, line = divmod(int(self.line[row]), LINES_PER_FILE)
        return f"{self.places[file]} {line}"


def choose(option: str, wanted: str | None, present: Sequence[str], source: str) -> str:
    """The symbol or venue that an option names, among those present."""
    if not wanted and len(present) == 1:
        return present[0]
    for same in (str, str.casefold):
        matches = [each for each in present if wanted and same(each) == same(str(wanted))]
        if len(matches) == 1:
            return matches[0]
    listed = ", ".join(present[:12]) + f" and {len(present) - 12:,} more" * (len(present) > 12)
    cause = f"has no {option} {wanted}, only" if wanted else f"has several {option}s:"
    other = "pool them with --venue all" if option == "venue" else "split them with `slob prepare`"
    raise InputError(f"{source} {cause} {listed}. Choose one with --{option}, or {other}.")
