"""What the samplers that compare simulations with the data, by a distance, have in common."""

from dataclasses import dataclass
from typing import Self

from slob import defaults
from slob.arrays import Floats
from slob.inference.adjustment import Unadjusted, adjust
from slob.inference.distances import find_distance
from slob.inference.distances.base import Distance, DistanceFitter
from slob.inference.problem import Problem
from slob.inference.samplers.base import Sample, Sampler, Sampling, State
from slob.inference.samplers.pool import Generation


@dataclass(frozen=True, kw_only=True)
class AbcSampling(Sampling):
    """The options of a sampler and its distance. `slob.calibrate` explains each."""

    distance: str
    replicates: int
    adjust: bool
    quantile: float = defaults.QUANTILE
    generations: int | None = None
    generation_budget: int | None = None
    threshold: float | None = None
    starts: int = defaults.STARTS


@dataclass(frozen=True)
class AbcSample(Sample):
    """Particles whose simulations came near the data."""

    adjusted: bool = False
    unadjusted_because: Unadjusted | None = None  # if an adjustment was asked for


@dataclass(frozen=True)
class AbcSampler(Sampler[State]):
    """A sampler that needs only simulations, and a distance from each to the data."""

    fitter: DistanceFitter
    options: AbcSampling

    @classmethod
    def set_up(
        cls, problem: Problem, returns: Floats, options: Sampling, seed: int, threads: int
    ) -> Self:
        assert isinstance(options, AbcSampling)
        kind = find_distance(options.distance)
        return cls(
            DistanceFitter(kind, problem, returns, options.replicates, seed, threads), options
        )

    @classmethod
    def least_budget(cls, options: AbcSampling) -> int:
        """Give the fewest simulations with which these options can work."""
        return options.particles

    def _conclude(
        self,
        generations: list[Generation],
        statistics: Floats,
        distance: Distance,
        simulations: int,
        stop_reason: str,
    ) -> AbcSample:
        """Make a sample of the last generation, whose particles had these statistics."""
        last = generations[-1]
        particles, adjusted, obstacle = last.particles, False, None
        if self.options.adjust:
            embedded, observed = distance.embed(statistics), distance.embed(distance.observed[None])
            priors = self.fitter.problem.prior.priors
            moved = adjust(last.particles, last.weights, embedded, observed[0], priors)
            if isinstance(moved, Unadjusted):
                obstacle = moved
            else:
                particles, adjusted = moved, True
        return AbcSample(
            particles, last.weights, simulations, stop_reason, generations, adjusted, obstacle
        )
