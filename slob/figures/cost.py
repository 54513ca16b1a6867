"""What an order costs, against its size and against its risk."""

import numpy as np
from matplotlib.axes import Axes

from slob.arrays import Floats, Integers, Mask
from slob.costs.estimate import CURVE_REACH
from slob.figures.chart import WIDE, Chart
from slob.results.cost import Cost, price_move
from slob.series import BASIS_POINTS
from slob.words import spell

MOST_LINES = 5
KEY = "Dots are the orders in the table, and are hollow beyond what has been measured."


def charts(result: Cost) -> dict[str, Chart]:
    """Make the charts of `slob.cost`.

    Parameters
    ----------
    result : Cost
        What `slob.cost` returned.

    Returns
    -------
    dict of str to Chart
        The charts "size" and "risk".

    Examples
    --------
    >>> import numpy as np, pandas as pd, slob
    >>> from slob.figures import cost
    >>> walk = 50 * np.exp(np.random.default_rng(1).normal(0, 1e-3, 390).cumsum())
    >>> prices = pd.Series(walk, pd.date_range("2024-01-02 09:30", periods=390, freq="min"))
    >>> list(cost.charts(slob.cost(prices, size=1000, over="1h", daily_volume=1e6)))
    ['size', 'risk']
    """
    return {"size": _against_size(result), "risk": _against_risk(result)}


def _against_size(result: Cost) -> Chart:
    settings, curve = result.settings, result.estimate.curve_paid
    numbers = np.arange(settings.sizes.size).reshape(settings.sizes.shape)

    def draw(axes: Axes) -> None:
        for place, column in enumerate(_shown(settings.days)):
            days, colour = settings.days[column], f"C{place}"
            sizes = result.estimate.curve_shares * result.market.daily_volume * days
            near = _near(sizes, np.abs(settings.sizes))
            sizes, paid, sign = sizes[near], curve[near], np.sign(settings.sizes[0, column])
            mean, low, high = (
                _cost_bp(result, each, days, sign) for each in (paid.mean, paid.q05, paid.q95)
            )
            if not place:  # the bands are all alike, and would hide each other
                axes.fill_between(sizes, low, high, color=colour, alpha=0.15, lw=0)
            axes.plot(sizes, mean, color=colour, label=f"over {settings.durations[column]}")
            _dots(axes, result, numbers[:, column], np.abs(settings.sizes[:, column]), colour)
        axes.set(title="Cost against size", xlabel="size (shares)", xscale="log", yscale="log")
        axes.set(ylabel=_cost_label(result))

    caption = (
        "Impact grows as the square root of the size, whatever the duration, except that a very "
        f"slow order's is proportional to its size. The 90% band is the shortest duration's. {KEY}"
    )
    return Chart([draw], caption, WIDE)


def _against_risk(result: Cost) -> Chart:
    settings, found = result.settings, result.estimate
    numbers = np.arange(settings.sizes.size).reshape(settings.sizes.shape)
    risk_of_a_day = BASIS_POINTS * found.risk[0] / np.sqrt(settings.days[0])
    sizes = settings.sizes.ravel()
    distinct = np.unique(sizes)

    def draw(axes: Axes) -> None:
        for place, size in enumerate(distinct[_shown(np.abs(distinct))]):
            days = abs(size) / (result.market.daily_volume * found.curve_shares)
            near = _near(days, settings.days)
            days = days[near]
            cost = _cost_bp(result, found.curve_paid.mean[near], days, np.sign(size))
            colour, own = f"C{place}", numbers.ravel()[sizes == size]
            label = f"{spell(abs(size))} shares"
            axes.plot(risk_of_a_day * np.sqrt(days), cost, color=colour, label=label)
            _dots(axes, result, own, BASIS_POINTS * found.risk[own], colour)
        axes.set(title="Cost against risk", xlabel="risk (basis points)", xscale="log")
        axes.set(ylabel=_cost_label(result), yscale="log")

    caption = (
        "Each line follows one size as it is traded more slowly, from left to right. Slowing down "
        "always adds risk, and saves much only once the order is under about a hundredth of the "
        f"volume. {KEY}"
    )
    return Chart([draw], caption, WIDE)


def _shown(values: Floats) -> Integers:
    """Choose a few of the values, from the least to the greatest, and give their places."""
    places = np.linspace(0, len(values) - 1, min(len(values), MOST_LINES)).round().astype(int)
    return np.argsort(values, kind="stable")[places]


def _near(values: Floats, asked: Floats) -> Mask:
    """Mark the points of a curve that are within reach of the table's own values."""
    return (values > asked.min() / CURVE_REACH) & (values < asked.max() * CURVE_REACH)


def _cost_bp(result: Cost, unit_paid: Floats, days: Floats | float, sign: float) -> Floats:
    paid = result.market.daily_volatility * np.sqrt(days) * unit_paid
    return BASIS_POINTS * price_move(paid, sign) + (result.market.half_spread_bp or 0)


def _cost_label(result: Cost) -> str:
    paid = "impact" if result.market.half_spread_bp is None else "impact and half spread"
    return f"{paid} (basis points)"


def _dots(axes: Axes, result: Cost, numbers: Integers, x: Floats, colour: str) -> None:
    orders = [result.orders[number] for number in numbers]
    faces = ["white" if order["beyond_measured"] else colour for order in orders]
    costs = [order["total_bp"]["mean"] for order in orders]
    axes.scatter(x, costs, s=18, facecolors=faces, edgecolors=colour, zorder=3)
