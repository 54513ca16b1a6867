"""`learned`: the distance between a network's predictions of the parameters.

Real data often lies outside all that a model can make, where the predictions say little. Two
anchors therefore join them in the distance: the size of the returns, and their share of zeros.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slob.arrays import Floats
from slob.inference.distances.base import Distance, DistanceFitter, DistanceKind
from slob.inference.distances.network import Network, train
from slob.summary.features import NAMES, features

SCALE, ZEROS = NAMES.index("log_mean_abs"), NAMES.index("root_zeros")
UNLEARNT = 0.99  # a prediction whose relative error is above this is noise
SHARPEST = 0.02  # no prediction weighs more than one with this relative error


class AnchorUnits(NamedTuple):
    """The change in each anchor that counts as much as one prediction's error."""

    scale: float  # in log mean |r|
    zeros: float  # in √(share of zeros)


USUAL_UNITS = AnchorUnits(scale=0.02, zeros=0.01)  # the zeros' sampling error over 2,500 returns
# A model of the log price is held closer to both, since no trend blurs its scale. Data that lies
# outside the model would otherwise give up some of each for a better match elsewhere.
LOG_PRICE_UNITS = AnchorUnits(scale=0.014, zeros=0.004)


class Learned(DistanceKind):
    """Features of the returns, combined by a network that is trained on a pilot."""

    name = "learned"
    pilot = 40_000
    least_budget = 1_000
    adjusts = True

    def statistics(self, returns: Floats, observed: Floats, log_prices: bool = False) -> Floats:
        return features(returns, log_prices=log_prices)

    def fit(self, fitter: DistanceFitter, parameters: Floats, statistics: Floats) -> Distance:
        problem = fitter.problem
        units = LOG_PRICE_UNITS if problem.model.moves_log_price(problem.fixed) else USUAL_UNITS
        targets = problem.targets(parameters)
        return learn(fitter.observed(), statistics, targets, fitter.fitting_seed, units)


@dataclass(frozen=True)
class LearnedDistance(Distance):
    """Its coordinates are the network's predictions, then the scale, then the excess of zeros."""

    network: Network
    usual_zeros: Floats  # the share that goes with each of the network's knots of the scale
    excess_range: Floats  # the least and the most zeros that the model makes, above the usual
    weights: Floats  # of each coordinate

    def embed(self, statistics: Floats) -> Floats:
        scale = statistics[:, SCALE]
        usual = np.interp(scale, self.network.transform.knots[SCALE], self.usual_zeros)
        excess = np.clip(statistics[:, ZEROS] - usual, *self.excess_range)
        predictions = self.network.predict(statistics)
        embedded = np.column_stack([predictions, scale, excess])
        embedded[np.isnan(statistics).any(axis=1)] = np.nan
        return embedded * self.weights


def learn(
    observed: Floats,
    statistics: Floats,
    targets: Floats,
    seed: int,
    units: AnchorUnits = USUAL_UNITS,
) -> LearnedDistance:
    """Train on a pilot from the prior, in any random order. Rows with a NaN are left out."""
    finite = np.isfinite(statistics).all(axis=1) & np.isfinite(targets).all(axis=1)
    statistics = statistics[finite]
    network = train(statistics, targets[finite], seed)

    # Each prediction counts in units of its own error, which is the posterior's usual width.
    weights = (network.errors < UNLEARNT) / np.maximum(network.errors, SHARPEST)
    low, high = np.quantile(statistics[:, [SCALE, ZEROS]], [0.05, 0.95], axis=0)
    weights = np.append(weights, (low < high) / np.array(units))

    # Smaller moves round to zero more often. Were that trend left in the distance, data with more
    # zeros than the model can make would drag the fitted scale down.
    knots, scores = network.transform.knots[SCALE], network.transform.scores[SCALE]
    scale, zeros = np.interp(statistics[:, SCALE], knots, scores), statistics[:, ZEROS]
    trend = np.linalg.lstsq(np.vander(scale, 4), zeros)[0]
    excess_range = np.quantile(zeros - np.polyval(trend, scale), [0.002, 0.998])
    return LearnedDistance(observed, network, np.polyval(trend, scores), excess_range, weights)
