"""Sets up a distance by name: the statistics it compares, and how it is fitted."""

from dataclasses import dataclass
from functools import cached_property, partial

from slob.arrays import Floats
from slob.errors import require_count, require_known
from slob.inference import distances, network
from slob.inference.distances import Distance
from slob.seeds import derive_seed
from slob.summary.bootstrap import bootstrap_summaries
from slob.summary.features import features
from slob.summary.thesis import summarise
from slob.workflows.problem import Problem
from slob.workflows.tasks import Simulator

# The draws from the prior that each distance is fitted to, where the budget allows.
PILOTS = {"learned": 40_000, "bbwm": 0, "madwe": 5_000}
MAX_REPLICATES = 1000


def require_distance(name: str, replicates: int) -> None:
    require_known("distance", name, PILOTS)
    require_count("replicates", replicates, 1, MAX_REPLICATES)


@dataclass(frozen=True)
class Measure:
    name: str
    problem: Problem
    returns: Floats  # the observed ones
    replicates: int
    seed: int
    threads: int = 1

    @cached_property
    def simulator(self) -> Simulator:
        statistics = features if self.name == "learned" else summarise
        return Simulator(self.problem, partial(statistics, observed=self.returns), self.replicates)

    def pilot(self, affordable: int) -> int:
        return min(PILOTS[self.name], affordable)

    def fit(self, parameters: Floats, statistics: Floats) -> Distance:
        observed = self.simulator.statistics(self.returns[None])[0]
        seed = derive_seed(self.seed, self.name)
        if self.name == "bbwm":
            return distances.bbwm(observed, bootstrap_summaries(self.returns, seed, self.threads))
        if self.name == "madwe":
            return distances.madwe(observed, statistics)
        trained = network.train(statistics, self.problem.targets(parameters), seed)
        return Distance(observed, network=trained)
