"""Volume, signed flow and spread, from made-up trades in each vendor's layout."""

import json

import numpy as np
import pandas as pd
import pytest

import slob
from slob.jobs.observation import observe
from slob.market.options import Reading

ISO = "{t:%Y-%m-%d %H:%M:%S.%f}"
TRADES = {
    "binance": ("", "{id},{p},{q},{money},{ms},{sold},True"),
    "binance, aggregated": ("", "{id},{p},{q},{id},{id},{ms},{sold},True"),
    "binance futures": (
        "id,price,qty,quote_qty,time,is_buyer_maker",
        "{id},{p},{q},{money},{ms},{sold}",
    ),
    "a flag as a number": ("time,price,qty,isBuyerMaker", "{ms},{p},{q},{sold:d}"),
    "bybit": ("timestamp,symbol,side,size,price", "{ms},BTCUSD,{Side},{q},{p}"),
    "tardis": (
        "exchange,symbol,timestamp,local_timestamp,id,side,price,amount",
        "deribit,BTC,{ms}000,{ms}900,{id},{side},{p},{q}",
    ),
    "kraken": ("", "{p},{q},{s},{side[0]},l,,{id}"),
    "ccxt": ("timestamp,id,type,side,price,amount,cost", "{ms},{id},limit,{side},{p},{q},{money}"),
    "a side called type": ("time,type,price,amount", "{ms},{side},{p},{q}"),
    "signs as numbers": ("time,price,size,side", "{ms},{p},{q},{sign}"),
    "coinbase": ("time,maker_order_id,side,size,price", "{ms},x{id},{other},{q},{p}"),
    "databento": (
        "ts_recv,rtype,instrument_id,action,side,price,size,bid_px_00,ask_px_00,symbol",
        "{ms}000000,1,38,T,{letter},{p},{q},{bid},{ask},XYZ\n"
        "{ms}000000,1,38,A,B,{bid},999,{bid},{ask},XYZ",
    ),
    "refinitiv": (
        "#RIC,Date-Time,Type,Price,Volume,Bid Price,Bid Size,Ask Price,Ask Size",
        f"X.J,{ISO}Z,Quote,,,{{bid}},5,{{ask}},6\nX.J,{ISO}Z,Trade,{{hit}},{{q}},,,,",
    ),
    "bloomberg": (
        "time,type,value,size",
        "{ms},BID,{bid},5\n{ms},ASK,{ask},6\n{ms},TRADE,{hit},{q}",
    ),
    "kibot": ("", "{t:%m/%d/%Y,%H:%M:%S},{hit},{bid},{ask},{q}"),
}
OHLC = "{p},{ask},{bid},{p}"
BARS = {
    "binance": ("", "{ms}," + OHLC + ",{q},{ms},{money},7,{buys},1.5,0"),
    "binance, named": (
        "open_time,open,high,low,close,quote_volume,volume,taker_buy_quote_volume,taker_buy_volume",
        "{ms}," + OHLC + ",{money},{q},{money},{buys}",
    ),
    "sierra": (
        "Date, Time, Open, High, Low, Last, Volume, NumberOfTrades, BidVolume, AskVolume",
        "{t:%Y/%m/%d, %H:%M:%S}," + OHLC + ", {q}, 7, {sells}, {buys}",
    ),
    "two halves": ("time,close,buy_volume,sell_volume", "{ms},{p},{buys},{sells}"),
}


@pytest.fixture(scope="module")
def trades(ticks):
    random = np.random.default_rng(2)
    sizes, signs = random.integers(1, 500, len(ticks)), random.choice([-1, 1], len(ticks))
    return pd.DataFrame({"t": ticks.t, "p": ticks.p, "q": sizes, "flow": sizes * signs})


@pytest.fixture(scope="module")
def bars(trades):
    minutes = trades.groupby(trades.t.dt.floor("1min"))
    return minutes.agg({"p": "last", "q": "sum", "flow": "sum"}).reset_index()


