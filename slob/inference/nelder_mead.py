"""Point estimates by adaptive Nelder–Mead, from several starts."""

from dataclasses import dataclass

import numpy as np

from slob.arrays import Floats
from slob.inference.distances import Distance
from slob.inference.joint import JointPrior, propose
from slob.inference.screening import Simulator
from slob.seeds import derive_seed

CANDIDATES = 100  # prior draws, of which the best is a start: random starts stick on the bounds
EDGE = 1e-6  # keeps an unbounded prior's quantiles finite

# Columns of a search's answer. The estimate follows.
DISTANCE, EVALUATIONS, CONVERGED, ESTIMATE = range(4)


@dataclass(frozen=True)
class Search:
    """One search for each row. It runs in the prior's quantiles, so units do not matter."""

    simulate: Simulator
    prior: JointPrior
    distance: Distance
    seed: int
    evaluations: int  # the most that one search may make, candidates included

    def __call__(self, rows: Floats) -> Floats:
        return np.array([self._search(derive_seed(self.seed, "start", int(n))) for n in rows[:, 0]])

    def _search(self, seed: int) -> list[float]:
        from scipy.optimize import minimize

        def measure(parameters: Floats) -> Floats:
            # Every evaluation has the same noise, which makes the objective smooth.
            statistics = self.simulate(parameters, seed, np.zeros(len(parameters), np.int64))
            return np.nan_to_num(self.distance(statistics), nan=1e300, posinf=1e300)

        candidates = propose(self.prior, seed, np.arange(CANDIDATES))
        start = self.prior.shares(candidates)[measure(candidates).argmin()].clip(EDGE, 1 - EDGE)
        inward = np.diag(np.where(start < 0.5, 0.1, -0.1))
        found = minimize(
            lambda shares: measure(self.prior.quantiles(shares[None]))[0],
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
        estimate = self.prior.quantiles(found.x[None])[0]
        return [found.fun, CANDIDATES + found.nfev, found.success, *estimate]
