"""Statistics of weighted particles."""

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats, Integers


def effective_sample_size(weights: Floats) -> float:
    """Count the equally weighted particles that would be as informative as these."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def mean_and_sd(values: Floats, weights: Floats) -> tuple[float, float]:
    """Give the weighted mean and standard deviation."""
    mean = np.average(values, weights=weights)
    return float(mean), float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))


def quantiles(values: Floats, weights: Floats, levels: ArrayLike) -> Floats:
    """Give weighted quantiles. With equal weights, value i of n is at the level i/(n + 1)."""
    order, count = np.argsort(values), effective_sample_size(weights)
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp(np.asarray(levels), (middles * count + 0.5) / (count + 1), values[order])


def resample(weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Resample systematically, and shuffle so that any leading part is a fair sample too."""
    marks = (np.arange(count) + rng.random()) / count * weights.sum()
    return rng.permutation(np.searchsorted(np.cumsum(weights)[:-1], marks))


def log_sum_exp(logs: Floats, axis: int) -> Floats:
    """Add up numbers that are given as logs. SciPy's function takes several times as long."""
    largest = np.maximum(logs.max(axis=axis, keepdims=True), np.finfo(float).min)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(logs - largest).sum(axis=axis)) + largest.squeeze(axis)


def normalised(log_weights: Floats) -> Floats:
    """Turn log weights, of which one at least is finite, into weights that add up to 1."""
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()
