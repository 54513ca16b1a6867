"""ABC by population Monte Carlo: Algorithm 4 of Prangle (2017), "Adapting the ABC distance".

Each generation is a population of N weighted particles, nearer to the data than the last:

1. Propose parameters: from the prior at first, and later by perturbing a particle of the last
   generation.
2. Simulate them. Accept the simulation if it meets this generation's threshold, and every earlier
   generation's under that generation's own distance.
3. Repeat until N are accepted. Weight each by its prior density over its proposal density.
4. If the distance is adaptive, fit it again to this generation's simulations.
5. Set the next threshold to a quantile of the particles' distances.

Workers do steps 1 and 2 and work out the weights, in `Screening`. This module keeps the books. It
departs from the paper in two ways, so that no simulation is wasted:

- Generation 1 begins with the pilot that the distance was fitted to, and takes its N nearest.
- When the budget cannot pay for a further generation, the current one does not stop at N. It
  spends what is left, and keeps its N nearest.

A candidate is a simulation that meets every earlier generation's threshold. The pool keeps the N
nearest candidates, whether or not they meet the current threshold too. Those that do are accepted,
and become the particles.

Simulations are numbered within a generation and accepted in that order, so the result does not
depend on how they were cut into batches.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from slob.arrays import Floats
from slob.inference.distances.base import Distance
from slob.inference.proposals import JointPrior, Perturbation, Proposal
from slob.inference.samplers import pilot
from slob.inference.samplers.approximate import AbcSample, AbcSampler, AbcSampling
from slob.inference.samplers.pilot import PilotState, generation_seed, run_pilot
from slob.inference.samplers.pool import Generation, Pool, extended, no_simulations
from slob.inference.samplers.remedy import seeking_remedy
from slob.inference.samplers.screening import AcceptanceRule, Screening, Simulations
from slob.inference.simulator import Simulator
from slob.parallel.batch import Batch
from slob.parallel.steps import Progress, Runner

MOST_FOR_REFIT = 50_000  # simulations of a generation to which an adaptive distance is fitted


@dataclass
class PmcState(PilotState):
    """All that a run knows. `pool` and `distance` belong to the generation in progress."""

    threshold: float = np.inf  # of the generation in progress
    generations: list[Generation] = field(default_factory=list)  # those that are complete
    statistics: Floats | None = None  # of the last complete generation's particles
    # Only for an adaptive distance: the earlier generations' rules, and what step 4 will fit to.
    rules: list[AcceptanceRule] = field(default_factory=list)
    for_refit: Simulations = field(default_factory=no_simulations)


@dataclass
class Pmc:
    """The steps of population Monte Carlo, from the end of the pilot on."""

    prior: JointPrior
    simulate: Simulator
    refit: Callable[[Floats, Floats], Distance] | None  # None unless the distance is adaptive
    options: AbcSampling
    seed: int
    state: PmcState

    def __post_init__(self) -> None:
        self._proposal = self._make_proposal()

    def begin(self) -> None:
        """Start generation 1 from the pilot's simulations, which are in the pool and paid for."""
        self._keep_for_refit(self.state.pool.candidates)
        self._keep_nearest()
        self._advance(paid_for=self.state.pool.simulated)

    def ask(self) -> Batch[Simulations] | None:
        """Ask for steps 1 and 2, on about as many proposals as will complete the generation."""
        if self.stop_reason():
            return None
        state, block = self.state, self.simulate.block
        task = Screening(
            self.simulate,
            self._proposal,
            generation_seed(self.seed, len(state.generations)),
            state.distance,
            self._cutoff(),
            earlier=state.rules,
            rejected_wanted=MOST_FOR_REFIT if self.refit else 0,
        )
        stop = np.ceil((state.pool.simulated + self._simulations_to_go()) / block) * block
        return task.batch(state.pool.simulated, int(min(stop, self._allowance())))

    def tell(self, count: int, answers: Simulations) -> None:
        """Take in the next `count` simulations."""
        pool = self.state.pool
        paid_for = pool.simulated
        pool.add(count, answers)
        self._keep_for_refit(answers[~answers.failed])
        if not self.state.generations:
            pool.require_few_failures(final=pool.simulated == self._allowance())
        self._advance(paid_for)

    def _advance(self, paid_for: int) -> None:
        """Step 3: complete the generation if N are accepted and another can be afforded.

        The generation's cost ends at its N-th acceptance, and what a batch simulated beyond that
        is forgotten. But the `paid_for` simulations before that batch stay counted. They reach past
        the N-th acceptance only after a pilot, or when a larger budget extends a finished run.
        """
        state, pool, wanted = self.state, self.state.pool, self.options.particles
        accepted = pool.within(state.threshold)[:wanted]
        if len(accepted) == wanted:
            cost = max(int(accepted.numbers[-1]) + 1, paid_for)
            if self._spent() + cost + self._next_cost(cost) <= self.options.max_simulations:
                self._complete(Pool(cost, accepted, pool.failed[pool.failed.numbers < cost]))
                return
        self._keep_nearest()

    def _keep_nearest(self) -> None:
        """Drop all but N candidates. If more met the threshold, it falls to the N-th distance."""
        state, wanted = self.state, self.options.particles
        had_a_choice = len(state.pool.within(state.threshold)) > wanted
        state.pool.keep_nearest(wanted)
        if had_a_choice:
            state.threshold = state.pool.furthest()

    def _complete(self, particles: Pool) -> None:
        """Record a generation, then do steps 4 and 5 and open the next."""
        state = self.state
        if not state.generations:
            particles.require_few_failures(final=True)
        state.generations.append(particles.as_generation(state.threshold))
        state.statistics = particles.candidates.statistics
        if self.refit:
            assert state.distance is not None
            state.rules = [*state.rules, AcceptanceRule(state.distance, state.threshold)]
            simulated = state.for_refit[state.for_refit.numbers < particles.simulated]
            state.distance = self.refit(simulated.parameters, simulated.statistics)
            particles.measure(state.distance)
        state.threshold = float(np.quantile(particles.candidates.distances, self.options.quantile))
        state.pool, state.for_refit = Pool(), no_simulations()
        self._proposal = self._make_proposal()

    def stop_reason(self) -> str:
        """Say why the run is over, or return "" while there is work to do."""
        complete, pool, options = self.state.generations, self.state.pool, self.options
        if len(complete) >= (options.generations or np.inf):
            return f"all {len(complete)} generations were run"
        if complete and complete[-1].threshold <= (options.threshold or 0):
            return "the threshold was reached"
        if pool.simulated < self._allowance():
            return ""
        if self.is_full():
            spent = self.simulations() >= options.max_simulations
            return f"the {'simulation' if spent else 'generation'} budget was spent"
        return (
            f"generation {len(complete) + 1} stalled: only {len(pool.candidates)} of its "
            f"{pool.simulated:,} simulations met the thresholds"
        )

    def is_full(self) -> bool:
        """Say whether the pool has N candidates, which need not all meet the current threshold."""
        return len(self.state.pool.candidates) >= self.options.particles

    def simulations(self) -> int:
        """Count the simulations that have been charged to the budget."""
        return self._spent() + self.state.pool.simulated

    def progress(self) -> Progress:
        unit = f"simulations, generation {len(self.state.generations) + 1}"
        return Progress(self.simulations(), self.options.max_simulations, unit)

    def _make_proposal(self) -> Proposal:
        """Step 1. A generation that accepted everything is the prior, so needs no perturbing."""
        complete = self.state.generations
        if not complete or np.isinf(complete[-1].threshold):
            return self.prior
        return Perturbation(self.prior, complete[-1].particles, complete[-1].weights)

    def _cutoff(self) -> float:
        """Give the distance beyond which no simulation can be among the N nearest candidates.

        It is looser than the threshold, so that a generation which runs out of budget before N
        meet its threshold can still be made of its N nearest.
        """
        if self.is_full():
            return self.state.pool.furthest()
        if self.refit:  # the earlier thresholds were under other distances: see `state.rules`
            return np.inf
        return min((each.threshold for each in self.state.generations), default=np.inf)

    def _keep_for_refit(self, simulated: Simulations) -> None:
        if self.refit:
            kept = simulated[simulated.numbers < MOST_FOR_REFIT]
            # These two columns depend on where batches were cut, and step 4 needs neither.
            blank = np.zeros(len(kept))
            kept = replace(kept, distances=blank, log_weights=blank)
            self.state.for_refit = extended(self.state.for_refit, kept)

    def _simulations_to_go(self) -> float:
        """Guess how many more it takes to accept N. A poor guess costs only time."""
        pool = self.state.pool
        found = len(pool.within(self.state.threshold))
        if (missing := self.options.particles - found) <= 0:
            return np.inf
        return np.ceil((missing + np.sqrt(missing)) * (pool.simulated + 2) / (found + 1))

    def _next_cost(self, cost: int) -> float:
        """Estimate how many simulations the next generation needs, from this one's count."""
        complete = self.state.generations
        if len(complete) + 1 >= (self.options.generations or np.inf):
            return 0
        # Generation 1 is charged for the whole pilot, which says nothing of generation 2's cost.
        return (cost if complete else self.options.particles) / self.options.quantile

    def _spent(self) -> int:
        return sum(generation.simulations for generation in self.state.generations)

    def _allowance(self) -> int:
        """Give the most that the generation in progress may simulate."""
        own_limit = self.options.generation_budget if self.state.generations else None
        return int(min(self.options.max_simulations - self._spent(), own_limit or np.inf))


