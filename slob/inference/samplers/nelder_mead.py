"""Point estimates by adaptive Nelder–Mead on the distance, from several starts."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from slob.arrays import Columns, Floats, Integers, Mask
from slob.inference.distances.base import Distance
from slob.inference.proposals import JointPrior, propose
from slob.inference.samplers.approximate import AbcSample, AbcSampler, AbcSampling
from slob.inference.samplers.pilot import PilotState, generation_seed, run_pilot
from slob.inference.samplers.pool import Generation, Pool
from slob.inference.simulator import Simulator
from slob.parallel.batch import Batch
from slob.parallel.steps import Answered, Runner, answer_all
from slob.seeds import derive_seed

CANDIDATES = 100  # prior draws, of which the best is a start: random starts stick on the bounds
EDGE = 1e-6  # keeps an unbounded prior's quantiles finite


@dataclass(frozen=True)
class Searches(Columns):
    """Where each search ended."""

    estimates: Floats
    distances: Floats
    evaluations: Integers
    converged: Mask


@dataclass
class NelderMeadState(PilotState):
    """The distance, and the searches that are done."""

    pilot_size: int = 0
    evaluations: int = 0  # the most that each of `searches` was allowed
    searches: Answered[Searches] = field(default_factory=Answered)


class NelderMeadSampler(AbcSampler[NelderMeadState]):
    """Gives an estimate from each of `starts` searches, which share the budget equally."""

    gives_posterior: ClassVar[bool] = False

    @staticmethod
    def new_state() -> NelderMeadState:
        return NelderMeadState()

    @classmethod
    def least_budget(cls, options: AbcSampling) -> int:
        # The pilot may take half, and a search needs as many steps as it has candidates.
        return 4 * CANDIDATES * options.starts

    def sample(self, runner: Runner, state: NelderMeadState) -> AbcSample:
        fitter, budget, starts = self.fitter, self.options.max_simulations, self.options.starts
        if state.distance is None:
            state.pilot_size = min(fitter.kind.pilot, budget // 2)
        size, seed = state.pilot_size, generation_seed(fitter.seed, 0)
        distance = run_pilot(runner, fitter, state, size, size, seed)
        state.pool = Pool()  # which has served its purpose, and would only swell the checkpoints
        each = (budget - size) // starts
        if state.evaluations != each:  # a larger budget runs the searches again
            state.evaluations, state.searches = each, Answered()
        seed = derive_seed(fitter.seed, "search")
        task = Search(fitter.simulator, fitter.problem.prior, distance, seed, each)
        found = answer_all(runner, Batch(task, range(starts)), state.searches, "starts")

        weights, spent = np.ones(starts) / starts, size + int(found.evaluations.sum())
        worst = float(found.distances.max())
        ends = Generation(
            found.estimates, weights, spent, 0, distances=found.distances, threshold=worst
        )
        reason = f"{found.converged.sum()} of {starts} starts converged"
        return AbcSample(found.estimates, weights, spent, reason, [ends])


@dataclass(frozen=True)
class Search:
    """Runs one search for each number, in the prior's quantiles so that units do not matter."""

    simulate: Simulator
    prior: JointPrior
    distance: Distance
    seed: int
    evaluations: int  # the most that one search may make, candidates included

    def __call__(self, numbers: Integers) -> Searches:
        """Run the searches that have these numbers, each from a seed of its own."""
        seeds = (derive_seed(self.seed, "start", number) for number in numbers.tolist())
        return Searches.concatenate([self._search(seed) for seed in seeds])

    def _search(self, seed: int) -> Searches:
        from scipy.optimize import minimize

        def measure(parameters: Floats) -> Floats:
            # Every evaluation has the same noise, which makes the objective smooth.
            statistics = self.simulate(parameters, seed, np.zeros(len(parameters), np.int64))
            return np.nan_to_num(self.distance(statistics), nan=1e300, posinf=1e300)

        candidates = propose(self.prior, seed, np.arange(CANDIDATES))
        start = self.prior.cdf(candidates)[measure(candidates).argmin()].clip(EDGE, 1 - EDGE)
        inward = np.diag(np.where(start < 0.5, 0.1, -0.1))
        found = minimize(
            lambda levels: measure(self.prior.quantiles(levels[None]))[0],
            start,
            method="Nelder-Mead",
            bounds=[(EDGE, 1 - EDGE)] * len(start),
            options={
                "adaptive": len(start) > 1,  # in one dimension it would shrink to a point
                "initial_simplex": np.vstack([start, start + inward]),
                "maxfev": min(self.evaluations - CANDIDATES, 400 * len(start)),
                "xatol": 1e-3,
                "fatol": np.inf,
            },
        )
        return Searches(
            estimates=self.prior.quantiles(found.x[None]),
            distances=np.array([found.fun]),
            evaluations=np.array([CANDIDATES + found.nfev]),
            converged=np.array([found.success]),
        )
