from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import slob
from slob.costs.belief import CROSSOVER_WEIGHTS, CROSSOVERS, literature, wide_prior
from slob.costs.fills import update
from slob.costs.market import Market
from slob.costs.past_orders import Fills
from slob.errors import InputError
from slob.timeunits import MINUTE

MARKET = Market(50, 0.02, 1e6, 390 * MINUTE, half_spread_bp=2.0)


def square_root(size, days):
    return np.outer(2 / 3 * 0.02 * np.sqrt(size / 1e6), np.ones(len(CROSSOVERS)))


def made_up(Y, seed, count=500, share=(0.01, 0.25), noise=1.0):
    rng = np.random.default_rng(seed)
    days = np.exp(rng.uniform(np.log(10 / 390), 0, count))
    size = 1e6 * days * np.exp(rng.uniform(*np.log(share), count))
    wandering = rng.normal(0, noise * 0.02 * np.sqrt(days / 3))
    slippage = Y * square_root(size, days)[:, 0] + 2e-4 + wandering
    return Fills(size, days, slippage, sold=rng.random(count) < 0.5)


def learn(fills):
    return update(literature(), fills, MARKET, square_root)


def test_the_literature_is_log_normal_in_y_and_log_uniform_in_c():
    levels = [0.05, 0.5, 0.95]
    known = stats.lognorm(0.35, scale=0.7).ppf(levels)
    assert literature().quantiles(levels) == pytest.approx(known, rel=1e-3)
    assert pytest.approx(0.009 / np.log(10)) == CROSSOVER_WEIGHTS @ CROSSOVERS
    assert wide_prior().quantiles(0.5) == pytest.approx(0.7, abs=0.02)


def test_the_update_agrees_with_direct_integration():
    fills = made_up(1.0, 1, count=40)
    unit, noise = square_root(fills.size, fills.days)[:, 0], 0.02 * np.sqrt(fills.days / 3)
    values = np.linspace(0, 8, 4001)
    density = stats.norm.pdf(fills.slippage, values[:, None] * unit + 2e-4, noise).prod(axis=1)
    density *= stats.t.pdf(values, 4, 0.5, 0.6)
    mean = integrate.simpson(values * density) / integrate.simpson(density)
    belief = learn(fills)
    assert belief.weights @ belief.values == pytest.approx(mean, rel=0.005)
    assert (belief.source, belief.count) == ("fills", 40)
    assert "hardly measured" in belief.notes[-1]


@pytest.mark.parametrize("noise", [1, 2])
@pytest.mark.parametrize("Y", [0.2, 1.5])
def test_the_band_holds_the_truth_about_nine_times_in_ten(Y, noise):
    fills = (made_up(Y, seed, 500 * noise**2, noise=noise) for seed in range(300))
    low, high = np.transpose([learn(each).quantiles([0.05, 0.95]) for each in fills])
    assert 0.85 < np.mean((low < Y) & (high > Y)) < 0.97


def test_a_wide_scatter_and_impossible_sizes_are_noted():
    assert "In 500 fills, the size is more" in learn(made_up(0.7, 1, share=(2, 3))).notes[0]
    assert learn(made_up(0.7, 1)).notes == ()
    assert "scatter 3." in learn(made_up(0.7, 1, noise=3.3)).notes[0]


def test_slippage_with_the_wrong_sign_or_unit_is_refused():
    fills = made_up(1.5, 2)
    moves = np.where(fills.sold, -1, 1)
    for factor, cause in [(-1, "seems reversed"), (moves, "price's move"), (100, "Y of about")]:
        with pytest.raises(InputError, match=cause):
            learn(replace(fills, slippage=factor * fills.slippage))


@pytest.mark.parametrize("Y", [0.2, 1.5])
def test_cost_learns_y_from_a_file_of_prices_paid(tmp_path, Y):
    rng = np.random.default_rng(3)
    times = pd.date_range("2024-01-01", periods=20 * 1440, freq="min")
    mid = 50 * np.exp(rng.normal(0, 0.02 / np.sqrt(1440), len(times)).cumsum())
    quotes = pd.DataFrame({"time": times, "bid": mid * 0.9998, "ask": mid * 1.0002})
    fills = made_up(Y, 4, count=5000, share=(0.15, 0.25))
    signs = np.where(fills.sold, -1, 1)
    table = {"qty": signs * fills.size, "duration_h": 24 * fills.days, "arrival_price": 50.0}
    table["average_price"] = 50 * (1 + signs * fills.slippage)
    pd.DataFrame(table).to_csv(tmp_path / "fills.csv")
    order = {"share": 0.05, "over": "1h", "daily_volume": 1e6}
    learned = slob.cost(quotes, **order, fills=tmp_path / "fills.csv")
    assert learned.y_source == "fills"
    assert learned.estimate.Y.mean[0] == pytest.approx(Y, abs=0.09)  # three standard errors
