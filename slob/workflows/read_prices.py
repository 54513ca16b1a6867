"""`slob.read_prices`: market data, or the prices in one of slob's own result files."""

from typing import Any

from slob.jobs.observation import read_series
from slob.market.options import reading_from
from slob.series import Prices


def read_prices(data: Any, **options: Any) -> Prices:
    """Read market data as a series of bars, divided into trading sessions.

    A bar is a fixed interval of time, and its price is the last one within it: the mid of the
    bid and the ask where the data has both. The columns, the format of the times and the decimal
    mark are worked out from the data, so most files need no options.

    Parameters
    ----------
    data : path, list of paths, array, Series, DataFrame or Prices
        Quotes, trades or bars. A file may be text such as CSV (compressed or not), a zip archive,
        Parquet, Excel or one of slob's results. Several files are joined in time order.
    **options
        Any of the following. A column is given by its name, or by its number counted from 1.

        bar : str
            The length of a bar, such as "10s", "5min" or "1d". The default is a minute, or the
            data's own spacing if that is longer.
        start, end : str
            The span to use, as dates such as "2024-01-31" or times such as "2024-01-31 09:30".
            A date as `end` is included, and a time is not.
        hours : str
            The trading hours, such as "09:30-16:00" or "09:00-11:30,12:30-15:00".
        halts : {"split", "fill"}
            Whether a gap of over 45 minutes in busy trading, such as a lunch break, starts a
            session (the default), or is filled with bars that repeat the last price.
        timezone : str
            The exchange's time zone, such as "America/New_York".
        time : str
            The column of times; "DATE,TIME" for two columns; or "none" to make each row a bar.
        price, bid, ask : str
            The column of prices, or the columns of bids and asks.
        volume : str
            The column of volumes or of trades' sizes, or "none" to read no volume.
        flow, taker_side, maker_side : str
            The column that signs the volume: buys less sells, or the side of the order that took
            liquidity, or that of the resting order. The flow "none" leaves the volume unsigned.
        signs : {"kept", "reversed"}
            With "reversed", what the file shows as buys are sells, and its sells are buys.
        rows : {"valid", "all"}
            With "all", cancelled trades are kept, and updates to an order book are not refused.
        symbol, venue : str
            The instrument and the venue to use, where there are several. The venue "all" pools
            the venues.
        day_first : bool
            Whether 01/02/2024 is 1 February, where the file does not show it.
        decimal : {"point", "comma"}
            The decimal mark, where the file does not show it.
        spikes : {"refuse", "drop", "keep"}
            What to do with a price that leaps far and comes straight back, and with a lasting jump
            such as a split. By default they are listed in the result, and `calibrate` refuses the
            series. "drop" leaves out a spike, and starts a session at a jump.

    Returns
    -------
    Prices
        The bars, with their `prices`, `returns`, `times`, `session_starts` and `tick`; and with
        their `volume`, `flow` (buys less sells) and `spreads`, where the data has them.

    Raises
    ------
    InputError
        If the data is damaged or ambiguous. The message names the row, or the option that
        settles the doubt.

    Examples
    --------
    >>> import pandas as pd
    >>> import slob
    >>> times = ["2024-03-08 09:30:10", "2024-03-08 09:30:50", "2024-03-08 09:32:05"]
    >>> quotes = pd.DataFrame({"time": times, "bid": [99, 100, 102], "ask": [100, 101, 103]})
    >>> slob.read_prices(quotes).prices.tolist()  # 09:31 has no quote, so it repeats 09:30
    [100.5, 100.5, 102.5]
    """
    return read_series(data, reading_from(options))