class PmcSampler(AbcSampler[PmcState]):
    """Runs the pilot, then the generations, then the regression adjustment if it is on."""

    @staticmethod
    def new_state() -> PmcState:
        return PmcState()

    def sample(self, runner: Runner, state: PmcState) -> AbcSample:
        fitter, budget, kind = self.fitter, self.options.max_simulations, self.fitter.kind
        refit = fitter.fit if kind.adaptive else None
        pmc = Pmc(fitter.problem.prior, fitter.simulator, refit, self.options, fitter.seed, state)
        if state.distance is None:
            # An adaptive distance is fitted again after each generation, so N draws do for a start.
            usual = min(kind.pilot, max(budget // 5, pilot.FEWEST))
            size = self.options.particles if kind.adaptive else usual
            run_pilot(runner, fitter, state, size, budget, generation_seed(fitter.seed, 0))
            pmc.begin()
        with seeking_remedy(runner, fitter):
            runner.run(pmc)

        generations, statistics = state.generations, state.statistics
        if pmc.is_full():  # the last generation, which spent what was left
            generations = [*generations, state.pool.as_generation(state.pool.furthest())]
            statistics = state.pool.candidates.statistics
        if statistics is None or state.distance is None:
            raise state.pool.too_few()
        spent, reason = pmc.simulations(), pmc.stop_reason()
        return self._conclude(generations, statistics, state.distance, spent, reason)

    def preview(self, state: PmcState) -> AbcSample | None:
        if not state.generations:
            return None
        last, spent = state.generations[-1], sum(each.simulations for each in state.generations)
        return AbcSample(last.particles, last.weights, spent, "", state.generations)