def lines(layout, frame):
    header, row = layout
    yield from [header] * bool(header)
    for i, each in enumerate(frame.to_dict("records")):
        p, q, ms, sold = each["p"], each["q"], each["t"].value // 10**6, each["flow"] < 0
        side, other = ("sell", "buy") if sold else ("buy", "sell")
        bid, ask, buys = round(p - 0.02, 2), round(p + 0.02, 2), (q + each["flow"]) // 2
        words = {"side": side, "Side": side.title(), "other": other, "letter": "BA"[sold]}
        numbers = {"bid": bid, "ask": ask, "hit": bid if sold else ask, "money": round(p * q, 2)}
        numbers |= {"buys": buys, "sells": q - buys, "sign": 1 - 2 * sold, "sold": sold}
        yield row.format(**each | words | numbers, ms=ms, s=ms / 1000, id=3_400_000_000 + i)


def assert_totals(prices, trades, bar="1min"):
    sums = trades.groupby(trades.t.dt.floor(bar))[["q", "flow"]].sum()
    sums = sums.reindex(prices.times, fill_value=0)
    assert sums.q.sum() == trades.q.sum()
    np.testing.assert_allclose(prices.volume, sums.q)
    np.testing.assert_allclose(prices.flow, sums.flow)


@pytest.mark.parametrize("vendor", TRADES)
def test_trades_are_signed_by_the_taker(vendor, trades, saved):
    prices = slob.read_prices(saved(lines(TRADES[vendor], trades)))
    assert_totals(prices, trades)
    assert prices.describe()["unsigned_share"] == 0


@pytest.mark.parametrize("vendor", BARS)
def test_bars_are_signed_by_the_takers(vendor, bars, saved):
    assert_totals(slob.read_prices(saved(lines(BARS[vendor], bars))), bars)


@pytest.mark.parametrize("bar", ["10s", "5min", "1h", "1d"])
def test_any_bar_holds_its_own_trades(bar, trades, saved):
    path = saved(lines(TRADES["refinitiv"], trades))
    assert_totals(slob.read_prices(path, bar=bar), trades, bar.replace("d", "D"))


def test_a_window_cuts_the_trades_too(trades, saved):
    prices = slob.read_prices(
        saved(lines(TRADES["refinitiv"], trades)), hours="09:40-10:10", bar="1d"
    )
    assert_totals(prices, trades[trades.t.dt.strftime("%H:%M").between("09:40", "10:09")], "1D")


def test_several_files_newest_first(trades, saved):
    halves = [trades[150:][::-1], trades[:150][::-1]]
    paths = [saved(lines(TRADES["bybit"], half), f"{i}.csv") for i, half in enumerate(halves)]
    assert_totals(slob.read_prices(paths), trades)


def test_the_user_names_the_columns(trades):
    frame = trades.rename(columns={"q": "lots", "flow": "net"})
    frame["who"] = np.where(frame.net > 0, "buy", "sell")
    frame["at"] = np.where(frame.net > 0, "ask", "bid")
    assert slob.read_prices(frame).volume is None
    for option in ({"flow": "net"}, {"taker_side": "who"}, {"maker_side": "at"}):
        assert_totals(slob.read_prices(frame, volume="lots", **option), trades)
    assert_totals(slob.read_prices(frame, flow="net"), trades)
    with pytest.raises(slob.InputError, match="--volume"):
        slob.read_prices(frame, taker_side="who")


def test_none_turns_reading_off(trades, saved):
    path = saved(lines(TRADES["refinitiv"], trades))
    assert slob.read_prices(path, volume="none").volume is None
    found = slob.inspect(path, flow="none")
    assert (found["volume"], found["net_flow"]) == (trades.q.sum(), None)
    assert found["unsigned_share"] == 1


def test_lee_and_ready(saved):
    rows = [
        "09:30:00,Trade,10.01,1,,",  # no quote stands
        "09:30:01,Quote,,,10.00,10.04",
        "09:30:02,Trade,10.02,10,,",  # at the mid, after a rise
        "09:31:00,Trade,10.03,100,,",  # above the mid, in a bar with no quote
        "09:32:00,Trade,10.02,1000,,",  # at the mid, after a fall
        "09:32:00,Quote,,,9.90,",
        "09:32:30,Trade,10.00,10000,,",  # above the new mid
        "09:32:41,Quote,,,9.90,",
    ]
    prices = slob.read_prices(saved(["time,type,price,size,bid,ask", *rows]))
    assert prices.volume.tolist() == [11, 100, 11000]
    assert prices.flow.tolist() == [10, 100, 9000]
    assert prices.unsigned_volume.tolist() == [1, 0, 0]
    assert prices.filled_bars == 1
    assert prices.spreads == pytest.approx([4e4 / 1002, 4e4 / 1002, 14e4 / 997])


