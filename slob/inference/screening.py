"""What a worker does for a sampler: propose, simulate, measure, and return the rows of use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from slob.arrays import Floats, Integers
from slob.inference.distances import Distance
from slob.inference.joint import Proposal, propose

# Columns of a screened row. Its parameters follow, and then its statistics.
NUMBER, DISTANCE, LOG_WEIGHT, PARAMETERS = range(4)


class Simulator(Protocol):
    @property
    def block(self) -> int: ...

    @property
    def chunk(self) -> int: ...

    def __call__(self, parameters: Floats, seed: int, numbers: Integers) -> Floats:
        """Statistics for each row, from the noise of (seed, its number); NaN where it failed."""


@dataclass(frozen=True)
class Screening:
    """A row's distance is NaN if it failed, and infinite if it broke a rule.

    Rows that broke a rule stay with the worker, but for the first `sampled` of a generation.
    """

    simulate: Simulator
    proposal: Proposal
    seed: int
    distance: Distance | None
    cutoff: float = np.inf
    earlier: Sequence[tuple[Distance, float]] = ()
    sampled: int = 0

    def __call__(self, rows: Floats) -> Floats:
        numbers = rows[:, NUMBER].astype(np.int64)
        parameters = propose(self.proposal, self.seed, numbers)
        statistics = self.simulate(parameters, self.seed, numbers)
        valid = np.isfinite(statistics).all(axis=1)
        distances = np.full(len(rows), np.nan)
        distances[valid] = 0 if self.distance is None else self.distance(statistics[valid])
        distances[distances > self.cutoff] = np.inf
        for distance, threshold in self.earlier:
            standing = np.flatnonzero(np.isfinite(distances))
            distances[standing[distance(statistics[standing]) > threshold]] = np.inf
        log_weights, accepted = np.zeros(len(rows)), np.isfinite(distances)
        log_weights[accepted] = self.proposal.log_weights(parameters[accepted])
        screened = np.column_stack([numbers, distances, log_weights, parameters, statistics])
        return screened[~np.isinf(distances) | (numbers < self.sampled)]
