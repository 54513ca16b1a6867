"""The linear regression adjustment of Beaumont, Zhang and Balding (2002)."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from slob.arrays import Floats
from slob.priors import Prior

OUTSIDE = 2  # standard deviations further from the simulations' centre than they usually lie
PARTICLES_PER_SLOPE = 3  # with fewer, the regression would add more error than it removes
COLLINEAR = 1e-10  # a direction with less than this share of the variance is rounding error
RIDGE = 0.25  # the variance, of standardised parameters, below which a combination is a ridge
EDGE = 1e-12


def adjust(
    particles: Floats, weights: Floats, embedded: Floats, observed: Floats, priors: Sequence[Prior]
) -> Floats | None:
    """Moves each particle to where it would be, had its simulation matched the data exactly.

    None where that would extrapolate, or where the particles are too few to regress on.
    """
    weights = weights / weights.sum()
    if not ((embedded.min(axis=0) <= observed) & (observed <= embedded.max(axis=0))).all():
        return None
    simulated, data = _whiten(embedded, observed, weights)
    effective, fitted = 1 / (weights @ weights), len(data) + 1
    outside = np.linalg.norm(data) > np.sqrt(len(data)) + OUTSIDE
    if outside or effective < PARTICLES_PER_SLOPE * fitted:
        return None

    # The fit absorbs part of the scatter, which would leave the posterior too narrow.
    widening = np.sqrt((effective - 1) / (effective - fitted))

    def regress(points: Floats) -> Floats:
        mean = weights @ points
        slopes = simulated.T @ (weights[:, None] * (points - mean))
        return mean + data @ slopes + widening * (points - mean - simulated @ slopes)

    # As normal scores of their priors, parameters cannot leave them or pile up at their ends.
    shares = np.array([prior.cdf(x) for prior, x in zip(priors, particles.T, strict=True)]).T
    shares = ndtr(regress(ndtri(shares.clip(EDGE, 1 - EDGE)))).clip(EDGE, 1 - EDGE)
    adjusted = np.array([prior.quantile(x) for prior, x in zip(priors, shares.T, strict=True)]).T

    # Those scores blur a ridge such as σ/√D = constant. It is straight in logs, so a particle's
    # place across it comes from a regression in logs, unless that takes it out of the prior.
    low, high = np.array([(prior.low, prior.high) for prior in priors], float).T
    positive = (low >= 0) & (particles > 0).all(axis=0) & (adjusted > 0).all(axis=0)
    straight = regress(np.log(particles[:, positive]))
    shift = (straight - np.log(adjusted[:, positive])) @ _across_ridges(straight, weights)
    sharp = adjusted.copy()
    sharp[:, positive] *= np.exp(shift)
    inside = ((low < sharp) & (sharp < high)).all(axis=1, keepdims=True)
    return np.where(inside, sharp, adjusted)


def _whiten(embedded: Floats, observed: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Both in coordinates where the simulations are uncorrelated, with unit variance."""
    span = np.ptp(embedded, axis=0)
    offsets = (embedded - observed)[:, span > 0] / span[span > 0]
    centre = weights @ offsets
    offsets -= centre
    variances, axes = np.linalg.eigh(offsets.T @ (weights[:, None] * offsets))
    kept = variances > COLLINEAR * variances.sum()
    axes = axes[:, kept] / np.sqrt(variances[kept])
    return offsets @ axes, -centre @ axes


def _across_ridges(points: Floats, weights: Floats) -> Floats:
    """The projection onto the combinations of parameters that vary far less than their parts do."""
    offsets = points - weights @ points
    spread = np.sqrt(weights @ offsets**2).clip(EDGE)
    offsets /= spread
    variances, axes = np.linalg.eigh(offsets.T @ (weights[:, None] * offsets))
    across = axes[:, variances < RIDGE]
    return across @ across.T * spread / spread[:, None]
