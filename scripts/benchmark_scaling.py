"""Measures MPI scaling on this machine, and projects it to a cluster.

    python scripts/benchmark_scaling.py PRICES [--project-only]

The measurement is the default calibration on one and two ranks. The projection replays the real
sampler for 10,000 particles on a cheap stand-in simulator, in the rounds that a cluster would get,
and times all that the root does. Workers' time comes from the real simulator's measured costs.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import cloudpickle
import numpy as np
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

import slob
from slob.inference.distances import find_distance
from slob.inference.distances.base import DistanceFitter, LinearDistance
from slob.inference.proposals import Perturbation, propose
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.samplers.pmc import PmcSampler, PmcState
from slob.inference.samplers.screening import Screening
from slob.jobs.job import ROUND_SECONDS, SAVING_SHARE
from slob.jobs.observation import observe
from slob.market.options import Reading
from slob.models.registry import find_model
from slob.parallel.team import Team
from slob.results.codec import StoredFile
from slob.summary.features import NAMES

PARTICLES = 10_000
CLUSTERS = [(40, 10**7), (400, 10**8)]  # ranks, simulations
BANDWIDTH = 1.25e9  # bytes a second: 10 Gbit Ethernet, which is slow for a cluster
LATENCY = 50e-6  # seconds, for each hop of a collective
COLLECTIVES, BARRIERS, LONGEST_NAP = 5, 2, 0.005  # of a round
NOISE = np.array([0.3, 0.1, 0.15, 0.5, 0.2])  # of the stand-in's statistics, in prior widths


def timed(function, *arguments, **options):
    began = time.perf_counter()
    answer = function(*arguments, **options)
    return time.perf_counter() - began, answer


def measure_ranks(prices: Path, folder: Path) -> None:
    mpirun, seconds = Path(sys.executable).with_name("mpirun"), {}
    for ranks in (1, 2):
        command = [mpirun, "-n", str(ranks), sys.executable, "-m", "slob", "calibrate", prices]
        command += ["--model", "slob", "--seed", "1", "--out", folder / f"{ranks}.h5"]
        seconds[ranks], _ = timed(subprocess.run, command, check=True, capture_output=True)
    ratio = seconds[1] / seconds[2]
    print(
        f"Default calibration: {seconds[1]:.1f} s on 1 rank, {seconds[2]:.1f} s on 2: {ratio:.2f}×"
    )


def measure_serial(prices: Path, folder: Path) -> tuple[float, slob.Run]:
    """Seconds outside the workers' batches: starting, reading, training, adjusting and writing."""
    in_batches, original = [], Team.map

    def counted(team, batch):
        seconds, answers = timed(original, team, batch)
        in_batches.append(seconds)
        return answers

    imports = [sys.executable, "-c", "import slob.cli.app, slob.workflows.calibrate"]
    starting, _ = timed(subprocess.run, imports, check=True)
    Team.map = counted
    options = {"particles": PARTICLES, "max_simulations": 200_000, "seed": 1, "quiet": True}
    seconds, run = timed(slob.calibrate, prices, "slob", out=folder / "large.h5", **options)
    Team.map = original
    serial = starting + seconds - sum(in_batches)
    print(f"{PARTICLES:,} particles: the root works alone for {serial:.1f} s of {seconds:.1f} s")
    return serial, run


def measure_workers(fitter: DistanceFitter, run: slob.Run):
    """A worker's seconds for so many simulations, and the relative spread of one's cost."""
    problem, last = fitter.problem, run.generations[-1]
    proposal = Perturbation(problem.prior, last.particles, last.weights)
    distance = StoredFile(run.path).record(PmcState, "checkpoint").distance
    task = Screening(fitter.simulator, proposal, 1, distance, last.threshold / 2)
    sizes = np.array([8, 32, 128, 512, 2048, 8192])
    batches = [task.batch(0, size) for size in sizes]
    each = np.array([min(timed(batch.run)[0] for _ in range(2)) / len(batch) for batch in batches])
    costs = problem.model.cost(problem.values(propose(proposal, 1, np.arange(10_000))))
    spread = costs.std() / costs.mean()
    print(f"A simulation takes {1e6 * each[-1]:.0f} µs, and its cost varies by {spread:.0%}")
    return (lambda count: count * np.interp(np.log(count), np.log(sizes), each)), spread


