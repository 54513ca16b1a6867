"""The observed series, in the forms in which slob's packages exchange it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from slob.arrays import Floats, Integers
from slob.tick_size import tick_size
from slob.timeunits import format_duration, format_times
from slob.words import counted

BASIS_POINTS = 1e4  # in a return of 1
# An entry of `Prices.recorded` with this prefix names the model that simulated the prices.
MADE_BY, OWN_MODEL = "made_by_", "own_model"
# The column in which slob's CSV files keep each entry of `Prices.recorded`.
RECORDED_COLUMNS = {
    "dx": "dx",
    **{n: f"slob_{n}" for n in ("log", "centred", "bounce", "stale", "tick", "bars_an_hour")},
    **{MADE_BY + n: MADE_BY + n for n in ("lob", "slob", "svlob", "flob", "arma", OWN_MODEL)},
}


@dataclass(frozen=True)
class DataDescription:
    """All that a model may know of the data that it is fitted to."""

    length: int  # the number of returns
    first_price: float
    scale: float  # the mean absolute change of the price from one bar to the next
    tick: float  # the step to which prices are rounded, or 0 if there is none
    zeros: float = 0.0  # the share of the returns that are zero
    # Observed series that drive a model and are not simulated, each with a value for every return.
    # They are the "volume" and the "flow" of the bar that it ends in, where the data has them.
    inputs: Mapping[str, Floats] = field(default_factory=dict)
    returns: Floats = field(default_factory=lambda: np.zeros(0), compare=False)  # the log returns
    bar: int | None = None  # the length of a bar in nanoseconds, if the bars have one
    held_out: int = 0  # how many of the last returns are not fitted

    @property
    def fitted(self) -> int:
        """How many of the first returns are fitted."""
        return self.length - self.held_out


class PricesSummary(TypedDict):
    """What `Prices.describe` returns. A figure that the series is too short for is None."""

    source: str
    symbol: str | None
    columns: list[str]  # the columns that were used, each as "role: name in the file"
    start: str | None  # the time of the first bar, in ISO 8601
    end: str | None  # the time of the last bar
    bar: str | None  # the length of a bar, such as "1min"
    bars: int
    sessions: int
    returns: int
    filled_bars: int
    dropped_rows: int
    dropped_because: list[str]  # each as "reason: count"
    spikes: list[str]
    jumps: list[str]
    notes: list[str]
    first: float  # the first bar's price
    last: float  # the last bar's price
    tick: float
    volume: float | None  # the total of all the bars
    net_flow: float | None  # the total of buys less sells
    signs: str | None  # where the flow's signs came from
    unsigned_share: float | None  # the share of the volume that has no sign, from 0 to 1
    spread_bp: float | None  # the mean of the bars' closing spreads, in basis points
    std: float | None  # the standard deviation of the log returns
    kurtosis: float | None  # their excess kurtosis


@dataclass(frozen=True, eq=False)
class Prices:
    """A series of prices in bars and sessions, with an account of how it was read.

    A bar is a fixed interval of time, and its price is the last one within it. A session is an
    unbroken stretch of trading, such as one day on a stock exchange. `slob.read_prices` returns
    this class, and every function that takes market data accepts it.

    Attributes
    ----------
    prices : ndarray of float
        The price of each bar.
    session_starts : ndarray of int
        The index of each session's first bar.
    times : ndarray of datetime64, or None
        The start of each bar on the exchange's clock, if the data has times.
    recorded : dict
        Settings that slob wrote into the file, such as a simulation's `dx` and its model.
    source, symbol : str
        Where the data came from, and its instrument (None if it names none).
    utc_offsets : ndarray of int, or None
        The minutes by which each of `times` is ahead of UTC, if known.
    bar : int or None
        The length of a bar in nanoseconds, or None if each row of the data is a bar.
    columns : dict
        The file's name for each column that was used, by role, such as "time" or "bid".
    filled_bars : int
        How many bars had no price of their own, and repeat the one before.
    dropped_rows : dict
        How many rows were left out, for each reason.
    spikes : tuple of str
        The place and price of each spike: a price that leaps far and comes straight back.
    jumps : tuple of str
        The place, time and size of each lasting jump that looks like a split or a roll.
    spike_action : {"refuse", "drop", "keep"}
        What the user chose to do about spikes and lasting jumps.
    notes : tuple of str
        Choices that the reader made, which the user may want to check.
    files : tuple of Path
        The files that were read. No job writes over them.
    volume : ndarray of float, or None
        The amount traded in each bar, in the file's own units, if the data has volume.
    flow : ndarray of float, or None
        Buys less sells in each bar, by the side that took liquidity, if the volume has signs.
    unsigned_volume : ndarray of float, or None
        The part of each bar's volume whose side is unknown, if there is a `flow`.
    signs : str or None
        Where the signs of the `flow` came from, in words.
    spreads : ndarray of float, or None
        The ask less the bid at the close of each bar, in basis points of the mid.

    Examples
    --------
    >>> import slob
    >>> data = slob.read_prices([100.0, 100.5, 100.25, 100.5])
    >>> data.changes.tolist(), data.tick
    ([0.5, -0.25, 0.25], 0.25)
    """

    prices: Floats
    session_starts: Integers = field(default_factory=lambda: np.zeros(1, np.int64))
    times: NDArray[np.datetime64] | None = None
    recorded: dict[str, float] = field(default_factory=dict)
    source: str = "prices"
    symbol: str | None = None
    utc_offsets: Integers | None = None
    bar: int | None = None
    columns: dict[str, str] = field(default_factory=dict)
    filled_bars: int = 0
    dropped_rows: dict[str, int] = field(default_factory=dict)
    spikes: tuple[str, ...] = ()
    jumps: tuple[str, ...] = ()
    spike_action: str = "refuse"
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    volume: Floats | None = None
    flow: Floats | None = None
    unsigned_volume: Floats | None = None
    signs: str | None = None
    spreads: Floats | None = None

    def __len__(self) -> int:
        return len(self.prices)

    def __repr__(self) -> str:
        return f"<Prices {self.headline()}>"

    @cached_property
    def returns(self) -> Floats:
        """The log returns from each bar to the next, leaving out those between two sessions."""
        return self._differences(np.log(self.prices))

    @cached_property
    def changes(self) -> Floats:
        """The price changes from each bar to the next, leaving out those between two sessions."""
        return self._differences(self.prices)

    @cached_property
    def tick(self) -> float:
        """The largest step of which nearly all changes are multiples, or 0 if there is none."""
        return tick_size(self.prices, self.changes)

    def by_return(self, values: Floats) -> Floats:
        """Pick out, for each return, the value of the bar that it ends in.

        Parameters
        ----------
        values : ndarray of float
            A value for each bar, such as `volume` or `flow`.

        Returns
        -------
        ndarray of float
            The values of all the bars but each session's first.

        Examples
        --------
        >>> import pandas as pd
        >>> import slob
        >>> data = slob.read_prices(pd.DataFrame({"close": [9.0, 9.5, 9.2], "volume": [5, 7, 2]}))
        >>> data.by_return(data.volume).tolist()
        [7.0, 2.0]
        """
        return np.delete(values, self.session_starts)

    def description(self, log_scale: float = 0.0) -> DataDescription:
        """Collect what a model may know of this series when it is fitted to it.

        Parameters
        ----------
        log_scale : float
            If it is not zero, the change and the tick are those of the log price times this
            number. A tick is then taken at the geometric mean of the prices.

        Returns
        -------
        DataDescription
            The log returns and their number, the length of a bar, the first price, the mean
            absolute change, the tick and the share of zero returns; and in `inputs`, each return's
            "volume" and "flow", if it has them.

        Examples
        --------
        >>> import slob
        >>> slob.read_prices([100.0, 100.5, 100.25]).description().scale
        0.375
        """
        inputs = {"volume": self.volume, "flow": self.flow}
        changes, tick = self.changes, self.tick
        if log_scale:
            changes = log_scale * self.returns
            tick *= log_scale / float(np.exp(np.log(self.prices).mean()))
        return DataDescription(
            length=len(self.returns),
            first_price=float(self.prices[0]),
            scale=float(np.mean(np.abs(changes))),
            tick=tick,
            zeros=float(np.mean(changes == 0)),
            inputs={name: self.by_return(x) for name, x in inputs.items() if x is not None},
            returns=self.returns,
            bar=self.bar,
        )

    def describe(self) -> PricesSummary:
        """Summarise the series and how it was read, in a form that is ready for JSON.

        Returns
        -------
        PricesSummary
            A dict with the keys of `slob.inspect`, except `facts` and `refusal`.

        Examples
        --------
        >>> import slob
        >>> slob.read_prices([100.0, 100.5, 100.25]).describe()["returns"]
        2
        """
        returns = self.returns
        squares = (returns - returns.mean()) ** 2 if len(returns) > 1 else np.zeros(1)
        start, end = self._span() or (None, None)
        return {
            "source": self.source,
            "symbol": self.symbol,
            "columns": [f"{role}: {name}" for role, name in self.columns.items()],
            "start": start,
            "end": end,
            "bar": format_duration(self.bar) if self.bar else None,
            "bars": len(self),
            "sessions": len(self.session_starts),
            "returns": len(returns),
            "filled_bars": self.filled_bars,
            "dropped_rows": sum(self.dropped_rows.values()),
            "dropped_because": [f"{why}: {count:,}" for why, count in self.dropped_rows.items()],
            "spikes": list(self.spikes),
            "jumps": list(self.jumps),
            "notes": list(self.notes),
            "first": float(self.prices[0]),
            "last": float(self.prices[-1]),
            "tick": self.tick,
            "volume": None if self.volume is None else float(self.volume.sum()),
            "net_flow": None if self.flow is None else float(self.flow.sum()),
            "signs": self.signs,
            "unsigned_share": self._unsigned_share(),
            "spread_bp": None if self.spreads is None else float(self.spreads.mean()),
            "std": float(returns.std(ddof=1)) if len(returns) > 1 else None,
            "kurtosis": float(np.mean((squares / squares.mean()) ** 2) - 3)
            if squares.any()
            else None,
        }

    def headline(self) -> str:
        """Describe the series briefly, as the commands do before they start.

        Returns
        -------
        str
            A line on the series and, if there is anything to say, a line on how it was read.

        Examples
        --------
        >>> import slob
        >>> print(slob.read_prices([100.0, 100.5, 100.25]).headline())
        the array: 3 bars (one a row) in 1 session
        The tick is 0.25.
        """
        sessions = len(self.session_starts)
        series = f"{self.source}{f' ({self.symbol})' if self.symbol else ''}: {len(self):,} bars"
        series += f" of {format_duration(self.bar)}" if self.bar else " (one a row)"
        series += f" in {sessions:,} session{'s' * (sessions > 1)}"
        series += f", {' to '.join(self._span())}" if self._span() else ""
        return f"{series}\n{' '.join(self._account())}".strip()

    def _account(self) -> Iterator[str]:
        """Say how the series was read, a sentence at a time."""
        if quotes := [self.columns[role] for role in ("bid", "ask") if role in self.columns]:
            yield f"Prices are midway between {' and '.join(quotes)}."
        elif "price" in self.columns:
            yield f"Prices are from column {self.columns['price'].removeprefix('column ')}."
        if self.signs:
            yield f"The volume is signed by {self.signs}."
        if self.tick:
            yield f"The tick is {self.tick:g}."
        if self.filled_bars:
            yield f"The last price is repeated in {counted(self.filled_bars, 'empty bar')}."
        if self.dropped_rows:
            yield f"Reading dropped {counted(sum(self.dropped_rows.values()), 'row')}."
        if self.spikes:
            yield f"Reading found {counted(len(self.spikes), 'spike')}."
        if self.jumps:
            yield f"Reading found {counted(len(self.jumps), 'lasting jump')}."
        yield from (f"Note: {note.removesuffix('.')}." for note in self.notes)

    def _unsigned_share(self) -> float | None:
        if self.volume is None:
            return None
        unsigned = self.volume if self.flow is None else self.unsigned_volume
        return 0.0 if unsigned is None else float(unsigned.sum() / self.volume.sum())

    def _differences(self, values: Floats) -> Floats:
        return np.delete(np.diff(values), np.asarray(self.session_starts[1:], np.int64) - 1)

    def _span(self) -> list[str]:
        """Return the first and last bars' times as text, or nothing if there are no times."""
        if self.times is None:
            return []
        offsets = None if self.utc_offsets is None else self.utc_offsets[[0, -1]]
        return format_times(self.times[[0, -1]], offsets)
