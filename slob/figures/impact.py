"""Impact against time and against size, and the book as an order eats into it."""

from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from slob.figures.book import DENSITY
from slob.figures.chart import WIDE, Chart
from slob.figures.style import BLUE, GREY, INK, RED
from slob.results.impact import Impact
from slob.words import spell

MOST_PATHS = 4


def charts(result: Impact) -> dict[str, Chart]:
    """Make every chart that suits a measurement of impact.

    Parameters
    ----------
    result : Impact
        What `slob.impact` returned.

    Returns
    -------
    dict of str to Chart
        The charts "time" and "book", and between them "size" if an exponent of impact against size
        was fitted.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import impact
    >>> result = slob.impact("lob", size=[1, 2, 4], bars=5, sigma=0, quiet=True)
    >>> list(impact.charts(result))
    ['time', 'size', 'book']
    """
    sized = {"size": against_size(result)} if result.exponent else {}
    return {"time": against_time(result), **sized, "book": eaten_book(result)}


def against_time(result: Impact) -> Chart:
    """Draw impact during and after the order, for up to four orders from largest to smallest.

    Parameters
    ----------
    result : Impact
        What `slob.impact` returned.

    Returns
    -------
    Chart
        A panel in units of price, and a panel as a share of each order's peak.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import impact
    >>> result = slob.impact("lob", size=[1, 2, 4], bars=5, sigma=0, quiet=True)
    >>> len(impact.against_time(result).panels)
    2
    """
    by_size = np.argsort([-abs(order["size"]) for order in result.orders], kind="stable")
    places = np.linspace(0, len(by_size) - 1, min(len(by_size), MOST_PATHS))
    shown = by_size[np.rint(places).astype(int)]

    def draw(relative: bool, axes: Axes) -> None:
        axes.axvspan(0, result.bars, color=GREY, alpha=0.12, lw=0, label="while trading")
        for place, order in enumerate(shown):
            peaks = result.outcome.orders.peak[:, order, None]
            scale = np.where(peaks == 0, 1, peaks) / 100 if relative else 1
            mean, low, high = result.band(result.paths[:, order] / scale)
            axes.fill_between(result.times, low, high, color=f"C{place}", alpha=0.2, lw=0)
            axes.plot(result.times, mean, color=f"C{place}", label=_name(result, order))
        axes.set(xlabel="time from the order's start (bars)", xlim=(0, result.times[-1]))
        if relative:
            axes.set(title="As a share of the peak", ylabel="impact (% of the peak)")
        else:
            axes.set(title="Impact against time", ylabel="impact (price)")

    caption = (
        "The expected price with the order, less the price without it. What falls away after the "
        f"order is temporary, and the rest is permanent. {result.meaning_of_bands}"
    )
    if len(shown) < len(by_size):
        caption += f" {len(shown)} of the {len(by_size)} orders are drawn."
    return Chart([partial(draw, False), partial(draw, True)], caption, WIDE)


def against_size(result: Impact) -> Chart:
    """Draw peak and permanent impact against the order's size, on log scales.

    Parameters
    ----------
    result : Impact
        What `slob.impact` returned.

    Returns
    -------
    Chart
        One panel, with the square-root law and the limit without cancellation where they apply.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import impact
    >>> result = slob.impact("lob", size=[1, 2, 4], bars=5, sigma=0, quiet=True)
    >>> len(impact.against_size(result).panels)
    1
    """
    curve = result.outcome.curve
    by_participation = result.settings.unit == "share" and not result.settings.volume
    sizes = 100 * curve.share[0] if by_participation else curve.size[0]
    impact_unit = "move of the log price × price" if result.fixed.get("log") else "price"
    laws = (
        (curve.law, "limit without cancellation", INK, "--"),
        (curve.rule_of_thumb, "square-root law", GREY, ":"),
    )

    def draw(axes: Axes) -> None:
        lines = ("peak", curve.peak, BLUE, 2.6), ("permanent", curve.permanent, RED, 1.2)
        for name, impacts, colour, width in lines:
            mean, low, high = result.band(np.abs(impacts))
            axes.fill_between(sizes, low, high, color=colour, alpha=0.18, lw=0)
            axes.plot(sizes, mean, "o-", lw=width, ms=2.5 * width, color=colour, label=name)
        for peaks, label, colour, dashes in laws:
            if peaks is not None and peaks.all():
                axes.plot(sizes, peaks.mean(axis=0), dashes, color=colour, label=label)
        unit = "% of the volume traded" if by_participation else result.size_unit
        axes.set(xscale="log", yscale="log", title="Impact against size")
        axes.set(xlabel=f"size ({unit})", ylabel=f"|impact| ({impact_unit})")

    caption = (
        "Impact bends towards a square root only for an order that outweighs the volume traded "
        "and ends well within 1/nu bars. Otherwise the book refills, and impact is proportional to "
        "size. The dashed line, for steady orders, is the model's limit in a book that cancels "
        "nothing. The dotted one is the square-root law of real orders, volatility·√(size / volume "
        "a bar)."
    )
    return Chart([draw], caption, WIDE)


def eaten_book(result: Impact) -> Chart:
    """Draw the book at a few moments during and after the largest order.

    Parameters
    ----------
    result : Impact
        What `slob.impact` returned.

    Returns
    -------
    Chart
        One panel, with a line for each moment and a dot at its price.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import impact
    >>> result = slob.impact("lob", size=[1, 2, 4], bars=5, sigma=0, quiet=True)
    >>> len(impact.eaten_book(result).panels)
    1
    """
    book = result.outcome.book
    shades = colormaps["Blues"](np.linspace(0.45, 1, 3))

    def draw(axes: Axes) -> None:
        axes.axhline(0, color=GREY, lw=0.6)
        moments = zip(book.times, book.density, book.prices, strict=True)
        for (time, density, price), colour in zip(moments, [GREY, *shades, RED], strict=False):
            ended = time > result.bars
            label = f"{time - result.bars:.4g} bars after" if ended else f"bar {round(time, 1):g}"
            axes.plot(book.x, density, "--" if ended else "-", color=colour, label=label)
            axes.plot(price, 0, "o", color=colour, ms=4)
        axes.set(title="The book as the order eats into it", xlim=book.x[[0, -1]])
        axes.set(xlabel="price, from where it began", ylabel=DENSITY)

    caption = (
        f"The book under the largest order ({_name(result, book.order)}), on one lattice and "
        f"without noise{', at the draw with the median peak' * bool(result.varied)}. Dots mark the "
        "price. A slow order slides the book along. A fast one leaves it thin behind the price."
    )
    return Chart([draw], caption, WIDE)


def _name(result: Impact, order: int) -> str:
    size, share = result.orders[order]["size"], result.orders[order]["share"]
    side = "sell" if size < 0 else "trade" if result.settings.schedule.min() < 0 else "buy"
    if result.settings.unit == "share":
        return f"{side} {100 * abs(share):.4g}%"
    return f"{side} {spell(abs(size))}"
