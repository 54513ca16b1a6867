import numpy as np
import pytest
from scipy.signal import lfilter

from slob.summary.bootstrap import bootstrap_summaries
from slob.summary.thesis import NAMES


def test_blocks_keep_the_memory_of_the_series():
    observed = lfilter([1], [1, -0.6], np.random.default_rng(0).standard_normal(2299))
    table = bootstrap_summaries(observed, seed=1, threads=1)
    assert table.shape == (10_000, 17)
    # The mean of an AR(1) has 1 / (1 - 0.6) times the error of its shocks' mean; resampling single
    # returns would give half of that.
    assert table[:, NAMES.index("mean")].std() == pytest.approx(2.5 / np.sqrt(2299), rel=0.2)
    assert table[:, NAMES.index("acf1")].mean() == pytest.approx(0.6, abs=0.04)


def test_a_short_series_varies_with_the_seed_and_not_the_threads(clustered):
    observed = clustered(60)
    table = bootstrap_summaries(observed, seed=1, threads=1)
    assert len(np.unique(table, axis=0)) == len(table)
    np.testing.assert_array_equal(table, bootstrap_summaries(observed, seed=1, threads=2))
    assert (table != bootstrap_summaries(observed, seed=2, threads=1)).any()
