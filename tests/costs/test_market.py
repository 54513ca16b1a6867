from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import slob
from slob.costs.market import Market, measure_market, trading_days
from slob.timeunits import HOUR

STOCK = [(9.5, 16)]


def minutes(spans, days=40, weekends=False):
    """Minute bars with a daily volatility of 2% and a daily volume of a million."""
    dates = pd.date_range("2024-01-08", periods=days, freq="D" if weekends else "B").to_numpy()
    clock = np.concatenate([np.arange(60 * first, 60 * last) for first, last in spans]).astype(int)
    times = (dates[:, None] + clock.astype("m8[m]")).ravel()
    steps = np.random.default_rng(1).normal(0, 0.02 / np.sqrt(len(clock)), len(times))
    close = 50 * np.exp(steps.cumsum())
    return pd.DataFrame({"time": times, "close": close, "volume": 1e6 / len(clock)})


def measure(data, daily_volume=None, **reading):
    return measure_market(slob.read_prices(data, **reading), daily_volume)


@pytest.mark.parametrize("bar", ["1min", "5min"])
@pytest.mark.parametrize(
    ("spans", "weekends", "hours"),
    [
        (STOCK, False, 6.5),
        ([(9, 11.5), (12.5, 15)], False, 5),
        ([(-6, 17)], False, 23),
        ([(0, 24)], True, 24),
    ],
)
def test_a_day_is_measured_in_each_kind_of_market(spans, weekends, hours, bar):
    market = measure(minutes(spans, weekends=weekends), bar=bar)
    assert market.day == hours * HOUR
    assert market.daily_volatility == pytest.approx(0.02, rel=0.04)
    assert market.daily_volume == pytest.approx(1e6)
    assert (market.days_a_week, market.notes) == (7 if weekends else 5, ())


@pytest.mark.parametrize(
    ("spans", "weekends", "bar", "hours"),
    [
        (STOCK, False, "1d", 6.5),
        (STOCK, False, "1w", 6.5),
        ([(-6, 17)], False, "1d", 24),
        ([(0, 24)], True, "1d", 24),
    ],
)
def test_long_bars_state_the_day_that_they_assume(spans, weekends, bar, hours):
    market = measure(minutes(spans, 200, weekends), bar=bar)
    assert market.day == hours * HOUR
    assert f"taken to last {hours} h" in market.notes[0]
    assert market.daily_volume == pytest.approx(1e6, rel=0.01)
    assert market.daily_volatility == pytest.approx(0.02, rel=0.25 if bar == "1w" else 0.12)


def test_part_of_a_day_is_scaled_up_and_says_so():
    market = measure(minutes(STOCK), hours="10:00-12:00")
    assert "covers only 2 h" in market.notes[0]
    assert (market.day, market.daily_volume) == (6.5 * HOUR, pytest.approx(1e6))
    assert market.daily_volatility == pytest.approx(0.02, rel=0.06)
    assert "taken as one whole trading day" in measure(minutes(STOCK, days=1)).notes[0]


def test_units_and_currency_change_only_the_price_and_the_volume():
    bars = minutes(STOCK, days=3)
    usual = measure(bars)
    other = measure(bars.assign(close=bars.close * 150, volume=bars.volume / 100))
    assert other.daily_volatility == pytest.approx(usual.daily_volatility)
    assert (other.price, other.daily_volume) == pytest.approx((150 * usual.price, 1e4))


def test_quotes_give_half_the_spread_and_need_a_daily_volume():
    bars = minutes(STOCK, days=3)
    quotes = bars[["time"]].assign(bid=bars.close * 0.9997, ask=bars.close * 1.0003)
    with pytest.raises(slob.InputError, match=r"no volume.*--daily-volume"):
        measure(quotes)
    assert measure(quotes, 5e5).half_spread_bp == pytest.approx(3)
    assert (measure(bars, 5e5).daily_volume, measure(bars).half_spread_bp) == (5e5, None)


def test_data_that_cannot_be_measured_is_refused():
    bars = minutes(STOCK, days=3)
    spiked = bars.assign(close=bars.close.where(bars.index != 500, 500))
    for data, volume, cause in [
        (bars.drop(columns="time"), None, "has no times"),
        (bars[:20], None, "too few moves"),
        (spiked, None, "is a spike"),
        (bars, 0, "above zero"),
    ]:
        with pytest.raises(slob.InputError, match=cause):
            measure(data, volume)


def test_durations_count_trading_time():
    market = Market(50, 0.02, 1e6, 5 * HOUR)
    known = {"1h": 0.2, "1h30min": 0.3, "90 seconds": 0.005, "0:30:00": 0.1, "2d": 2, "1w": 5}
    for text, days in (known | {"24h": 4.8, timedelta(days=1, hours=1): 1.2}).items():
        assert trading_days(text, market) == pytest.approx(days)
    assert trading_days("1w", replace(market, days_a_week=7)) == 7
    for text in ("10", "0min", "-1h", "1M", "10:30", "soon", ""):
        with pytest.raises(slob.InputError, match="no unit" if text == "10" else "not a length"):
            trading_days(text, market)


@pytest.mark.parametrize(
    ("name", "hours"),
    [("aapl_yfinance.csv", 6.5), ("btc_perp_bars.csv", 24), ("flow/es_ninjatrader.csv.gz", 23)],
)
def test_real_markets_have_the_same_figures_in_other_bars(market, name, hours):
    fine, coarse = (measure(market / name, bar=bar) for bar in ("1min", "5min"))
    assert fine.day == hours * HOUR
    assert coarse.daily_volatility == pytest.approx(fine.daily_volatility, rel=0.01)
    assert coarse.daily_volume == pytest.approx(fine.daily_volume, rel=0.01)


def test_a_longer_bar_changes_no_cost():
    bars = minutes(STOCK, days=3)
    usual, hourly = (slob.cost(bars, share=0.05, over="1h", bar=bar) for bar in (None, "1h"))
    assert hourly.orders == usual.orders
