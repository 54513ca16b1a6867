"""Input that is one step from being read another way."""

import numpy as np
import pytest

import slob


def walk(count=300):
    """Halving is some 200 of its usual moves, as the largest resets are."""
    return (100 + 0.5 * np.random.default_rng(1).standard_normal(count).cumsum()).round(2)


@pytest.mark.parametrize(
    ("factor", "bars", "spikes"), [(2, 1, 1), (10, 3, 3), (1000, 1, 1), (0.5, 3, 0)]
)
def test_two_resets_that_cancel_are_no_spike(factor, bars, spikes):
    prices = walk()
    prices[100 : 100 + bars] *= factor
    assert len(slob.read_prices(prices).spikes) == spikes


def test_a_damaged_first_price_is_no_header(tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text("\n".join(["100..1", *map(str, walk())]))
    with pytest.raises(slob.InputError, match="line 1:"):
        slob.read_prices(path)


@pytest.mark.parametrize(("before", "after"), [(1, 1), (1000, 10**6)])
def test_epochs_in_two_units_under_a_repeated_header(before, after, tmp_path):
    seconds = 1_735_680_000 + 60 * np.arange(300)
    epochs = seconds * np.repeat([before, after], 150)
    rows = [f"{epoch},{price}" for epoch, price in zip(epochs, walk(), strict=True)]
    path = tmp_path / "prices.csv"
    path.write_text("\n".join(["time,price", *rows[:150], "time,price", *rows[150:]]))
    assert np.array_equal(slob.read_prices(path).times, seconds.astype("M8[s]"))
