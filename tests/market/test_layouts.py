"""Made-up numbers in each vendor's real layout."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

import slob

ISO = "{t:%Y-%m-%d %H:%M:%S.%f}"
OHLC = "{o},{h},{l},{p}"
MBP = (
    "ts_recv,ts_event,rtype,publisher_id,instrument_id,action,side,depth,price,size,flags,"
    "ts_in_delta,sequence,bid_px_00,ask_px_00,bid_sz_00,ask_sz_00,bid_ct_00,ask_ct_00,symbol"
)
# Name: the header, and a row.
QUOTES = {
    "metatrader 5": (
        "<DATE>\t<TIME>\t<BID>\t<ASK>\t<LAST>\t<VOLUME>\t<FLAGS>",
        "{t:%Y.%m.%d\t%H:%M:%S}.{f}\t{bid}\t{ask}\t\t\t6",
    ),
    "metatrader 5, no header": ("", "{t:%Y.%m.%d %H:%M:%S}.{f},{bid},{ask},0.0,0,6"),
    "dukascopy": (
        "Local time,Ask,Bid,AskVolume,BidVolume",
        "{t:%d.%m.%Y %H:%M:%S}.{f} GMT+0300,{ask},{bid},1.5,2.25",
    ),
    "dukascopy, jforex": (
        "Time (EET),Ask,Bid,AskVolume,BidVolume ",
        "{t:%Y.%m.%d %H:%M:%S}.{f},{ask},{bid},1.5,2.25",
    ),
    "dukascopy, node": ("timestamp,askPrice,bidPrice", "{ms},{ask},{bid}"),
    "tickstory": (
        "Timestamp,Bid price,Ask price,Bid volume,Ask volume",
        "{t:%Y%m%d %H:%M:%S}:{f},{bid},{ask},1.5,2.25",
    ),
    "histdata": ("", "{t:%Y%m%d %H%M%S}{f},{bid},{ask},0"),
    "truefx": ("", "EUR/USD,{t:%Y%m%d %H:%M:%S}.{f},{bid},{ask}"),
    "taq": (
        "DATE,TIME_M,EX,BID,BIDSIZ,ASK,ASKSIZ,QU_COND,QU_SEQNUM,NATBBO_IND,SYM_ROOT,SYM_SUFFIX",
        "{t:%Y%m%d},{t.hour}:{t:%M:%S.%f}000,K,{bid},1,{ask},2,R,{i},G,XYZ,",
    ),
    "taq, best quotes": (
        "DATE,TIME_M,EX,BID,ASK,BEST_BIDEX,BEST_BID,BEST_BIDSIZ,BEST_ASK,SYM_ROOT,SYM_SUFFIX",
        "{t:%d%b%Y},{t.hour}:{t:%M:%S.%f},{venue},{l},{h},N,{bid},3,{ask},XYZ,",
    ),
    "taq, monthly": (
        "SYMBOL,DATE,TIME,BID,OFR,BIDSIZ,OFRSIZ,MODE",
        "XYZ,{t:%m/%d/%Y},{t.hour}:{t:%M:%S},{bid},{ask},1,2,12",
    ),
    "databento": (
        MBP,
        "{us}123,{us}000,1,2,38,A,B,0,{p_e9},5,130,165000,{i},{bid_e9},{ask_e9},3,4,1,1,XYZ",
    ),
    "databento, pretty": (
        MBP,
        f"{ISO}123+00:00,{ISO}+00:00,1,2,38,T,B,0,{{p}},5,0,165,{{i}},{{bid}},{{ask}},3,4,1,1,XYZ",
    ),
    "binance book ticker": (
        "update_id,best_bid_price,best_bid_qty,best_ask_price,best_ask_qty,transaction_time,"
        "event_time",
        "{id},{bid},1.5,{ask},2.5,{ms},{ms}",
    ),
    "tardis": (
        "exchange,symbol,timestamp,local_timestamp,ask_amount,ask_price,bid_price,bid_amount",
        "deribit,BTC-PERPETUAL,{us},{us},10,{ask},{bid},20",
    ),
    "refinitiv depth": (
        "#RIC,Domain,Date-Time,Type,L1-BidPrice,L1-BidSize,L1-AskPrice,L1-AskSize,L2-BidPrice,"
        "L2-AskPrice",
        "XYZ.J,Market Price,{t:%Y-%m-%dT%H:%M:%S.%f}000+02,Normalized LL2,{bid},1,{ask},2,{l},{h}",
    ),
    "kibot": ("", "{t:%m/%d/%Y,%H:%M:%S},{p},{bid},{ask},100"),
}
TRADES = {
    "binance": ("", "{id},{p},0.015,18.51,{ms},True,True"),
    "binance, microseconds": ("", "{id},{p},0.015,18.51,{us},False,True"),
    "binance, aggregated": ("", "{id},{p},0.015,{id},{id},{us},False,True"),
    "binance futures": (
        "id,price,qty,quote_qty,time,is_buyer_maker",
        "{id},{p},0.015,18.51,{ms},true",
    ),
    "binance futures, aggregated": (
        "agg_trade_id,price,quantity,first_trade_id,last_trade_id,transact_time,is_buyer_maker",
        "{id},{p},0.015,{id},{id},{ms},true",
    ),
    "kraken": ("", "{s},{p},0.015"),
    "bybit": ("timestamp,symbol,side,size,price,tickDirection", "{s}.{f},BTCUSD,Buy,1,{p},Plus"),
    "bitmex": ("timestamp,symbol,side,size,price", "{t:%Y-%m-%dD%H:%M:%S.%f}000,XBTUSD,Buy,1,{p}"),
    "taq": (
        "DATE,TIME_M,EX,SYM_ROOT,SYM_SUFFIX,TR_SCOND,SIZE,PRICE,TR_CORR",
        "{t:%Y-%m-%d},{t.hour}:{t:%M:%S.%f}000,N,XYZ,,@ TI,200,{p},00",
    ),
    "finam": (
        "<TICKER>,<PER>,<DATE>,<TIME>,<LAST>,<VOL>",
        "SBER,0,{t:%Y%m%d,%H%M%S},{p},10",
    ),
    "clock as digits": ("Date,Time,Price", "{t:%Y%m%d},{t:%H%M%S}{f},{p}"),
    "ninjatrader": ("", "{t:%Y%m%d %H%M%S %f}0;{p};3"),
    "spreadsheet": ("Time,Price", '{t.month}/{t.day}/{t:%Y %I:%M:%S %p},"${p:,.2f}"'),
}
BARS = {
    "metatrader 5": (
        "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>",
        "{t:%Y.%m.%d\t%H:%M:%S}\t{o}\t{h}\t{l}\t{p}\t31\t0\t4",
    ),
    "metatrader 5, no header": ("", "{t:%Y.%m.%d %H:%M}," + OHLC + ",31,0"),
    "metatrader 4": ("", "{t:%Y.%m.%d,%H:%M}," + OHLC + ",31"),
    "histdata": ("", "{t:%Y%m%d %H%M%S};{o};{h};{l};{p};0"),
    "dukascopy": (
        "Local time,Open,High,Low,Close,Volume",
        "{t:%d.%m.%Y %H:%M:%S}.000 GMT-0500," + OHLC + ",12.5",
    ),
    "tradingview": ("time,open,high,low,close,MA,Volume,Volume MA", "{s}," + OHLC + ",NaN,5,NaN"),
    "tradingview, iso": (
        "time,open,high,low,close,Plot,Plot",
        "{t:%Y-%m-%dT%H:%M:%S}+05:30," + OHLC + ",{l},{h}",
    ),
    "binance": ("", "{us}," + OHLC + ",12.5,{us},15425.1,{i},6.1,7527.4,0"),
    "binance futures": (
        "open_time,open,high,low,close,volume,close_time,quote_volume,count,ignore",
        "{ms}," + OHLC + ",12.5,{ms},15425.1,{i},0",
    ),
    "cryptodatadownload": (
        "https://www.CryptoDataDownload.com\nunix,date,symbol,open,high,low,close,Volume BTC",
        "{s},{t:%Y-%m-%d %H:%M:%S},BTC/USD," + OHLC + ",1.5",
    ),
    "stooq": (
        "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>",
        "XYZ.US,1,{t:%Y%m%d,%H%M%S}," + OHLC + ",100,0",
    ),
    "databento": (
        "ts_event,rtype,publisher_id,instrument_id,open,high,low,close,volume,symbol",
        "{us}000,33,1,38,{p_e9},{ask_e9},{p_e9},{p_e9},100,ESH4",
    ),
    "polygon": (
        "ticker,volume,open,close,high,low,window_start,transactions",
        "XYZ,100,{o},{p},{h},{l},{us}000,7",
    ),
    "interactive brokers": (
        ",date,open,high,low,close,volume,average,barCount",
        "{i},{t:%Y%m%d  %H:%M:%S} US/Eastern," + OHLC + ",100,{o},7",
    ),
    "barchart": (
        "Time,Open,High,Low,Last,Change,%Chg,Volume",
        '"{t:%m/%d/%Y %H:%M}",' + OHLC + ",0.25,+0.01%,100",
    ),
    "pandas series": (",0", "{t:%Y-%m-%d %H:%M:%S},{p}"),
}
DAILY = {
    "yahoo": ("Date,Open,High,Low,Close,Adj Close,Volume", "{t:%Y-%m-%d}," + OHLC + ",{l},100"),
    "yfinance": (
        "Price,Adj Close,Close,High,Low,Open,Volume\nTicker,XYZ,XYZ,XYZ,XYZ,XYZ,XYZ\nDate,,,,,,",
        "{t:%Y-%m-%d},{l},{p},{h},{l},{o},100",
    ),
    "yfinance history": (
        "Date,Open,High,Low,Close,Volume,Dividends,Stock Splits",
        "{t:%Y-%m-%d} 00:00:00-05:00," + OHLC + ",100,0.0,0.0",
    ),
    "stooq": (
        "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>",
        "XYZ.US,D,{t:%Y%m%d},000000," + OHLC + ",100,0",
    ),
    "stooq, polish": (
        "Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie,Wolumen",
        "{t:%Y-%m-%d}," + OHLC + ",100",
    ),
    "nasdaq": ("Date,Close/Last,Volume,Open,High,Low", "{t:%m/%d/%Y},${p},100,${o},${h},${l}"),
    "investing.com": (
        '\ufeff"Date","Price","Open","High","Low","Vol.","Change %"',
        '"{t:%m/%d/%Y}","{p:,.2f}","{o:,.2f}","{h:,.2f}","{l:,.2f}","1.2M","-0.31%"',
    ),
    "investing.com, older": (
        '"Date","Price","Open","Vol.","Change %"',
        '"{t:%b %d, %Y}","{p:,.2f}","{o:,.2f}","-","0.31%"',
    ),
    "investing.com, german": (
        '"Datum","Zuletzt","Eröffn.","Vol.","+/- %"',
        '"{t:%d.%m.%Y}","{german}","{german}","1,2M","0,31%"',
    ),
    "fred": ("observation_date,SP500", "{t:%Y-%m-%d},{p}"),
    "nse": (
        '"Date ","series ","OPEN ","PREV. CLOSE ","ltp ","close ","vwap "',
        '"{t:%d-%b-%Y}","EQ","{o:,.2f}","{l:,.2f}","{h:,.2f}","{p:,.2f}","{o:,.2f}"',
    ),
}


def lines(layout, frame):
    header, row = layout
    if header:
        yield header
    for i, each in enumerate(frame.to_dict("records")):
        p, us = each["p"], each["t"].value // 1000
        times = {"us": us, "ms": us // 1000, "s": us // 10**6, "f": f"{us // 1000 % 1000:03}"}
        others = {"o": round(p + 0.1, 2), "h": round(p + 0.5, 2), "l": round(p - 0.5, 2)}
        quotes = {"bid": p, "ask": round(p + 0.04, 2), "p": p}
        others |= {f"{name}_e9": round(value * 100) * 10**7 for name, value in quotes.items()}
        others["german"] = f"{p:,.2f}".translate(str.maketrans(",.", ".,"))
        others |= {"i": i, "id": 3_400_000_000 + i, "venue": "NKP"[i % 3]}
        yield row.format(**each | times | others | quotes)


@pytest.fixture(scope="module")
def minutes(ticks, by_pandas):
    return pd.concat(by_pandas(ticks.t, ticks.p)).rename_axis("t").reset_index(name="p")


@pytest.fixture(scope="module")
def days(ticks):
    return pd.DataFrame({"t": pd.bdate_range("2023-12-01", periods=60), "p": ticks.p[:60]})


@pytest.mark.parametrize("vendor", QUOTES)
def test_quotes(vendor, ticks, saved, by_pandas, assert_bars):
    prices = slob.read_prices(saved(lines(QUOTES[vendor], ticks)))
    assert_bars(prices, by_pandas(ticks.t, (ticks.bid + ticks.ask) / 2))


@pytest.mark.parametrize("vendor", TRADES)
def test_trades(vendor, ticks, saved, by_pandas, assert_bars):
    assert_bars(slob.read_prices(saved(lines(TRADES[vendor], ticks))), by_pandas(ticks.t, ticks.p))


@pytest.mark.parametrize("vendor", BARS)
def test_bars(vendor, minutes, saved, by_pandas, assert_bars):
    prices = slob.read_prices(saved(lines(BARS[vendor], minutes)))
    assert_bars(prices, by_pandas(minutes.t, minutes.p))


@pytest.mark.parametrize("vendor", DAILY)
def test_daily_bars_are_one_session(vendor, days, saved, assert_bars):
    newest_first = vendor.startswith(("nasdaq", "investing", "nse"))
    prices = slob.read_prices(saved(lines(DAILY[vendor], days[:: -1 if newest_first else 1])))
    assert_bars(prices, [days.set_index("t").p])


@pytest.mark.parametrize("by_ticker", [False, True])
def test_yfinance_with_several_tickers(by_ticker, days, tmp_path):
    close = days.set_index("t").p.rename_axis("Date")
    scales = {"Close": 1, "High": 1.01, "Volume": 100}
    columns = {(f, t): close * k * n for f, k in scales.items() for t, n in (("AA", 1), ("BB", 2))}
    frame = pd.DataFrame(columns).rename_axis(columns=["Price", "Ticker"])
    frame.loc[frame.index[:5], (slice(None), "BB")] = np.nan  # listed later
    frame = frame.swaplevel(axis=1).sort_index(axis=1) if by_ticker else frame
    frame.to_csv(tmp_path / "both.csv")
    frame.to_parquet(tmp_path / "both.parquet")
    for data in (frame, tmp_path / "both.csv", tmp_path / "both.parquet"):
        with pytest.raises(slob.InputError, match=r"AA, BB.*--symbol"):
            slob.read_prices(data)
        np.testing.assert_allclose(slob.read_prices(data, symbol="bb").prices, 2 * close[5:])


def test_lobster_with_deeper_levels(ticks, saved, by_pandas, assert_bars):
    day = ticks[:150]
    seconds = (day.t - day.t.dt.normalize()).dt.total_seconds()
    name = "XYZ_2024-03-14_34200000_57600000_{}_2.csv"
    messages = saved((f"{s:.9f},1,11885113,21,12340000,1" for s in seconds), name.format("message"))
    levels = zip((day.ask * 1e4).round().astype(int), (day.bid * 1e4).round(), strict=True)
    rows = (f"{ask},100,{bid:.0f},18,9999999999,0,{bid - 100:.0f},5" for ask, bid in levels)
    book = saved(rows, name.format("orderbook"))
    archive = book.with_name("sample.zip")
    with zipfile.ZipFile(archive, "w") as packed:
        packed.write(messages, messages.name)
        packed.write(book, book.name)
        packed.writestr("LOBSTER_SampleFiles_ReadMe.txt", "Some notes, 2013")
    for data in (messages, book, [messages, book], archive):
        assert_bars(slob.read_prices(data), by_pandas(day.t, (day.bid + day.ask) / 2))
    messages.unlink()
    with pytest.raises(slob.InputError, match="half of a LOBSTER pair"):
        slob.read_prices(book)


@pytest.mark.parametrize("ending", ["csv.gz", "csv.bz2", "zip", "parquet", "xlsx", "txt"])
def test_containers(ending, ticks, tmp_path, by_pandas, assert_bars):
    frame, path = ticks.set_index("t").drop(columns="p"), tmp_path / f"quotes.{ending}"
    {"parquet": frame.to_parquet, "xlsx": frame.to_excel}.get(ending, frame.to_csv)(path)
    assert_bars(slob.read_prices(path), by_pandas(ticks.t, frame.mean(axis=1)))


def test_a_truncated_archive_is_refused(ticks, tmp_path):
    path = tmp_path / "quotes.csv.gz"
    path.write_bytes(gzip.compress(ticks.to_csv().encode())[:-200])
    with pytest.raises(slob.InputError, match="Cannot read"):
        slob.read_prices(path)