def test_taq_signs_a_file_of_trades_by_a_file_of_quotes(trades, saved):
    day = trades.drop_duplicates("t")
    clock = "{t:%Y%m%d,%H:%M:%S.%f}"
    quotes = ("DATE,TIME_M,SYM_ROOT,BID,BIDSIZ,ASK", clock + "000,XYZ,{bid},3,{ask}")
    prints = ("DATE,TIME_M,SYM_ROOT,SIZE,PRICE,TR_CORR", clock + "001,XYZ,{q},{hit},00")
    paths = [saved(lines(prints, day), "trades.csv"), saved(lines(quotes, day), "quotes.csv")]
    prices = slob.read_prices(paths)
    assert_totals(prices, day)
    np.testing.assert_array_equal(prices.prices, slob.read_prices(paths[1]).prices)


@pytest.mark.parametrize("price", ["close", "last"])
def test_a_bar_is_never_signed_by_its_price(price, bars, saved):
    layout = (f"time,{price},bid,ask,volume", "{ms},{hit},{bid},{ask},{q}")
    prices = slob.read_prices(saved(lines(layout, bars)))
    assert prices.volume.sum() == bars.q.sum()
    assert prices.flow is None


def test_lobster_gives_the_resting_side(saved):
    name = "XYZ_2024-03-14_34200000_57600000_{}_1.csv"
    events = [(1, 5, 1), (4, 10, -1), (4, 200, 1), (5, 3000, -1), (6, 40000, 1), (3, 7, 1)]
    rows = (
        f"{34200 + i},{kind},1,{size},100000,{way}" for i, (kind, size, way) in enumerate(events)
    )
    saved(rows, name.format("message"))
    found = slob.inspect(saved(["100100,5,99900,5"] * 6, name.format("orderbook")))
    assert (found["volume"], found["net_flow"]) == (43210, 2810)
    assert found["unsigned_share"] == pytest.approx(40000 / 43210)
    assert found["spread_bp"] == pytest.approx(20)


@pytest.mark.parametrize(
    ("layout", "note"),
    [
        (("time,close,volume", "{ms},{p},0"), "zero throughout"),
        (("time,close,volume", "{ms},{p},{q}x"), "not numbers"),
        (("time,close,volume", "{ms},{p},{flow}"), "negative"),
        (("time,close,tick_volume,real_volume", "{ms},{p},{q},0"), "counts changes"),
        (("time,close,quote_asset_volume", "{ms},{p},{money}"), "in money"),
        (("time,close,volume", "{ms},{p},{rolling}"), "24 hours"),
        (("", "{t:%Y.%m.%d,%H:%M}," + OHLC + ",{q}"), ""),
        (("time,bid,ask,BidVolume,AskVolume", "{ms},{bid},{ask},{q},{q}"), ""),
        (("time,bid,ask,size", "{ms},{bid},{ask},{q}"), ""),
    ],
)
def test_what_is_not_volume_is_left_out(layout, note, bars, saved):
    path = saved(lines(layout, bars.assign(rolling=10**6 + bars.flow.cumsum())))
    prices = slob.read_prices(path)
    assert prices.volume is None
    assert prices.flow is None
    assert note in " ".join(prices.notes)
    np.testing.assert_array_equal(prices.prices, slob.read_prices(path, volume="none").prices)


def test_the_volume_in_coins_beats_that_in_money(bars, saved):
    layout = ("time,close,Volume ETH,Volume BTC", "{ms},{p},{money},{q}")
    assert slob.inspect(saved(lines(layout, bars)))["volume"] == bars.q.sum()


def test_a_running_total_is_taken_apart(bars):
    totals = bars.q.groupby(bars.t.dt.date).cumsum()
    found = slob.inspect(pd.DataFrame({"time": bars.t, "last": bars.p, "volume": totals}))
    assert found["volume"] == bars.q.sum()
    assert "running total" in found["notes"][0]


def test_a_repeated_bar_counts_once(bars, saved):
    twice = pd.concat([bars[:60], bars[50:]]).sort_values("t")
    assert_totals(slob.read_prices(saved(lines(BARS["sierra"], twice))), bars)


