import numpy as np
import pytest
from scipy import special, stats

import slob
from slob.models.builtin import BUILT_IN

MODEL = BUILT_IN["svlob"]


def changes(count, **values):
    return np.diff(MODEL.simulate(MODEL.complete({"alpha": 0, **values}), 1, np.arange(count)))


@pytest.mark.parametrize("values", [{}, {"sigma": 40, "mu": 3, "nu": 0.9, "D": 0.7}])
def test_without_resets_a_bars_change_is_its_drift(values):
    one = slob.trace("svlob", seed=1, alpha=0, density=False, **values)
    np.testing.assert_allclose(np.diff(one.prices), one.drifts, rtol=0, atol=1e-10)
    np.testing.assert_allclose(changes(1, **values)[0], one.drifts, rtol=0, atol=1e-10)


def test_after_a_reset_the_path_converges_at_second_order():
    def after_a_reset(dx, drift):
        values = {"T": 6, "dx": dx, "sigma": drift, "eta": 0, "k": 0, "density": False}
        return slob.trace("svlob", normals=[1, 0, 0, 0, 0, 0], waits=[0], **values).prices

    # Over several drifts, since each error also depends on where in a cell the price lands.
    drifts, spacings = np.linspace(0.3, 1.5, 7), [1 / 2, 1 / 4, 1 / 8, 1 / 16]
    limit = np.array([after_a_reset(1 / 64, drift) for drift in drifts])
    errors = [np.std([after_a_reset(dx, drift) for drift in drifts] - limit) for dx in spacings]
    assert np.polyfit(np.log(spacings), np.log(errors), 1)[0] == pytest.approx(2, abs=0.25)


def test_the_book_diffuses_at_D():
    one = slob.trace("svlob", seed=1, T=1, D=1.37, dx=0.3)
    assert one.dt == 1 / np.ceil(3 * 1.37 / 0.3**2)
    assert one.right * 0.3**2 / one.dt == pytest.approx(1.37)
    assert np.array_equal(one.left, one.right)


def factors(**values):
    one = slob.trace("svlob", seed=4, T=100_000, D=0.1, nu=0.1, sigma=1, density=False, **values)
    return one.drifts / one.normals


def test_log_volatility_is_an_autoregression():
    h = np.log(factors(eta=0.8, tau=5, k=0))
    assert h.std() == pytest.approx(0.8, rel=0.02)
    for lag in (1, 5, 17):
        assert np.corrcoef(h[lag:], h[:-lag])[0, 1] == pytest.approx(np.exp(-lag / 5), abs=0.02)


def test_log_volatility_starts_stationary():
    first = changes(20_000, T=1, sigma=1, eta=1, tau=200, k=0)
    log_normal_variance = special.polygamma(1, 0.5) / 4
    assert np.log(np.abs(first)).var() == pytest.approx(1 + log_normal_variance, rel=0.04)


def test_activity_is_exponential():
    assert stats.kstest(factors(eta=0, k=0.5) ** 2, "expon").pvalue > 0.01


def test_volatility_is_the_spread_of_the_drift():
    values = {"eta": 0.4, "k": 0.7, "tau": 3}
    derived = MODEL.derived(MODEL.complete(values))
    assert changes(200, **values).std() == pytest.approx(derived["volatility"], rel=0.02)


def test_prices_are_rounded_to_the_tick():
    fine, coarse = MODEL.simulate(MODEL.complete({"tick": [0, 0.25]}), 1, np.array([0, 0]))
    assert np.array_equal(coarse, np.round(fine * 4) / 4)
    one = slob.trace("svlob", seed=1, tick=0.25, T=50, density=False)
    assert np.array_equal(one.prices, np.round(one.raw_prices[::12] * 4) / 4)
    assert np.any(one.raw_prices[::12] != one.prices)
