import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def ticks():
    """Two mornings of quotes near 1,234, with some empty minutes."""
    random = np.random.default_rng(1)
    days = pd.to_datetime(["2024-03-14 09:30", "2024-03-15 09:30"])
    offsets = np.sort(random.integers(0, 3_600_000, (2, 150))).astype("m8[ms]")
    bid = (123_400 + np.cumsum(random.integers(-9, 10, 300))) / 100
    times = (days.to_numpy()[:, None] + offsets).ravel()
    return pd.DataFrame({"t": times, "bid": bid, "ask": (bid + 0.04).round(2), "p": bid})


@pytest.fixture(scope="session")
def by_pandas():
    """Each day's minute bars, made with no help from slob."""

    def bars(times, prices, bar="1min"):
        series = pd.Series(np.asarray(prices), pd.DatetimeIndex(times))
        days = series.groupby(series.index.date)
        return [day.resample(bar).last().ffill() for _, day in days]

    return bars


@pytest.fixture(scope="session")
def assert_bars():
    def compare(prices, sessions):
        expected = pd.concat(sessions)
        np.testing.assert_allclose(prices.prices, expected, rtol=1e-12)
        np.testing.assert_array_equal(prices.times, expected.index.tz_localize(None))
        returns = np.concatenate([np.diff(np.log(each)) for each in sessions])
        np.testing.assert_allclose(prices.returns, returns, atol=1e-12)

    return compare


@pytest.fixture
def saved(tmp_path):
    def save(lines, name="data.csv"):
        path = tmp_path / name
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="")
        return path

    return save
