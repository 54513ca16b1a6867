"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell
apart, and Matplotlib's own settings are left as they were found.
"""

from contextlib import AbstractContextManager
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis

from slob.results.check import Check
from slob.results.result import Result
from slob.results.run import Run
from slob.results.surface import Surface

BLUE, RED, SKY = "#0072b2", "#d55e00", "#56b4e9"
INK, QUIET, GREY, BAND, PALE = "#222b35", "#55616d", "#8a949e", "#b5dbf2", "#e3e7ea"


def styled() -> AbstractContextManager[None]:
    """Apply slob's Matplotlib style within a `with` block.

    Returns
    -------
    context manager
        It restores Matplotlib's settings when the block ends.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from slob.figures import style
    >>> with style.styled():
    ...     axes = Figure().add_subplot()
    """
    return matplotlib.style.context(["default", Path(__file__).with_name("slob.mplstyle")])


def labelled(result: Result, name: str) -> str:
    """Write a parameter's name with its unit, for an axis.

    Parameters
    ----------
    result : Result
        Any result of a model that has the parameter.
    name : str
        The parameter's name.

    Returns
    -------
    str
        The name, then its unit in brackets if it has one.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import style
    >>> result = slob.simulate("lob", T=10, seed=1)
    >>> style.labelled(result, "nu")
    'nu (1/bar)'
    """
    return f"{name} ({result.unit(name)})" if result.unit(name) else name


def prior_scale(result: Run | Surface | Check, name: str) -> str:
    """Name the axis scale on which a parameter's prior is flat.

    Parameters
    ----------
    result : Run, Surface or Check
        The result whose prior is meant.
    name : str
        The parameter's name.

    Returns
    -------
    str
        "log" for a log-uniform prior, and "linear" for any other.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import style
    >>> prices = slob.simulate("arma", T=200, seed=1).prices[0]
    >>> tiny = {"distance": "madwe", "particles": 20, "max_simulations": 100}
    >>> run = slob.calibrate(prices, "arma", seed=1, quiet=True, **tiny)
    >>> style.prior_scale(run, "phi")
    'linear'
    """
    return "log" if result.settings.priors.get(name, "").startswith("log:") else "linear"


def plain_ticks(axis: Axis, most: int = 6) -> None:
    """Give an axis a few ticks, each spelt in full, with no offset or multiplier in a corner.

    Parameters
    ----------
    axis : matplotlib.axis.Axis
        The axis, whose limits and scale are already set. One with labels of its own is left alone.
    most : int, default 6
        Roughly the most ticks to show.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from slob.figures import style
    >>> axis = Figure().add_subplot(xlim=(1000, 1001)).xaxis
    >>> style.plain_ticks(axis)
    >>> axis.get_major_formatter()(1000.5)
    '1000.5'
    """
    if not isinstance(axis.get_major_formatter(), ticker.ScalarFormatter | ticker.LogFormatter):
        return  # the panel chose its own labels
    low, high = sorted(axis.get_view_interval())
    logged = axis.get_scale() == "log"
    if logged and high > 4 * low:
        decades = np.log10(high / low)
        steps = (1, 2, 5) if 3 * decades <= most else (1, 3) if 2 * decades <= most else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=max(most, 3) + 1))
    elif axis.isDefault_majloc:
        axis.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]))
    axis.set_minor_locator(ticker.NullLocator())
    ordinary = 2e-3 <= max(-low, high) < 2e6 and not (logged and low < 2e-5)

    def spell(value: float, _place: float) -> str:
        if not logged and abs(value) < 1e-9 * (high - low):
            return "0"
        if ordinary or value == 1:
            return np.format_float_positional(value, 9, fractional=False, trim="-").replace(
                "-", "−"
            )
        text = np.format_float_scientific(value, 8, trim="-", exp_digits=1)
        return text.replace("-", "−").replace("+", "").replace(".e", "e")

    axis.set_major_formatter(spell)
