"""The sampler on problems with known answers, and on the ways in which samplers fail."""

import copy
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from slob.errors import InputError
from slob.inference import distances
from slob.inference.joint import JointPrior, Perturbation, propose
from slob.inference.pmc import Plan, Pmc
from slob.inference.weighted import effective_sample_size, mean_and_sd
from slob.priors import Distribution, LogUniform, Uniform

STANDARD_NORMAL = JointPrior({"x": Distribution(stats.norm())})


@dataclass
class Toy:
    """Its statistics are a function of the parameters and one standard normal."""

    function: object
    block = 1
    chunk = 4096

    def __call__(self, parameters, seed, numbers):
        return self.function(parameters, propose(STANDARD_NORMAL, seed + 1, numbers))


def start(prior, function, observed, plan, state=None, seed=1):
    def fit(_parameters, statistics):
        return distances.madwe(np.array(observed, float), statistics)

    return Pmc(prior, Toy(function), fit, plan, seed, {} if state is None else state)


def finish(sampler, sizes=(10**6,), rounds=10**6):
    for turn in range(rounds):
        if (batch := sampler.ask()) is None:
            break
        batch = batch.head(sizes[turn % len(sizes)])
        sampler.tell(len(batch), batch.run())
    return sampler


def plan(particles=200, budget=8000, **options):
    return Plan(particles, budget, **{"pilot": particles, "adaptive": True, **options})


def assert_is_the_normal_posterior(values, weights):
    """x ~ N(0, 1), and 2 is observed with unit noise: the posterior is N(1, 1/2)."""
    mean, sd = mean_and_sd(values, weights)
    assert mean == pytest.approx(1, abs=0.06)
    assert sd**2 == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    "options", [{}, {"adaptive": False, "pilot": 10_000}, {"adaptive": False, "rejection": True}]
)
def test_recovers_a_posterior_known_in_closed_form(options):
    last = finish(
        start(STANDARD_NORMAL, np.add, [2], plan(2000, 150_000, **options))
    ).generations()[-1]
    assert_is_the_normal_posterior(last["particles"][:, 0], last["weights"])


def test_that_recovery_fails_without_the_importance_weights(monkeypatch):
    monkeypatch.setattr(Perturbation, "log_weights", lambda _, rows: np.zeros(len(rows)))
    last = finish(start(STANDARD_NORMAL, np.add, [2], plan(2000, 150_000))).generations()[-1]
    with pytest.raises(AssertionError):
        assert_is_the_normal_posterior(last["particles"][:, 0], last["weights"])


def test_a_log_uniform_prior_is_weighted_as_one():
    prior = JointPrior({"x": LogUniform(1e-2, 1e2)})
    sampler = start(prior, lambda x, noise: np.log(x) + noise / 2, [1], plan(1500, 80_000))
    last = finish(sampler).generations()[-1]
    assert mean_and_sd(np.log(last["particles"][:, 0]), last["weights"]) == pytest.approx(
        (1, 0.5), abs=0.04
    )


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


@given(st.lists(st.integers(40, 3000), min_size=1, max_size=4), st.booleans(), st.booleans())
def test_batch_sizes_cannot_matter(sizes, adaptive, rejection):
    chosen = plan(50, 3000, adaptive=adaptive and not rejection, rejection=rejection)
    whole, cut = (finish(start(STANDARD_NORMAL, np.add, [2], chosen), s) for s in ([10**6], sizes))
    np.testing.assert_equal(cut.generations(), whole.generations())


@given(st.integers(1, 20))
def test_a_copy_of_the_state_ends_as_an_unbroken_run(rounds):
    unbroken = finish(start(STANDARD_NORMAL, np.add, [2], plan(50, 3000)))
    state = copy.deepcopy(
        finish(start(STANDARD_NORMAL, np.add, [2], plan(50, 3000)), [130], rounds).state
    )
    resumed = finish(start(STANDARD_NORMAL, np.add, [2], plan(50, 3000), state))
    np.testing.assert_equal(resumed.generations(), unbroken.generations())


def test_the_last_generation_is_fitted_to_the_budget():
    sampler = finish(start(STANDARD_NORMAL, np.add, [2], plan(budget=7777)))
    generations = sampler.generations()
    assert sum(each["simulations"] for each in generations) == 7777
    assert [len(each["weights"]) for each in generations] == [200] * len(generations)
    assert generations[0]["threshold"] == np.inf
    assert np.ptp(generations[1]["weights"]) == 0, "generation 2 still draws from the prior"
    assert all(each["distances"].max() <= each["threshold"] for each in generations)


def test_particles_meet_every_earlier_threshold():
    prior = JointPrior({"a": Uniform(-5, 5), "b": Uniform(-5, 5)})
    generations = finish(start(prior, lambda x, e: x * [1, 0.01] + e, [0, 0], plan())).generations()
    for earlier in generations:
        distance = distances.Distance.from_tree(earlier["distance"])
        assert distance(generations[-1]["statistics"]).max() <= earlier["threshold"]


def test_stops_after_the_generations_or_at_the_threshold_asked_for():
    counted = finish(start(STANDARD_NORMAL, np.add, [2], plan(generations=3)))
    assert len(counted.generations()) == 3
    reached = finish(start(STANDARD_NORMAL, np.add, [2], plan(budget=10**6, threshold=0.5)))
    assert [each["threshold"] <= 0.5 for each in reached.generations()][-2:] == [False, True]


