"""flob against a plain twin, which solves dense systems in double precision and finds each root by
Brent's method."""

import itertools
import json
import pickle
import tracemalloc
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

import slob
from slob import native
from slob.inference.problem import build_problem
from slob.models.driven import DrivenModel
from slob.models.flob import books
from slob.models.flob.model import Flob
from slob.models.flob.response import response_from_rest, response_on_tape
from slob.models.flob.returns import expected_returns
from slob.models.flob.tape import Means, Tape, read_tape
from slob.models.likelihood import StagedLikelihoodModel
from slob.models.values import one_path, some_rows
from slob.series import DataDescription
from slob.timeunits import HOUR, MINUTE, SECOND

GOLDEN = json.loads((Path(__file__).parents[1] / "data" / "flow_golden.json").read_text())
GAPS = 0.05 * 1.5 ** np.arange(20)
WIDTHS = np.append((GAPS[:-1] + GAPS[1:]) / 2, GAPS[-1])
BOOK = {"nu": 5, "mu": 0.05, "J": 0.02, "J_slow": 0.006}


@pytest.fixture(params=native.available())
def instruction_set(request):
    with native.using(request.param):
        yield


def twin_side(supply, speed, diffusion, decay):
    """Return the asks' densities, and the volume that reaches the price."""
    exchange = np.hypot(diffusion / GAPS, speed / 2)
    inward, outward = exchange + speed / 2, exchange - speed / 2
    matrix = np.diag(WIDTHS * decay + inward + np.append(outward[1:], -speed))
    matrix -= np.diag(inward[1:], 1) + np.diag(outward[1:], -1)
    density = np.linalg.solve(matrix, WIDTHS * supply)
    return density, inward[0] * density[0]


def twin_moves(flow, nu, steepness, J, J_slow):
    sides, densities, moves = [], [], []
    for diffusion, decay, mu, traded in ((1, nu, steepness, J), (30, 0.001, 0.01, J_slow)):
        source = np.tanh(mu * np.cumsum(GAPS))
        rest, reaching = twin_side(source, 0, diffusion, decay)
        sides += [(sign, source * traded / reaching, diffusion, decay) for sign in (1, -1)]
        densities += [rest * traded / reaching] * 2

    def step(speed):
        return [
            twin_side(old + source, sign * speed, diffusion, 1 + decay)
            for old, (sign, source, diffusion, decay) in zip(densities, sides, strict=True)
        ]

    def miss(angle, wanted):
        return np.dot([1, -1, 1, -1], [traded for _, traded in step(np.sinh(angle))]) - wanted

    for wanted in flow:
        moves.append(np.sinh(optimize.brentq(miss, -15, 15, (wanted,), xtol=1e-12)))
        densities = [density for density, _ in step(moves[-1])]
    return np.array(moves)


def twin_pushes(row, tape):
    moves = twin_moves(tape.flow / tape.activity ** row["b"], *map(row.get, books.BOOK_VALUES))
    return tape.volatility ** row["a"] * row["D"] ** 0.5 * moves


def twin_law(row, tape, pushes):
    scale = row["sigma"] * tape.volatility * (tape.volume / tape.activity + 0.1) ** row["k"]
    return stats.t(row["dof"], pushes + row["bounce"] * tape.flip, scale)


def market_like(length, bar=MINUTE, size=5e-4):
    rng = np.random.default_rng(3)
    volume = 40 * rng.lognormal(0, 1, length) * (rng.random(length) > 0.1)
    volume[0] = 0
    inputs = {"volume": volume, "flow": volume * rng.uniform(-1, 1, length)}
    returns = size * rng.standard_t(4, length)
    return DataDescription(length, 50.0, 1.0, 0.0, inputs=inputs, returns=returns, bar=bar)


def drawn(data, count):
    model, rng = Flob().driven_by(data), np.random.default_rng(4)
    settings = model.settings_for(data)
    values = {name: p.quantile(rng.random(count)) for name, p in model.priors(settings).items()}
    return model, model.complete(settings | values)


def test_the_moves_match_the_reference(instruction_set):
    for case in GOLDEN:
        moves = slob.book_moves(case["flow"], **{name: case[name] for name in BOOK})
        assert moves.shape == np.shape(case["moves"])
        assert np.abs(moves - case["moves"]).max() < 1e-4 * np.std(case["moves"])


