import numpy as np
import pytest

import slob
from slob.order_flow.holdout import Scores, count_held_out, score


@pytest.mark.parametrize(
    ("returns", "share", "count"),
    [(14399, 0.5, 7200), (100, 0.07, 7), (100, 1e-9, 1), (99, None, 0)],
)
def test_the_held_out_share_is_rounded_up(returns, share, count):
    assert count_held_out(returns, share, 40) == count


@pytest.mark.parametrize("share", [0, 1, 50, -0.1, float("nan"), "0.5", 0.7])
def test_a_share_that_cannot_be_held_out_is_refused(share):
    with pytest.raises(slob.InputError, match="holdout"):
        count_held_out(100, share, 40)


def test_errors_that_cancel_count_only_in_single_bars():
    volatility = np.linspace(1, 3, 610)
    errors = np.resize([0.5, -0.5, 0.0], 610)
    found = score((1 + errors) * volatility, volatility, volatility)
    assert vars(found) == pytest.approx({"r2": 5 / 6, "r2_15": 1, "r2_60": 1}, abs=1e-3)


def test_too_few_or_still_returns_have_no_score():
    ones = np.ones(599)
    assert score(ones, ones, ones) == Scores(1, 1, None)
    assert score(ones[:9], ones[:9], ones[:9]) == score(ones, 0 * ones, ones) == Scores()
