"""The simulations of one generation: those gathered so far, and the particles that they become."""

from dataclasses import dataclass, field, replace

import numpy as np

from slob.arrays import Floats
from slob.errors import InputError
from slob.inference.distances.base import Distance
from slob.inference.failures import require_few_failures
from slob.inference.samplers.base import Population
from slob.inference.samplers.screening import Simulations
from slob.inference.weighted import normalised


class TooFewAccepted(InputError):
    """The budget ran out before there were enough particles for a result."""


@dataclass(frozen=True)
class Generation(Population):
    """A population of ABC, in which each particle is the parameters of one accepted simulation."""

    distances: Floats
    threshold: float  # no particle's distance is larger


def no_simulations() -> Simulations:
    """Make the empty table, to which rows of any width can be added."""
    return Simulations(np.empty(0, np.int64), np.empty(0), np.empty(0), *np.empty((2, 0, 0)))


def extended(earlier: Simulations, later: Simulations) -> Simulations:
    """Add rows to a table, which may still be `no_simulations()`."""
    return Simulations.concatenate([earlier, later]) if len(earlier) else later


@dataclass
class Pool:
    """The candidates for a generation's particles, in order of their numbers."""

    simulated: int = 0  # the simulations so far, rejected ones included
    candidates: Simulations = field(default_factory=no_simulations)
    failed: Simulations = field(default_factory=no_simulations)

    def add(self, count: int, screened: Simulations) -> None:
        """Take in what the workers kept of the next `count` simulations."""
        self.simulated += count
        self.candidates = extended(self.candidates, screened[screened.accepted])
        self.failed = extended(self.failed, screened[screened.failed])

    def measure(self, distance: Distance) -> None:
        """Measure the candidates again, with a distance that has just been fitted."""
        if len(rows := self.candidates):
            self.candidates = replace(rows, distances=distance(rows.statistics))

    def within(self, threshold: float) -> Simulations:
        """Select the candidates that meet a threshold."""
        return self.candidates[self.candidates.distances <= threshold]

    def keep_nearest(self, count: int) -> None:
        """Drop all but the nearest candidates."""
        order = np.argsort(self.candidates.distances, kind="stable")
        self.candidates = self.candidates[np.sort(order[:count])]

    def furthest(self) -> float:
        """Give the largest distance among the candidates."""
        return float(self.candidates.distances.max())

    def require_few_failures(self, *, final: bool) -> None:
        """Refuse to go on if too many of these simulations, all from the prior, failed."""
        require_few_failures(len(self.failed), self.simulated, final=final)

    def as_generation(self, threshold: float) -> Generation:
        """Make particles of all the candidates."""
        rows = self.candidates
        weights, failures = normalised(rows.log_weights), len(self.failed)
        return Generation(
            rows.parameters, weights, self.simulated, failures, rows.distances, float(threshold)
        )

    def too_few(self) -> TooFewAccepted:
        """Make the error for a pool that the budget could not fill."""
        return TooFewAccepted(f"Too few simulations were accepted ({len(self.candidates)}).")
