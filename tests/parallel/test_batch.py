import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slob.parallel.batch import Batch, numbered


@given(
    st.integers(0, 99),
    st.integers(1, 300),
    st.integers(1, 40),
    st.integers(1, 9),
    st.integers(1, 3),
)
def test_every_row_is_answered_once_in_order_and_in_whole_blocks(
    start, count, chunk, block, threads
):
    firsts = []

    def task(rows):
        firsts.append(rows[0, 0])
        return 2 * rows

    rows = numbered(start, start + count)
    np.testing.assert_array_equal(Batch(task, rows, chunk, block).run(threads), 2 * rows)
    assert all(first == start or first % block == 0 for first in firsts)


def test_shares_follow_the_expected_cost():
    costs = np.linspace(1, 20, 5000) ** 2
    cuts = Batch(abs, numbered(0, 5000), costs=costs).cuts(np.array([1, 1, 2]))
    shares = np.add.reduceat(costs, cuts[:-1]) / costs.sum()
    np.testing.assert_allclose(shares, [0.25, 0.25, 0.5], atol=1e-3)
