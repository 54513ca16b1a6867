"""The move that has gone with a net flow, against time and against its size."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from slob.figures.chart import WIDE, Chart
from slob.figures.style import BLUE, GREY, RED
from slob.results.net_flow import NetFlowImpact
from slob.words import spell

MOST_PATHS = 4
MOVE = "move (price)"


def charts(result: NetFlowImpact) -> dict[str, Chart]:
    """Make every chart that suits `slob.impact` on a run of `flob`.

    Parameters
    ----------
    result : NetFlowImpact
        What `slob.impact` returned.

    Returns
    -------
    dict of str to Chart
        The chart "time" and, if the net flows are of two sizes or more, "size".

    Examples
    --------
    >>> import numpy as np, pandas as pd, slob
    >>> from slob.figures import net_flow
    >>> net, noise = np.random.default_rng(1).uniform(-1, 1, (2, 200))
    >>> bars = pd.DataFrame(dict(close=99 + np.cumsum(net + noise), volume=1, signed_flow=net))
    >>> run = slob.calibrate(bars, "flob", particles=50, seed=1, quiet=True)
    >>> result = slob.impact(run, size=[1, 2], bars=10, after=20, draws=16, quiet=True)
    >>> list(net_flow.charts(result))
    ['time', 'size']
    """
    return {"time": _against_time(result)} | (
        {"size": _against_size(result)} if result.exponent else {}
    )


def _against_time(result: NetFlowImpact) -> Chart:
    sizes, times, bars = result.outcome.sizes, result.times, result.bars
    by_size = np.argsort(-np.abs(sizes), kind="stable")
    shown = by_size[np.linspace(0, len(sizes) - 1, min(len(sizes), MOST_PATHS)).round().astype(int)]
    mean, low, high = result.band(result.paths)

    def draw(end: float, title: str, axes: Axes) -> None:
        kept = slice(times.searchsorted(end) + 1)
        axes.axvspan(0, bars, color=GREY, alpha=0.12, lw=0, label="while it flows")
        for place, order in enumerate(shown):
            colour, label = f"C{place}", f"flow of {spell(sizes[order])}"
            band = low[order, kept], high[order, kept]
            axes.fill_between(times[kept], *band, color=colour, alpha=0.2, lw=0)
            axes.plot(times[kept], mean[order, kept], color=colour, label=label)
        axes.set(
            title=title, xlabel="time from the flow's start (bars)", ylabel=MOVE, xlim=(0, end)
        )

    soon = min(max(3 * bars, 10), times[-1])
    panels = [partial(draw, soon, "The move that goes with a net flow")]
    panels += [partial(draw, times[-1], "Until the permanent move is read")] * bool(
        soon < times[-1]
    )
    caption = (
        "The expected price with this net flow on top of the observed one, less the price without "
        f"it. It is not the cost of your own order. {result.meaning_of_bands}"
    )
    if len(shown) < len(sizes):
        caption += f" {len(shown)} of the {len(sizes)} flows are drawn."
    return Chart(panels, caption, WIDE)


def _against_size(result: NetFlowImpact) -> Chart:
    orders = sorted(filter(lambda x: x["size"], result.orders), key=lambda x: abs(x["size"]))
    sizes = [abs(order["size"]) for order in orders]
    lines = (
        ("peak", [order["peak"] for order in orders], BLUE),
        ("permanent", [order["permanent"] for order in orders], RED),
    )

    def draw(axes: Axes) -> None:
        for label, bands, colour in lines:
            mean, low, high = np.abs([(x["mean"], x["q05"], x["q95"]) for x in bands]).T
            axes.fill_between(sizes, low, high, color=colour, alpha=0.18, lw=0)
            axes.plot(sizes, mean, "o-", color=colour, ms=4, label=label)
        axes.set(title="The move against the net flow", xscale="log", yscale="log")
        axes.set(
            xlabel="size of the flow (the data's units of volume)", ylabel=f"size of the {MOVE}"
        )

    caption = (
        "The move that has gone with a net flow of each size. A slow flow gives the fast book time "
        "to refill, so the move is nearly proportional to it, and bends only for a fast one."
    )
    return Chart([draw], caption, WIDE)
