import signal
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest

from slob.inference.distances.learned import USUAL_UNITS, ZEROS, learn
from slob.inference.distances.network import TooFewToTrain
from slob.models.builtin import BUILT_IN
from slob.summary.features import features
from slob.summary.returns import log_returns


def train(table, targets, seed):
    return learn(table[-1], table, targets, seed)


def pilot(rows, seed):
    """Targets seen with known noise (one through a product), and a third that leaves no trace."""
    generator = np.random.default_rng(seed)
    a, b, c, d, noise, *others = generator.standard_normal((7, rows))
    table = np.column_stack([d, 0 * d, np.exp(3 * a), b, c])
    return table, np.column_stack([a + 0.2 * noise, b * c + 0.5 * others[0], others[1]])


@pytest.fixture(scope="module")
def network():
    return train(*pilot(4000, 0), seed=1)


def test_each_prediction_counts_in_units_of_its_error(network):
    table, targets = pilot(4000, 1)
    embedded = network.embed(table)
    for j, best in enumerate([1 / np.hypot(1, 0.2), 1 / np.hypot(1, 0.5)]):
        found = np.corrcoef(embedded[:, j], targets[:, j])[0, 1]
        assert found > best - 0.02
        assert embedded[:, j].std() == pytest.approx(best / np.sqrt(1 - best**2), rel=0.2)


def test_noise_and_constants_carry_no_weight(network):
    table, _ = pilot(50, 1)
    moved = table.copy()
    moved[:, ZEROS] = 0.3
    embedded = network.embed(moved)
    np.testing.assert_array_equal(embedded, network.embed(table))
    assert not embedded[:, 2].any()


def test_only_the_anchor_follows_data_beyond_the_pilot(network):
    near, far = network.embed(np.array([[10.0, 0, 1e9, 10, 10], [20.0, 0, 1e99, 50, 50]]))
    assert far - near == pytest.approx([0, 0, 0, 10 / USUAL_UNITS.scale, 0])


def test_zeros_count_beyond_what_the_scale_explains_and_within_what_the_model_makes():
    table, targets = pilot(1000, 0)
    table[:, ZEROS] = 0.4 - 0.1 * table[:, 0] + 0.05 * np.tanh(table[:, 3])
    rows = np.array([[-1, 0.5, 1, 0, 0], [1, 0.3, 1, 0, 0], [1, 0.33, 1, 0, 0], [1, 1, 1, 0, 0]])
    found = train(table, targets, seed=1).embed(rows)[:, -1] * USUAL_UNITS.zeros
    assert found[:3] == pytest.approx([0, 0, 0.03], abs=0.01)
    assert 0.04 < found[3] < 0.08


def test_a_row_does_not_depend_on_its_batch(network):
    table, _ = pilot(1100, 1)
    table[7, 3] = np.nan
    together = network.embed(table)
    for size in (1, 13):
        apart = [network.embed(table[i : i + size]) for i in range(0, 130, size)]
        np.testing.assert_array_equal(np.vstack(apart), together[:130])
    np.testing.assert_array_equal(network.embed(table[::-1])[::-1], together)
    assert list(np.isnan(together).sum(axis=1).nonzero()[0]) == [7]
    assert np.isnan(together[7]).all()


def arrays_in(fields):
    for each in fields.values():
        yield from arrays_in(each) if isinstance(each, dict) else [each]


def test_the_seed_fixes_its_plain_arrays():
    table, targets = pilot(200, 0)
    fields = asdict(train(table, targets, seed=2**63))
    assert all(array.dtype == float for array in arrays_in(fields))
    failed = np.vstack([table[:1] * np.nan, table]), np.vstack([targets[:1], targets])
    np.testing.assert_equal(asdict(train(*failed, seed=2**63)), fields)
    assert (
        train(table, targets, seed=3).embed(table) != train(table, targets, seed=2**63).embed(table)
    ).any()


def test_learns_one_target_with_a_heavy_tailed_prior():
    targets = np.random.default_rng(0).standard_cauchy((1000, 1))
    table = np.hstack([np.zeros((1000, 2)), targets])
    embedded = train(table, targets, seed=1).embed(np.array([[0, 0, -1.0], [0, 0, 1.0]]))
    assert embedded[1, 0] - embedded[0, 0] > 3


def test_a_tiny_pilot_works_or_is_refused():
    table, targets = pilot(20, 0)
    targets[:, 2] = 4
    assert np.isfinite(train(table, targets, seed=1).embed(table)).all()
    with pytest.raises(TooFewToTrain, match="not 19"):
        train(table[1:], targets[1:], seed=1)


def test_an_interrupt_is_not_mistaken_for_the_end_of_training(network):
    table, targets = pilot(40_000, 0)

    def interrupt(_, frame):
        while frame and frame.f_code.co_name != "_backprop":
            frame = frame.f_back
        if frame:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            train(table, targets, seed=1)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def test_workers_need_no_scikit_learn():
    code = "import sys, slob.inference.distances; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "bars"),
    [("slob", {"sigma": 0.33, "nu": 0.5, "alpha": 0.76}), ("svlob", {"eta": 0.3, "k": 0.3})],
)
def test_the_features_carry_the_parameters(name, bars):
    """With a tenth of the usual pilot. The thesis's summaries give 0.59 for σ and 0.94 for α."""
    model, paths = BUILT_IN[name], np.arange(3500)
    priors = model.priors(model.defaults)
    shares = np.random.default_rng(0).random((len(priors), len(paths)))
    drawn = {key: prior.quantile(x) for (key, prior), x in zip(priors.items(), shares, strict=True)}
    table = features(log_returns(model.simulate(model.complete(drawn), 1, paths)))
    targets = np.column_stack([drawn[key] for key in bars])
    embedded = train(table[1000:], targets[1000:], seed=1).embed(table[:1000])
    valid = np.isfinite(embedded[:, 0])
    for j, bar in enumerate(bars.values()):
        explained = np.corrcoef(embedded[valid, j], targets[:1000][valid, j])[0, 1] ** 2
        assert np.sqrt(1 - explained) < bar