def test_rejection_keeps_all_within_a_threshold():
    chosen = plan(budget=20_000, pilot=20_000, adaptive=False, rejection=True, threshold=0.1)
    (only,) = finish(start(STANDARD_NORMAL, np.add, [0], chosen)).generations()
    # The distance is |N(0, 2)| over its median.
    assert len(only["weights"]) / 20_000 == pytest.approx(2 * stats.norm.cdf(0.06745) - 1, rel=0.1)


def test_collapsed_particles_do_not_stop_the_run():
    prior = JointPrior({"a": Uniform(0, 1), "b": Uniform(0, 1)})
    sampler = finish(start(prior, lambda x, _: x[:, :1] - x[:, 1:], [0], plan(30, 30_000)))
    last = sampler.generations()[-1]
    assert np.abs(np.diff(last["particles"])).max() < 1e-6
    assert np.isfinite(last["weights"]).all()
    identical = Perturbation(prior, np.full((5, 2), 0.5), np.full(5, 0.2))
    assert np.isfinite(identical.log_weights(identical.draw(np.random.default_rng(0), 9))).all()


def test_weights_stay_finite_where_densities_underflow():
    class Faint(Distribution):
        def log_density(self, coordinates):
            return super().log_density(coordinates) - 5000

    faint, plain = (
        finish(start(JointPrior({"x": kind(stats.norm())}), np.add, [2], plan())).generations()[-1]
        for kind in (Faint, Distribution)
    )
    assert np.ptp(plain["weights"]) > 0
    np.testing.assert_allclose(faint["weights"], plain["weights"])


def failing_above(limit):
    return lambda x, noise: np.where(x > limit, np.nan, x + noise)


def test_failed_simulations_are_rejected_and_counted():
    generations = finish(start(STANDARD_NORMAL, failing_above(2.2), [2], plan())).generations()
    assert sum(each["failures"] for each in generations) > 20
    assert max(each["particles"].max() for each in generations) <= 2.2
    assert np.isfinite([each["threshold"] for each in generations[1:]]).all()
    assert np.isfinite(generations[-1]["distance"]["projection"]).all()


def test_too_many_failures_stop_the_run_with_a_remedy():
    prior = JointPrior({"x": Uniform(0, 10)})
    with pytest.raises(InputError, match=r"would bias the posterior.*--prior x=0:[67]"):
        finish(start(prior, failing_above(7), [2], plan()))


def test_a_constant_summary_carries_no_weight():
    def padded(x, noise):
        return np.column_stack([x + noise, np.full(len(x), 0.1)])

    plain = finish(start(STANDARD_NORMAL, np.add, [2], plan())).generations()[-1]
    with_constant = finish(start(STANDARD_NORMAL, padded, [2, 99], plan())).generations()[-1]
    np.testing.assert_array_equal(with_constant["particles"], plain["particles"])


def test_a_stalled_generation_leaves_the_last_full_one():
    sampler = start(STANDARD_NORMAL, np.add, [2], plan())
    while len(sampler.generations()) < 3:
        finish(sampler, rounds=1)
    full = copy.deepcopy(sampler.generations())
    sampler.simulate = Toy(lambda x, noise: x + noise + 100)  # from now on nothing comes near
    finish(sampler)
    assert "generation 4 stalled: only 0 of" in sampler.stop_reason()
    assert sampler.simulations() == 8000
    np.testing.assert_equal(sampler.generations(), full)


def test_a_generation_that_reaches_its_own_budget_ends_the_run():
    sampler = finish(start(STANDARD_NORMAL, np.add, [2], plan(budget=10**6, generation_budget=900)))
    assert sampler.stop_reason() == "the generation budget was spent"
    assert sampler.generations()[-1]["simulations"] == 900


@pytest.mark.parametrize(("shift", "scale"), [(1000, 1), (0, 1e-6), (-3e5, 1e4)])
def test_shifting_or_scaling_a_parameter_does_the_same_to_its_posterior(shift, scale):
    def posterior(shift, scale):
        prior = JointPrior({"x": Uniform(shift + scale, shift + 4 * scale)})
        sampler = finish(start(prior, lambda x, e: (x - shift) / scale + e, [2], plan()))
        last = sampler.generations()[-1]
        assert effective_sample_size(last["weights"]) > 100
        return mean_and_sd((last["particles"][:, 0] - shift) / scale, last["weights"])

    assert posterior(shift, scale) == pytest.approx(posterior(0, 1), rel=1e-5)


@given(st.integers(0, 60), st.integers(1, 39))
def test_a_weight_does_not_depend_on_its_batch(start, count):
    rng, prior = np.random.default_rng(0), JointPrior(dict.fromkeys("abc", Uniform(0, 1)))
    proposal = Perturbation(prior, rng.random((9001, 3)), rng.dirichlet(np.full(9001, 0.1)))
    points, rows = proposal.draw(rng, 100), slice(start, start + count)
    whole = proposal.log_weights(points)
    assert np.isfinite(whole).all()
    np.testing.assert_array_equal(proposal.log_weights(points[rows]), whole[rows])
