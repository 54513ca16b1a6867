"""The sampler on problems with known answers, and on the ways in which samplers fail."""

import re
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from slob.inference.distances.madwe import scaled_by_mad
from slob.inference.failures import TooManyFailures
from slob.inference.proposals import JointPrior, Perturbation, propose
from slob.inference.samplers import SAMPLERS
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.weighted import effective_sample_size, mean_and_sd
from slob.jobs.advice import advice_for
from slob.priors import Distribution, LogUniform, Uniform, as_prior
from slob.results.codec import StoredFile, write_records
from slob.results.result import Stamp

STANDARD_NORMAL = JointPrior({"x": Distribution(stats.norm())})


@dataclass
class Toy:
    """Its statistics are a function of the parameters and one standard normal."""

    function: object
    block = 1
    chunk = 4096

    def __call__(self, parameters, seed, numbers):
        return self.function(parameters, propose(STANDARD_NORMAL, seed + 1, numbers))


@dataclass
class Rounds:
    """Runs batches of these sizes in turn, and calls `between` before each."""

    sizes: tuple = (10**6,)
    between: object = None
    turn = 0

    def run(self, stepper):
        while (batch := stepper.ask()) is not None:
            if self.between:
                self.between(self.turn)
            batch = batch.head(self.sizes[self.turn % len(self.sizes)])
            stepper.tell(len(batch), batch.run())
            self.turn += 1

    def map(self, batch):
        return batch.run()

    def save(self):
        pass


class Toying:
    """A sampler on a toy problem, with its state."""

    def __init__(self, prior, function, observed, particles=200, budget=8000, **options):
        kind = SimpleNamespace(
            pilot=options.pop("pilot", 200), adaptive=options.pop("adaptive", True)
        )
        self.toy = Toy(function)
        fitter = SimpleNamespace(
            kind=kind,
            problem=SimpleNamespace(prior=prior, fixed={}),
            observed=lambda: np.array(observed, float),
            simulator=self.toy,
            seed=1,
            fit=lambda _, statistics: scaled_by_mad(np.array(observed, float), statistics),
        )
        usual = {"method": "pmc", "distance": "", "replicates": 1, "adjust": False}
        sampling = AbcSampling(particles=particles, max_simulations=budget, **usual | options)
        self.sampler = SAMPLERS[sampling.method](fitter, sampling)
        self.state = self.sampler.new_state()

    def sample(self, *rounds):
        return self.sampler.sample(Rounds(*rounds), self.state)


def normal_mean(*sizes, **options):
    return Toying(STANDARD_NORMAL, np.add, [2], *sizes, **options)


def assert_same(generations, others):
    np.testing.assert_equal(list(map(vars, generations)), list(map(vars, others)))


def assert_is_the_normal_posterior(values, weights):
    """x ~ N(0, 1), and 2 is observed with unit noise: the posterior is N(1, 1/2)."""
    mean, sd = mean_and_sd(values, weights)
    assert mean == pytest.approx(1, abs=0.06)
    assert sd**2 == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    "options", [{}, {"adaptive": False, "pilot": 10_000}, {"method": "rejection", "pilot": 2000}]
)
def test_recovers_a_posterior_known_in_closed_form(options):
    last = normal_mean(2000, 150_000, **options).sample()
    assert_is_the_normal_posterior(last.particles[:, 0], last.weights)


def test_that_recovery_fails_without_the_importance_weights(monkeypatch):
    monkeypatch.setattr(Perturbation, "log_weights", lambda _, rows: np.zeros(len(rows)))
    last = normal_mean(2000, 150_000).sample()
    with pytest.raises(AssertionError):
        assert_is_the_normal_posterior(last.particles[:, 0], last.weights)


def test_a_log_uniform_prior_is_weighted_as_one():
    prior = JointPrior({"x": LogUniform(1e-2, 1e2)})
    last = Toying(prior, lambda x, noise: np.log(x) + noise / 2, [1], 1500, 80_000).sample()
    found = mean_and_sd(np.log(last.particles[:, 0]), last.weights)
    assert found == pytest.approx((1, 0.5), abs=0.04)


