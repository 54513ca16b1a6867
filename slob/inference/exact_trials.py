"""Trials of the sampler for exact likelihoods, for simulation-based calibration.

No table of simulations can be shared, so every trial is a whole calibration. A worker runs each
from start to end, which leaves the root nothing to do however many workers there are.
"""

from dataclasses import dataclass, field, fields

import numpy as np

from slob.arrays import Floats, Integers
from slob.errors import Hopeless
from slob.inference.coverage import Scores, score, simulate_truth, truth_levels
from slob.inference.problem import Problem
from slob.inference.samplers.base import Sampling
from slob.inference.samplers.tempering import TemperingSampler, TooCold
from slob.parallel.batch import Batch
from slob.parallel.steps import Answered, OnThisThread, Runner, answer_all
from slob.seeds import derive_seed


@dataclass(frozen=True)
class ExactScores(Scores):
    """Scores with each trial's cost. Those of a trial that reached no posterior are NaN."""

    evaluations: Integers


@dataclass
class ExactTrialsState:
    """The trials that are over."""

    trials: Answered[ExactScores] = field(default_factory=Answered)


def run_exact_trials(
    runner: Runner,
    problem: Problem,
    options: Sampling,
    trials: int,
    seed: int,
    state: ExactTrialsState,
) -> tuple[Scores, int]:
    """Give the scores of the trials that reached a posterior, and the cost of all the trials."""
    levels = truth_levels(problem, trials, seed)
    batch = Batch(_Trials(problem, options, seed), range(trials), {"levels": levels})
    found = answer_all(runner, batch, state.trials, "trials")
    scored = found[~np.isnan(found.rank[:, 0])]
    if not len(scored):
        raise Hopeless(
            f"No trial reached a temperature of 1 within its {options.max_simulations:,} "
            "evaluations, so there is no posterior to check. Raise --max-simulations."
        )
    scores = Scores(**{each.name: getattr(scored, each.name) for each in fields(Scores)})
    return scores, int(found.evaluations.sum())


@dataclass(frozen=True)
class _Trials:
    problem: Problem
    options: Sampling
    seed: int

    def __call__(self, numbers: Integers, levels: Floats) -> ExactScores:
        return ExactScores.concatenate(list(map(self._trial, numbers.tolist(), levels)))

    def _trial(self, number: int, levels: Floats) -> ExactScores:
        problem, own_seed = self.problem, derive_seed(self.seed, "trial", number)
        truth, returns = simulate_truth(problem, levels, self.seed, number)
        sampler = TemperingSampler.set_up(problem, returns, self.options, own_seed, threads=1)
        try:
            sample = sampler.sample(OnThisThread(), sampler.new_state())
        except TooCold:
            blank = np.full((1, len(problem.prior_draws)), np.nan)
            unscored = {each.name: blank for each in fields(Scores)}
            return ExactScores(**unscored, evaluations=np.array([self.options.max_simulations]))
        scores = score(problem, truth, sample.particles, sample.weights)
        return ExactScores(**vars(scores), evaluations=np.array([sample.simulations]))
