"""The sampler for exact likelihoods, on problems whose posterior and evidence are known."""

import numpy as np
import pytest
from scipy import stats

import slob
from slob.inference.mixture import DEGREES_OF_FREEDOM, Mixture
from slob.inference.problem import build_problem
from slob.inference.samplers.base import Sampling
from slob.inference.samplers.tempering import NothingLikely, TemperingSampler
from slob.inference.weighted import effective_sample_size, mean_and_sd
from slob.models.arma import Arma
from slob.parallel.steps import OnThisThread


class Toy(Arma):
    """A likelihood of x, y and z alone."""

    defaults = {**Arma.defaults, "x": 0.0, "y": 0.0, "z": 0.0}  # noqa: RUF012

    def __init__(self, density):
        self.density, self.passes = density, 0

    def priors(self, settings):
        return {}

    def log_likelihood(self, values, returns):
        self.passes += len(values["x"])
        return self.density(values["x"], values["y"], values["z"])


class StagedToy(Toy):
    """Only y is costly, and its stage would be stale if y changed."""

    cheap_values = ("x", "z")

    def log_likelihood_near(self, values, returns):
        self.passes += len(values["y"])
        return lambda near: self.density(near["x"], values["y"], near["z"])


def sample(model, seed=1, particles=1000, **priors):
    problem = build_problem(model, {}, {}, priors)
    options = Sampling(method="tempering", particles=particles, max_simulations=200_000)
    sampler = TemperingSampler.set_up(problem, np.zeros(10), options, seed, 1)
    return sampler.sample(OnThisThread(), sampler.new_state())


def assert_moments(values, weights, mean, sd):
    error = sd / np.sqrt(effective_sample_size(weights))
    assert mean_and_sd(values, weights) == pytest.approx((mean, sd), abs=4.5 * error)


def ridge(x, y, z):
    """A thin parabola, and a z that presses against the bottom of its prior."""
    along, across = stats.norm.logpdf(y, 0, 0.5), stats.norm.logpdf(x - y**2, 0, 0.02)
    return along + across + np.log(50) - 50 * np.log(z)


@pytest.mark.parametrize("kind", [Toy, StagedToy])
def test_a_curved_ridge_has_its_evidence_and_its_shape(kind):
    model = kind(ridge)
    found = sample(model, x=(-2, 10), y=(-3, 3), z=slob.LogUniform(1, np.exp(2)))
    assert found.log_evidence_error < 0.032
    assert found.log_evidence == pytest.approx(-np.log(12 * 6 * 2), abs=0.1)
    assert effective_sample_size(found.weights) >= 1000
    x, y, z = found.particles.T
    assert_moments(y, found.weights, 0, 0.5)
    assert_moments(x - y**2, found.weights, 0, 0.02)
    assert_moments(np.log(z), found.weights, 0.02, 0.02)
    assert model.passes == found.simulations == sum(g.simulations for g in found.generations)


def test_two_modes_keep_their_shares():
    def modes(x, y, z):
        small, large = (stats.norm.logpdf([x, y], at, 0.03).sum(axis=0) for at in (-1, 1))
        return np.logaddexp(np.log(0.2) + small, np.log(0.8) + large)

    found = sample(Toy(modes), x=(-2, 2), y=(-2, 2))
    assert found.weights[found.particles[:, 0] < 0].sum() == pytest.approx(0.2, abs=0.04)
    assert found.log_evidence == pytest.approx(-np.log(16), abs=0.1)


def test_the_stated_error_of_the_evidence_is_its_spread_over_seeds():
    model = Toy(lambda x, y, z: -50 * (x - 3) ** 2)
    exact = stats.norm.logpdf(3, 0, np.hypot(1, 0.1)) + np.log(0.1 * np.sqrt(2 * np.pi))
    runs = [sample(model, seed, 200, x=stats.norm()) for seed in range(20)]
    gaps = np.array([(run.log_evidence - exact) / run.log_evidence_error for run in runs])
    assert abs(gaps.mean()) < 0.7
    assert 0.6 < gaps.std() < 1.5


@pytest.mark.parametrize(("outside", "fails"), [(-np.inf, False), (np.nan, True), (np.inf, True)])
def test_values_without_a_likelihood_have_no_weight(outside, fails):
    found = sample(Toy(lambda x, y, z: np.where(x < 0.25, 0.0, outside)), x=(0, 1))
    assert found.particles.max() < 0.25
    assert found.log_evidence == pytest.approx(np.log(0.25), abs=0.1)
    assert (found.generations[0].failures > 0) == fails


def test_a_likelihood_that_is_nowhere_finite_is_refused():
    with pytest.raises(NothingLikely, match="Only 0 of 8,000 draws"):
        sample(Toy(lambda x, y, z: x * np.nan), x=(0, 1))


def test_a_mixture_draws_from_the_density_that_it_states():
    rng = np.random.default_rng(1)
    points = rng.standard_normal((600, 2)) ** [1, 2]
    mixture = Mixture.fit(points, np.full(600, 1 / 600), 600, rng)
    parts = zip(mixture.shares, mixture.centres, mixture.factors, strict=True)
    expected = sum(
        share * stats.multivariate_t(centre, factor @ factor.T, DEGREES_OF_FREEDOM).pdf(points)
        for share, centre, factor in parts
    )
    np.testing.assert_allclose(np.exp(mixture.log_density(points)), expected)
    drawn = mixture.colour(rng.standard_normal((40_000, 1, 2)), rng)[:, 0]
    square = (np.abs(drawn - [0, 1]) < 0.5).all(axis=1)
    assert np.mean(square / np.exp(mixture.log_density(drawn))) == pytest.approx(1, abs=0.05)