def test_a_violent_flow_moves_the_books_as_it_moves_the_twin(instruction_set):
    flow = [1e4, 0, 0, -1e-3, 5, 5, 5, -300, 0, 1e-3, 1e6, -1e6, 0, 0.2]
    for corner in [(0.15, 0.0025, 1, 5e-5), (30, 2.5, 0.0025, 1), (30, 0.0025, 0.0025, 5e-5)]:
        expected = np.array(twin_moves(flow[:10], *corner))
        moves = slob.book_moves(flow, *corner)
        np.testing.assert_allclose(moves[:10], expected, rtol=2e-3, atol=1e-4)
        np.testing.assert_allclose(slob.book_moves(np.negative(flow), *corner), -moves, 2e-3, 1e-4)


def test_without_flow_the_price_is_still(instruction_set):
    assert not slob.book_moves(np.zeros(500), **BOOK).any()
    assert slob.book_moves([], **BOOK).shape == (0,)
    assert slob.book_moves([1, 2], **BOOK | {"J": []}).shape == (0, 2)


def test_a_row_depends_on_no_other_row_and_no_later_bar(instruction_set):
    data = market_like(301)
    (model, values), paths = drawn(data, 45), np.arange(45)
    prices, densities = model.simulate(values, 1, paths), model.log_likelihood(values, data.returns)
    exponents = model.derived(values)["exponent"]
    for rows in (slice(3, 4), slice(5, 44, 3), slice(None, None, -1), slice(0)):
        some = some_rows(values, rows)
        assert np.array_equal(model.simulate(some, 1, paths[rows]), prices[rows])
        assert np.array_equal(model.log_likelihood(some, data.returns), densities[rows])
        assert np.array_equal(model.log_likelihood_near(some, data.returns)(some), densities[rows])
        assert np.array_equal(model.derived(some)["exponent"], exponents[rows])
    assert np.array_equal(model.simulate({**values, "T": 100}, 1, paths), prices[:, :101])
    given = (model.tape.flow, *map(values.get, books.BOOK_VALUES))
    assert np.array_equal(slob.book_moves(*given, threads=1), slob.book_moves(*given, threads=2))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"flow": [1, np.nan]}, "flow must hold only finite"),
        ({"flow": [[1, 2]]}, "flow must be one series"),
        ({"flow": "buy"}, "flow must hold only numbers"),
        ({"mu": [1, 0]}, "mu must be above zero"),
        ({"nu": [1, 2], "J": [1, 2, 3]}, "equally long"),
        ({"nu": [[1, 2]]}, "one number, or a list"),
        ({"threads": 0}, "threads"),
        ({"flow": [1, 1e30, 1]}, r"No move .* 1e\+30 mean volumes in bar 1,"),
        ({"flow": [1, 1, 1e300]}, "No move .* in bar 2,"),
    ],
)
def test_book_moves_refuses_what_it_cannot_solve(changed, message):
    with pytest.raises(slob.InputError, match=message):
        slob.book_moves(**{"flow": [1, -1], **BOOK, **changed})


def test_prior_draws_converge_on_real_flow(market):
    for name in ("xrp_eth_trades.parquet", "es_ninjatrader.csv.gz"):
        data = slob.read_prices(market / "flow" / name).description()
        model, values = drawn(data, 400)
        assert np.isfinite(model.log_likelihood(values, data.returns)).all()


def test_the_tape_uses_only_the_past_and_the_fitted_means():
    data = replace(market_like(60), held_out=20)
    flow, volume = (data.inputs[x] / data.inputs["volume"][:40].mean() for x in ("flow", "volume"))
    sizes, keep = np.abs(data.returns) / np.abs(data.returns[:40]).mean(), np.exp(-1 / 30)
    rows, activity, volatility, side = [], 1.0, 1.0, 0.0
    for net, traded, size in zip(flow, volume, sizes, strict=True):
        last, side = side, net / traded if traded else side
        rows.append((net, traded, activity + 0.02, (volatility + 0.3) / 1.3, side - last))
        activity = keep * activity + (1 - keep) * traded
        volatility = keep * volatility + (1 - keep) * size
    np.testing.assert_allclose(astuple(read_tape(data)), np.transpose(rows), atol=1e-12)
    settings = Flob().settings_for(data)
    assert (settings["T"], settings["bars_an_hour"]) == (40, 60)
    scaled = read_tape(replace(data, held_out=0), Means.among(settings))
    np.testing.assert_equal(astuple(scaled), astuple(read_tape(data)))


