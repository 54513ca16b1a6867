"""The trials of a check that shares one table of simulations."""

from dataclasses import dataclass, replace

import numpy as np

from slob.arrays import Floats
from slob.errors import Hopeless
from slob.inference.adjustment import adjust
from slob.inference.distances import Distance
from slob.inference.joint import propose
from slob.inference.weighted import mean_and_sd, quantiles
from slob.seeds import derive_seed, generator
from slob.summary.returns import log_returns
from slob.workflows.measuring import Measure
from slob.workflows.problem import Problem
from slob.workflows.tasks import Simulator

SCORES = ("truth", "mean", "q05", "q95", "rank")


def draw_truth(problem: Problem, seed: int, trial: int) -> tuple[Floats, Floats]:
    """Parameters from the prior and their returns, drawn again while the path fails.

    Trials follow a randomly shifted Kronecker sequence: each is a fair draw, and together they
    cover the prior evenly, which steadies the figures that are averaged over them.
    """
    count = len(problem.prior.names)
    strides = 2 ** (np.arange(1, count + 1) / (count + 1))  # no whole multiples of them cancel
    shares = (generator(seed, "truths").random(count) + trial * strides) % 1
    seed = derive_seed(seed, "truth", trial)
    truth = problem.prior.quantiles(shares[None])
    for attempt in np.arange(100)[:, None]:
        returns = log_returns(problem.model.simulate(problem.values(truth), seed, attempt))[0]
        if np.isfinite(returns).all():
            return truth, returns
        truth = propose(problem.prior, seed, attempt)
    raise Hopeless(
        "Simulations from the prior keep failing, with NaN or a price at or below zero. Narrow "
        "the priors with --prior."
    )


def score(problem: Problem, truth: Floats, particles: Floats, weights: Floats) -> Floats:
    """SCORES for each parameter in turn."""
    scores, truths = [], problem.named(truth)
    for name, values in problem.named(particles).items():
        true, interval = truths[name][0], quantiles(values, weights, [0.05, 0.95])
        scores += [true, mean_and_sd(values, weights)[0], *interval, weights[values < true].sum()]
    return np.array(scores)


@dataclass(frozen=True)
class Entries:
    """Rows of the table: parameters from the prior, then statistics, embedded if possible."""

    simulate: Simulator
    seed: int
    distance: Distance | None = None

    def __call__(self, rows: Floats) -> Floats:
        numbers = rows[:, 0].astype(np.int64)
        parameters = propose(self.simulate.problem.prior, self.seed, numbers)
        statistics = self.simulate(parameters, self.seed, numbers)
        embedded = statistics if self.distance is None else self.distance.embed(statistics)
        return np.column_stack([parameters, embedded])


@dataclass(frozen=True)
class Trials:
    """Infers each trial's truth from the table's nearest rows."""

    measure: Measure
    distance: Distance | None  # None for bbwm, which each trial fits to its own returns
    parameters: Floats
    table: Floats
    nearest: int
    adjusts: bool

    def __call__(self, rows: Floats) -> Floats:
        return np.array([self._trial(int(trial)) for trial in rows[:, 0]])

    def _trial(self, trial: int) -> Floats:
        problem, distance, table = self.measure.problem, self.distance, self.table
        truth, returns = draw_truth(problem, self.measure.seed, trial)
        if distance is None:
            distance = replace(self.measure, returns=returns).fit(self.parameters, table)
            table = distance.embed(table)
        observed = distance.embed(self.measure.simulator.statistics(returns[None]))[0]
        offsets = table - observed
        squares = np.einsum("nd,nd->n", offsets, offsets)
        rows = np.sort(np.argpartition(squares, self.nearest - 1)[: self.nearest])
        particles, weights = self.parameters[rows], np.ones(self.nearest) / self.nearest
        if self.adjusts:
            moved = adjust(particles, weights, table[rows], observed, problem.prior.priors)
            particles = particles if moved is None else moved
        return score(problem, truth, particles, weights)
