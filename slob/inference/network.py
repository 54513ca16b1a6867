"""The learned distance: a small network predicts the parameters from features of the returns."""

import warnings
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from threadpoolctl import threadpool_limits

from slob.arrays import Floats
from slob.errors import InputError
from slob.summary.features import ANCHORS

FEWEST_ROWS = 20
SCORES = np.linspace(-3, 3, 25)  # features are mapped onto these normal scores, and stop there
HIDDEN = (64, 64)
SCHEDULE = ((3e-3, 24), (5e-4, 6))  # learning rate, passes over 40,000 rows
PENALTY = 0.3
ANCHOR_UNITS = np.array(list(ANCHORS.values()))
GRID = 2.0**-18


@dataclass(frozen=True)
class Network:
    knots: Floats  # (features, scores): quantiles of each feature over the pilot
    scores: Floats  # the normal score at each knot
    first: Floats  # each layer's weights, with its biases as a last row
    second: Floats
    output: Floats  # from the scores and the second layer together
    weights: Floats  # in the distance: of each prediction, then of each anchor

    def embed(self, features: Floats) -> Floats:
        """Coordinates in which Euclidean distance is the learned distance."""
        predictions = _affine(self._basis(features), self.output)
        embedded = np.hstack([predictions, features[:, : len(ANCHOR_UNITS)]]) * self.weights
        embedded[np.isnan(features).any(axis=1)] = np.nan
        return embedded

    def _basis(self, features: Floats) -> Floats:
        scores = _normal_scores(features, self.knots, self.scores)
        hidden = np.maximum(_affine(scores, self.first), 0)
        return np.hstack([scores, np.maximum(_affine(hidden, self.second), 0)])


def train(features: Floats, targets: Floats, seed: int) -> Network:
    """From a pilot sample of the prior. Rows that are not finite are left out."""
    finite = np.isfinite(features).all(axis=1) & np.isfinite(targets).all(axis=1)
    features, targets = features[finite], targets[finite]
    if len(features) < FEWEST_ROWS:
        raise InputError(
            f"The learned distance needs {FEWEST_ROWS} simulations to train on, not "
            f"{len(features)}. Raise --max-simulations, or use --distance madwe."
        )
    spread = targets.std(axis=0)
    targets = (targets - targets.mean(axis=0)) / np.where(spread > 0, spread, 1)
    knots, scores = _knots(features)
    held = max(len(features) // 20, min(len(features) // 4, 500))
    with threadpool_limits(1):
        inputs = _normal_scores(features[held:], knots, scores)
        first, second = _hidden_layers(inputs, targets[held:], seed)
        network = Network(knots, scores, first, second, np.empty(0), np.empty(0))
        basis = network._basis(features)
        output, errors = _ridge(basis, targets, held)
    low, high = np.quantile(features[:, : len(ANCHOR_UNITS)], [0.05, 0.95], axis=0)
    weights = np.concatenate([1 / np.maximum(errors, 0.02), (high > low) / ANCHOR_UNITS])
    return replace(network, output=output, weights=weights)


def _knots(features: Floats) -> tuple[Floats, Floats]:
    knots = np.quantile(features, [NormalDist().cdf(score) for score in SCORES], axis=0).T
    tied = knots[:, :, None] == knots[:, None, :]
    return knots, (tied * SCORES).sum(axis=2) / tied.sum(axis=2)


def _normal_scores(features: Floats, knots: Floats, scores: Floats) -> Floats:
    return np.array([np.interp(*each) for each in zip(features.T, knots, scores, strict=True)]).T


def _affine(inputs: Floats, layer: Floats) -> Floats:
    """On a grid, every product and sum is exact, so the order that BLAS takes cannot matter."""
    return _snap(inputs) @ _snap(layer[:-1]) + layer[-1]


def _snap(numbers: Floats) -> Floats:
    return np.rint(numbers * (1 / GRID)) * GRID


def _hidden_layers(inputs: Floats, targets: Floats, seed: int) -> list[Floats]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    rows = len(inputs)
    model = MLPRegressor(
        hidden_layer_sizes=HIDDEN,
        alpha=PENALTY,
        batch_size=min(256, rows // 10),
        n_iter_no_change=1000,
        warm_start=True,
        random_state=np.random.RandomState(np.random.MT19937(seed)),
    )
    inputs = np.ascontiguousarray(inputs, np.float32)
    for rate, passes in SCHEDULE:
        model.set_params(learning_rate_init=rate, max_iter=-(-passes * min(rows, 40_000) // rows))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(inputs, np.squeeze(targets).astype(np.float32))
    layers = zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True)
    return [np.vstack(layer, dtype=float) for layer in layers]


def _ridge(basis: Floats, targets: Floats, held: int) -> tuple[Floats, Floats]:
    """The output layer and its errors, with the penalty that suits each target on held-out rows."""
    centre, middle = basis[held:].mean(axis=0), targets[held:].mean(axis=0)
    basis, targets = basis - centre, targets - middle
    sizes, axes = np.linalg.eigh(basis[held:].T @ basis[held:])
    moments = axes.T @ (basis[held:].T @ targets[held:])
    slopes = axes @ (moments / (sizes[:, None] + np.logspace(-1, 6, 15)[:, None, None]))
    errors = np.sqrt(np.mean((basis[:held] @ slopes - targets[:held]) ** 2, axis=1))
    best = slopes[errors.argmin(axis=0), :, np.arange(targets.shape[1])].T
    return np.vstack([best, middle - centre @ best]), errors.min(axis=0)
