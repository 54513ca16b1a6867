"""Simulation-based calibration: draw truths from the prior, infer each, and score the answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import numpy as np

from slob.arrays import Columns, Floats
from slob.errors import Hopeless
from slob.inference.failures import TooManyFailures
from slob.inference.problem import Problem
from slob.inference.proposals import propose
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.samplers.pmc import PmcSampler, PmcState
from slob.inference.weighted import mean_and_sd, quantiles
from slob.parallel.steps import Runner
from slob.seeds import derive_seed, generator
from slob.summary.returns import log_returns

MAX_TRIALS = 100_000
FEWEST_TRIALS = 20  # with fewer, intervals that hold the truth two times in three would pass
LEAST_FLAGGED = 0.03  # a smaller gap between the coverage and 90% does not matter in practice


@dataclass(frozen=True)
class Scores(Columns):
    """A row for each trial, of one parameter or with a column for each parameter."""

    truth: Floats
    mean: Floats  # of the posterior
    q05: Floats
    q95: Floats
    rank: Floats  # the share of the posterior that lies below the truth

    def of_parameter(self, column: int) -> "Scores":
        """Select one parameter's scores."""
        return Scores(**{name: each[:, column].copy() for name, each in vars(self).items()})


class Coverage(TypedDict):
    """How honest and how sharp one parameter's posteriors were."""

    coverage90: float  # how often the 90% interval held the truth
    relative_rmse: float  # the error of the posterior mean, over the prior's standard deviation
    verdict: Literal["calibrated", "too narrow", "too wide", "too few trials"]


def truth_levels(problem: Problem, trials: int, seed: int) -> Floats:
    """Give each trial a row of the prior's levels, at which its true parameters lie.

    The rows are a Latin hypercube. Each is a fair draw, and together they cover every parameter's
    prior evenly, which steadies the figures that are averaged over them.
    """
    rng, shape = generator(seed, "truths"), (trials, len(problem.prior.names))
    return (rng.random(shape).argsort(axis=0) + rng.random(shape)) / trials


def simulate_truth(
    problem: Problem, levels: Floats, seed: int, trial: int
) -> tuple[Floats, Floats]:
    """Give the parameters at those levels of the prior and their returns. A failure redraws."""
    seed = derive_seed(seed, "truth", trial)
    truth = problem.prior.quantiles(levels[None])
    for attempt in np.arange(100)[:, None]:
        returns = log_returns(problem.model.simulate(problem.values(truth), seed, attempt))[0]
        if np.isfinite(returns).all():
            return truth, returns
        truth = propose(problem.prior, seed, attempt)
    raise TooManyFailures(
        "Simulations from the prior keep failing, with NaN or a price at or below zero."
    )


def score(problem: Problem, truth: Floats, particles: Floats, weights: Floats) -> Scores:
    """Score one trial's posterior, for the parameters and then the derived values."""
    truths = np.concatenate(list(problem.named(truth).values()))
    posteriors = list(problem.named(particles).values())
    low, high = np.transpose([quantiles(values, weights, [0.05, 0.95]) for values in posteriors])
    below = [weights[values < true].sum() for values, true in zip(posteriors, truths, strict=True)]
    return Scores(
        truth=truths[None],
        mean=np.array([[mean_and_sd(values, weights)[0] for values in posteriors]]),
        q05=low[None],
        q95=high[None],
        rank=np.array([below]),
    )


def judge(scores: Scores, prior_draws: Floats, *, on_the_log: bool) -> Coverage:
    """Sum up one parameter's trials. A verdict needs a gap of over three standard errors."""
    coverage = float(np.mean((scores.q05 <= scores.truth) & (scores.truth <= scores.q95)))
    scale = np.log if on_the_log else np.asarray
    error = np.sqrt(np.mean((scale(scores.mean) - scale(scores.truth)) ** 2))
    found = Coverage(
        coverage90=coverage,
        relative_rmse=float(error / scale(prior_draws).std()),
        verdict="calibrated" if len(scores) >= FEWEST_TRIALS else "too few trials",
    )
    if abs(coverage - 0.9) > max(LEAST_FLAGGED, 3 * np.sqrt(0.9 * 0.1 / len(scores))):
        found["verdict"] = "too narrow" if coverage < 0.9 else "too wide"
    return found


@dataclass
class FullTrialsState:
    """The trials that are over, and the sampler of the one in progress."""

    attempted: int = 0
    scores: Scores | None = None  # of those that did not fail
    sampler: PmcState = field(default_factory=PmcState)


def run_full_trials(
    runner: Runner,
    problem: Problem,
    options: AbcSampling,
    trials: int,
    seed: int,
    state: FullTrialsState,
    say: Callable[[str], None],
) -> Scores:
    """Calibrate each trial's data in turn. A later trial that is refused is left out."""
    levels = truth_levels(problem, trials, seed)
    for trial in range(state.attempted, trials):
        say(f"Trial {trial + 1} of {trials}.")
        try:
            truth, returns = simulate_truth(problem, levels[trial], seed, trial)
            own_seed = derive_seed(seed, "trial", trial)
            sampler = PmcSampler.set_up(problem, returns, options, own_seed, runner.threads)
            sample = sampler.sample(runner, state.sampler)
        except Hopeless:
            if state.scores is None:  # nothing is lost yet, and the priors are best mended now
                raise
        else:
            scored = score(problem, truth, sample.particles, sample.weights)
            state.scores = Scores.concatenate([state.scores, scored] if state.scores else [scored])
        state.attempted, state.sampler = trial + 1, PmcState()
    assert state.scores is not None
    return state.scores
