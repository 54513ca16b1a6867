"""A calibration's particles. Every chart uses their weights."""

from dataclasses import replace
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.ticker import MaxNLocator

from slob.arrays import Floats, Integers
from slob.figures.chart import Chart
from slob.figures.style import BLUE, GREY, INK, QUIET, RED, SKY, labelled, plain_ticks, prior_scale
from slob.inference.distances import find_distance
from slob.inference.samplers.pool import Generation
from slob.inference.samplers.tempering import TemperedGeneration
from slob.inference.weighted import effective_sample_size, quantiles
from slob.results.run import Run

MOST_DOTS = 2500  # in one cell of the scatter matrix
CELL = 1.6  # inches


def marginals(run: Run) -> Chart:
    """Draw the weighted histogram of each parameter over its prior.

    Parameters
    ----------
    run : Run
        What `slob.calibrate` returned.

    Returns
    -------
    Chart
        A panel for each parameter, then one for each value derived from them.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import posterior
    >>> prices = slob.simulate("arma", T=200, seed=1).prices[0]
    >>> tiny = {"distance": "madwe", "particles": 20, "max_simulations": 100}
    >>> run = slob.calibrate(prices, "arma", seed=1, quiet=True, **tiny)
    >>> len(posterior.marginals(run).panels) == len(run.values)
    True
    """
    caption = (
        "The posterior of each parameter over its prior, then the values derived from them. "
        "Where the two look alike the data said little, and the estimate is the prior's. The "
        "width is the posterior's standard deviation over the prior's, both in the prior's "
        "quantiles. A narrow posterior is shown close up."
        if run.is_posterior
        else "Where the searches ended, over the prior. These are point estimates: if the starts "
        "disagree, the distance is flat or has several minima in that parameter."
    )
    return Chart([partial(_marginal, run, name) for name in run.values], caption)


def _marginal(run: Run, name: str, axes: Axes) -> None:
    figures = run.parameters[name]
    _histogram(run, name, axes, _close_up(run, name))
    axes.set(xlabel=labelled(run, name), ylabel="probability in each bin")
    axes.set_title(name)
    if run.is_posterior:
        note = f"width {figures['spread']:.0%}"
        if figures["presses"]:
            note += f", at {figures['presses']} end"
        elif not figures["identified"]:
            note = str(figures["verdict"])
        colour = QUIET if figures["identified"] and not figures["presses"] else RED
        if len(name) + len(note) > 32:
            axes.set_title("", loc="left")  # there is no room, and the axis names it too
        axes.set_title(note, loc="right", color=colour, size=8.5, weight="normal")
        ends, top = (figures["q05"], figures["q95"]), axes.get_xaxis_transform()
        axes.plot(ends, (0.97, 0.97), color=BLUE, lw=3, transform=top, label="90% interval")


def _histogram(run: Run, name: str, axes: Axes, span: Floats) -> None:
    scale, prior, figures = _scale(run, name), run.prior[name], run.parameters[name]
    bins = int(np.clip(effective_sample_size(run.weights) ** 0.5, 15, 40))
    edges = (np.geomspace if scale == "log" else np.linspace)(span[0], span[1], bins + 1)
    masses = np.histogram(run.values[name], edges, weights=run.weights / run.weights.sum())[0]
    before = np.diff(np.interp(edges, np.sort(prior), np.linspace(0, 1, len(prior))))
    label = "posterior" if run.is_posterior else "estimates"
    axes.stairs(masses, edges, fill=True, color=SKY, lw=0, label=label)
    axes.stairs(before, edges, baseline=None, color=GREY, lw=2, label="prior")
    axes.axvline(figures["mean"], color=INK, lw=1, label="mean")
    axes.axvline(figures["q50"], color=INK, lw=1, ls=":", label="median")
    if name in run.truth:
        axes.axvline(run.truth[name], color=RED, ls="--", label="true value")
    axes.set(xscale=scale, xlim=span, ylim=(0, 1.15 * max(masses.max(), before.max())))
    axes.grid(False, axis="x")


