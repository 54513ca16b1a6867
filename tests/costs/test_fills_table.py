import numpy as np
import pandas as pd
import pytest

from slob.costs.fills import read_fills
from slob.costs.market import Market
from slob.errors import InputError
from slob.timeunits import HOUR, MINUTE

MARKET = Market(50, 0.02, 1e6, 390 * MINUTE)
START = ["2024-03-07 10:00", "2024-03-08 15:00"]


def read_text(tmp_path, text):
    (tmp_path / "fills.csv").write_text(text.replace("|", "\n") + "\n")
    return read_fills(tmp_path / "fills.csv", MARKET)


def check(fills):
    assert fills.size.tolist() == [1000, 2500]
    assert fills.days * 390 == pytest.approx([10, 90])
    assert fills.slippage == pytest.approx([4e-4, -2e-4])


@pytest.mark.parametrize(
    "text",
    [
        "size,duration,slippage_bp|1000,10min,4|2500,1.5h,-2",
        "Quantity,Side,Duration (min),Slippage (bps)|1000,Buy,10,4|2500,SELL,90,-2|Total,,,",
        "qty,seconds,cost %|1000,600,0.04|0,,|-2500,5400,-0.02",
        "OrderQty,FilledQty,duration,ArrivalPx,AvgPx|9,1000,0:10:00,50,50.02|9,-2500,1:30:00,50,50.01",
        "size;side;minutes;arrival;average price|1000;B;10;50,00;50,02|2500;S;90;50,00;50,01",
        "size,minutes,mid_at_start,price_paid|1000,10,50,50.02|-2500,90,50,50.01",
        "size,minutes,Price at Arrival,vwap,Fill VWAP|1000,10,50,51,50.02|-2500,90,50,51,50.01",
        "date,start,end,shares,is_bps|2024-03-07,10:00,10:10,1000,4|2024-03-08,14:00,15:30,2500,-2",
        f"start_time,end_time,size,cost_bp|{START[0]},2024-03-07 10:10,1000,4"
        f"|{START[1]},2024-03-11 10:00,2500,-2",
        "start_date,start_time,end_date,end_time,size,cost_bp|2024-03-07,10:00,2024-03-07,10:10,1000,4"
        "|2024-03-07,15:00,2024-03-08,10:00,2500,-2",
    ],
)
def test_the_same_orders_are_read_from_many_layouts(tmp_path, text):
    check(read_text(tmp_path, text))


@pytest.mark.parametrize("kind", ["frame", "parquet", "excel"])
def test_typed_columns_are_read(tmp_path, kind):
    start = pd.to_datetime(START)
    duration = pd.to_timedelta([10, 90], "min")
    frame = pd.DataFrame({"size": [1000, 2500], "side": [1.0, -1.0], "slippage_bp": [4, -2]})
    source = frame.assign(start=start, end=start + duration)
    if kind == "frame":
        check(read_fills(frame.assign(duration=duration), MARKET))
    else:
        path = tmp_path / {"parquet": "fills.parquet", "excel": "fills.xlsx"}[kind]
        getattr(source, f"to_{kind}")(path)
        source = path
    check(read_fills(source, MARKET))


def test_a_market_that_never_closes_has_no_nights():
    coin = Market(50, 0.02, 1e6, 24 * HOUR, days_a_week=7)
    frame = pd.DataFrame({"start": START, "end": "2024-03-11 03:00", "size": 1, "cost_bp": 1})
    np.testing.assert_allclose(read_fills(frame, coin).days, [89 / 24, 2.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,duration,cost_bp|5,10,4|6,20,3", "bare numbers"),
        ("size,duration,cost_bp|5,1h,4|6,1h,3|6,20,3", "line 4: duration is '20'"),
        ("size,minutes,cost_bp|5,10,4|6,0,3", "line 3.*above zero"),
        ("size,minutes,slippage|5,10,4|6,20,3", "names no unit"),
        ("size,minutes,cost_bp|5,10,4|6,20,", "line 3.*not a number"),
        ("size,minutes,arrival,avg_price|5,10,50,51|6,20,50,51", "no sides"),
        ("size,side,minutes,arrival,avg_price|5,B,10,50,51|6,S,20,50,5100", "near the arrival"),
        ("size,side,minutes,cost_bp|5,B,10,4|-6,B,20,3", "a volume to buy"),
        ("symbol,size,minutes,cost_bp|A,5,10,4|B,6,20,3", "2 instruments"),
        ("size,start,end,cost_bp|5,10:00,09:00,4|6,10:00,11:00,3", "later than"),
        ("size,start,end,cost_bp|5,2024-03-07,2024-03-08,4", "a time such as"),
        ("size,start,end,cost_bp|5,01/02/2024 15:00,02/02/2024 10:00,4", "year first"),
        ("notional,minutes,cost_bp|5,10,4|6,20,3", "sizes.*notional, minutes and cost_bp"),
        ("size,cost_bp|5,4|6,3", "durations"),
        ("size,minutes,pnl_bp|5,10,4|6,20,3", "slippage"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path, text)
