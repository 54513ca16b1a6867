"""What the data pinned down, and which of its statistics the fitted model misses."""

import math
from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

import numpy as np

from slob import defaults
from slob.arrays import Floats
from slob.inference.samplers.base import Population
from slob.inference.weighted import effective_sample_size, mean_and_sd, quantiles

IDENTIFIED_BELOW = 0.75  # the posterior's spread over the prior's
SETTLED_BELOW = 0.01  # the share by which a spread falls, for each simulation a particle
VAGUE_ABOVE = 6  # a band's width over that of the data's own 95% interval
ERRORS_IN_INTERVAL = 2 * 1.96
# A resample has no larger return than the data has, so it lacks the long upper tail of a
# kurtosis. On the log of the plain kurtosis, which is the excess plus 3, the two are comparable.
ORIGINS = {"kurtosis": -3.0}


class Estimate(TypedDict):
    """One parameter's posterior in a few numbers. For point estimates the verdicts are None."""

    mean: float
    sd: float
    q05: float
    q50: float
    q95: float
    spread: float | None  # the posterior's width over the prior's: 1 means nothing was learnt
    identified: bool | None
    verdict: Literal["identified", "not identified", "undecided"] | None
    presses: Literal["low", "high"] | None  # the end of the prior that cuts the posterior off
    truth: NotRequired[float]  # where slob simulated the data


class PredictiveBand(TypedDict):
    """A statistic of the data, beside its median and 95% band over paths from the posterior."""

    observed: float
    q025: float
    q50: float
    q975: float
    inside: bool
    sampling_error: float | None  # the standard error of `observed`, where it is known
    width: float | None  # the band's over that of the data's own 95% interval
    verdict: Literal["matched", "vague", "missed", "undecided"]


def estimate(
    values: Floats, weights: Floats, prior_draws: Floats | None = None, *, settled: bool = True
) -> Estimate:
    """Describe weighted particles and, given draws from their prior, judge what was learnt.

    Unless the run had `settled`, a wide posterior may be the budget's doing, and is "undecided".
    """
    mean, sd = mean_and_sd(values, weights)
    q05, q50, q95 = quantiles(values, weights, [0.05, 0.5, 0.95]).tolist()
    found = Estimate(
        mean=mean,
        sd=sd,
        q05=q05,
        q50=q50,
        q95=q95,
        spread=None,
        identified=None,
        verdict=None,
        presses=None,
    )
    if prior_draws is None:
        return found
    levels = _levels(values, prior_draws)
    spread = _spread(levels, weights)
    found["spread"], found["identified"] = spread, spread < IDENTIFIED_BELOW
    if found["identified"]:
        found["verdict"] = "identified"
    else:
        found["verdict"] = "not identified" if settled else "undecided"
    # A posterior that is cut off has almost no tail between its 90% interval and the end.
    low, middle, high = quantiles(levels, weights, [0.05, 0.5, 0.95])
    tail = 0.08 * (high - low)
    if middle < 0.2 and low <= tail:
        found["presses"] = "low"
    elif middle > 0.8 and 1 - high <= tail:
        found["presses"] = "high"
    return found


def has_settled(
    generations: Sequence[Population], prior_draws: Sequence[Floats], simulations: int
) -> bool:
    """Say whether a run went on until more simulations did little to narrow its posterior.

    A posterior never quite stops narrowing, so the test is how much the last generation gained for
    what it cost. A run that spent the default budget always passes.

    Parameters
    ----------
    prior_draws
        Draws from the prior of each column of the particles.
    simulations
        All that the run spent, which includes any generation that stalled.
    """
    *earlier, last = generations
    particles = len(last.weights)
    if simulations >= defaults.SIMULATIONS_PER_PARTICLE * particles:
        return True
    if not earlier:
        return False

    def spreads(generation: Population) -> Floats:
        columns = zip(generation.particles.T, prior_draws, strict=True)
        return np.array([_spread(_levels(*column), generation.weights) for column in columns])

    cost = (simulations - sum(each.simulations for each in earlier)) / particles
    noise = effective_sample_size(last.weights) ** -0.5  # few particles can hide a fall
    allowed = np.exp(SETTLED_BELOW * cost - noise)
    return bool((spreads(earlier[-1]) <= allowed * spreads(last)).all())


def _levels(values: Floats, prior_draws: Floats) -> Floats:
    """Map values to the prior's quantiles, in which it is uniform whatever its shape and units."""
    return np.interp(values, np.sort(prior_draws), np.linspace(0, 1, len(prior_draws)))


def _spread(levels: Floats, weights: Floats) -> float:
    return mean_and_sd(levels, weights)[1] * 12**0.5


def predictive_band(
    observed: float,
    predicted: Floats,
    sampling_error: float | None = None,
    *,
    settled: bool = True,
    origin: float | None = None,
) -> PredictiveBand:
    """Set one statistic of the data against its values in many simulated paths.

    Unless the run had `settled`, a miss may be the budget's doing, and is "undecided". With an
    `origin`, widths are compared on the log of the statistic's distance from it.
    """
    q025, q50, q975 = np.quantile(predicted, [0.025, 0.5, 0.975]).tolist()
    span = q975 - q025
    if origin is not None:
        span = (observed - origin) * math.log((q975 - origin) / (q025 - origin))
    width = span / (ERRORS_IN_INTERVAL * sampling_error) if sampling_error else None
    band = PredictiveBand(
        observed=float(observed),
        q025=q025,
        q50=q50,
        q975=q975,
        inside=bool(q025 <= observed <= q975),
        sampling_error=sampling_error,
        width=width,
        verdict="matched",
    )
    if not band["inside"]:
        band["verdict"] = "missed" if settled else "undecided"
    elif width and width > VAGUE_ABOVE:
        band["verdict"] = "vague"
    return band