def _scale(run: Run, name: str) -> str:
    if name in run.names:
        return prior_scale(run, name)
    low, middle, high = np.quantile(run.prior[name], [0.025, 0.5, 0.975])
    skewed = run.prior[name].min() > 0 and high - middle > 4 * (middle - low)
    return "log" if skewed and run.values[name].min() > 0 else "linear"


def _bulk(run: Run, name: str) -> Floats:
    """Return the ends of nearly all the posterior, stretched to take in the truth."""
    ends = quantiles(run.values[name], run.weights, [0.001, 0.999])
    truth = run.truth.get(name, ends[0])
    truth = ends[0] if truth <= 0 and _scale(run, name) == "log" else truth
    return np.array([min(ends[0], truth), max(ends[1], truth)])


def _whole(run: Run, name: str) -> Floats:
    prior, bulk = np.quantile(run.prior[name], [0.001, 0.999]), _bulk(run, name)
    return np.array([min(prior[0], bulk[0]), max(prior[1], bulk[1])])


def _close_up(run: Run, name: str) -> Floats:
    there, back = (np.log, np.exp) if _scale(run, name) == "log" else (np.array, np.array)
    whole, bulk = there(_whole(run, name)), there(_bulk(run, name))
    if not 0 < np.ptp(bulk) < np.ptp(whole) / 3 or not run.is_posterior:
        return back(whole)
    return back(np.clip(bulk + np.ptp(bulk) * np.array([-0.5, 0.5]), *whole))


def scatter_matrix(run: Run) -> Chart:
    """Draw the particles of every generation, for each pair of parameters.

    Parameters
    ----------
    run : Run
        What `slob.calibrate` returned.

    Returns
    -------
    Chart
        One panel that holds the whole matrix, with the final histograms on its diagonal.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import posterior
    >>> prices = slob.simulate("arma", T=200, seed=1).prices[0]
    >>> tiny = {"distance": "madwe", "particles": 20, "max_simulations": 100}
    >>> run = slob.calibrate(prices, "arma", seed=1, quiet=True, **tiny)
    >>> len(posterior.scatter_matrix(run).panels)
    1
    """
    dots = (
        "Each dot is a particle, with an area in proportion to its weight, and later generations "
        "are darker."
        if run.is_posterior
        else "Each dot is where one search ended."
    )
    caption = (
        f"Each pair of parameters, over the whole prior. {dots} A slanting ridge means that the "
        "data fixes a combination of the two, and neither alone. The diagonal has the final "
        "histograms."
    )
    side = min(CELL * len(run.names) + 1.4, 10.3)
    return Chart([partial(_matrix, run)], caption, (side, side * 0.9))


def _matrix(run: Run, frame: Axes) -> None:
    count, (particles, areas, ages) = len(run.names), _dots(run)
    shades = colormaps["viridis"](np.linspace(0.1, 0.95, len(run.generations)))[::-1]
    spans, step, side = [_whole(run, name) for name in run.names], 1 / count, 0.93 / count
    frame.set_axis_off()
    for row, up in enumerate(run.names):
        for column, across in enumerate(run.names[: row + 1]):
            axes = frame.inset_axes((column * step, 1 - row * step - side, side, side))
            if row == column:
                _histogram(run, up, axes, spans[row])
                axes.spines["left"].set_visible(False)
            else:
                dots = particles[:, column], particles[:, row]
                axes.scatter(*dots, areas * 5 / max(count, 4), shades[ages], lw=0, rasterized=True)
                if run.truth:
                    axes.plot(run.truth[across], run.truth[up], "X", color=RED, mec="white", ms=8)
                axes.set(xscale=_scale(run, across), yscale=_scale(run, up))
                axes.set(xlim=spans[column], ylim=spans[row])
            axes.grid(False)
            outer = row == count - 1, column == 0 and row > 0
            for axis, name, shown in zip(
                (axes.xaxis, axes.yaxis), (across, up), outer, strict=True
            ):
                if shown:
                    axis.set_label_text(fill(labelled(run, name), 12), size=8.5)
                    plain_ticks(axis, 3)
                else:
                    axis.set_ticks([], [])
                    axis.set_ticks([], minor=True)
            axes.tick_params("x", labelrotation=45)
            axes.set_in_layout(any(outer))  # measuring the inner cells too would be slow
    if len(shades) > 1:
        bins = BoundaryNorm(np.arange(len(shades) + 1) + 0.5, len(shades))
        key = ScalarMappable(bins, ListedColormap(shades))
        bar = frame.inset_axes((0.62, 0.93, 0.35, 0.02))
        ticks = MaxNLocator(8, integer=True)
        frame.figure.colorbar(key, bar, orientation="horizontal", ticks=ticks, label="generation")
        bar.minorticks_off()


