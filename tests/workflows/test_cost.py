"""`slob.cost` and `slob cost`."""

import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import slob
from slob.cli.main import run
from slob.costs.belief import CROSSOVERS
from slob.costs.response import STEADY, unit_response
from slob.price_impact.linear_book import respond

DAILY_VOLUME = 2340 * 400
MEAN_Y = 0.7 * np.exp(0.35**2 / 2)


@pytest.fixture(scope="module")
def bars():
    """Three days of ten-second bars, with a daily volatility of 1.5% and a spread of 4 bp."""
    days = (pd.date_range(f"2024-01-0{day} 09:30", periods=2340, freq="10s") for day in (2, 3, 4))
    moves = np.random.default_rng(1).normal(0, 0.015 / np.sqrt(2340), 3 * 2340)
    mid = 50 * np.exp(moves.cumsum())
    times = np.concatenate(list(days))
    return pd.DataFrame({"time": times, "bid": mid * 0.9998, "ask": mid * 1.0002, "volume": 400.0})


@pytest.fixture(scope="module")
def prices(bars):
    return slob.read_prices(bars)


@pytest.fixture
def file(bars, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bars[:2340].to_csv("bars.csv", index=False)
    return "bars.csv"


def means(result, name="impact_bp"):
    return np.array([order[name]["mean"] for order in result.orders])


@pytest.mark.parametrize("schedule", [STEADY, np.array([0.5001, 0.4999])], ids=["law", "solver"])
def test_the_known_answers(schedule):
    shares = CROSSOVERS[0] * np.array([0.3, 3, 10, 50, 300])
    found = unit_response(schedule, shares)
    known = [0.218, 0.637, 0.864, 0.971, 0.995]
    assert found.peak[:, 0] / np.sqrt(shares) == pytest.approx(known, rel=0.005)
    assert found.paid / found.peak == pytest.approx(2 / 3, rel=0.005)


def test_a_few_solutions_serve_a_table_of_shares():
    schedule, shares = np.array([0.6, 0, 0.1, 0.3]), np.geomspace(1e-5, 1, 7)
    direct = np.sqrt(CROSSOVERS[2] / 2) * respond(schedule, shares / CROSSOVERS[2]).paid
    assert unit_response(schedule, shares).paid[:, 2] == pytest.approx(direct, rel=0.005)


def test_a_fast_order_has_the_figures_of_the_square_root_law(prices):
    result = slob.cost(prices, share=1, over="13min")
    (order,), sigma = result.orders, result.market.daily_volatility
    assert sigma == pytest.approx(0.015, rel=0.1)
    assert order["size"] == pytest.approx(DAILY_VOLUME / 30, rel=0.01)
    y = stats.lognorm(0.35, scale=0.7)
    expected = {"mean": MEAN_Y, "q05": y.ppf(0.05), "q95": y.ppf(0.95)}
    assert pytest.approx(expected, rel=1e-3) == result.Y
    law = 1e4 * sigma * np.sqrt(order["daily_share"])
    assert order["peak_bp"] == pytest.approx({k: law * v for k, v in expected.items()}, rel=0.01)
    assert order["risk_bp"] == pytest.approx(1e4 * sigma * np.sqrt(1 / 90), rel=0.01)
    assert order["spread_bp"] == pytest.approx(2, rel=1e-3)
    total = (order["impact_bp"]["mean"] + 2) / 1e4 * order["size"] * prices.prices[-1]
    assert order["total_money"]["mean"] == pytest.approx(total, rel=1e-3)


def test_shares_money_and_a_share_of_the_volume_name_the_same_order(prices):
    (order,) = slob.cost(prices, share=0.05, over="1h").orders
    for amount in {"size": order["size"]}, {"money": order["value"]}:
        assert means(slob.cost(prices, over="1h", **amount)) == pytest.approx(
            order["impact_bp"]["mean"]
        )


def test_other_bars_units_or_currency_cost_the_same(bars, prices):
    over = ["10min", "1h", "1d"]
    usual = means(slob.cost(prices, size=2000, over=over))
    for bar in "10s", "5min":
        assert means(slob.cost(bars, size=2000, over=over, bar=bar)) == pytest.approx(usual, 0.05)
    other = bars.assign(bid=bars.bid * 137, ask=bars.ask * 137, volume=bars.volume / 100)
    assert means(slob.cost(other, size=20, over=over)) == pytest.approx(usual)


def test_a_real_market_costs_the_same_in_other_bars(market):
    file = market / "flow" / "link_klines.csv.gz"
    fine, coarse = (slob.cost(file, share=0.05, over="1h", bar=bar) for bar in ("1min", "5min"))
    assert means(coarse) == pytest.approx(means(fine), rel=0.05)


def test_a_huge_sale_leaves_the_price_above_zero(bars):
    wild = bars.assign(bid=bars.bid**8, ask=bars.bid**8 * 1.0004)
    result = slob.cost(wild, share=1, over="300d", side="sell")
    assert result.estimate.peak.mean[0] > 1  # a straight line in price would pass zero
    (order,) = result.orders
    assert 0 < order["impact_bp"]["q95"] < order["peak_bp"]["q95"] < 1e4
    assert order["peak_move"]["q95"] < result.market.price


def test_schedules(prices):
    def cost(schedule, **options):
        return slob.cost(prices, schedule=schedule, **{"size": 2000, "over": "1h", **options})

    steady, dumped = cost(None), cost([1] + [0] * 59)
    assert cost(np.ones(100_000)).orders[0]["impact_bp"] == steady.orders[0]["impact_bp"]
    assert means(dumped) > 1.2 * means(steady)
    assert "fastest row" in " ".join(dumped.findings())
    short = cost(None, over="1min")
    assert means(dumped) == pytest.approx(means(short), rel=0.01)
    assert dumped.orders[0]["risk_bp"] == pytest.approx(short.orders[0]["risk_bp"])
    assert means(cost([3, 1, -4])) > 0
    (order,) = cost([-30, -10], size=None, over=None).orders
    assert (order["side"], order["size"], order["over"]) == ("sell", 40, "2 bars")
    assert order["days"] == pytest.approx(2 / 390, rel=0.01)


def test_a_long_schedule_is_averaged(prices):
    rows = np.random.default_rng(1).uniform(0.9, 1.1, 100_000)
    result = slob.cost(prices, schedule=rows, share=0.05, over="1d")
    assert means(result) == pytest.approx(means(slob.cost(prices, share=0.05, over="1d")), 0.01)
    assert "averaged into 400" in " ".join(result.findings())


def test_orders_beyond_what_has_been_measured_are_named(prices):
    result = slob.cost(prices, size=[10_000, 100_000], over=["10min", "1d"])
    assert [order["beyond_measured"] for order in result.orders] == [True, False, True, True]
    said = " ".join(result.findings())
    assert "quarter of the volume while it runs: 10,000 shares over 10min." in said
    assert "100% of the volume while it runs: 100,000 shares over 10min." in said
    assert "day's volume: 100,000 shares over 10min and 100,000 shares over 1d." in said
    assert not slob.cost(prices, share=0.25, over="1h").orders[0]["beyond_measured"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"share": [0.05, 5]}, "500% of the volume.*--share 0.05"),
        ({"size": 1e9}, "over 100%.*longer --over"),
        ({"size": [1, 1e18]}, "1,000-fold"),
        ({"size": 0}, "trades nothing"),
        ({"size": np.nan}, "finite number"),
        ({"size": 1, "money": 1}, "only one of"),
        ({}, "Say what to trade"),
        ({"size": 1, "over": None}, "give --over"),
        ({"size": 1, "over": []}, "number of durations"),
        ({"size": 1, "over": 60}, "10min"),
        ({"size": -1, "side": "sell"}, "marked twice"),
        ({"size": 1, "bars": 5}, "Did you mean 'bar'"),
        ({"schedule": [1, -1] * 500}, "100 rows or fewer"),
    ],
)
def test_refusals(prices, options, message):
    with pytest.raises(slob.InputError, match=message):
        slob.cost(prices, **{"over": "1h", **options})


