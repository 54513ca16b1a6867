"""Prices and their stylised facts, against the band of many simulated paths."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.stats import norm
from statsmodels.graphics.gofplots import ProbPlot
from statsmodels.tsa.stattools import acf

from slob.arrays import Floats, Integers
from slob.figures.chart import WIDE, Chart
from slob.figures.style import BAND, BLUE, GREY, INK, RED, SKY
from slob.inference.diagnostics import VAGUE_ABOVE
from slob.results.run import Run
from slob.results.simulation import Simulation
from slob.series import BASIS_POINTS
from slob.summary.returns import MIN_RETURNS, log_returns
from slob.words import counted

RETURN = "log return (basis points)"
MOST_PATHS, MOST_PRICES = 200, 4_000_000  # read from a simulation, which may not fit in memory
POINTS = 500  # along a line
LAGS = 50
KEY = (
    "Statistics of the log returns, in the data and in paths simulated from the estimates. std "
    "and mean_abs measure the size of a move, kurtosis the tails, and zeros the share of bars "
    "with no change. acf1 is the autocorrelation at lag 1. abs_acf is that of absolute returns, "
    "or volatility clustering. Even the true model misses one statistic in twenty. The width "
    "is the band's over that of the data's own 95% interval, and a band that is over "
    f"{VAGUE_ABOVE} times as wide is too vague to count as a match."
)


@dataclass(frozen=True)
class Series:
    """One series of log returns, and rows of simulated ones to judge it by.

    `series_of` makes one from a result.

    Parameters
    ----------
    name : str
        What the legend calls the series.
    start : float
        Its first price.
    returns : ndarray
        Its log returns.
    simulated : ndarray
        A row of log returns for each simulated path. With no rows, no band is drawn.
    origin : str
        Where the simulated rows came from, in words for a caption, such as "of this simulation".
    tick : float
        The tick as a log return, or 0 if prices are not rounded.
    sessions : int, default 1
        How many sessions were joined to make the series.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import facts
    >>> result = slob.simulate("arma", paths=5, T=200, seed=1)
    >>> series = facts.series_of(result)
    >>> series.name, series.simulated.shape
    ('path 0', (4, 200))
    """

    name: str
    start: float
    returns: Floats
    simulated: Floats
    origin: str
    tick: float
    sessions: int = 1

    def band_in_words(self) -> str:
        """Say what the band of simulated paths holds, for the end of a caption.

        Returns
        -------
        str
            A sentence with a space before it, or nothing if there are no simulated paths.

        Examples
        --------
        >>> import slob
        >>> from slob.figures import facts
        >>> result = slob.simulate("arma", paths=5, T=200, seed=1)
        >>> series = facts.series_of(result)
        >>> series.band_in_words().partition(":")[0]
        ' The band holds all of 4 paths of this simulation'
        """
        if not (count := len(self.simulated)):
            return ""
        held, odds = ("95%", "1 in 20") if count >= 39 else ("all", f"2 in {count + 1}")
        return (
            f" The band holds {held} of {counted(count, 'path')} {self.origin}: by chance, {odds} "
            "of another path's points would lie outside it."
        )


def series_of(result: Run | Simulation) -> Series | None:
    """Take a run's data, or a simulation's first valid path, with the paths to judge it by.

    Parameters
    ----------
    result : Run or Simulation
        A run's data is judged by the paths simulated from its estimates, and a simulation's path by
        the valid ones after it, among the first 200 at most.

    Returns
    -------
    Series or None
        None if no path of a simulation has enough valid returns.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import facts
    >>> result = slob.simulate("arma", paths=5, T=200, seed=1)
    >>> facts.series_of(result).returns.shape
    (200,)
    """
    if isinstance(result, Run):
        data = result.data
        returns = data.returns[: data.fitted]
        simulated = log_returns(result.predictions.prices) if result.finished else returns[None][:0]
        origin = f"simulated from the {'posterior' if result.is_posterior else 'estimates'}"
        tick = data.tick / data.prices.mean()
        firsts = data.session_starts - np.arange(len(data.session_starts))  # among the returns
        sessions = int(np.count_nonzero(firsts <= len(returns)))
        name = "fitted data" if data.held_out else "data"
        return Series(name, data.prices[0], returns, simulated, origin, tick, sessions)
    prices = _leading(result)
    returns = log_returns(prices)
    (valid,) = np.nonzero(np.isfinite(returns).all(axis=1) & returns.any(axis=1))
    if not len(valid) or returns.shape[1] < MIN_RETURNS:
        return None
    first, others = valid[0], returns[valid[1:]]
    name, tick = f"path {first}", float(np.max(result.values.get("tick", 0)) / prices[first].mean())
    others = others if len(others) > 1 else others[:0]  # one path makes no band
    return Series(name, prices[first, 0], returns[first], others, "of this simulation", tick)


def _leading(result: Simulation) -> Floats:
    count = np.clip(MOST_PRICES // result.prices.shape[1], 1, MOST_PATHS)
    return np.array(result.prices[:count])


def paths(result: Simulation) -> Chart:
    """Draw a simulation's first path over up to nine others, and its returns.

    Parameters
    ----------
    result : Simulation
        What `slob.simulate` returned.

    Returns
    -------
    Chart
        A panel of prices and a panel of log returns.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import facts
    >>> result = slob.simulate("arma", paths=5, T=200, seed=1)
    >>> len(facts.paths(result).panels)
    2
    """
    prices = _leading(result)[:10]

    def draw_prices(axes: Axes) -> None:
        for other in prices[1:]:
            axes.plot(*_thinned(other), color=BAND, lw=0.8, label="the next paths")
        axes.plot(*_thinned(prices[0]), color=INK, lw=0.9, label="path 0")
        axes.set(title="Price", xlabel="time (bars)", ylabel="price")

    caption = "The first path and its returns. A line stops where its path failed."
    if np.all(prices > 0):
        caption = "The price at the end of each bar, and the first path's return in each."
    return Chart([draw_prices, partial(_returns, log_returns(prices[0]))], caption, WIDE)


def stylised_facts(series: Series) -> Chart:
    """Draw six stylised facts of a series, against the band of its simulated paths.

    Parameters
    ----------
    series : Series
        What `series_of` returned.

    Returns
    -------
    Chart
        Panels of the path, the returns, their QQ plot, and the autocorrelations of returns,
        absolute returns and order signs.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import facts
    >>> result = slob.simulate("arma", paths=5, T=200, seed=1)
    >>> series = facts.series_of(result)
    >>> len(facts.stylised_facts(series).panels)
    6
    """
    panels = [
        partial(_path, series),
        partial(_returns_in_band, series),
        partial(_quantiles, series),
        partial(_correlations, series, "returns", np.asarray),
        partial(_correlations, series, "|returns|", np.abs),
        partial(_correlations, series, "order signs", order_signs),
    ]
    caption = (
        f"Six stylised facts.{series.band_in_words()} Fat tails bend the QQ plot away from the "
        "normal's line, and volatility clustering keeps the autocorrelation (ACF) of |returns| "
        "above zero. Order signs follow the tick rule: +1 after a rise, −1 after a fall, and the "
        "last sign after no change."
    )
    if series.sessions > 1:
        caption += f" The {series.sessions:,} sessions are joined, without the moves between them."
    return Chart(panels, caption)


def order_signs(returns: Floats) -> Floats:
    """Infer the sign of the order behind each return, by the tick rule.

    Parameters
    ----------
    returns : ndarray
        The returns of one series.

    Returns
    -------
    ndarray
        +1 after a rise, -1 after a fall, and the last sign after no change. It is 0 before the
        first change.

    Examples
    --------
    >>> import numpy as np
    >>> from slob.figures import facts
    >>> facts.order_signs(np.array([0, 0.01, 0, -0.02])).tolist()
    [0.0, 1.0, 1.0, -1.0]
    """
    last_change = np.maximum.accumulate(np.where(returns != 0, np.arange(len(returns)), 0))
    return np.sign(returns[last_change])


def _thinned(values: Floats) -> tuple[Integers, Floats]:
    """Keep the lowest and highest of each stretch, which is all that a drawn line shows."""
    length = -(-len(values) // POINTS)
    stretches = np.pad(values, (0, -len(values) % length), "edge").reshape(-1, length)
    extremes = np.array([stretches.argmin(axis=1), stretches.argmax(axis=1)])
    places = np.union1d(extremes + length * np.arange(len(stretches)), [0, len(values) - 1])
    return places, values[places]


def _band(axes: Axes, x: Floats | Integers, rows: Floats) -> None:
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows):
        low, middle, high = np.quantile(rows, [0.025, 0.5, 0.975], axis=0, method="weibull")
        axes.fill_between(x, low, high, color=BAND, lw=0, label="model, band")
        axes.plot(x, middle, color=BLUE, lw=1, label="model, median")


def _path(series: Series, axes: Axes) -> None:
    def prices(returns: Floats) -> Floats:
        return series.start * np.exp(np.insert(np.cumsum(returns, axis=-1), 0, 0, axis=-1))

    bars = np.unique(np.linspace(0, len(series.returns), POINTS).astype(int))
    _band(axes, bars, prices(series.simulated)[:, bars])
    axes.plot(*_thinned(prices(series.returns)), color=INK, lw=0.9, label=series.name)
    axes.set(title="Path", xlabel="time (bars)", ylabel="price")


def _returns(returns: Floats, axes: Axes) -> None:
    places, values = _thinned(BASIS_POINTS * returns)
    axes.plot(places + 1, values, color=INK, lw=0.5)
    axes.set(title="Returns", xlabel="time (bars)", ylabel=RETURN)


def _returns_in_band(series: Series, axes: Axes) -> None:
    _returns(series.returns, axes)
    if len(series.simulated):
        ends = BASIS_POINTS * np.quantile(series.simulated, [0.025, 0.975])
        axes.axhspan(*ends, color=BAND, lw=0)
        for end in ends:  # a long series covers the band
            axes.axhline(end, color=SKY, lw=1)


def _quantiles(series: Series, axes: Axes) -> None:
    plot = ProbPlot(BASIS_POINTS * series.returns)
    normal, ranked = plot.theoretical_quantiles, plot.sample_quantiles
    # Evenly spaced along the axis, which keeps every point of the tails.
    ranks = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], 150)))
    _band(axes, normal[ranks], BASIS_POINTS * np.sort(series.simulated)[:, ranks])
    fitted = ranked.mean() + ranked.std(ddof=1) * normal[[0, -1]]
    axes.plot(normal[[0, -1]], fitted, color=RED, ls="--", lw=1, label="fitted normal")
    axes.plot(normal[ranks], ranked[ranks], "o", color=INK, ms=2)
    axes.set(title="QQ plot", xlabel="normal quantile (sd)", ylabel=RETURN)


def _correlations(series: Series, of: str, use: Callable[[Floats], Floats], axes: Axes) -> None:
    lags = np.arange(1, min(LAGS, len(series.returns) // 3) + 1)
    with np.errstate(invalid="ignore"):  # a constant series has no autocorrelation
        rows = [acf(use(row), nlags=len(lags))[1:] for row in series.simulated]
        noise = {"alpha": 0.05, "bartlett_confint": False, "result_object": True}
        found = acf(use(series.returns), nlags=len(lags), **noise)
    _band(axes, lags, np.reshape(rows, (-1, len(lags))))
    for edge in found.confint[1] - found.acf[1]:
        axes.axhline(edge, color=GREY, ls=":", lw=1, label="white noise, 95%")
    axes.plot(lags, found.acf[1:], "o-", color=INK, lw=0.6, ms=2)
    axes.set(title=f"ACF of {of}", xlabel="lag (bars)", ylabel="autocorrelation")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))


def histograms(series: Series) -> Chart:
    """Draw the distribution of returns, against a fitted normal and the simulated band.

    Parameters
    ----------
    series : Series
        What `series_of` returned.

    Returns
    -------
    Chart
        A panel of the centre, and a panel of the whole range on a log scale.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import facts
    >>> result = slob.simulate("arma", paths=5, T=200, seed=1)
    >>> series = facts.series_of(result)
    >>> len(facts.histograms(series).panels)
    2
    """
    caption = (
        "Returns against a normal distribution with their mean and variance: the centre, then "
        f"the whole range on a log scale, which shows the tails.{series.band_in_words()}"
    )
    return Chart([partial(_histogram, series, tails) for tails in (False, True)], caption, WIDE)


def _histogram(series: Series, tails: bool, axes: Axes) -> None:
    returns = BASIS_POINTS * series.returns
    mean, sd = returns.mean(), returns.std(ddof=1)
    reach = 1.02 * np.abs(returns).max() if tails else abs(mean) + 4 * sd
    width = reach / np.clip(len(returns) ** 0.5 / 2, 5, 20)
    if tick := BASIS_POINTS * series.tick:  # bins that held unequal numbers of ticks would zigzag
        width = tick * (2 * (width / tick // 2) + 1)
    bins = 2 * int(np.ceil(reach / width)) + 1  # odd, so that zero is in the middle of one
    reach = width * bins / 2
    edges, fine = np.linspace(-reach, reach, bins + 1), np.linspace(-reach, reach, 200)
    middles, one = (edges[1:] + edges[:-1]) / 2, 1 / (len(returns) * width)

    def density(row: Floats) -> Floats:
        return one * np.histogram(BASIS_POINTS * row, bins, (-reach, reach))[0]

    _band(axes, middles, np.reshape([density(row) for row in series.simulated], (-1, bins)))
    axes.plot(fine, norm.pdf(fine, mean, sd), color=RED, ls="--", lw=1, label="fitted normal")
    axes.stairs(density(series.returns), edges, color=INK, lw=1.1, zorder=3, label=series.name)
    axes.set(title="Tails" if tails else "Centre", xlabel=RETURN, ylabel="density (1/basis point)")
    if tails:
        top = 2 * axes.get_ylim()[1]
        axes.set(ylim=(one / 2, top), yscale="log")
