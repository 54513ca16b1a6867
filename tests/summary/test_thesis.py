import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.tsa.stattools import acf, pacf

from slob.errors import InputError
from slob.summary.returns import MIN_RETURNS
from slob.summary.thesis import NAMES, summarise

KS = NAMES.index("ks")


def hurst(returns):
    logs = []
    for stride in range(1, 20):
        y = returns[::stride]
        line = np.polyval(fit := np.polyfit(np.arange(len(y)), y, 1), np.arange(len(y)))
        logs.append(np.log(abs(np.diff(y) - fit[0]).mean() / abs(y - line).mean()))
    return np.mean([np.polyfit(np.log(range(1, m + 1)), logs[:m], 1)[0] for m in range(5, 20)])


def ks(sample, observed):
    with np.errstate(all="ignore"):  # of the p-value
        return stats.ks_2samp(sample, observed, method="asymp").statistic


def twin(returns, observed):
    values = [returns.mean(), returns.std(ddof=1), stats.kurtosis(returns)]
    values += [ks(returns, observed), hurst(returns)]
    for series in (returns, returns**2, abs(returns)):
        plain, partial = acf(series, nlags=5), pacf(series, nlags=5, method="ywm")
        values += [plain[1], partial[1], plain[5], partial[5]]
    return values


def test_matches_the_golden_values(golden, instruction_set):
    returns = np.array(golden["summaries"]["returns"])
    found = dict(zip(NAMES, summarise(returns, returns)[0], strict=True))
    assert found.pop("ks") == 0
    assert found == pytest.approx(golden["summaries"]["values"], rel=1e-9)


@pytest.mark.parametrize(("length", "tick"), [(MIN_RETURNS, 0), (333, 2e-4), (2299, 1e-3)])
def test_matches_scipy_and_statsmodels(length, tick, clustered, instruction_set):
    rows, observed = clustered((3, length), 1, tick), clustered(1500, 2, tick)
    expected = [twin(row, observed) for row in rows]
    np.testing.assert_allclose(summarise(rows, observed), expected, rtol=1e-9, atol=1e-13)


def test_stays_accurate_on_a_long_series_far_from_zero(clustered):
    returns, observed = 5 + clustered(300_000, 1), 5 + clustered(200_000, 2)
    np.testing.assert_allclose(summarise(returns, observed)[0], twin(returns, observed), rtol=1e-7)


awkward = st.integers(-3, 3).map(float) | st.floats(-1e6, 1e6) | st.floats(1, 1 + 1e-15)


@given(st.lists(awkward, min_size=MIN_RETURNS), st.lists(awkward, min_size=1))
def test_ks_treats_ties_as_scipy_does(sample, observed):
    found = summarise(np.array([sample, sample[::-1]]), np.array(observed))[:, KS]
    assert found == pytest.approx([ks(sample, observed)] * 2, abs=1e-14)


@pytest.mark.parametrize("tick", [0, 1e-5, 5e-4])
def test_ks_is_exact_for_samples_close_to_the_observed(tick, clustered, instruction_set):
    observed = clustered(900, 1, tick)
    rows = np.random.default_rng(0).choice(observed, (40, 701))
    rows[20:] *= 1 + 1e-15
    expected = [ks(row, observed) for row in rows]
    np.testing.assert_allclose(summarise(rows, observed)[:, KS], expected, atol=1e-14)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_only_the_mean_and_std_have_units(scale, clustered):
    rows, observed = clustered((2, 500), 1), clustered(500, 2)
    expected = summarise(rows, observed) * [scale, scale, *[1] * 15]
    np.testing.assert_allclose(summarise(scale * rows, scale * observed), expected, rtol=1e-9)


@pytest.mark.parametrize("value", [0.0, 0.1, -3e-7])
def test_a_constant_row_has_no_spread_or_memory(value, instruction_set):
    found = summarise(np.full(2299, value), np.ones(5))[0]
    np.testing.assert_allclose(found, [value, 0, 0, 1, *[0] * 13], rtol=1e-15)


def test_a_row_does_not_depend_on_its_batch(clustered, instruction_set):
    rows, observed = clustered((12, 301), 1), clustered(400, 2)
    rows[3, 17], rows[8, 300], rows[5] = np.nan, np.inf, 0
    together = summarise(rows, observed)
    np.testing.assert_array_equal(together, [summarise(row.copy(), observed)[0] for row in rows])
    assert np.isnan(together[[3, 8]]).all()
    assert np.isfinite(np.delete(together, [3, 8], axis=0)).all()


def test_refuses_a_short_series_or_a_bad_sample():
    with pytest.raises(InputError, match=f"at least {MIN_RETURNS} returns"):
        summarise(np.ones(MIN_RETURNS - 1), np.ones(5))
    for observed in ([], [1, np.nan], [-np.inf, 1]):
        with pytest.raises(InputError, match="observed returns"):
            summarise(np.ones(100), observed)
