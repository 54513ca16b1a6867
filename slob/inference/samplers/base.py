"""What every sampler takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Self, TypeVar

from slob import defaults
from slob.arrays import Floats
from slob.inference.problem import Problem
from slob.parallel.steps import Runner

State = TypeVar("State")


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """The options of every sampler. `slob.calibrate` explains each."""

    method: str
    particles: int
    max_simulations: int


@dataclass(frozen=True)
class Population:
    """The weighted particles of one generation."""

    particles: Floats  # a column for each inferred parameter
    weights: Floats  # they add up to 1
    simulations: int  # that the generation cost
    failures: int  # among those simulations


@dataclass(frozen=True)
class Sample:
    """Weighted particles, and an account of how they were found."""

    particles: Floats  # those of the last generation, after any adjustment
    weights: Floats
    simulations: int
    stop_reason: str
    generations: Sequence[Population]


class Sampler(ABC, Generic[State]):
    """One method of inference, set up for one problem and its data.

    Its state is a mutable record of plain numbers and arrays, and is all that a checkpoint saves.
    """

    gives_posterior: ClassVar[bool] = True  # if not, its particles are point estimates

    @classmethod
    @abstractmethod
    def set_up(
        cls, problem: Problem, returns: Floats, options: Sampling, seed: int, threads: int
    ) -> Self:
        """Make the sampler for these returns. Its steps between batches may use `threads`."""

    @staticmethod
    @abstractmethod
    def new_state() -> State:
        """Make the state of a run that has not begun."""

    @classmethod
    def default_budget(cls, particles: int) -> int:
        """Give the number of simulations for a user who sets none."""
        return defaults.SIMULATIONS_PER_PARTICLE * particles

    @abstractmethod
    def sample(self, runner: Runner, state: State) -> Sample:
        """Go on from `state` to the end, updating it on the way."""

    def preview(self, state: State) -> Sample | None:
        """Give what an unfinished run can show, if anything."""
        return None