def test_one_damaged_size_is_named(trades, saved):
    frame = trades.astype({"q": object})
    rows = list(lines(("time,price,side,size", "{ms},{p},{side},{q}"), frame))
    rows[250] += "?"
    found = slob.inspect(saved(rows))
    assert found["volume"] == trades.q.sum() - trades.q[249]
    assert found["net_flow"] == trades.flow.sum() - trades.flow[249]
    assert "line 251" in found["notes"][0]


@pytest.mark.parametrize(
    "layout",
    [
        ("time,price,size,side", "{ms},{p},{q},{sold:d}"),
        ("time,close,volume,taker_buy_volume", "{ms},{p},{q},{money}"),
    ],
)
def test_doubtful_signs_are_not_used(layout, trades, saved):
    found = slob.inspect(saved(lines(layout, trades)))
    assert (found["volume"], found["net_flow"]) == (trades.q.sum(), None)
    assert found["notes"]


def test_reversed_signs_are_named(bars):
    frame = bars.assign(flow=-np.sign(bars.p.diff().fillna(0)) * bars.q)
    assert "--signs reversed" in slob.inspect(frame, flow="flow")["notes"][-1]
    mended = slob.read_prices(frame, flow="flow", signs="reversed")
    assert mended.flow[mended.volume > 0].tolist() == (-frame.flow).tolist()
    assert mended.signs == "flow, reversed"
    assert not any("reversed" in note for note in mended.notes)


def assert_same_trading(after, before):
    for name in ("prices", "volume", "flow", "unsigned_volume", "spreads"):
        np.testing.assert_array_equal(getattr(after, name), getattr(before, name), name)


def test_prepared_files_read_back_the_same(trades, saved, tmp_path):
    rows = list(lines(TRADES["databento"], trades))
    path = saved(row.replace(",T,B,", ",T,N,") if i % 7 == 0 else row for i, row in enumerate(rows))
    files = slob.prepare(path, out=tmp_path / "out", quiet=True)["files"]
    before = slob.read_prices(path)
    assert 0 < before.describe()["unsigned_share"] < 1
    assert_same_trading(slob.read_prices([each["file"] for each in files]), before)


def test_a_result_keeps_the_flow_and_resume_compares_it(trades, saved, tmp_path):
    path, out = saved(lines(TRADES["refinitiv"], trades)), tmp_path / "run.h5"
    job = {"model": "arma", "distance": "bbwm", "particles": 50, "max_simulations": 300}
    job |= {"seed": 1, "out": out, "quiet": True}
    slob.calibrate(path, **job)
    before = slob.read_prices(path)
    assert_same_trading(slob.read_prices(out), before)
    assert slob.inspect(out)["signs"] == before.signs
    slob.calibrate(path, resume=True, **job)
    with pytest.raises(slob.InputError, match="other data flow"):
        slob.calibrate(path, resume=True, flow="none", **job)


def test_a_model_gets_the_bar_that_each_return_ends_in(trades, saved):
    prices = slob.read_prices(saved(lines(TRADES["bybit"], trades)))
    inputs, second = prices.description().inputs, prices.session_starts[1]
    assert inputs["flow"].tolist() == [*prices.flow[1:second], *prices.flow[second + 1 :]]
    assert len(inputs["volume"]) == len(prices.returns)


def test_real_files_give_their_known_flow(market, tmp_path):
    expected = json.loads((market / "flow/expected.json").read_text())
    assert len(expected) >= 6
    for name, figures in expected.items():
        prices = slob.read_prices(market / "flow" / name)
        found = slob.inspect(prices)
        for key in ("bars", "sessions", "returns", "volume", "net_flow"):
            assert found[key] == pytest.approx(figures[key], rel=1e-9), (name, key)
        correlation = np.corrcoef(prices.description().inputs["flow"], prices.returns)[0, 1]
        assert correlation == pytest.approx(figures["flow_correlation"], rel=1e-6), name
        assert found["refusal"] is None, name
        done = slob.prepare(market / "flow" / name, by="symbol", out=tmp_path / name, quiet=True)
        assert_same_trading(slob.read_prices(done["files"][0]["file"]), prices)


