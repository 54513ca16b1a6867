import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slob
from slob import native
from slob.models.builtin import BUILT_IN

BOOKS = ["lob", "slob", "svlob"]


def prior_draws(name, count, **fixed):
    model, rng = BUILT_IN[name], np.random.default_rng(5)
    drawn = {key: prior.quantile(rng.random(count)) for key, prior in model.priors({}).items()}
    return model.complete(drawn | fixed)


def rows(values, chosen):
    return {key: x[chosen] if np.ndim(x) else x for key, x in values.items()}


def errors(name, values, count):
    found = BUILT_IN[name].simulate(values, 7, np.arange(count))
    exact = [
        slob.trace(name, seed=7, path=i, density=False, **rows(values, i)).prices
        for i in range(count)
    ]
    return np.sqrt(np.mean(np.diff(found - exact) ** 2, axis=1)) / np.diff(exact).std(axis=1)


@pytest.mark.parametrize("name", BOOKS)
def test_accuracy_over_the_prior(name):
    found = errors(name, prior_draws(name, 300), 300)
    assert found.min() > 0, "these paths should not need the exact engine"
    assert np.percentile(found, 99) <= 1e-3
    assert found.max() <= 1e-2


@pytest.mark.parametrize("name", ["slob", "svlob"])
@pytest.mark.parametrize(
    "fixed",
    [
        {"sigma": 1e-5},
        {"sigma": 0.02},
        {"sigma": 100},
        {"nu": 0.003},
        {"nu": 1.39, "D": 0.5, "sigma": 10, "mu": 3.2},
        {"mu": 1e-3},
        {"mu": 0.011},
        {"mu": 30},
        {"D": 20},
        {"D": 0.02, "nu": 0.01},
        {"alpha": 0.01, "T": 50},
        {"alpha": 1.5},
        {"alpha": 0},
        {"dx": 0.125, "T": 60},
        {"L": 1000, "M": 2000, "T": 60},
    ],
    ids=str,
)
def test_accuracy_far_outside_the_prior(name, fixed):
    assert errors(name, prior_draws(name, 6, **{"T": 300, **fixed}), 6).max() <= 1e-2


@pytest.mark.parametrize("mu", [0.3, 1, 3])
def test_a_resting_price_creeps_as_on_the_exact_engine(mu):
    # With so calm a drift and such long waits, most bars are creep, and it is much of their change.
    calm = {"sigma": 0.02, "eta": 0, "k": 0, "nu": 0.8, "alpha": 300}
    assert errors("svlob", prior_draws("svlob", 8, mu=mu, **calm), 8).max() <= 1e-3


def test_a_resting_path_does_not_depend_on_its_batch():
    model, values = BUILT_IN["svlob"], prior_draws("svlob", 40, T=2000)
    whole = model.simulate(values, 3, np.arange(40))
    for chosen in np.split(np.arange(40), [1, 4, 17]):
        assert np.array_equal(model.simulate(rows(values, chosen), 3, chosen), whole[chosen])


def test_a_book_that_rests_costs_less():
    model = BUILT_IN["svlob"]
    never, rare, frequent = model.cost(model.complete({"alpha": [0, 100, 5]}))
    assert 0 < never < rare < frequent / 4


@pytest.mark.parametrize("instruction_set", native.available())
@pytest.mark.parametrize("name", [*BOOKS, "arma"])
def test_instruction_sets_agree(name, instruction_set, monkeypatch):
    model, values = BUILT_IN[name], prior_draws(name, 20, T=400)
    best = model.simulate(values, 1, np.arange(20))
    monkeypatch.setenv(native.VARIABLE, instruction_set)
    gaps = np.diff(model.simulate(values, 1, np.arange(20)) - best)
    assert np.all(gaps.std(axis=1) <= 1e-3 * np.diff(best).std(axis=1))


@pytest.mark.parametrize("name", [*BOOKS, "arma"])
@given(
    chosen=st.lists(st.integers(0, 59), max_size=40),
    seed=st.integers(0, 2**64 - 1),
    first=st.sampled_from([0, 2**32 - 30, 2**63 - 61]),
)
def test_a_path_does_not_depend_on_its_batch(name, chosen, seed, first):
    model, chosen = BUILT_IN[name], np.array(chosen, np.int64)
    values = prior_draws(name, 60, T=150)
    if name != "arma":
        values["mu"][::20] = 9  # these go to the exact engine
    whole = model.simulate(values, seed, first + np.arange(60))
    assert np.array_equal(model.simulate(rows(values, chosen), seed, first + chosen), whole[chosen])


@pytest.mark.parametrize("name", BOOKS)
@pytest.mark.parametrize("unit", [3e-7, 3.0, 700.0])
def test_prices_scale_with_their_unit(name, unit):
    model = BUILT_IN[name]
    values = prior_draws(name, 12, T=300)
    values["D"][:4] = 1, 1.25, 1.3, 2  # bars that end exactly on a step
    powers = {"D": 2, "sigma": 1, "mu": -1, "dx": 1, "p0": 1}
    scaled = model.complete({key: x * unit ** powers.get(key, 0) for key, x in values.items()})
    expected = model.simulate(values, 1, np.arange(12))
    found = model.simulate(scaled, 1, np.arange(12)) / unit
    assert np.all(np.diff(found - expected).std(axis=1) <= 1e-4 * np.diff(expected).std(axis=1))


def test_slob_without_resets_is_lob():
    lob, resetting, paths = BUILT_IN["lob"], BUILT_IN["slob"], np.arange(3)
    expected = lob.simulate(lob.complete({"T": 100}), 1, paths)
    for alpha in (0, 1e300):
        found = resetting.simulate(resetting.complete({"T": 100, "alpha": alpha}), 1, paths)
        assert np.array_equal(found, expected)


def test_volatility_is_near_the_spread_of_a_bars_change():
    model = BUILT_IN["lob"]
    values = model.complete({"sigma": 0.4, "D": 2, "mu": 0.2, "nu": 0.2})
    changes = np.diff(model.simulate(values, 1, np.arange(16)))
    assert changes.std() == pytest.approx(model.derived(values)["volatility"], rel=0.03)


def test_a_price_goes_on_below_zero():
    model = BUILT_IN["slob"]
    near_zero = model.simulate(model.complete({"p0": 1}), 1, np.arange(8))
    assert near_zero.min() < 0
    assert near_zero == pytest.approx(model.simulate(model.complete({}), 1, np.arange(8)) - 237.75)


def test_a_path_is_nan_once_it_has_met_a_wall():
    model = BUILT_IN["lob"]
    prices = model.simulate(model.complete({"L": 5, "M": 10, "sigma": 3}), 1, np.arange(2))
    assert np.isfinite(prices[:, 0]).all()
    assert np.isnan(prices[:, -1]).all()


@pytest.mark.parametrize("name", BOOKS)
def test_cost_grows_with_the_work(name):
    model = pickle.loads(pickle.dumps(BUILT_IN[name]))
    plain, more_steps, exact = model.cost(model.complete({"D": [1, 3, 1], "mu": [1, 1, 20]}))
    assert 2.5 * plain < more_steps < exact