def test_the_proposals_weights_match_scipy():
    rng = np.random.default_rng(0)
    prior = JointPrior({"a": Uniform(-50, 50), "b": Distribution(stats.norm(0, 3))})
    particles, weights = rng.normal(size=(50, 2)) @ [[1, 0.8], [0, 0.3]], rng.dirichlet(np.ones(50))
    proposal = Perturbation(prior, particles, weights)
    points = proposal.draw(rng, 20)
    kernel = stats.multivariate_normal(cov=2 * np.cov(particles.T, aweights=weights, ddof=0))
    density = [weights @ kernel.pdf(point - particles) for point in points]
    expected = stats.norm(0, 3).logpdf(points[:, 1]) - np.log(density)
    assert np.ptp(proposal.log_weights(points) - expected) < 1e-5


@given(
    st.lists(st.integers(40, 3000), min_size=1, max_size=4),
    st.booleans(),
    st.sampled_from(["pmc", "rejection"]),
)
def test_batch_sizes_cannot_matter(sizes, adaptive, method):
    whole, cut = (
        normal_mean(50, 3000, adaptive=adaptive, method=method).sample(each)
        for each in ([10**6], sizes)
    )
    assert_same(cut.generations, whole.generations)


@given(st.integers(1, 20))
def test_a_stored_state_ends_as_an_unbroken_run(tmp_path_factory, rounds):
    path = tmp_path_factory.mktemp("state") / "a.h5"
    unbroken, resumed = normal_mean(50, 3000), normal_mean(50, 3000)

    def save(turn):
        if turn == rounds:
            write_records(path, Stamp(kind="", version="", command="", seed=1), unbroken.state)

    expected = unbroken.sample([130], save)
    resumed.state = StoredFile(path).record(type(unbroken.state))
    assert_same(resumed.sample().generations, expected.generations)


def test_the_last_generation_is_fitted_to_the_budget():
    generations = normal_mean(budget=7777).sample().generations
    assert sum(each.simulations for each in generations) == 7777
    assert [len(each.weights) for each in generations] == [200] * len(generations)
    assert generations[0].threshold == np.inf
    assert np.ptp(generations[1].weights) == 0, "generation 2 still draws from the prior"
    assert all(each.distances.max() <= each.threshold for each in generations)


def test_particles_meet_every_earlier_threshold():
    prior = JointPrior({"a": Uniform(-5, 5), "b": Uniform(-5, 5)})
    run = Toying(prior, lambda x, e: x * [1, 0.01] + e, [0, 0])
    *earlier, _ = run.sample().generations
    assert [rule.threshold for rule in run.state.rules] == [each.threshold for each in earlier]
    for rule in run.state.rules:
        assert rule.distance(run.state.pool.candidates.statistics).max() <= rule.threshold


def test_stops_after_the_generations_or_at_the_threshold_asked_for():
    assert len(normal_mean(generations=3).sample().generations) == 3
    reached = normal_mean(budget=10**6, threshold=0.5).sample()
    assert [each.threshold <= 0.5 for each in reached.generations][-2:] == [False, True]


def test_rejection_keeps_all_within_a_threshold():
    options = {"budget": 20_000, "pilot": 20_000, "method": "rejection", "threshold": 0.1}
    (only,) = Toying(STANDARD_NORMAL, np.add, [0], **options).sample().generations
    # The distance is |N(0, 2)| over its median.
    assert len(only.weights) / 20_000 == pytest.approx(2 * stats.norm.cdf(0.06745) - 1, rel=0.1)


def test_collapsed_particles_do_not_stop_the_run():
    prior = JointPrior({"a": Uniform(0, 1), "b": Uniform(0, 1)})
    last = Toying(prior, lambda x, _: x[:, :1] - x[:, 1:], [0], 30, 30_000).sample()
    assert np.abs(np.diff(last.particles)).max() < 1e-6
    assert np.isfinite(last.weights).all()
    identical = Perturbation(prior, np.full((5, 2), 0.5), np.full(5, 0.2))
    assert np.isfinite(identical.log_weights(identical.draw(np.random.default_rng(0), 9))).all()


def test_weights_stay_finite_where_densities_underflow():
    class Faint(Distribution):
        def log_density(self, coordinates):
            return super().log_density(coordinates) - 5000

    faint, plain = (
        Toying(JointPrior({"x": kind(stats.norm())}), np.add, [2]).sample()
        for kind in (Faint, Distribution)
    )
    assert np.ptp(plain.weights) > 0
    np.testing.assert_allclose(faint.weights, plain.weights)


def failing_above(limit):
    return lambda x, noise: np.where(x > limit, np.nan, x + noise)