def test_a_number_goes_to_a_model_that_has_a_parameter_called_volume(trades):
    @slob.model(sigma=(0.1, 1))
    def walk(rng, T, sigma, volume=1.0):
        return 100 + (sigma * volume)[:, None] * rng.random((len(sigma), T + 1))

    seen = observe(trades[["t", "p"]], Reading(volume=3), walk, {}, {})
    assert seen.problem.fixed["volume"] == 3


@pytest.mark.parametrize("total", [{}, {"volume": 10**5}])
def test_the_sizes_of_a_book_are_not_flow(total, bars):
    frame = pd.DataFrame({"time": bars.t, "mid": bars.p, "bid_volume": bars.q, "ask_volume": 7})
    prices = slob.read_prices(frame.assign(**total))
    assert prices.flow is None
    assert (prices.volume is None) == (not total)
    assert "sizes of quotes" in prices.notes[0]


@pytest.mark.parametrize(("price", "size"), [("last", "last_size"), ("price", "size")])
def test_a_trade_repeated_on_each_quote_is_not_volume(price, size, ticks, trades):
    last = trades.iloc[np.arange(len(trades)) // 3 * 3].reset_index()
    frame = ticks[["t", "bid", "ask"]].assign(**{price: last.p, size: last.q})
    found = slob.inspect(frame)
    assert (found["volume"], found["net_flow"]) == (None, None)
    assert f"--volume {size}" in found["notes"][0]
    assert slob.inspect(frame, volume=size)["volume"] == last.q.sum()


@pytest.mark.parametrize(
    "extra", [{"type": ["m", "l"] * 150}, {"type": "m"}, {"type": ["A", "B"] * 150}, {"level": 1}]
)
def test_other_columns_leave_trades_as_they_are(extra, trades):
    frame = trades[["t", "p", "q"]].assign(side=np.where(trades.flow > 0, "b", "s"), **extra)
    assert_totals(slob.read_prices(frame), trades)


def test_trades_may_have_no_size(trades):
    some = trades.copy()
    some.loc[::10, ["q", "flow"]] = 0
    frame = some[["t", "p", "q"]].assign(side=np.where(trades.flow > 0, "buy", "sell"))
    assert_totals(slob.read_prices(frame), some)


@pytest.mark.parametrize("order", [1, -1])
def test_a_side_that_prices_move_against_gives_no_flow(order, trades):
    bounced = trades.p + 0.1 * np.sign(trades.flow)
    frame = trades[["t", "q"]].assign(p=bounced, side=np.where(trades.flow > 0, "sell", "buy"))
    found = slob.inspect(frame[::order])
    assert (found["volume"], found["net_flow"]) == (trades.q.sum(), None)
    assert "--maker-side side" in " ".join(found["notes"])
    assert_totals(slob.read_prices(frame, maker_side="side"), trades)
    assert slob.inspect(frame, taker_side="side")["net_flow"] == -trades.flow.sum()
    with pytest.raises(slob.InputError, match="order book updates"):
        slob.read_prices(frame.assign(q=[0, 1, 2] * 100))


def test_a_size_beats_its_running_total(trades, saved):
    layout = ("time,price,volume,last_qty,side", "{ms},{p},{total},{q},{side}")
    path = saved(lines(layout, trades.assign(total=trades.q.cumsum())))
    assert_totals(slob.read_prices(path), trades)


def test_thousands_millions_and_billions(saved):
    cells = ["82.7M", "1.5K", "2B", "40"]
    rows = [f"2024-01-0{i + 1},10.{i},{cell}" for i, cell in enumerate(cells)]
    prices = slob.read_prices(saved(["Date,Price,Vol.", *rows]))
    assert prices.volume.tolist() == [82_700_000, 1500, 2 * 10**9, 40]


@pytest.mark.parametrize("options", [{}, {"price": "price"}])
def test_32nds_are_always_noted(options, saved):
    path = saved(["time,price", *(f"2024-03-08 09:3{i},11'1{i}0" for i in range(9))])
    assert "32nds" in slob.read_prices(path, **options).notes[0]
    assert slob.read_prices(path, decimal="point").prices[0] == 11_100


def test_coinbases_columns_need_an_option(trades, saved):
    path = saved(lines(("time,trade_id,price,size,side", "{ms},{id},{p},{q},{other}"), trades))
    prices = slob.read_prices(path)
    assert prices.flow is None
    assert "--maker-side side" in prices.notes[0]
    assert_totals(slob.read_prices(path, maker_side="side"), trades)
