import numpy as np
import pandas as pd
import pytest

import slob


def walk(times):
    steps = np.random.default_rng(2).normal(0, 1e-3, len(times))
    return pd.Series(100 * np.exp(steps.cumsum()), times)


@pytest.mark.parametrize("bar", ["10s", "5min", "1h"])
def test_any_bar(bar, ticks, by_pandas, assert_bars):
    prices = slob.read_prices(ticks.set_index("t").p, bar=bar)
    assert_bars(prices, by_pandas(ticks.t, ticks.p, bar))


def test_files_frames_series_and_arrays_agree(ticks, tmp_path):
    frame = ticks[["t", "p"]].rename(columns={"t": "time", "p": "price"})
    frame[150:].to_csv(tmp_path / "a.csv")
    frame[:150].to_csv(tmp_path / "b.csv")
    expected = slob.read_prices(frame)
    for data in (frame.set_index("time").price, sorted(tmp_path.iterdir())):
        np.testing.assert_array_equal(slob.read_prices(data).returns, expected.returns)
    for data in (ticks.p, ticks.p.to_numpy(), ticks.p.tolist()):
        np.testing.assert_array_equal(slob.read_prices(data).prices, ticks.p)


@pytest.mark.parametrize(
    ("times", "bar", "sessions"),
    [
        (pd.date_range("2024-01-01 09:30", periods=80, freq="15min"), "15min", 1),
        (pd.date_range("2024-01-01 09:00", periods=80, freq="bh"), "1h", 10),
        (pd.date_range("2024-01-01", periods=80, freq="6h"), "6h", 1),
        (pd.bdate_range("2024-02-01 16:00", periods=80, tz="America/New_York"), "1d", 1),
        (pd.date_range("2024-01-05", periods=80, freq="7D"), "1w", 1),
    ],
)
def test_coarser_data_keeps_its_spacing(times, bar, sessions):
    found = slob.inspect(walk(times))
    assert (found["bar"], found["bars"], found["sessions"]) == (bar, 80, sessions)


def test_bars_cannot_be_finer_than_the_data():
    with pytest.raises(slob.InputError, match="multiple of 1min"):
        slob.read_prices(walk(pd.date_range("2024-01-01", periods=50, freq="1min")), bar="10s")


def test_too_many_bars_are_refused(ticks):
    with pytest.raises(slob.InputError, match="the limit is 10,000,000"):
        slob.read_prices(ticks.set_index("t").p, bar="1us")


def test_hours_are_the_exchanges_own_across_a_clock_change(saved, assert_bars):
    series = walk(pd.date_range("2024-03-09", "2024-03-12", freq="5min", tz="America/New_York"))
    rows = [
        f"{t.tz_convert('UTC'):%Y-%m-%dT%H:%M:%SZ},{t.utcoffset().total_seconds() / 3600:.0f},{p}"
        for t, p in series.items()
    ]
    inside = series.between_time("09:30", "16:00", inclusive="left")
    expected = [day for _, day in inside.groupby(inside.index.date)]
    path = saved(["Date-Time,GMT Offset,Last", *rows])
    assert_bars(slob.read_prices(path, hours="09:30-16:00"), expected)
    in_utc = series.tz_convert("UTC")
    assert_bars(slob.read_prices(in_utc, hours="9:30-16", timezone="America/New_York"), expected)
    one_day = slob.read_prices(path, hours="09:30-16:00", start="2024-03-10", end="2024-03-10")
    assert_bars(one_day, expected[1:2])


def test_a_lunch_break_is_no_return():
    series = walk(pd.date_range("2024-01-04 09:00", periods=400, freq="1min"))
    prices = slob.read_prices(series, hours="09:00-11:30,12:30-15:00")
    assert prices.session_starts.tolist() == [0, 150]
    assert len(prices.returns) == 298


@pytest.mark.parametrize("start", ["2024-03-10", "2024-11-03"])
def test_local_times_through_a_clock_change(start):
    series = walk(pd.date_range(start, periods=300, freq="1min", tz="America/New_York"))
    prices = slob.read_prices(series.tz_localize(None), timezone="America/New_York")
    np.testing.assert_array_equal(prices.prices, series)


def test_an_hour_written_twice_without_a_zone_is_refused():
    series = walk(pd.date_range("2024-11-03", periods=300, freq="1min", tz="America/New_York"))
    with pytest.raises(slob.InputError, match=r"row 121.*--timezone"):
        slob.read_prices(series.tz_localize(None))


def test_repeated_times_take_the_last_and_shuffled_rows_are_sorted(ticks):
    series = ticks.set_index("t").p
    expected = slob.read_prices(series).prices
    shuffled = series.sample(frac=1, random_state=1)
    for data in (series.set_axis(series.index.floor("min")), shuffled):
        np.testing.assert_array_equal(slob.read_prices(data).prices, expected)


def test_quotes_follow_the_convention(saved):
    rows = [
        *("14 09:00,10.0,10.2", "14 09:01,,10.4", "14 09:02,0,10.4", "14 09:03,10.6,10.4"),
        *("14 09:04,10.2,99999.99", "14 09:05,10.2,10.4", "15 09:00,,10.8", "15 09:01,10.6,"),
    ]
    prices = slob.read_prices(saved(["time,bid,ask", *(f"2024-03-{row}" for row in rows)]))
    np.testing.assert_allclose(prices.prices, [10.1, 10.2, 10.2, 10.2, 10.2, 10.3, 10.7])
    assert (prices.filled_bars, prices.dropped_rows) == (3, {"one-sided or crossed": 4})


def test_a_filled_closure_is_a_gap():
    series = walk(pd.date_range("2024-01-05", periods=600, freq="1min"))
    series.iloc[100:500] = series.iloc[99]
    prices = slob.read_prices(series)
    assert prices.session_starts.tolist() == [0, 100]
    assert prices.dropped_rows == {"closed market": 400}


@pytest.mark.parametrize("tick", [0.01, 0.25, 1 / 64, 5, 0])
def test_tick(tick):
    prices = 5000 + np.random.default_rng(3).normal(0, 3 * tick or 1, 500).cumsum()
    rounded = np.round(prices / tick) * tick if tick else prices
    assert slob.read_prices(rounded).tick == tick