def test_the_likelihood_is_students_on_the_twin(instruction_set):
    data = market_like(43)
    model, values = drawn(data, 3)
    values["dof"][0] = 1e7
    rows = [one_path(values, row) for row in range(3)]
    laws = [twin_law(row, model.tape, twin_pushes(row, model.tape)) for row in rows]
    expected = [law.logpdf(data.returns).sum() for law in laws]
    np.testing.assert_allclose(model.log_likelihood(values, data.returns), expected, 1e-5, 1e-3)
    means = [law.median() for law in laws]
    np.testing.assert_allclose(expected_returns(values, model.tape), means, 1e-4, 1e-8)


def test_a_long_likelihood_keeps_its_digits_and_reuses_its_moves(instruction_set):
    data = market_like(7203)
    model, values = drawn(data, 8)
    near = model.log_likelihood_near(values, data.returns)
    moved = values | {name: values[name][::-1] for name in model.cheap_values}
    assert np.array_equal(near(moved), model.log_likelihood(moved, data.returns))
    pushes = expected_returns(moved | {"bounce": 0.0}, model.tape)
    laws = (twin_law(one_path(moved, row), model.tape, pushes[row]) for row in range(8))
    expected = [law.logpdf(data.returns).sum() for law in laws]
    np.testing.assert_allclose(near(moved), expected, rtol=0, atol=0.03)
    assert np.all(near(moved | {"sigma": 1e-40}) == -np.inf)


def test_the_likelihood_is_smooth(instruction_set):
    model, values = drawn(market_like(7200), 1)
    values, steps = one_path(values, 0), np.linspace(-1, 1, 32)
    returns = np.diff(np.log(model.simulate(values, 1, np.arange(1))[0]))
    line = values | {name: values[name] * (1 + steps / 100) for name in books.BOOK_VALUES}
    heights = model.log_likelihood(line, returns)
    assert np.abs(heights - np.polyval(np.polyfit(steps, heights, 6), steps)).max() < 0.02


def test_the_likelihood_holds_few_rows_of_moves_at_once(monkeypatch):
    data = market_like(2000)
    model, values = drawn(data, 400)
    whole = model.log_likelihood(values, data.returns)
    monkeypatch.setattr(books, "MOVES_A_CALL", 1)
    tracemalloc.start()
    in_groups = model.log_likelihood(values, data.returns)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(in_groups, whole)
    assert peak < 400 * 2000


@pytest.mark.parametrize("dof", [2.5, 100.0])
def test_simulated_returns_follow_the_law_of_the_likelihood(dof):
    model, values = drawn(market_like(5000), 1)
    values = one_path(values, 0) | {"dof": dof}
    prices = pickle.loads(pickle.dumps(model)).simulate(values, 2, np.arange(4))
    assert np.all(prices[:, 0] == 50)
    pushes = expected_returns(values | {"bounce": 0.0}, model.tape)
    normals = stats.norm.ppf(twin_law(values, model.tape, pushes).cdf(np.diff(np.log(prices))))
    assert stats.kstest(normals.ravel(), "norm").pvalue > 0.01
    assert normals.std() == pytest.approx(1, abs=0.02)
    assert abs(np.corrcoef(normals[:, 1:].ravel() ** 2, normals[:, :-1].ravel() ** 2)[0, 1]) < 0.03


def test_the_derived_values_are_the_twins():
    model, values = drawn(market_like(50, bar=5 * MINUTE), 2)
    derived = model.derived(values)
    for index in range(2):
        row = one_path(values, index)
        book, root_D = [row[name] for name in books.BOOK_VALUES], row["D"] ** 0.5
        moves, (small,) = twin_moves([1] + [0] * 12, *book), twin_moves([0.1], *book)
        assert one_path(derived, index) == pytest.approx(
            {
                "mu": row["steepness"] / root_D,
                "move_bp": 1e4 * root_D * moves[0],
                "exponent": np.log10(moves[0] / small),
                "left_after_hour": moves.sum() / moves[0],
            },
            rel=1e-3,
        )
        assert model.derived(row) == one_path(derived, index)
        curve = response_from_rest(values, np.array([-1, 0, 0.1]))[index]
        np.testing.assert_allclose(curve, root_D * np.array([-moves[0], 0, small]), rtol=1e-4)