def test_data_without_volume_needs_the_daily_volume(bars, prices):
    bare = bars.drop(columns="volume")
    with pytest.raises(slob.InputError, match="--daily-volume"):
        slob.cost(bare, size=1000, over="1h")
    given = slob.cost(bare, size=1000, over="1h", daily_volume=DAILY_VOLUME)
    assert means(given) == pytest.approx(means(slob.cost(prices, size=1000, over="1h")), rel=0.01)


def test_fills_update_y(prices):
    usual = slob.cost(prices, share=0.2, over="10min")
    (order,) = usual.orders
    paid = 1.5 / MEAN_Y * order["impact_bp"]["mean"] + order["spread_bp"]
    fills = pd.DataFrame({"size": [order["size"]] * 2000, "duration": "10min", "cost_bp": paid})
    result = slob.cost(prices, share=0.2, over="10min", fills=fills)
    assert (usual.y_source, result.y_source) == ("literature", "fills")
    assert result.Y["mean"] == pytest.approx(1.5, rel=0.02)
    assert "your 2,000 fills" in result.findings()[0]


def test_the_command_prints_json_csv_and_tables(file, capsys):
    command = ["cost", "--size", "1000", "5000", "--over", "10min", "1h", file]
    assert run([*command, "--json", "--out", "cost.h5"]) == 0
    printed = json.loads(capsys.readouterr().out)
    pairs = [(1000, "10min"), (1000, "1h"), (5000, "10min"), (5000, "1h")]
    assert [(order["size"], order["over"]) for order in printed["orders"]] == pairs
    assert slob.load("cost.h5").summary() == printed
    assert run([*command, "--csv"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert table.impact_bp_mean.tolist() == pytest.approx(means(slob.load("cost.h5")))
    assert run(["show", "cost.h5"]) == 0
    assert "buy 5000 over 1h" in capsys.readouterr().out
    page = slob.report("cost.h5", "cost.html").read_text()
    assert "Cost against size" in page
    assert "Cost against risk" in page


def test_the_stored_command_makes_the_result_again(bars, file):
    first = slob.cost(bars, money=1e5, over="1h", schedule=[-2, -1], out="cost.h5")
    assert run(shlex.split(first.command)[1:]) == 0
    again = slob.load("cost-again.h5")
    assert means(again, "total_money") == pytest.approx(means(first, "total_money"))
    assert again.orders[0]["side"] == "sell"
    assert slob.cost(bars, money=1e5, over="1h", schedule=[-2, -1], out="cost.h5", resume=True)


@pytest.mark.parametrize("out", ["bars.csv", "schedule.csv", "fills.csv"])
def test_an_input_is_never_overwritten(file, tmp_path, out):
    (tmp_path / "schedule.csv").write_text("quantity\n10\n20\n")
    (tmp_path / "fills.csv").write_text("size,duration,cost_bp\n" + "1000,10min,4\n" * 20)
    before = (tmp_path / out).read_bytes()
    with pytest.raises(slob.InputError, match="input"):
        slob.cost(file, schedule="schedule.csv", fills="fills.csv", out=out, force=True)
    assert (tmp_path / out).read_bytes() == before


def test_a_volume_that_counts_money_is_not_taken_for_shares(bars):
    coin = bars.assign(bid=bars.bid * 1000, ask=bars.ask * 1000, volume=1e6)
    with pytest.raises(slob.InputError, match="volume may count money"):
        slob.cost(coin, money=1e8, over="1h")
    assert "volume may count money" in " ".join(slob.cost(coin, size=10, over="1h").findings())
    mended = slob.cost(coin, money=1e8, over="1d", daily_volume=46_800)
    assert mended.orders[0]["share"] == pytest.approx(1e8 / 2.34e9, rel=0.1)
    assert "volume may count money" not in " ".join(mended.findings())


def test_a_round_trip_is_not_called_a_purchase(file, capsys):
    pd.DataFrame({"shares": [500, -500]}).to_csv("trip.csv", index=False)
    run(["cost", file, "--schedule", "trip.csv", "--over", "1h"])
    assert "trade 1000 over 1h" in capsys.readouterr().out
