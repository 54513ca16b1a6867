"""What a calibration of `flob` says of the flow, the price and the book."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from slob.arrays import Floats
from slob.errors import InputError
from slob.figures.chart import WIDE, Chart
from slob.figures.style import BLUE, GREY, INK, RED
from slob.models.flob.books import resting_books
from slob.results.run import Run
from slob.series import BASIS_POINTS

# The bins' edges are these quantiles of the flow. They are close in the tails, where it bends.
EDGES = np.array([0.002, 0.01, 0.03, 0.07, *np.linspace(0.15, 0.85, 7), 0.93, 0.97, 0.99, 0.998])
LEAST_IN_BIN = 10
LAGS = 60
CLOSE_UP = 240  # bars
POINTS = 2000  # along a line


def charts(run: Run) -> dict[str, Chart]:
    """Make the charts of the response to the flow, of the price that it explains, and of the book.

    Parameters
    ----------
    run : Run
        A finished calibration of `flob`.

    Returns
    -------
    dict of str to Chart
        "response" sets the model's mean return against the data's, by the size of the flow and by
        the time since. "explained" sets the price against its part that the flow explains. "book"
        has the two books at rest.

    Examples
    --------
    >>> import numpy as np, pandas as pd, slob
    >>> from slob.figures import flow
    >>> net, noise = np.random.default_rng(1).uniform(-1, 1, (2, 200))
    >>> bars = pd.DataFrame(dict(close=99 + np.cumsum(net + noise), volume=1, signed_flow=net))
    >>> run = slob.calibrate(bars, "flob", particles=50, seed=1, quiet=True)
    >>> list(flow.charts(run))
    ['response', 'explained', 'book']
    """
    if run.flow_fit is None:
        raise InputError(
            f"These charts need a finished calibration of flob, and {run.path or 'that run'} is "
            "not one. Calibrate data that has signed flow with --model flob."
        )
    expected = run.flow_fit.expected
    return {
        "response": _response(run, expected),
        "explained": _explained(run, expected),
        "book": _book_at_rest(run),
    }


def _response(run: Run, expected: Floats) -> Chart:
    flow = run.data.for_model().inputs["flow"] / run.settings.fixed["mean_volume"]
    real, modelled = BASIS_POINTS * run.data.returns, BASIS_POINTS * expected

    def by_size(axes: Axes) -> None:
        bins = np.digitize(flow, np.quantile(flow, EDGES))
        members = [bins == each for each in np.flatnonzero(np.bincount(bins) >= LEAST_IN_BIN)]
        x, y, model = (
            [each[inside].mean() for inside in members] for each in (flow, real, modelled)
        )
        errors = [2 * real[inside].std(ddof=1) / inside.sum() ** 0.5 for inside in members]
        axes.axhline(0, color=GREY, lw=0.6)
        axes.plot(x, model, color=BLUE, lw=2, label="flob")
        axes.errorbar(x, y, errors, fmt="o", color=INK, ms=3.5, lw=0.9, label="data")
        axes.set(title="The return against the bar's flow", ylabel="mean return (basis points)")
        axes.set(xlabel="net flow (mean volumes)")

    def by_time(axes: Axes) -> None:
        lags = np.arange(min(LAGS, len(flow) // 4) + 1)
        signs = np.sign(flow[: len(flow) - lags[-1]])
        y, model = (
            np.cumsum(np.correlate(each, signs)) / np.abs(signs).sum().clip(1)
            for each in (real, modelled)
        )
        axes.axhline(0, color=GREY, lw=0.6)
        axes.plot(lags, model, color=BLUE, lw=2, label="flob")
        axes.plot(lags, y, "o", color=INK, ms=2.5, label="data")
        axes.set(title="The move after a bar of net buying", ylabel="mean move (basis points)")
        axes.set(xlabel="bars since the flow")

    caption = (
        "The data's mean returns, and the returns that flob expects of the same bars"
        f"{', fitted and held out alike' * bool(run.data.held_out)}. In the first panel, bars are "
        "grouped by their flow, and whiskers span two standard errors each way. In the second, "
        "the move runs from the start of a bar, is turned over where that bar sold, and includes "
        "the effect of whatever flow came next. Its points share most of their noise."
    )
    return Chart([by_size, by_time], caption, WIDE)


def _explained(run: Run, expected: Floats) -> Chart:
    returns, fitted = run.data.returns, run.data.fitted

    def draw(first: int, title: str, axes: Axes) -> None:
        bars = np.unique(np.linspace(first, len(returns), POINTS).astype(int))
        for each, colour, label in ((returns, INK, "price"), (expected, BLUE, "explained by flow")):
            path = np.append(0, np.cumsum(each[first:]))[bars - first]
            axes.plot(bars, 100 * path, color=colour, lw=1, label=label)
        if run.data.held_out:
            span = max(fitted, first), len(returns)
            axes.axvspan(*span, color=GREY, alpha=0.12, lw=0, label="held out")
        axes.set(title=title, xlabel="time (bars)", ylabel="change of log price (%)")
        axes.set(xlim=(first, len(returns)))

    last = min(CLOSE_UP, len(returns) // 4)
    panels = [
        partial(draw, 0, "The price and its part that the flow explains"),
        partial(draw, len(returns) - last, f"The last {last} bars"),
    ]
    caption = (
        "The sum of the returns, and the sum of those that flob expects from the flow. Nothing "
        "pulls one line back to the other, so they drift apart as the unexplained moves add up."
    )
    if (sessions := len(run.data.session_starts)) > 1:
        caption += f" The {sessions:,} sessions are joined, without the moves between them."
    return Chart(panels, caption, WIDE)


def _book_at_rest(run: Run) -> Chart:
    books = resting_books(run.flow_draws)
    distances = BASIS_POINTS * books.distance
    scale = run.settings.fixed["mean_volume"] / BASIS_POINTS
    # Each draw's lattice scales with its own √D, so the draws are compared where most have one.
    grid = np.geomspace(np.quantile(distances[:, 0], 0.9), np.quantile(distances[:, -1], 0.1), 60)

    def draw(axes: Axes) -> None:
        for densities, colour, label in (
            (books.fast, BLUE, "fast book"),
            (books.slow, RED, "slow book"),
        ):
            pairs = zip(np.log(distances), np.log(scale * densities), strict=True)
            drawn = np.exp([np.interp(np.log(grid), *pair) for pair in pairs])
            low, middle, high = np.quantile(drawn, [0.05, 0.5, 0.95], axis=0)
            axes.fill_between(grid, low, high, color=colour, alpha=0.2, lw=0)
            axes.plot(grid, middle, color=colour, label=label)
        axes.set(title="The book at rest", xscale="log", yscale="log")
        axes.set(xlabel="distance from the price (basis points)", ylabel="volume per basis point")

    caption = (
        "The latent orders on either side of a still price, at the data's mean volume and "
        "volatility, in its own units of volume. Lines are medians, and bands hold 90% of the "
        "posterior. The fast book refills soon, and the slow one gives the price its long memory. "
        "Beyond the distances that the price moves, the shape is the model's assumption."
    )
    return Chart([draw], caption, WIDE)
