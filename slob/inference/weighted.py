"""Statistics of weighted particles."""

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats, Integers


def effective_sample_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum())


def mean_and_sd(values: Floats, weights: Floats) -> tuple[float, float]:
    mean = np.average(values, weights=weights)
    return float(mean), float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))


def quantiles(values: Floats, weights: Floats, shares: ArrayLike) -> Floats:
    return np.quantile(values, np.asarray(shares), weights=weights, method="inverted_cdf")


def resample(weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Systematic resampling, shuffled so that any leading part is a fair sample too."""
    marks = (np.arange(count) + rng.random()) / count * weights.sum()
    return rng.permutation(np.searchsorted(np.cumsum(weights)[:-1], marks))
