"""Completes and checks the options that a user gives a sampler."""

from dataclasses import dataclass, replace

import numpy as np

from slob import defaults
from slob.errors import InputError, require_count, require_number
from slob.inference.distances import find_distance
from slob.inference.samplers import find_sampler
from slob.inference.samplers.approximate import AbcSampler, AbcSampling
from slob.inference.samplers.base import Sampling
from slob.models.likelihood import LikelihoodModel
from slob.models.protocol import Model
from slob.options import chosen

MAX_PARTICLES = 200_000
MAX_REPLICATES = 1000
MAX_SIMULATIONS = 10**11

# Why each option of ABC means nothing to a sampler that has the likelihood.
NEEDLESS = {
    "distance": "it weighs parameters by their likelihood, and measures no distance",
    "replicates": "it simulates no paths to average",
    "adjust": "its posterior is exact, and leaves nothing for a regression to correct",
    "quantile": "it has no thresholds",
    "threshold": "it has no thresholds",
    "generations": "it has no posterior until its temperature reaches 1",
    "generation_budget": "it has no posterior until its temperature reaches 1",
    "starts": "it runs no searches",
}


@dataclass(frozen=True, kw_only=True)
class Choices:
    """A sampler's options as the user gave them. None leaves one to its default."""

    method: str | None = None
    particles: int | None = None
    max_simulations: int | None = None
    distance: str | None = None
    replicates: int | None = None
    adjust: bool | None = None
    quantile: float | None = None
    generations: int | None = None
    generation_budget: int | None = None
    threshold: float | None = None
    starts: int | None = None

    def method_for(self, model: Model | None) -> str:
        """Name the method. By default a likelihood is used, unless the user names a distance."""
        exact = isinstance(model, LikelihoodModel) and not model.tests_abc and self.distance is None
        usual = defaults.EXACT_METHOD if exact else defaults.METHOD
        return usual if self.method is None else self.method

    def completed(self, model: Model | None) -> Sampling:
        """Fill in the defaults for a model, if it is known yet, and refuse what cannot work."""
        method = self.method_for(model)
        sampler, budget = find_sampler(method), self.max_simulations
        particles = defaults.PARTICLES if self.particles is None else self.particles
        require_count("particles", particles, 10, MAX_PARTICLES)
        particles = int(particles)
        budget = sampler.default_budget(particles) if budget is None else budget
        if issubclass(sampler, AbcSampler):
            distance = defaults.DISTANCE if self.distance is None else self.distance
            usual = AbcSampling(
                method=method,
                particles=particles,
                max_simulations=budget,
                distance=distance,
                replicates=defaults.REPLICATES,
                adjust=adjusts_by_default(method, distance),
            )
            given = {name: getattr(self, name) for name in NEEDLESS.keys() & chosen(self)}
            return _checked(replace(usual, **given), sampler)
        self._require_exact(method, model)
        require_count("max-simulations", budget, particles, MAX_SIMULATIONS)
        return Sampling(method=method, particles=particles, max_simulations=int(budget))

    def _require_exact(self, method: str, model: Model | None) -> None:
        if model and not isinstance(model, LikelihoodModel):
            raise InputError(
                f"The method {method} needs an exact likelihood, and {model.name} has none. Use "
                "--method pmc. The models that have one are flob, arma, and your own if you give "
                "slob.model a log_likelihood."
            )
        for name in chosen(self):
            if name in NEEDLESS:
                raise InputError(
                    f"--{name.replace('_', '-')} means nothing to the method {method}, because "
                    f"{NEEDLESS[name]}. Leave it out, or use --method pmc."
                )


def adjusts_by_default(method: str, distance: str) -> bool:
    """Say whether a regression adjustment follows, for a user who does not say."""
    return find_sampler(method).gives_posterior and find_distance(distance).adjusts


def _checked(options: AbcSampling, sampler: type[AbcSampler]) -> AbcSampling:
    """Refuse options of ABC that cannot work, and make the counts whole numbers."""
    distance = find_distance(options.distance)
    require_count("replicates", options.replicates, 1, MAX_REPLICATES)
    require_count("starts", options.starts, 1, MAX_PARTICLES)
    least = max(sampler.least_budget(options), distance.least_budget)
    require_count("max-simulations", options.max_simulations, least, MAX_SIMULATIONS)
    if options.generations is not None:
        require_count("generations", options.generations, 1)
    if options.generation_budget is not None:
        require_count("generation-budget", options.generation_budget, options.particles)
    require_number("quantile", options.quantile)
    if not 0 < options.quantile < 1:
        raise InputError(f"quantile must lie between 0 and 1, not at {options.quantile}.")
    if options.threshold is not None:
        require_number("threshold", options.threshold)
        if not 0 <= options.threshold < np.inf:
            raise InputError(f"threshold is a distance, so it cannot be {options.threshold}.")
    return replace(
        options,
        max_simulations=int(options.max_simulations),
        replicates=int(options.replicates),
        starts=int(options.starts),
        adjust=bool(options.adjust) and sampler.gives_posterior,
    )
