import numpy as np
import pytest

import slob
from slob import InputError

STILL = {"model": "lob", "sigma": 0}


def impact(**options):
    return slob.impact(**{"seed": 1, "quiet": True, "threads": 1, "draws": 2, **options})


def cost(**options):
    return impact(after=0, **options).orders[0]["cost"]["mean"]


@pytest.mark.parametrize("model", [{"model": "lob"}, {}, {"model": "svlob", "dx": 0.5}])
@pytest.mark.parametrize(
    "order",
    [
        {"size": 100, "bars": 1},
        {"size": [1, -100], "bars": 20},
        {"share": 30, "bars": 100, "side": "sell"},
        {"schedule": [30] + [0] * 199},
        {"schedule": [1] + [0] * 199, "share": 0.2},
        {"schedule": [1] * 100 + [-100]},
    ],
)
def test_an_order_past_the_top_speed_is_refused_however_it_is_given(model, order):
    with pytest.raises(InputError, match=r"top speed of the lattice.*Give a smaller.*slob cost"):
        impact(**model, **order)


def test_a_finer_lattice_is_a_remedy_until_refinement_runs_out():
    order = {"size": 4, "bars": 1}
    with pytest.raises(InputError, match="top speed"):
        cost(**STILL, **order)
    refined = cost(model="svlob", D=2 / 3, alpha=0, **order)
    assert cost(**STILL, **order, dx=0.03125) == pytest.approx(refined, rel=0.05)
    with pytest.raises(InputError, match="finest lattice"):
        impact(model="svlob", size=1e4, bars=1)


def test_a_few_outrun_draws_get_a_finding_and_more_are_refused():
    order = {"size": 5, "bars": 10, "after": 0, **STILL}
    assert "top speed" in impact(D=[1] * 24 + [0.25], **order).findings()[0]
    with pytest.raises(InputError, match="top speed"):
        impact(D=[1] * 22 + [0.25] * 3, **order)


def test_the_exponent_leaves_out_a_double_that_is_too_fast():
    assert impact(size=40, bars=20, **STILL).outcome.curve.size.tolist() == [[20, 40]]


def test_one_bar_is_never_cheaper_than_twenty():
    answered = 0
    for size in np.geomspace(0.5, 100, 12):
        try:
            assert cost(size=size, bars=1, **STILL) > cost(size=size, bars=20, **STILL)
            answered += 1
        except InputError as error:
            assert "top speed" in str(error)
    assert 2 < answered < 12


def test_the_equations_own_discount_for_haste_is_reported_and_a_large_one_is_refused():
    options = {"model": "svlob", "alpha": 0, "after": 0, "bars": 20}
    result = impact(size=[1, 200], **options)
    assert result.outcome.cautions.discounted.tolist() == [0, 1]
    assert "Trading fast is cheaper" in " ".join(result.findings())
    with pytest.raises(InputError, match="less than if it were traded slowly"):
        impact(size=[0.1, 100], mu=0.1, **options)


def test_no_random_round_trip_makes_money():
    rng, costs = np.random.default_rng(1), []
    for _ in range(30):
        volumes = rng.normal(size=rng.integers(2, 12)) * 10 ** rng.uniform(-1, 1)
        try:
            costs.append(cost(schedule=volumes - volumes.mean(), **STILL))
        except InputError as error:
            assert "top speed" in str(error)
    assert len(costs) > 10 and min(costs) > 0


def test_a_long_round_trip_that_gains_within_the_top_speed_is_refused(tmp_path):
    with pytest.raises(InputError, match="would make money"):
        impact(schedule=[0.5] * 400 + [-2] * 100, out=tmp_path / "trip.h5", **STILL)
    assert not list(tmp_path.iterdir())


def test_a_sale_to_zero_is_refused_unless_the_model_is_in_log_prices():
    sale = {"size": -100, "bars": 100, "p0": 20, **STILL}
    with pytest.raises(InputError, match=r"from 20 to -.*--set log=1"):
        impact(**sale)
    result = impact(log=1, **sale)
    assert -20 < result.paths.min() < -18 and result.outcome.book.x.min() > -20
    with pytest.raises(InputError, match="too far to give in price units"):
        impact(**sale | {"p0": 1, "log": 1})


@pytest.mark.parametrize("side", [1, -1])
def test_the_cost_in_log_prices_is_that_of_an_exponential_path(side):
    order = {"size": side * 300, "bars": 1000, **STILL}
    move = impact(p0=1000, **order).orders[0]["peak"]["mean"] / 100
    (found,) = impact(p0=100, log=1, **order).orders
    assert found["peak"]["mean"] == pytest.approx(100 * np.expm1(move))
    # The log price of so slow an order moves in a straight line.
    assert found["cost"]["mean"] == pytest.approx(
        side * 100 * (np.expm1(move) / move - 1), rel=0.01
    )
