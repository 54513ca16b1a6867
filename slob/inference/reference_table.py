"""One table of simulations from the prior, from which many data sets are inferred.

A data set's posterior is the table's nearest rows, adjusted by regression. That is a little less
sharp than population Monte Carlo, and costs next to nothing once the table is made.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from slob.arrays import Columns, Floats, Integers
from slob.inference.adjustment import Unadjusted, adjust
from slob.inference.coverage import MAX_TRIALS, Scores, score, simulate_truth, truth_levels
from slob.inference.distances import find_distance
from slob.inference.distances.base import Distance, DistanceFitter
from slob.inference.failures import require_few_failures
from slob.inference.problem import Problem
from slob.inference.proposals import propose
from slob.inference.samplers import pilot
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.samplers.pilot import PilotState, run_pilot
from slob.inference.samplers.pool import Pool
from slob.inference.samplers.remedy import seeking_remedy
from slob.parallel.batch import Batch
from slob.parallel.steps import Answered, Runner, answer_all
from slob.seeds import derive_seed

MAX_ROWS = 5_000_000  # every rank holds the table


@dataclass(frozen=True)
class Entries(Columns):
    """Rows of the table."""

    parameters: Floats
    # In the distance's coordinates; or the statistics themselves, if the distance needs no pilot
    # because it is fitted to each data set.
    coordinates: Floats


@dataclass
class TableState(PilotState):
    """The table so far."""

    pilot_entries: Entries | None = None
    later_entries: Answered[Entries] = field(default_factory=Answered)


@dataclass(frozen=True)
class ReferenceTable:
    """The finished table, which infers the parameters of any returns of its length."""

    fitter: DistanceFitter
    distance: Distance | None  # None if it is fitted to each data set
    entries: Entries
    options: AbcSampling

    def infer(self, returns: Floats) -> tuple[Floats, Floats]:
        """Give particles and their weights: the nearest 400th of the rows, and 100 at least."""
        distance, table = self.distance, self.entries.coordinates
        if distance is None:
            distance = replace(self.fitter, returns=returns).fit(self.entries.parameters, table)
            table = distance.embed(table)
        # A statistic that compares a path with the data compares it with the fitter's returns.
        statistics = self.fitter.statistics(returns[None])
        observed = distance.embed(statistics)[0]
        offsets = table - observed
        count = min(len(table), self.options.particles, max(100, len(table) // 400))
        rows = np.sort(np.argpartition(np.einsum("nd,nd->n", offsets, offsets), count - 1)[:count])
        particles, weights = self.entries.parameters[rows], np.ones(count) / count
        if self.options.adjust:
            priors = self.fitter.problem.prior.priors
            moved = adjust(particles, weights, table[rows], observed, priors)
            particles = particles if isinstance(moved, Unadjusted) else moved
        return particles, weights


def build_table(
    runner: Runner, fitter: DistanceFitter, options: AbcSampling, state: TableState
) -> ReferenceTable:
    """Spend the budget on the table. Its first rows are the distance's pilot."""
    budget, seed = options.max_simulations, derive_seed(fitter.seed, "table")
    size = min(fitter.kind.pilot, max(budget // 5, min(budget // 2, pilot.FEWEST)))
    if size and state.pilot_entries is None:
        distance = run_pilot(runner, fitter, state, size, budget, seed)
        rows, state.pool = state.pool.candidates, Pool()
        state.pilot_entries = Entries(rows.parameters, distance.embed(rows.statistics))
    task, simulate = _MakeEntries(fitter, seed, state.distance), fitter.simulator
    batch = Batch(task, range(size, budget), {}, simulate.chunk, simulate.block)
    later = answer_all(runner, batch, state.later_entries, "simulations")
    valid = np.all(np.isfinite(later.coordinates), axis=1)
    with seeking_remedy(runner, fitter):
        require_few_failures(int((~valid).sum()), len(later))
    entries = Entries.concatenate([*filter(None, [state.pilot_entries]), later[valid]])
    return ReferenceTable(fitter, state.distance, entries, options)


@dataclass(frozen=True)
class _MakeEntries:
    fitter: DistanceFitter
    seed: int
    distance: Distance | None

    def __call__(self, numbers: Integers) -> Entries:
        parameters = propose(self.fitter.problem.prior, self.seed, numbers)
        statistics = self.fitter.simulator(parameters, self.seed, numbers)
        return Entries(parameters, self.distance.embed(statistics) if self.distance else statistics)


@dataclass
class TableTrialsState:
    """The table, and the trials that have been inferred from it."""

    table: TableState = field(default_factory=TableState)
    trials: Answered[Scores] = field(default_factory=Answered)


def run_table_trials(
    runner: Runner,
    problem: Problem,
    options: AbcSampling,
    trials: int,
    seed: int,
    state: TableTrialsState,
) -> Scores:
    """Infer every trial's truth from one table."""
    # No trial is this one, so it can stand for the data in statistics that need some.
    _, stand_in = simulate_truth(problem, truth_levels(problem, 1, seed)[0], seed, MAX_TRIALS)
    kind = find_distance(options.distance)
    fitter = DistanceFitter(kind, problem, stand_in, options.replicates, seed)
    task = _Trials(build_table(runner, fitter, options, state.table))
    batch = Batch(task, range(trials), {"levels": truth_levels(problem, trials, seed)})
    return answer_all(runner, batch, state.trials, "trials")


@dataclass(frozen=True)
class _Trials:
    table: ReferenceTable

    def __call__(self, numbers: Integers, levels: Floats) -> Scores:
        return Scores.concatenate(list(map(self._trial, numbers.tolist(), levels)))

    def _trial(self, number: int, levels: Floats) -> Scores:
        problem = self.table.fitter.problem
        truth, returns = simulate_truth(problem, levels, self.table.fitter.seed, number)
        return score(problem, truth, *self.table.infer(returns))
