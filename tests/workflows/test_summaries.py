import numpy as np
import pandas as pd
import pytest

import slob

ROWS = np.random.default_rng(0).standard_normal((700, 1000))


def test_one_series_gives_numbers():
    found = slob.summaries(pd.Series(ROWS[0]), list(ROWS[0]))
    assert len(found) == 17
    assert {type(value) for value in found.values()} == {float}
    assert (found["ks"], found["std"]) == (0, pytest.approx(ROWS[0].std(ddof=1)))


def test_many_series_give_arrays_whatever_the_threads_and_layout():
    found = slob.summaries(ROWS, ROWS[0], threads=1)
    np.testing.assert_allclose(found["mean"], ROWS.mean(axis=1), atol=1e-15)
    np.testing.assert_equal(slob.summaries(np.asfortranarray(ROWS), ROWS[0], threads=2), found)


def test_ks_needs_observed_returns():
    assert set(slob.summaries(ROWS[0], ROWS[1])) - set(slob.summaries(ROWS[0])) == {"ks"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([],), "at least 40"),
        ((1.0,), "one series"),
        ((np.ones((2, 2, 50)),), "one series"),
        ((["a"] * 50,), "only numbers"),
        (([[1, 2], [3]],), "equal length"),
        ((ROWS[0], ROWS), "observed must be one series"),
        ((ROWS[0], [np.nan]), "finite"),
        ((ROWS[0], None, 0), "threads"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(slob.InputError, match=cause):
        slob.summaries(*arguments)
