"""Population Monte Carlo with tempering, for a model whose likelihood is exact.

It is the mixture PMC of Cappé, Douc, Guillin, Marin and Robert (2008), led from the prior to the
posterior through the targets prior × likelihood^temperature. The temperature starts at 0, and the
first proposal is the prior. Each generation is an importance sample of its own target:

1. Draw parameters from the proposal, and weight each by the target's density over the proposal's.
2. Repeat until the weights are worth N independent draws, or the proposal has proved too poor.
3. If the temperature is 1 and they are worth N, stop. The draws are the posterior, and their mean
   weight is the evidence.
4. Raise the temperature until the same draws, weighted again, are worth only half of N.
5. Fit a mixture to the draws under those weights. It is the next proposal.

Workers do step 1, in `Weighing`. Earlier generations only shape the last one's proposal. Its draws
are independent, so its effective sample size and the evidence's error need no allowance for
shared ancestors or for a chain's memory.

Step 2 looks at the weights only at counts that it has set beforehand, so the result does not
depend on how the draws were cut into batches.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from slob import defaults
from slob.arrays import Floats
from slob.errors import Hopeless, InputError
from slob.inference.mixture import Mixture
from slob.inference.problem import Problem
from slob.inference.samplers.base import Population, Sample, Sampler, Sampling
from slob.inference.samplers.pilot import generation_seed
from slob.inference.samplers.weighing import Evaluations, Likelihood, Weighing
from slob.inference.weighted import effective_sample_size, normalised, resample
from slob.parallel.batch import Batch
from slob.parallel.steps import Progress, Runner
from slob.seeds import generator

KEPT = 0.5  # the share of a generation's worth that step 4 leaves
LEAST_A_PARAMETER = 40  # N for each parameter, however few particles are asked for
PATIENCE = 8  # a generation makes at most this many times N draws
MOST_FITTED = 3000  # points to which step 5 fits, which bounds the root's work
LEAST_EFFECTIVE = 50  # a last generation that is worth less is no posterior
REACHED = "the temperature reached 1, with enough effective particles"


class TooCold(InputError):
    """The budget ran out before there was a sample of the posterior."""


class NothingLikely(Hopeless):
    """Hardly any draw from the prior could have made the data."""


@dataclass(frozen=True)
class TemperedGeneration(Population):
    """An importance sample of prior × likelihood^temperature."""

    temperature: float
    log_mean_weight: float  # at a temperature of 1, this is the log evidence

    @property
    def effective(self) -> float:
        """The number of independent draws that the particles are worth."""
        return effective_sample_size(self.weights)


@dataclass(frozen=True)
class TemperedSample(Sample):
    """The posterior, and the log density of the data under the model and its priors."""

    log_evidence: float
    log_evidence_error: float  # its Monte Carlo standard error


@dataclass
class TemperingState:
    """All that a run knows. All but `generations` belongs to the generation in progress."""

    generations: list[TemperedGeneration] = field(default_factory=list)
    temperature: float = 0.0
    proposal: Mixture | None = None  # None stands for the prior
    draws: Evaluations | None = None
    next_look: int = 0  # the count of draws at which step 2 looks again, or 0 before the first
    done: bool = False


def effective_wanted(particles: int, parameters: int) -> int:
    """Give N, the effective sample size at which a run with that many parameters is done."""
    return max(particles, LEAST_A_PARAMETER * parameters)


@dataclass
class Tempering:
    """The steps of population Monte Carlo with tempering."""

    likelihood: Likelihood
    options: Sampling
    seed: int
    state: TemperingState

    def __post_init__(self) -> None:
        self.wanted = effective_wanted(self.options.particles, len(self.likelihood.order))
        self.state.next_look = self.state.next_look or self._in_blocks(self.wanted)

    def ask(self) -> Batch[Evaluations] | None:
        """Ask for step 1, up to the next look at the weights or the end of the budget."""
        state, block = self.state, self.likelihood.block
        if state.done:
            return None
        affordable = (self.options.max_simulations - self._spent()) // block * block
        task = Weighing(self.likelihood, state.proposal, self._generation_seed())
        return task.batch(self._drawn(), min(state.next_look, affordable)) or None

    def tell(self, count: int, answers: Evaluations) -> None:
        """Take in the next draws, and do steps 2 and 3 if it is time to look at them."""
        state = self.state
        draws = Evaluations.concatenate([state.draws, answers]) if state.draws else answers
        state.draws, most = draws, PATIENCE * self.wanted
        if len(draws) < state.next_look:
            return
        worth = _worth(draws.log_weights(state.temperature))
        if worth < self.wanted and len(draws) < most:
            enough = 1.05 * len(draws) * self.wanted / max(worth, 1)
            state.next_look = self._in_blocks(min(enough, 2 * len(draws), most))
        elif worth >= self.wanted and state.temperature == 1:
            state.done = True
        else:
            self._open_next(draws, worth)

    def _open_next(self, draws: Evaluations, worth: float) -> None:
        """Record a generation, then do steps 4 and 5."""
        state, kept = self.state, KEPT * self.wanted
        if not worth or (not state.generations and worth < 2 * len(self.likelihood.order)):
            raise NothingLikely(
                f"Only {np.isfinite(draws.log_weights(0)).sum():,} of {len(draws):,} draws gave "
                "the data a log-likelihood that is finite. Check the model's likelihood, and move "
                "the priors to values that could have made the data."
            )
        rng = generator(self._generation_seed(), "fit")
        state.generations.append(self.as_generation(draws))
        temperature = _highest(draws.log_weights, state.temperature, kept)
        state.proposal = _fit_proposal(draws, temperature, kept, rng)
        state.temperature, state.draws = temperature, None
        state.next_look = self._in_blocks(self.wanted)

    def as_generation(self, draws: Evaluations) -> TemperedGeneration:
        """Make particles of the draws of the generation in progress."""
        temperature = self.state.temperature
        log_weights = draws.log_weights(temperature)
        weights = normalised(log_weights)
        scores = draws.pick(temperature, generator(self._generation_seed(), "pick"))
        return TemperedGeneration(
            particles=self.likelihood.parameters(scores[weights > 0]),
            weights=weights[weights > 0],
            simulations=len(draws),
            failures=draws.failures(),
            temperature=temperature,
            log_mean_weight=float(log_weights.max() - np.log(weights.max() * len(draws))),
        )

    def evaluations(self) -> int:
        """Count the evaluations that have been charged to the budget."""
        return self._spent() + self._drawn()

    def progress(self) -> Progress:
        """Guess the total, since most runs end well before the budget is spent."""
        state = self.state
        # Typically a generation takes three draws for each of N, and doubles the temperature.
        later = round(-math.log2(state.temperature or 1e-3)) * 3 * self.wanted
        total = self._spent() + max(state.next_look, 3 * self.wanted) + later
        unit = f"evaluations or so, at temperature {state.temperature:.2g}"
        return Progress(self.evaluations(), min(total, self.options.max_simulations), unit)

    def _generation_seed(self) -> int:
        return generation_seed(self.seed, len(self.state.generations))

    def _in_blocks(self, count: float) -> int:
        return math.ceil(count / self.likelihood.block) * self.likelihood.block

    def _spent(self) -> int:
        return sum(generation.simulations for generation in self.state.generations)

    def _drawn(self) -> int:
        return len(self.state.draws or ())


def _fit_proposal(
    draws: Evaluations, temperature: float, least: float, rng: np.random.Generator
) -> Mixture:
    """Step 5. Weights that are worth less than `least` are flattened until they are worth that.

    Only a poor proposal leaves such weights. The new one then moves part of the way to the target,
    where a fit to the few heavy draws would collapse onto them.
    """
    log_weights = draws.log_weights(temperature)
    usable = np.isfinite(log_weights)
    power = _highest(lambda power: power * log_weights[usable], 0.0, least)
    weights = normalised(power * log_weights[usable])
    rows, counts = np.unique(resample(weights, MOST_FITTED, rng), return_counts=True)
    points = draws.pick(temperature, rng)[usable][rows]
    effective = min(effective_sample_size(weights), effective_sample_size(counts.astype(float)))
    return Mixture.fit(points, counts / MOST_FITTED, effective, rng)


def _worth(log_weights: Floats) -> float:
    """Give the effective sample size, which is 0 if no draw has any weight."""
    return effective_sample_size(normalised(log_weights)) if log_weights.max() > -np.inf else 0.0


def _highest(log_weights_at: Callable[[float], Floats], low: float, worth: float) -> float:
    """Find the highest power from `low` to 1 at which the weights are still worth that much.

    The bisection is on the log of the step, which may be of any order of magnitude.
    """
    if _worth(log_weights_at(1.0)) >= worth:
        return 1.0
    small, large = -200.0, 0.0
    for _ in range(14):
        middle = (small + large) / 2
        holds = _worth(log_weights_at(low + (1 - low) * math.exp(middle))) >= worth
        small, large = (middle, large) if holds else (small, middle)
    return low + (1 - low) * math.exp(small)


@dataclass(frozen=True)
class TemperingSampler(Sampler[TemperingState]):
    """Runs the generations, and makes a posterior of the last one if it is hot enough."""

    likelihood: Likelihood
    options: Sampling
    seed: int

    @classmethod
    def set_up(
        cls, problem: Problem, returns: Floats, options: Sampling, seed: int, threads: int
    ) -> Self:
        return cls(Likelihood(problem, returns), options, seed)

    @staticmethod
    def new_state() -> TemperingState:
        return TemperingState()

    @classmethod
    def default_budget(cls, particles: int) -> int:
        # Fewer particles do not make the generations smaller in proportion.
        return defaults.EVALUATIONS_PER_PARTICLE * max(particles, defaults.PARTICLES)

    def sample(self, runner: Runner, state: TemperingState) -> TemperedSample:
        tempering = Tempering(self.likelihood, self.options, self.seed, state)
        runner.run(tempering)
        generations, spent = list(state.generations), tempering.evaluations()
        if state.draws and _worth(state.draws.log_weights(state.temperature)):
            generations.append(tempering.as_generation(state.draws))
        # If the budget cut the last generation short, the one before may be worth more.
        hot = [n for n, each in enumerate(generations) if each.temperature == 1]
        best = max(hot, key=lambda n: generations[n].effective, default=None)
        if best is None or not (state.done or generations[best].effective >= LEAST_EFFECTIVE):
            runner.save()
            raise TooCold(
                f"The budget of {self.options.max_simulations:,} evaluations ran out at a "
                f"temperature of {state.temperature:.2g}. A posterior needs a temperature of 1 and "
                f"{LEAST_EFFECTIVE} effective particles there, so there is no result."
            )
        last = generations[best]
        return TemperedSample(
            particles=last.particles,
            weights=last.weights,
            simulations=spent,
            stop_reason=REACHED if state.done else "the simulation budget was spent",
            generations=generations[: best + 1],
            log_evidence=last.log_mean_weight,
            log_evidence_error=math.sqrt(max(1 / last.effective - 1 / last.simulations, 0)),
        )