@dataclass
class StandIn:
    """The parameters plus noise, so that the sampler behaves as it does on a real problem."""

    prior: object
    block = 1
    chunk = 2**16

    def __call__(self, parameters, seed, numbers):
        noise = np.random.default_rng([seed, numbers[0]]).standard_normal(parameters.shape)
        return self.prior.cdf(parameters) + NOISE * noise


class ClusterRounds:
    """Drives a sampler in the rounds that a cluster would get, and adds up what each would cost."""

    def __init__(self, ranks: int, work, spread: float) -> None:
        self.ranks, self.work, self.spread = ranks, work, spread
        self.rate = 8192 / work(8192)
        self.spent, self.moved, self.rounds = Counter(), 0, 0

    def save(self) -> None:
        """Checkpoints are charged at their limit, at the end."""

    def run(self, stepper) -> None:
        known, hops = len(NOISE), np.ceil(np.log2(self.ranks))
        narrow = LinearDistance(np.full(known, 0.5), np.diag(1 / NOISE))
        slowest = ndtri(1 - 0.5 / self.ranks)  # standard deviations by which the last rank is late
        while True:
            asking, batch = timed(stepper.ask)
            if batch is None:
                return
            batch = batch.head(self.ranks * self.rate * ROUND_SECONDS)
            packing, packed = timed(cloudpickle.dumps, batch.task)
            cheap = replace(batch.task, distance=batch.task.distance and narrow)
            rows = replace(batch, task=cheap).run(threads=2)
            # The root handles rows as wide as the real ones, of which the stand-in fills a few.
            padded = np.pad(rows.statistics, [(0, 0), (0, len(NAMES) - known)])
            rows = replace(rows, statistics=padded)
            replies = [cloudpickle.dumps(rows[rank :: self.ranks]) for rank in range(self.ranks)]
            unpacking, _ = timed(rows.concatenate, list(map(cloudpickle.loads, replies)))
            unpacking += timed(list, map(cloudpickle.loads, replies))[0]
            telling, _ = timed(stepper.tell, len(batch), rows)
            portion = max(len(batch) / self.ranks, 1)
            late = self.work(portion) * slowest * self.spread / np.sqrt(portion)
            naps = BARRIERS * min(max(late, asking + telling) / 50, LONGEST_NAP)
            traffic = len(packed) * hops + sum(map(len, replies))
            self.spent["simulating"] += self.work(portion)
            self.spent["imbalance"] += late
            self.spent["the root's books"] += asking + packing + unpacking + telling
            self.spent["messages"] += traffic / BANDWIDTH + hops * (COLLECTIVES * LATENCY + naps)
            self.moved, self.rounds = self.moved + traffic, self.rounds + 1


def project(fitter: DistanceFitter, serial: float, cluster: ClusterRounds, budget: int) -> None:
    wide = LinearDistance(np.full(len(NAMES), 0.5), np.eye(len(NAMES), len(NOISE)) / NOISE)
    stand_in = SimpleNamespace(
        **vars(fitter) | {"simulator": StandIn(fitter.problem.prior), "fit": lambda *_: wide}
    )
    options = AbcSampling(
        method="pmc",
        distance="learned",
        particles=PARTICLES,
        max_simulations=budget,
        replicates=1,
        adjust=False,
    )
    sample = PmcSampler(stand_in, options).sample(cluster, PmcState())
    spent, ranks, rate = cluster.spent, cluster.ranks, cluster.rate
    spent["start, training and finish"] = serial
    spent["checkpoints, at their limit"] = SAVING_SHARE * spent.total()
    efficiency = (serial + budget / rate) / (ranks * spent.total())
    print(
        f"\nProjection for {ranks} ranks and {budget:,} simulations: {spent.total():.0f} s, "
        f"{efficiency:.0%} efficient\n  {len(sample.generations)} generations in {cluster.rounds} "
        f"rounds, {cluster.moved / 1e6:,.0f} MB through the root"
    )
    for part, seconds in spent.most_common():
        print(f"  {part:30}{seconds:6.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prices", type=Path)
    parser.add_argument("--project-only", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        if not arguments.project_only:
            measure_ranks(arguments.prices, Path(folder))
        serial, run = measure_serial(arguments.prices, Path(folder))
        observed = observe(arguments.prices, Reading(), find_model("slob"), {}, {})
        learned = find_distance("learned")
        fitter = DistanceFitter(learned, observed.problem, observed.prices.returns, 1, 1)
        work, spread = measure_workers(fitter, run)
        for ranks, budget in CLUSTERS:
            project(fitter, serial, ClusterRounds(ranks, work, spread), budget)


if __name__ == "__main__":
    main()