def _dots(run: Run) -> tuple[Floats, Floats, Integers]:
    """Return particles, areas and generation numbers, with the last generation as adjusted."""
    final = np.column_stack([run.values[name] for name in run.names])
    generations = [
        *run.generations[:-1],
        replace(run.generations[-1], particles=final, weights=run.weights),
    ]
    most = max(MOST_DOTS // len(generations), 50)  # the first of them are a fair sample
    weights = [each.weights[:most] / each.weights.mean() for each in generations]
    return (
        np.vstack([each.particles[:most] for each in generations]),
        np.concatenate(weights) * np.clip(1500 / sum(map(len, weights)), 5, 25),
        np.repeat(np.arange(len(weights)), [len(each) for each in weights]),
    )


def progress(run: Run) -> Chart:
    """Draw each generation's threshold and acceptance rate, or its temperature and efficiency.

    Parameters
    ----------
    run : Run
        What `slob.calibrate` returned.

    Returns
    -------
    Chart
        A panel of thresholds and a panel of acceptance rates. Under tempering they show the
        temperatures, and the effective particles as a share of the evaluations.

    Examples
    --------
    >>> import slob
    >>> from slob.figures import posterior
    >>> prices = slob.simulate("arma", T=200, seed=1).prices[0]
    >>> tiny = {"distance": "madwe", "particles": 20, "max_simulations": 100}
    >>> run = slob.calibrate(prices, "arma", seed=1, quiet=True, **tiny)
    >>> len(posterior.progress(run).panels)
    2
    """
    if run.distance is None:
        return _tempering(
            [each for each in run.generations if isinstance(each, TemperedGeneration)]
        )
    generations = [each for each in run.generations if isinstance(each, Generation)]
    thresholds = [each.threshold for each in generations]
    rates = [100 * len(each.weights) / each.simulations for each in generations]
    caption = (
        "The largest distance that each generation accepted, and the share of its simulations "
        "that it kept. Once the threshold levels off while the rate falls, a larger budget buys "
        "little. An infinite threshold is not drawn."
    )
    if find_distance(run.distance).adaptive:
        caption += " This distance is rescaled after each generation, so its threshold may rise."
    panels = [
        partial(_by_generation, "Threshold", f"{run.distance} distance", thresholds),
        partial(_by_generation, "Acceptance rate", "kept (% of simulations)", rates),
    ]
    return Chart(panels, caption)


def _tempering(generations: list[TemperedGeneration]) -> Chart:
    temperatures = [each.temperature or np.inf for each in generations]
    rates = [100 * each.effective / each.simulations for each in generations]
    caption = (
        "The power to which each generation raised the likelihood, and its effective particles as "
        "a share of its evaluations. The first generation is the prior, whose temperature of 0 is "
        "not drawn, and the posterior is at 1. A low share means that the proposal fitted poorly."
    )
    panels = [
        partial(_by_generation, "Temperature", "power of the likelihood", temperatures),
        partial(_by_generation, "Efficiency", "effective (% of evaluations)", rates),
    ]
    return Chart(panels, caption)


def _by_generation(title: str, unit: str, values: list[float], axes: Axes) -> None:
    numbers = np.arange(1, len(values) + 1)
    axes.plot(numbers, np.where(np.isfinite(values), values, np.nan), "o-")
    axes.set(title=title, xlabel="generation", ylabel=unit, xlim=(0.6, len(values) + 0.4))
    axes.set_yscale("log" if min(values) > 0 else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
