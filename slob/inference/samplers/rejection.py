"""Rejection ABC: spend the whole budget on draws from the prior, and keep the nearest."""

from dataclasses import dataclass, replace

import numpy as np

from slob.inference.samplers.approximate import AbcSample, AbcSampler, AbcSampling
from slob.inference.samplers.pilot import PilotState, generation_seed, run_pilot
from slob.inference.samplers.pool import Pool
from slob.inference.samplers.remedy import seeking_remedy
from slob.inference.samplers.screening import Screening, Simulations
from slob.parallel.batch import Batch
from slob.parallel.steps import Progress, Runner


class RejectionSampler(AbcSampler[PilotState]):
    """Keeps the `particles` nearest simulations, or all within `threshold` if there is one."""

    @staticmethod
    def new_state() -> PilotState:
        return PilotState()

    def sample(self, runner: Runner, state: PilotState) -> AbcSample:
        fitter, budget = self.fitter, self.options.max_simulations
        prior, seed = fitter.problem.prior, generation_seed(fitter.seed, 0)
        distance = run_pilot(runner, fitter, state, min(fitter.kind.pilot, budget), budget, seed)
        screening = Screening(fitter.simulator, prior, seed, distance)
        rejection = Rejection(screening, self.options, state.pool)
        rejection.drop_the_far()
        with seeking_remedy(runner, fitter):
            runner.run(rejection)
        if not rejection.has_enough():
            raise state.pool.too_few()
        only = state.pool.as_generation(rejection.cutoff())
        statistics, reason = state.pool.candidates.statistics, "the simulation budget was spent"
        return self._conclude([only], statistics, distance, state.pool.simulated, reason)


@dataclass(frozen=True)
class Rejection:
    """The steps of rejection ABC, once the distance is fitted."""

    screening: Screening
    options: AbcSampling
    pool: Pool

    def ask(self) -> Batch[Simulations] | None:
        task = replace(self.screening, cutoff=self.cutoff())
        return task.batch(self.pool.simulated, self.options.max_simulations) or None

    def tell(self, count: int, answers: Simulations) -> None:
        self.pool.add(count, answers)
        final = self.pool.simulated == self.options.max_simulations
        self.pool.require_few_failures(final=final)
        self.drop_the_far()

    def progress(self) -> Progress:
        return Progress(self.pool.simulated, self.options.max_simulations, "simulations")

    def drop_the_far(self) -> None:
        """Keep only the candidates that can still become particles."""
        if self.options.threshold is None:
            self.pool.keep_nearest(self.options.particles)
        else:
            self.pool.candidates = self.pool.within(self.options.threshold)

    def has_enough(self) -> bool:
        """Say whether the candidates make a result. Under a threshold, any two do."""
        needed = self.options.particles if self.options.threshold is None else 2
        return len(self.pool.candidates) >= needed

    def cutoff(self) -> float:
        """Give the distance beyond which no simulation can become a particle."""
        if self.options.threshold is not None:
            return self.options.threshold
        return self.pool.furthest() if self.has_enough() else np.inf
