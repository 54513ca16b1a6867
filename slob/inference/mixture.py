"""A mixture of Student's t distributions, fitted to weighted points so as to propose more of them.

Several components follow a curved ridge, each along a piece of it. Heavy tails, and one component
that spans all the points, keep importance weights bounded where the fit is poor.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from slob.arrays import Floats
from slob.inference.weighted import log_sum_exp

DEGREES_OF_FREEDOM = 8.0
SPANNING_SHARE = 0.1  # of the draws, from the component that spans all the points
POINTS_A_DIMENSION = 6  # effective points that a component needs, for each dimension
MOST_COMPONENTS = 12
EM_STEPS = 12
LEAST_VARIANCE = 1e-20


@dataclass(frozen=True)
class Mixture:
    """Component k draws `centres[k] + factors[k] @ t`, where t is a standard multivariate t."""

    shares: Floats
    centres: Floats
    factors: Floats  # lower triangular, so that a coordinate depends only on those before it

    @classmethod
    def fit(
        cls, points: Floats, weights: Floats, effective: float, rng: np.random.Generator
    ) -> Self:
        """Fit normal components by expectation–maximisation, and give them heavy tails.

        The weights add up to 1, and the points are worth `effective` independent ones.
        """
        dimensions = points.shape[1]
        count = int(np.clip(effective / (POINTS_A_DIMENSION * dimensions), 1, MOST_COMPONENTS))
        membership = _clusters(points, weights, count, rng)
        for _ in range(EM_STEPS):
            parts = cls._of_members(points, membership * weights, effective)
            log_densities = parts._log_scales()[:, None] - parts._squared_radii(points) / 2
            membership = np.exp(log_densities - log_densities.max(axis=0))
            membership /= membership.sum(axis=0)
        whole = cls._of_members(points, weights[None], effective)
        return cls(
            np.append((1 - SPANNING_SHARE) * parts.shares, SPANNING_SHARE),
            np.concatenate([parts.centres, whole.centres]),
            np.concatenate([parts.factors, whole.factors]),
        )

    @classmethod
    def _of_members(cls, points: Floats, masses: Floats, effective: float) -> Self:
        """Make a component of each row of masses. One of few points borrows the others' shape."""
        masses = masses[masses.sum(axis=1) > 1e-9]
        shares, dimensions = masses.sum(axis=1), points.shape[1]
        centres = masses @ points / shares[:, None]
        offsets = points.T - centres[:, :, None]
        scatters = (offsets * masses[:, None]) @ offsets.transpose(0, 2, 1)
        borrowed = (dimensions + 2) / effective
        covariances = (scatters + borrowed * scatters.sum(axis=0)) / (shares + borrowed)[
            :, None, None
        ]
        floor = 1e-12 * np.diag(scatters.sum(axis=0)) + LEAST_VARIANCE
        return cls(shares / shares.sum(), centres, np.linalg.cholesky(covariances + np.diag(floor)))

    def colour(self, normals: Floats, rng: np.random.Generator) -> Floats:
        """Turn standard normals of shape (groups, points, dimensions) into draws from the mixture.

        A group's points share a component and its scale. So if their leading normals are equal,
        their leading coordinates are equal too.
        """
        chosen = rng.choice(len(self.shares), len(normals), p=self.shares)
        scales = np.sqrt(DEGREES_OF_FREEDOM / rng.chisquare(DEGREES_OF_FREEDOM, len(normals)))
        offsets = np.einsum("gij,gpj->gpi", self.factors[chosen], normals)
        return self.centres[chosen, None] + scales[:, None, None] * offsets

    def log_density(self, points: Floats) -> Floats:
        """Give each row's log density, constants included."""
        from scipy.special import gammaln

        dof, dimensions = DEGREES_OF_FREEDOM, points.shape[1]
        power = (dof + dimensions) / 2
        constant = gammaln(power) - gammaln(dof / 2) - dimensions / 2 * np.log(dof * np.pi)
        each = self._log_scales()[:, None] - power * np.log1p(self._squared_radii(points) / dof)
        return constant + log_sum_exp(each, axis=0)

    def _log_scales(self) -> Floats:
        return np.log(self.shares) - np.log(np.diagonal(self.factors, 0, 1, 2)).sum(axis=1)

    def _squared_radii(self, points: Floats) -> Floats:
        """Give the squared Mahalanobis distances, with a row for each component."""
        white = np.linalg.inv(self.factors) @ (points.T - self.centres[:, :, None])
        return np.einsum("kin,kin->kn", white, white)


def _clusters(points: Floats, weights: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Give each point to the nearest of `count` seeds, which are spread out as in k-means++."""
    squares: list[Floats] = []
    chances = weights
    while len(squares) < count and chances.any():
        seed = points[rng.choice(len(points), p=chances / chances.sum())]
        squares.append(((points - seed) ** 2).sum(axis=1))
        chances = weights * np.min(squares, axis=0)
    return np.eye(len(squares))[:, np.argmin(squares, axis=0)]
