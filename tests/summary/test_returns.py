import numpy as np
import pytest

from slob.summary.returns import batches, log_returns

pytestmark = pytest.mark.usefixtures("instruction_set")


@pytest.mark.parametrize("size", [1e-9, 1e-3, 0.3, 5])
def test_matches_the_logarithm(size):
    prices = np.exp(size * np.random.default_rng(0).standard_normal((3, 501)))
    changes = np.diff(prices)
    exact = np.sign(changes) * np.log1p(abs(changes) / np.minimum(prices[:, 1:], prices[:, :-1]))
    np.testing.assert_allclose(log_returns(prices), exact, rtol=1e-14)


@pytest.mark.parametrize("bad", [0.0, -1.0, np.nan, np.inf])
def test_a_bad_price_spoils_only_the_returns_that_touch_it(bad):
    prices = np.linspace(1, 2, 30)
    prices[[7, 20, 21]] = bad
    assert list(np.flatnonzero(np.isnan(log_returns(prices)))) == [6, 7, 19, 20, 21]


def test_two_prices_give_one_return_wherever_they_lie():
    returns = log_returns(np.tile([238.75, 238.81, 238.81], (5, 17)))
    assert len(np.unique(returns)) == 3
    assert not returns[:, 1::3].any()


def test_batches_cover_every_row_once():
    for rows, length in [(0, 50), (1000, 2299), (3, 5_000_000)]:
        assert [i for batch in batches(rows, length) for i in range(rows)[batch]] == [*range(rows)]
