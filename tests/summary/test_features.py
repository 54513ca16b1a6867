import numpy as np
import pytest
from scipy import stats
from statsmodels.tsa.stattools import acf, pacf

from slob.summary.features import NAMES, features
from slob.summary.returns import MIN_RETURNS, log_returns


def named(returns):
    return dict(zip(NAMES, features(returns)[0], strict=True))


def bands(series, count):
    """Each is a mean of autocorrelations, with triangular weights that peak at its lag."""
    correlations = acf(series, nlags=2**count)
    return [
        np.average(correlations[1 : 2 * lag], weights=lag - abs(np.arange(1 - lag, lag)))
        for lag in 2 ** np.arange(count)
    ]


def test_features_of_returns_match_scipy_and_statsmodels(clustered, instruction_set):
    r = clustered(20_000, tick=2e-4)
    unit = abs(r).mean()
    centred, sizes, squares = ((x - x.mean()) for x in (r / unit, abs(r) / unit, (r / unit) ** 2))
    exact = [np.log(unit), np.sqrt(np.mean(r == 0)), r.mean() / unit, r.std(ddof=1) / unit]
    exact += [stats.kurtosis(r), centred @ squares / len(r), centred[:-1] @ sizes[1:] / len(r)]
    exact += [acf(squares)[1], *pacf(r, 5, "ywm")[1:]]
    found = named(r)
    assert list(found.values())[: len(exact)] == pytest.approx(exact, rel=1e-9)
    # A band leaves out some pairs at the two ends of the series.
    assert [found[f"abs_band{2**j}"] for j in range(6)] == pytest.approx(bands(sizes, 6), abs=2e-3)


def test_features_of_changes_follow_their_definitions(clustered, instruction_set):
    changes = 100 * clustered(50_000) + 0.002
    found = named(log_returns(50 + np.append(0, changes.cumsum())))
    core = changes[abs(changes) < 2.1 * np.quantile(abs(changes), 0.9)]
    std = np.sqrt(np.mean(core**2))
    sizes = abs(changes) / std
    expected = {
        "log_core_std": np.log(std / 50),
        "core_kurtosis": np.mean(core**4) / std**4,
        "share_over_3.5": np.mean(sizes > 3.5),
        "share_over_5": np.mean(sizes > 5),
        "jump_excess": np.mean(sizes[sizes > 3.8] - 3.8),
        "log_size_variance": np.log2(sizes + 0.05).var(),
        **{name: np.percentile(sizes, float(name[6:])) for name in NAMES if name[:6] == "size_q"},
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.02)
    assert found["log_size_mean"] == pytest.approx(np.log2(sizes + 0.05).mean(), abs=0.07)
    memory = [found[f"log_size_band{2**j}"] for j in range(9)]
    assert memory == pytest.approx(bands(np.log(sizes + 0.05), 9), abs=2e-3)


def test_jumps_are_kept_apart_from_the_core():
    generator = np.random.default_rng(0)
    noise = generator.standard_normal(100_001)
    changes = (noise[1:] + 0.1 * noise[:-1]) / np.hypot(1, 0.1)
    signs = generator.choice([-1, 1], 1000)
    changes[::100] = 30 * signs
    changes[1::100] += 0.5 * signs
    found = named(1e-7 * changes)
    assert found["log_core_std"] == pytest.approx(np.log(1e-7), abs=0.01)
    assert found["core_acf1"] == pytest.approx(0.1, abs=0.01)
    assert found["share_over_5"] == 0.01
    assert found["jump_drift"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("length", [MIN_RETURNS, 301])
def test_a_row_does_not_depend_on_its_batch(length, clustered, instruction_set):
    rows = clustered((12, length))
    rows[3, 17], rows[8, -1] = np.nan, np.inf
    rows[4], rows[5], rows[6, 1:], rows[9] = 0, 0.01, 0, 500 * rows[9]
    together = features(rows)
    np.testing.assert_array_equal(together, [features(row.copy())[0] for row in rows])
    assert np.isnan(together[[3, 8]]).all()
    assert np.isfinite(np.delete(together, [3, 8], axis=0)).all()