def test_failed_simulations_are_rejected_and_counted():
    run = Toying(STANDARD_NORMAL, failing_above(2.2), [2])
    generations = run.sample().generations
    assert sum(each.failures for each in generations) > 20
    assert max(each.particles.max() for each in generations) <= 2.2
    assert np.isfinite([each.threshold for each in generations[1:]]).all()
    assert np.isfinite(run.state.distance.projection).all()


def test_too_many_failures_stop_the_run_with_a_remedy():
    with pytest.raises(TooManyFailures, match="would bias the posterior") as refusal:
        Toying(JointPrior({"x": Uniform(0, 10)}), failing_above(7), [2]).sample()
    assert re.search(r"--prior x=0\.0:[67]", advice_for(refusal.value))
    assert "shorter series" not in advice_for(refusal.value)


def refusal_of(prior, function, observed):
    with pytest.raises(TooManyFailures) as refusal:
        Toying(JointPrior({"x": prior}), function, [observed]).sample()
    return refusal.value


def test_a_remedy_keeps_the_shape_of_its_prior_and_works_as_printed():
    text = refusal_of(LogUniform(0.12345, 400), failing_above(30), 5).remedy.text
    assert text.startswith("log:0.124:")
    Toying(JointPrior({"x": as_prior("x", text)}), failing_above(30), [5], budget=1000).sample()


@pytest.mark.parametrize(
    ("prior", "function", "observed"),
    [
        (Uniform(0, 10), lambda x, noise: np.where((x > 5) & (noise > 0), np.nan, x), 8),
        (Uniform(0, 10), lambda x, noise: np.where(noise > 1, np.nan, x), 2),
        (Uniform(399.9, 400.4), failing_above(400.2), 400),
    ],
    ids=["the data needs what fails", "no range is safe", "the range rounds to a point"],
)
def test_no_prior_is_suggested_unless_it_helps(prior, function, observed):
    assert "--prior" not in advice_for(refusal_of(prior, function, observed))


def test_a_remedy_that_fails_on_fresh_draws_is_not_suggested():
    def failing_once_narrowed(x, noise):
        return np.where(x > (7 if x.max() > 9 else 3), np.nan, x + noise)

    assert refusal_of(Uniform(0, 10), failing_once_narrowed, 2).remedy is None


def test_a_constant_summary_carries_no_weight():
    def padded(x, noise):
        return np.column_stack([x + noise, np.full(len(x), 0.1)])

    with_constant = Toying(STANDARD_NORMAL, padded, [2, 99]).sample()
    np.testing.assert_array_equal(with_constant.particles, normal_mean().sample().particles)


def test_a_stalled_generation_leaves_the_last_full_one():
    run = normal_mean()

    def stall(_turn):
        if len(run.state.generations) == 3:  # from now on nothing comes near
            run.toy.function = lambda x, noise: x + noise + 100

    stalled = run.sample([10**6], stall)
    assert "generation 4 stalled: only 0 of" in stalled.stop_reason
    assert stalled.simulations == 8000
    assert_same(stalled.generations, normal_mean().sample().generations[:3])


def test_a_generation_that_reaches_its_own_budget_ends_the_run():
    sample = normal_mean(budget=10**6, generation_budget=900).sample()
    assert sample.stop_reason == "the generation budget was spent"
    assert sample.generations[-1].simulations == 900


@pytest.mark.parametrize(("shift", "scale"), [(1000, 1), (0, 1e-6), (-3e5, 1e4)])
def test_shifting_or_scaling_a_parameter_does_the_same_to_its_posterior(shift, scale):
    def posterior(shift, scale):
        prior = JointPrior({"x": Uniform(shift + scale, shift + 4 * scale)})
        last = Toying(prior, lambda x, e: (x - shift) / scale + e, [2]).sample()
        assert effective_sample_size(last.weights) > 100
        return mean_and_sd((last.particles[:, 0] - shift) / scale, last.weights)

    assert posterior(shift, scale) == pytest.approx(posterior(0, 1), rel=1e-5)


@given(st.integers(0, 60), st.integers(1, 39))
def test_a_weight_does_not_depend_on_its_batch(start, count):
    rng, prior = np.random.default_rng(0), JointPrior(dict.fromkeys("abc", Uniform(0, 1)))
    proposal = Perturbation(prior, rng.random((9001, 3)), rng.dirichlet(np.full(9001, 0.1)))
    points, rows = proposal.draw(rng, 100), slice(start, start + count)
    whole = proposal.log_weights(points)
    assert np.isfinite(whole).all()
    np.testing.assert_array_equal(proposal.log_weights(points[rows]), whole[rows])
