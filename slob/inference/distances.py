"""Distances between simulated and observed statistics."""

from dataclasses import asdict, dataclass

import numpy as np

from slob.arrays import Floats, Tree
from slob.inference.network import Network


@dataclass(frozen=True)
class Distance:
    """The length of an offset from the observed statistics, after a projection or a network."""

    observed: Floats
    projection: Floats | None = None
    network: Network | None = None
    squared: bool = False

    def embed(self, statistics: Floats) -> Floats:
        if self.network is not None:
            return self.network.embed(statistics)
        assert self.projection is not None
        # Not BLAS, whose rounding depends on the number of rows.
        return np.einsum("nk,kd->nd", np.ascontiguousarray(statistics), self.projection)

    def offsets(self, statistics: Floats) -> Floats:
        return self.embed(statistics) - self.embed(self.observed[None])

    def __call__(self, statistics: Floats) -> Floats:
        squares = (self.offsets(statistics) ** 2).sum(axis=1)
        return squares if self.squared else np.sqrt(squares)

    def to_tree(self) -> Tree:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_tree(cls, tree: Tree) -> "Distance":
        network = Network(**tree["network"]) if "network" in tree else None
        return cls(tree["observed"], tree.get("projection"), network, bool(tree["squared"]))


def _reciprocal(scales: Floats, sample: Floats) -> Floats:
    """A statistic that is constant, to rounding, carries no weight."""
    varies = scales > 1e-12 * np.median(np.abs(sample), axis=0)
    return np.divide(1, scales, out=np.zeros_like(scales), where=varies)


def bbwm(observed: Floats, resampled: Floats) -> Distance:
    """dᵀWd, for W the pseudo-inverse of the covariance of bootstrap resamples' statistics."""
    weights = _reciprocal(resampled.std(axis=0, ddof=1), resampled)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov((resampled * weights).T)))
    kept = variances > 1e-9 * variances[-1]
    whitening = weights[:, None] * axes[:, kept] / np.sqrt(variances[kept])
    return Distance(observed, np.ascontiguousarray(whitening), squared=True)


def madwe(observed: Floats, simulated: Floats) -> Distance:
    """Euclidean, with each statistic in units of its median absolute deviation."""
    deviations = np.median(np.abs(simulated - np.median(simulated, axis=0)), axis=0)
    return Distance(observed, np.diag(_reciprocal(deviations, simulated)))