@pytest.mark.parametrize(
    ("bar", "shown"),
    [(None, False), (2 * HOUR, False), (HOUR, True), (SECOND, True), (SECOND // 2, False)],
)
def test_the_share_left_needs_bars_of_a_second_to_an_hour(bar, shown):
    model, values = drawn(market_like(50, bar), 1)
    assert ("left_after_hour" in model.derived(values)) == shown


@pytest.mark.parametrize(("size", "accuracy"), [(0.05, 1e-3), (1e-6, 0.01)])
def test_an_extra_flow_moves_the_price_as_it_moves_the_twin(size, accuracy):
    model, values = drawn(market_like(25), 2)
    extra, tape = np.repeat([0, size, 0], [5, 10, 10]), model.tape
    pushed = Tape(tape.flow + extra, *astuple(tape)[1:])
    for index, found in enumerate(response_on_tape(values, tape, extra)):
        row = one_path(values, index)
        expected = np.cumsum(twin_pushes(row, pushed) - twin_pushes(row, tape))
        assert not found[:5].any()
        np.testing.assert_allclose(found, expected, atol=accuracy * expected.max())


def test_the_resting_books_trade_their_rates_and_have_the_equations_shape():
    values = {"D": 4e-8, "nu": 2.0, "steepness": 0.01, "J": 0.03, "J_slow": 0.004}
    rest = books.resting_books(values)
    np.testing.assert_allclose(rest.distance[0], 2e-4 * np.cumsum(GAPS))
    np.testing.assert_allclose(rest.width[0], 2e-4 * WIDTHS)
    assert 30 * 4e-8 * rest.slow[0, 0] / rest.distance[0, 0] == pytest.approx(0.004)
    # Where the source is linear the steady book is too, with the slope J / D.
    np.testing.assert_allclose(rest.fast[0, :10], 0.03 / 4e-8 * rest.distance[0, :10], rtol=2e-3)


@pytest.mark.parametrize("size", [1e-7, 5e-4, 0.01])
def test_the_priors_corners_are_valid_at_any_scale(size):
    data = market_like(20, size=size)
    model = Flob().driven_by(data)
    assert isinstance(model, DrivenModel) and isinstance(model, StagedLikelihoodModel)
    problem = build_problem(model, model.settings_for(data), {}, {})
    corners = np.array(list(itertools.product(*((p.low, p.high) for p in problem.prior.priors))))
    assert np.isfinite(model.log_likelihood(problem.values(corners), data.returns)).all()
    shown = "D nu mu J J_slow a b bounce sigma k dof move_bp exponent left_after_hour".split()
    assert set(shown) <= problem.prior_draws.keys()


@pytest.mark.parametrize(
    ("fixed", "priors", "message"),
    [
        ({"mu": 1}, {}, "Give one to steepness"),
        ({}, {"mu": "1:2"}, "Give one to steepness"),
        ({"T": 51}, {}, "ends after 50 returns"),
        ({"mean_volume": 1}, {}, "mean_volume is .* in this data"),
        ({}, {"mean_move": "1:2"}, "mean_move is .* in this data"),
        ({"b": 6}, {}, "b is a power"),
        ({"J_slow": 0}, {}, "J_slow must be above zero"),
    ],
)
def test_values_that_flob_cannot_take_are_refused(fixed, priors, message):
    data = market_like(50)
    model = Flob().driven_by(data)
    with pytest.raises(slob.InputError, match=message):
        build_problem(model, model.settings_for(data), fixed, priors)


def test_flob_needs_a_tape_with_something_on_it():
    with pytest.raises(slob.InputError, match="--from"):
        slob.simulate("flob")
    data = market_like(50)
    for changed, message in [
        ({"inputs": {}}, "signed"),
        ({"returns": np.zeros(50)}, "never moves"),
        ({"held_out": 49}, "Nothing is traded"),
    ]:
        with pytest.raises(slob.InputError, match=message):
            Flob().driven_by(replace(data, **changed))
