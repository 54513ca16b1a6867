"""A batch of work, and how it is cut into shares."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from slob.arrays import Floats
from slob.parallel.threads import map_threads


@dataclass(frozen=True)
class Batch:
    """Rows for a task, which answers any run of them with rows of its own, as many as it likes.

    Column 0 numbers the rows consecutively. Answers never depend on where a batch is cut.
    """

    task: Callable[[Floats], Floats]
    rows: Floats
    chunk: int = 1  # the most rows a call, which bounds memory
    block: int = 1  # cuts fall only before a number that is a multiple of this
    costs: Floats | None = None  # expected, of each row, where they differ

    def __len__(self) -> int:
        return len(self.rows)

    def part(self, start: int, stop: int) -> "Batch":
        costs = None if self.costs is None else self.costs[start:stop]
        return replace(self, rows=self.rows[start:stop], costs=costs)

    def head(self, count: float) -> "Batch":
        """The first `count` rows, and the rest of the last one's block."""
        first = int(self.rows[0, 0])
        return self.part(0, math.ceil((first + count) / self.block) * self.block - first)

    def cuts(self, shares: Floats) -> list[int]:
        """Boundaries, both ends included, that divide the cost in proportion to `shares`."""
        fractions = np.cumsum(shares)[:-1] / np.sum(shares)
        if self.costs is None:
            ideal = fractions * len(self)
        else:
            spent = np.cumsum(self.costs)
            ideal = np.searchsorted(spent - self.costs / 2, fractions * spent[-1]).astype(float)
        first = int(self.rows[0, 0])
        aligned = np.round((first + ideal) / self.block) * self.block - first
        return [0, *np.clip(aligned, 0, len(self)).astype(int).tolist(), len(self)]

    def run(self, threads: int = 1) -> Floats:
        """The answers, in order, computed in this process."""
        if not len(self):
            return np.empty((0, 0))
        turns = math.ceil(len(self) / (max(self.chunk, self.block) * threads))
        cuts = self.cuts(np.ones(turns * threads))
        parts = [self.rows[start:stop] for start, stop in itertools.pairwise(cuts) if stop > start]
        return np.concatenate(map_threads(self.task, parts, threads), dtype=float)


def numbered(start: int, stop: int, *columns: Floats) -> Floats:
    """Rows for a batch: their numbers, then any further columns."""
    return np.column_stack([np.arange(start, stop, dtype=float), *columns])
