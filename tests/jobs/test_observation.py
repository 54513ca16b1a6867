import numpy as np
import pytest

import slob
from slob.errors import InputError
from slob.jobs.observation import observe
from slob.market.options import Reading
from slob.models.builtin import BUILT_IN
from slob.series import Prices
from slob.summary.features import features

QUICK = {"particles": 100, "max_simulations": 2000, "seed": 1, "quiet": True}
NEW = ("log", "centred", "bounce", "stale")
RETURNS = 0.01 * np.random.default_rng(1).standard_t(5, 300)
PRICES = 50 * np.exp(np.append(0, RETURNS.cumsum()))


def seen(data, model=None, **fixed):
    return observe(data, Reading(), model and BUILT_IN[model], fixed, {})


def turned_on(problem):
    return {name for name in NEW if name in problem.prior.names or problem.fixed.get(name)}


@pytest.mark.parametrize(
    ("model", "fixed", "expected"),
    [
        (None, {}, set(NEW)),
        ("lob", {}, {"log"}),
        ("slob", {"log": 0}, set()),
        (None, {"bounce": 0}, {"log", "centred", "stale"}),
        (None, {"dx": 0.5}, set()),
        (None, {"L": 200, "M": 400}, set()),
        (None, {"dx": 0.5, "log": 1}, {"log"}),
    ],
)
def test_market_data_turns_the_settings_on(model, fixed, expected):
    problem = seen(PRICES, model, **fixed).problem
    assert (problem.model.name, turned_on(problem)) == (model or "svlob", expected)


def test_the_lattice_the_tick_and_the_priors_follow_the_returns():
    rounded = np.round(PRICES, 1)
    problem, returns = seen(rounded).problem, np.diff(np.log(rounded))
    change = 50 * np.abs(returns).mean()
    assert problem.fixed["dx"] == pytest.approx(2.5 * change)
    assert problem.fixed["tick"] == pytest.approx(50 * 0.1 / np.exp(np.log(rounded).mean()))
    priors = dict(zip(problem.prior.names, problem.prior.priors, strict=True))
    ends = [priors["sigma"].low, *(priors[name].high for name in ("sigma", "bounce", "stale"))]
    mean_move, zeros = 50 * np.abs(returns[returns != 0]).mean(), np.mean(returns == 0)
    assert ends == pytest.approx([change / 4, 3 * change, mean_move, zeros + 0.01])


@pytest.mark.parametrize("suffix", ["h5", "csv"])
@pytest.mark.parametrize(
    ("model", "values"),
    [
        ("lob", {}),
        ("slob", {}),
        ("slob", {"log": 1}),
        ("arma", {}),
        ("svlob", {}),
        ("svlob", {"log": 1, "centred": 1, "bounce": 0.05, "stale": 0.1, "tick": 0.02}),
    ],
)
def test_a_simulated_path_keeps_its_model_and_settings(model, values, suffix, tmp_path):
    out = tmp_path / f"path.{suffix}"
    slob.simulate(model, seed=1, T=200, out=out, quiet=True, **values)
    found = seen(out)
    problem = found.problem
    assert (problem.model.name, turned_on(problem)) == (model, values.keys() & set(NEW))
    assert problem.fixed.get("tick", 0) == values.get("tick", 0)
    assert problem.fixed.get("dx", 0.5) == 0.5
    assert found.truth().keys() == (problem.prior_draws.keys() if suffix == "h5" else set())


def test_a_path_from_before_the_settings_keeps_its_truth():
    recorded = {name: x for name, x in BUILT_IN["slob"].defaults.items() if name not in NEW}
    found = seen(Prices(PRICES, recorded=recorded))
    assert (found.truth()["sigma"], turned_on(found.problem)) == (1.5, set())
    assert seen(found.prices, log=1).truth() == {}


@pytest.mark.parametrize("suffix", ["h5", "csv"])
def test_the_model_of_a_users_path_must_be_named(suffix, tmp_path):
    @slob.model(sigma=(0.001, 0.1))
    def lob(rng, T, sigma):
        return np.exp(sigma[:, None] * rng.standard_normal((len(sigma), T + 1)).cumsum(axis=1))

    slob.simulate(lob, seed=1, T=200, out=(out := tmp_path / f"path.{suffix}"), quiet=True)
    with pytest.raises(InputError, match="only when you name it"):
        seen(out)


def test_the_features_of_a_log_price_ignore_its_level():
    rising = RETURNS + 0.005
    by_size = [np.sort(rising), np.sort(rising)[::-1]]  # the large rises come last, or first
    for log_prices, agree in [(True, True), (False, False)]:
        table = features(np.array(by_size), log_prices=log_prices)
        assert np.allclose(*table[:, 19:21]) == agree


def test_the_same_returns_give_the_same_posterior_whatever_the_trend_or_the_unit():
    # A second session that opens at four times the price changes the level, but not the returns.
    broken = np.append(PRICES[:151], 4 * PRICES[150:])
    series = [PRICES, 1000 * PRICES, Prices(broken, np.array([0, 151]))]
    first, *others = (slob.calibrate(each, **QUICK).values for each in series)
    for values in others:
        for name in ("volatility_bp", "eta", "stale"):
            np.testing.assert_allclose(values[name], first[name], rtol=1e-3)


def test_impact_of_a_log_run_is_at_the_last_price():
    run = slob.calibrate(PRICES * np.exp(np.linspace(0, 1, 301)), **QUICK)
    options = {"share": 0.05, "bars": 5, "draws": 4, "seed": 1, "quiet": True}
    logged, in_the_book = (slob.impact(run, log=log, **options).draws for log in (1, 0))
    price = run.data.prices[-1]
    for name in ("peak", "permanent", "path"):
        assert logged[name] == pytest.approx(price * np.expm1(in_the_book[name] / 50))
    # Along a nearly straight path, the exponential adds a third of the move to the mean paid.
    convexity = 1 + in_the_book["peak"] / 50 / 3
    assert logged["cost"] == pytest.approx(price * in_the_book["cost"] / 50 * convexity, rel=1e-3)
