"""ABC by population Monte Carlo: Algorithm 4 of Prangle (2017). Rejection is its first generation.

A generation holds the nearest simulations that meet every earlier threshold. It closes when all of
them meet its own, unless the budget cannot pay for another: then it spends what is left, and its
threshold tightens as it goes. Everything depends on simulations' numbers, never on batches.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from slob.arrays import Floats, Tree
from slob.errors import InputError
from slob.inference.distances import Distance
from slob.inference.failures import require_few_failures
from slob.inference.joint import JointPrior, Perturbation, Proposal
from slob.inference.screening import DISTANCE, LOG_WEIGHT, NUMBER, PARAMETERS, Screening, Simulator
from slob.parallel.batch import Batch, numbered
from slob.seeds import derive_seed

MOST_SAMPLED = 50_000  # simulations of a generation to which an adaptive distance is fitted
LARGEST_BATCH = 4_000_000


@dataclass(frozen=True)
class Plan:
    particles: int
    budget: int
    quantile: float = 0.5
    generations: float = np.inf
    generation_budget: float = np.inf
    pilot: int = 0  # draws from the prior that the distance is first fitted to
    adaptive: bool = False  # whether it is fitted again after each generation
    rejection: bool = False
    threshold: float | None = None  # rejection keeps all within it; PMC stops on reaching it


class Pmc:
    """`state` is all that there is to save, and is changed in place."""

    def __init__(
        self,
        prior: JointPrior,
        simulate: Simulator,
        fit: Callable[[Floats, Floats], Distance],
        plan: Plan,
        seed: int,
        state: Tree,
    ) -> None:
        self.prior, self.simulate, self.fit, self.plan = prior, simulate, fit, plan
        self.seed, self.state = seed, state
        self.statistics = slice(PARAMETERS + len(prior.names), None)
        self.parameters = slice(PARAMETERS, self.statistics.start)
        if not state:
            state["closed"] = {}
            self._open(np.inf)
        self.proposal = self._proposal()

    def ask(self) -> Batch | None:
        if self.distance() is None and self.state["open"]["done"] >= self.plan.pilot:
            self._refit(self._pool())
            self._tighten()
            self._settle(self.state["open"]["done"])
        if self.stop_reason():
            return None
        current, plan = self.state["open"], self.plan
        done, distance = current["done"], self.distance()
        sampled = MOST_SAMPLED if plan.adaptive else 0
        seed = derive_seed(self.seed, "generation", len(self.state["closed"]))
        task = Screening(
            self.simulate, self.proposal, seed, distance, self._cutoff(), self._rules(), sampled
        )
        wanted = plan.pilot - done if distance is None else self._expected_need()
        stop = min(done + min(wanted, LARGEST_BATCH), self._allowance())
        block = self.simulate.block
        if distance is not None:
            stop = min(-(-stop // block) * block, self._allowance())
        return Batch(task, numbered(done, int(stop)), self.simulate.chunk, block)

    def tell(self, count: int, rows: Floats) -> None:
        current = self.state["open"]
        before, current["done"] = current["done"], current["done"] + count
        failed, accepted = np.isnan(rows[:, DISTANCE]), np.isfinite(rows[:, DISTANCE])
        _extend(current, "failed", rows[failed, : self.statistics.start])
        _extend(current, "pool", rows[accepted])
        if self.plan.adaptive:
            sample = rows[~failed & (rows[:, NUMBER] < MOST_SAMPLED)]
            sample[:, [DISTANCE, LOG_WEIGHT]] = 0  # these depend on where batches were cut
            _extend(current, "sample", sample)
        self._check_failures(final=current["done"] in (self.plan.pilot, self._allowance()))
        if self.distance() is not None:
            self._settle(before)

    def progress(self) -> tuple[int, int, str]:
        number = len(self.state["closed"]) + 1
        return self.simulations(), self.plan.budget, f"simulations, generation {number}"

    def simulations(self) -> int:
        return self._spent() + self.state["open"]["done"]

    def distance(self) -> Distance | None:
        return Distance.from_tree(self.state["distance"]) if "distance" in self.state else None

    def stop_reason(self) -> str:
        """Empty while there is work to do."""
        closed, plan = list(self.state["closed"].values()), self.plan
        if len(closed) >= plan.generations:
            return f"all {len(closed)} generations were run"
        if closed and closed[-1]["threshold"] <= (plan.threshold or 0):
            return "the threshold was reached"
        if self.state["open"]["done"] < self._allowance() or self.distance() is None:
            return ""
        if self._is_full():
            spent = self.simulations() >= plan.budget
            return f"the {'simulation' if spent else 'generation'} budget was spent"
        return (
            f"generation {len(closed) + 1} stalled: only {len(self._pool())} of its "
            f"{self.state['open']['done']:,} simulations met the thresholds"
        )

    def generations(self) -> list[Tree]:
        """The full generations. The last one has its particles' statistics too."""
        generations = list(self.state["closed"].values())
        if self.stop_reason() and self._is_full():
            pool = self._pool()
            threshold = self._cutoff()
            return [*generations, self._record(pool, threshold, self.state["open"]["done"])]
        if self.stop_reason() and not generations:
            raise InputError(
                f"Too few simulations were accepted ({len(self._pool())}). Raise "
                "--max-simulations or --threshold, or lower --particles."
            )
        return generations

    def _open(self, threshold: float) -> None:
        if self.plan.rejection and self.plan.threshold is not None:
            threshold = self.plan.threshold
        self.state["open"] = {"done": 0, "threshold": threshold, "tightened": False}

    def _within(self) -> Floats:
        return self._pool()[self._pool()[:, DISTANCE] <= self.state["open"]["threshold"]]

    def _settle(self, least_cost: int) -> None:
        particles = self._within()[: self.plan.particles]
        if len(particles) == self.plan.particles and not self.plan.rejection:
            cost = max(int(particles[-1, NUMBER]) + 1, least_cost)
            if self.plan.budget - self._spent() - cost >= self._next_cost(cost):
                self._close(particles, cost)
                return
        self._tighten()

    def _close(self, particles: Floats, cost: int) -> None:
        current, closed = self.state["open"], self.state["closed"]
        current["done"] = cost
        for name in current.keys() & {"failed", "sample"}:
            current[name] = current[name][current[name][:, NUMBER] < cost]
        self._check_failures(final=True)
        for generation in closed.values():
            generation.pop("statistics", None)
        threshold = particles[:, DISTANCE].max() if current["tightened"] else current["threshold"]
        closed[str(len(closed) + 1)] = self._record(particles, threshold, cost)
        current["pool"] = particles.copy()
        if self.plan.adaptive:
            self._refit(current["sample"])
        self._open(float(np.quantile(current["pool"][:, DISTANCE], self.plan.quantile)))
        self.proposal = self._proposal()

    def _record(self, particles: Floats, threshold: float, simulations: int) -> Tree:
        weights = np.exp(particles[:, LOG_WEIGHT] - particles[:, LOG_WEIGHT].max())
        return {
            "particles": particles[:, self.parameters].copy(),
            "weights": weights / weights.sum(),
            "distances": particles[:, DISTANCE].copy(),
            "statistics": particles[:, self.statistics].copy(),
            "threshold": float(threshold),
            "simulations": simulations,
            "failures": len(self.state["open"]["failed"]),
            **({"distance": self.state["distance"]} if self.plan.adaptive else {}),
        }

    def _refit(self, rows: Floats) -> None:
        """Fit the distance to `rows`, and measure the pool with it."""
        distance = self.fit(rows[:, self.parameters], rows[:, self.statistics])
        self.state["distance"], pool = distance.to_tree(), self._pool()
        if len(pool):
            pool[:, DISTANCE] = distance(pool[:, self.statistics])

    def _tighten(self) -> None:
        """Keep the nearest, in order of number."""
        current, pool, most = self.state["open"], self._pool(), self.plan.particles
        if self._keeps_all():
            current["pool"] = self._within()
        elif len(pool) > most:
            order = np.argsort(pool[:, DISTANCE], kind="stable")
            current["pool"] = pool[np.sort(order[:most])]
            current["tightened"] |= bool(pool[order[most], DISTANCE] <= current["threshold"])

    def _proposal(self) -> Proposal:
        last = next(reversed(self.state["closed"].values()), None)
        if last is None or np.isinf(last["threshold"]):
            return self.prior
        return Perturbation(self.prior, last["particles"], last["weights"])

    def _rules(self) -> list[tuple[Distance, float]]:
        closed = self.state["closed"].values() if self.plan.adaptive else ()
        return [(Distance.from_tree(each["distance"]), each["threshold"]) for each in closed]

    def _cutoff(self) -> float:
        """No simulation further than this can enter the pool."""
        if self.distance() is None:
            return np.inf
        if self._keeps_all():
            return self.state["open"]["threshold"]
        if self._is_full():
            return self._pool()[:, DISTANCE].max()
        closed = () if self.plan.adaptive else self.state["closed"].values()
        return min((each["threshold"] for each in closed), default=np.inf)

    def _expected_need(self) -> float:
        """Simulations until the generation closes. A poor guess costs only time."""
        current, wanted = self.state["open"], self.plan.particles
        found = len(self._within())
        if self.plan.rejection or found >= wanted:
            return np.inf
        missing = wanted - found
        return np.ceil((missing + np.sqrt(missing)) * (current["done"] + 2) / (found + 1))

    def _next_cost(self, cost: int) -> float:
        """Of the generation after one that cost this much."""
        if len(self.state["closed"]) + 1 >= self.plan.generations:
            return 0
        # A pilot's cost says nothing of the next generation's.
        return (cost if self.state["closed"] else self.plan.particles) / self.plan.quantile

    def _check_failures(self, *, final: bool) -> None:
        current = self.state["open"]
        if not self.state["closed"]:
            failed = current["failed"][:, self.parameters]
            require_few_failures(self.prior, failed, current["done"], margin=0 if final else 5)

    def _pool(self) -> Floats:
        return self.state["open"].get("pool", np.empty((0, PARAMETERS)))

    def _keeps_all(self) -> bool:
        return self.plan.rejection and self.plan.threshold is not None

    def _is_full(self) -> bool:
        return len(self._pool()) >= (2 if self._keeps_all() else self.plan.particles)

    def _spent(self) -> int:
        return sum(generation["simulations"] for generation in self.state["closed"].values())

    def _allowance(self) -> int:
        """The most that the open generation may simulate."""
        limit = self.plan.generation_budget if self.state["closed"] else np.inf
        return int(min(self.plan.budget - self._spent(), limit))


def _extend(tree: Tree, name: str, rows: Floats) -> None:
    tree[name] = np.concatenate([tree[name], rows]) if name in tree else rows
