"""The learned distance: a small network predicts the parameters from features of the returns."""

import math
import warnings
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from threadpoolctl import threadpool_limits

from slob.arrays import Floats
from slob.errors import InputError
from slob.summary.features import NAMES

SCALE, ZEROS = NAMES.index("log_mean_abs"), NAMES.index("root_zeros")
FEWEST_ROWS = 20
SCORES = np.linspace(-3, 3, 25)  # features map onto these, so the network never extrapolates
HIDDEN = (64, 64)
USUAL_ROWS = 40_000  # of a pilot; the passes and the penalty below are those for this size
SCHEDULE = ((3e-3, 16), (1e-3, 4), (2e-4, 2))  # learning rate, passes
PENALTY = 0.7
RIDGES = np.logspace(-1, 6, 15)
UNLEARNT = 0.99  # a prediction whose relative error is above this is noise
SHARPEST = 0.02  # no prediction weighs more than one with this relative error
SCALE_UNIT = 0.02  # the change in log mean |r| that counts as much as one prediction's error
ZEROS_UNIT = 0.01  # likewise in √(share of zeros): its sampling error over 2,500 returns
GRID = 2.0**-18
BLOCK = 1024  # rows at a time, which bounds the memory


@dataclass(frozen=True)
class Network:
    knots: Floats  # (features, scores): quantiles of each feature over the pilot
    scores: Floats  # the normal score at each knot
    first: Floats  # each layer's weights, with its biases as a last row
    second: Floats
    output: Floats  # from the scores and the second layer together
    usual_zeros: Floats  # at each knot of the scale
    excess_zeros: Floats  # the least and the most that the model makes, above the usual
    weights: Floats  # in the distance: of each prediction, then of the scale and of the zeros

    def embed(self, features: Floats) -> Floats:
        """Coordinates in which Euclidean distance is the learned distance."""
        embedded = np.empty((len(features), len(self.weights)))
        for start in range(0, len(features), BLOCK):
            block = features[start : start + BLOCK]
            basis = _basis(_normal_scores(block, self.knots, self.scores), self.first, self.second)
            embedded[start : start + BLOCK, :-2] = _affine(basis, self.output)
        embedded[:, -2] = features[:, SCALE]
        usual = np.interp(features[:, SCALE], self.knots[SCALE], self.usual_zeros)
        embedded[:, -1] = np.clip(features[:, ZEROS] - usual, *self.excess_zeros)
        embedded[np.isnan(features).any(axis=1)] = np.nan
        return embedded * self.weights


