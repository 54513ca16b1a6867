import numpy as np
from scipy import stats
from statsmodels.tsa.stattools import acf

from slob.summary.facts import NAMES, facts


def test_matches_scipy_and_statsmodels(clustered, instruction_set):
    rows = clustered((3, 777), tick=5e-4)
    moments = [rows.std(1, ddof=1), abs(rows).mean(1), stats.kurtosis(rows, 1), (rows == 0).mean(1)]
    memory = [[acf(r)[1], *acf(abs(r), nlags=30)[[1, 5, 10, 30]]] for r in rows]
    expected = np.column_stack([*moments, memory])
    np.testing.assert_allclose(facts(rows), expected, rtol=1e-10)


def test_degenerate_rows():
    flat, failed, short = facts(np.array([[0, 0, 0], [1, np.nan, 2], [1, -2, 4]]))
    assert dict(zip(NAMES, flat, strict=True)) == dict.fromkeys(NAMES, 0) | {"zeros": 1}
    assert np.isnan(failed).all()
    assert not short[NAMES.index("abs_acf5") :].any()