def train(features: Floats, targets: Floats, seed: int) -> Network:
    """From a pilot sample of the prior, in any random order. Rows with a NaN are left out."""
    finite = np.isfinite(features).all(axis=1) & np.isfinite(targets).all(axis=1)
    features, targets = features[finite], targets[finite]
    rows = len(features)
    if rows < FEWEST_ROWS:
        raise InputError(
            f"The learned distance needs {FEWEST_ROWS} simulations to train on, not {rows}. "
            "Raise --max-simulations, or use --distance madwe."
        )
    targets = _standardise(targets)
    knots, scores = _knots(features)
    inputs = _normal_scores(features, knots, scores)
    held = max(rows // 20, min(rows // 4, 1000))  # the first rows are kept back, to measure errors
    first, second = _fit_hidden(inputs[held:], targets[held:], seed)
    with threadpool_limits(1):
        basis = np.empty((rows, inputs.shape[1] + HIDDEN[-1]))
        for start in range(0, rows, BLOCK):
            basis[start : start + BLOCK] = _basis(inputs[start : start + BLOCK], first, second)
        output, errors = _fit_output(basis, targets, held)

    # Each prediction counts in units of its own error, which is the posterior's usual width.
    weights = (errors < UNLEARNT) / np.maximum(errors, SHARPEST)
    low, high = np.quantile(features[:, [SCALE, ZEROS]], [0.05, 0.95], axis=0)
    weights = np.append(weights, (low < high) / [SCALE_UNIT, ZEROS_UNIT])
    zeros = _fit_zeros(inputs[:, SCALE], features[:, ZEROS], scores[SCALE])
    return Network(knots, scores, first, second, output, *zeros, weights)


def _fit_zeros(scale: Floats, zeros: Floats, at: Floats) -> tuple[Floats, Floats]:
    """The trend of the zeros with the scale's normal score, and their range about it.

    Smaller moves round to zero more often. Were that left in the distance, data with more zeros
    than the model can make would drag the fitted scale down.
    """
    trend = np.linalg.lstsq(np.vander(scale, 4), zeros)[0]
    return np.polyval(trend, at), np.quantile(zeros - np.polyval(trend, scale), [0.002, 0.998])


def _standardise(targets: Floats) -> Floats:
    """To a mean of 0 and a variance of 1, clipped first so that a heavy tail cannot set them."""
    low, high = np.quantile(targets, [0.1, 0.9], axis=0)
    clipped = targets.clip(2 * low - high, 2 * high - low)
    return (clipped - clipped.mean(axis=0)) / np.where(low < high, clipped.std(axis=0), np.inf)


def _knots(features: Floats) -> tuple[Floats, Floats]:
    """Tied knots share their mean score, so a constant feature scores zero whatever its value."""
    knots = np.quantile(features, [NormalDist().cdf(score) for score in SCORES], axis=0).T
    tied = knots[:, :, None] == knots[:, None, :]
    return knots, (tied * SCORES).sum(axis=2) / tied.sum(axis=2)


def _normal_scores(features: Floats, knots: Floats, scores: Floats) -> Floats:
    return np.array([np.interp(*each) for each in zip(features.T, knots, scores, strict=True)]).T


def _basis(inputs: Floats, first: Floats, second: Floats) -> Floats:
    hidden = np.maximum(_affine(inputs, first), 0)
    return np.hstack([inputs, np.maximum(_affine(hidden, second), 0)])


def _affine(inputs: Floats, layer: Floats) -> Floats:
    """On a grid every product and sum is exact, so the order that BLAS takes cannot matter."""
    return np.rint(inputs / GRID) @ np.rint(layer[:-1] / GRID) * GRID**2 + layer[-1]


def _fit_hidden(inputs: Floats, targets: Floats, seed: int) -> list[Floats]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    scarcity = USUAL_ROWS / len(inputs)
    model = MLPRegressor(
        hidden_layer_sizes=HIDDEN,
        alpha=PENALTY * min(scarcity, 6),
        batch_size=min(256, len(inputs) // 10),
        n_iter_no_change=1000,
        warm_start=True,
        random_state=np.random.RandomState(np.random.MT19937(seed)),
    )
    singles = np.ascontiguousarray(inputs, np.float32), np.squeeze(targets).astype(np.float32)
    # The schedule is fixed, so scikit-learn's warning that it stopped early says nothing.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # It also swallows Ctrl-C with a warning, and would hand back a half-trained network.
        warnings.filterwarnings("error", "Training interrupted")
        for rate, passes in SCHEDULE:
            model.set_params(learning_rate_init=rate, max_iter=math.ceil(passes * min(scarcity, 3)))
            try:
                model.fit(*singles)
            except UserWarning as warning:
                raise warning.__context__ or warning from None
    layers = zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True)
    return [np.vstack(layer, dtype=float) for layer in layers]


def _fit_output(basis: Floats, targets: Floats, held: int) -> tuple[Floats, Floats]:
    """By ridge regression, with the penalty that best predicts each target on the held rows.

    Also gives those errors, relative to the error of guessing the mean. Centres `basis` in place.
    """
    centre, mean = basis[held:].mean(axis=0), targets[held:].mean(axis=0)
    basis -= centre
    targets = targets - mean
    sizes, axes = np.linalg.eigh(basis[held:].T @ basis[held:])
    moments = axes.T @ (basis[held:].T @ targets[held:])
    slopes = axes @ (moments / (sizes[:, None] + RIDGES[:, None, None]))
    misses = ((basis[:held] @ slopes - targets[:held]) ** 2).sum(axis=1)
    guesses = (targets[:held] ** 2).sum(axis=0)
    best = slopes[misses.argmin(axis=0), :, np.arange(len(mean))].T
    errors = np.divide(misses.min(axis=0), guesses, out=np.ones_like(mean), where=guesses > 0)
    return np.vstack([best, mean - centre @ best]), np.sqrt(errors)
