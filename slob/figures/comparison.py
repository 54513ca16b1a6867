"""Several results on one page, be they two or a job array's hundreds."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from slob.arrays import Tree
from slob.figures.chart import WIDE, Chart
from slob.figures.page import Commands, Findings, Part, Section, render
from slob.figures.sections import lead_of, resuming, sections_of, tables_of
from slob.figures.style import BLUE, INK, PALE, RED, labelled
from slob.results.result import Result
from slob.results.run import Run
from slob.results.tables import Table, comparison, counted

MOST_DRAWN = 3  # results other than calibrations that get their charts
MOST_PANELS = 18
FEW = 30
MARKERS = "osD^v"  # five of them and seven colours tell 35 set-ups apart


@dataclass(frozen=True)
class Entry:
    """All that a comparison keeps of a result, so that hundreds fit in memory."""

    summary: Tree
    estimates: dict[str, Tree]  # by axis label: a name in two models may differ in its unit
    parts: list[Part]  # for a result that is no calibration

    @classmethod
    def of(cls, result: Result) -> Self:
        summary = result.summary() | {"findings": result.findings()}
        summary["file"] = summary["file"] or "(in memory)"
        if isinstance(result, Run):
            return cls(summary, {labelled(result, n): e for n, e in result.parameters.items()}, [])
        return cls(summary, {}, [*lead_of(result), *tables_of(result)])


def page(
    entries: Sequence[Entry], whole: Callable[[int], Result], missing: Mapping[str, str]
) -> str:
    """`whole` gives the result of an entry's number, from 0. `missing` has reasons by name."""
    kinds: dict[str, list[Tree]] = {}
    for entry in entries:
        kinds.setdefault(entry.summary["kind"], []).append(entry.summary)
    lead = [
        f"{counted(len(summaries), 'file')} from slob {kind}: {_setup(*summaries)}."
        for kind, summaries in kinds.items()
    ]
    unfinished = sum(not entry.summary["finished"] for entry in entries)
    alerts = [f"{counted(len(missing), 'task')} left no result."] * bool(missing)
    alerts += [f"Not finished: {counted(unfinished, 'file')}."] * bool(unfinished)
    title = f"Comparison of {counted(len(entries), 'result')}" if entries else "No results"
    sections = [Section("Missing results", [_missing(missing)] if missing else [])]
    if entries:
        sections += _sections(entries, whole)
    return render(title, ["\n".join(lead), Findings(alerts)], sections)


def _setup(*summaries: Tree) -> str:
    keys = [key for key in ("model", "method", "distance") if key in summaries[0]]
    return ", ".join(" or ".join(dict.fromkeys(each[key] for each in summaries)) for key in keys)


def _missing(missing: Mapping[str, str]) -> Table:
    return Table(["task", "reason"], ([str(name), str(why)] for name, why in missing.items()))


def _sections(entries: Sequence[Entry], whole: Callable[[int], Result]) -> Iterator[Section]:
    summaries = [entry.summary for entry in entries]
    folders = {os.path.split(each["file"])[0] for each in summaries}
    folder = folders.pop() if len(folders) == 1 else ""
    named = [each | {"file": os.path.split(each["file"])[1]} for each in summaries]
    table, key = comparison(named if folder else summaries, numbered=True)
    files: list[Part] = [f"In {folder}:", table] if folder else [table]
    runs = {number: entry for number, entry in enumerate(entries, 1) if entry.estimates}
    fits = {number: run.summary["fit"] for number, run in runs.items() if run.summary["fit"]}
    if runs:
        tables = [*files, key] if len(entries) <= FEW else [_overview(runs)]
        yield Section("Estimates", [*tables, estimates(runs)])
        yield Section("Fit", [fit(fits)] if fits else [])
        yield Section("Findings", [_findings(runs)])
    if not runs or len(entries) > FEW:
        yield Section("Files", [*files, key] if runs else files)
    others = [number for number, entry in enumerate(entries) if not entry.estimates]
    for number in others[:MOST_DRAWN]:
        result = whole(number)
        parts = [part for section in sections_of(result) for part in section.parts]
        yield Section(f"File {number + 1}: {result.kind}", [*lead_of(result), *parts])
    rest: list[Part] = []
    for number in others[MOST_DRAWN:]:
        rest += [f"File {number + 1}: {summaries[number]['file']}", *entries[number].parts]
    yield Section("Other files", rest)
    lines = [
        each["command"] if each["finished"] else resuming(each["command"]) for each in summaries
    ]
    advice = "For one file in full, give it to slob report alone. These commands made the files:"
    yield Section("Run them again", [advice, Commands(lines)])


def _by_label(runs: Mapping[int, Entry]) -> dict[str, dict[int, Tree]]:
    """For each parameter, its figures by file number."""
    found: dict[str, dict[int, Tree]] = {}
    for number, run in runs.items():
        for label, figures in run.estimates.items():
            found.setdefault(label, {})[number] = figures
    return found


def _overview(runs: Mapping[int, Entry]) -> Table:
    rows = (
        [
            label,
            len(found),
            *np.quantile([each["mean"] for each in found.values()], [0, 0.5, 1]).tolist(),
            sum(bool(each["identified"]) for each in found.values()),
            sum(bool(each["presses"]) for each in found.values()),
        ]
        for label, found in _by_label(runs).items()
    )
    means = ["lowest mean", "median", "highest"]
    return Table(["parameter", "files", *means, "identified", "at a prior's end"], rows)


def _findings(runs: Mapping[int, Entry]) -> Part:
    files: dict[str, list[int]] = {}
    for number, run in runs.items():
        for sentence in run.summary["findings"]:
            files.setdefault(sentence, []).append(number)
    if not files:
        return "Every parameter is identified, and every statistic is matched."
    rows = (
        [sentence, len(numbers), ", ".join(map(str, numbers[:6])) + "…" * (len(numbers) > 6)]
        for sentence, numbers in sorted(files.items(), key=lambda item: -len(item[1]))
    )
    return Table(["finding", "files", "which"], rows)


def estimates(runs: Mapping[int, Entry]) -> Chart:
    labels = _by_label(runs)
    setups = {number: _setup(run.summary) for number, run in runs.items()}
    looks = {setup: place for place, setup in enumerate(dict.fromkeys(setups.values()))}
    size = float(np.interp(len(runs), [FEW, 400], [5, 2]))  # a crowd needs finer marks

    def draw(label: str, axes: Axes) -> None:
        found = labels[label]
        for setup, look in looks.items():
            numbers = np.array([number for number in found if setups[number] == setup], int)
            if not len(numbers):
                continue
            mean, low, high, identified = (
                np.array([found[number][key] for number in numbers], float)
                for key in ("mean", "q05", "q95", "identified")
            )
            ranged, vague = np.isfinite(identified), identified == 0
            colour, marker = f"C{look}", MARKERS[look % len(MARKERS)]
            axes.vlines(
                numbers[ranged], low[ranged], high[ranged], colour, lw=size**2 / 16, alpha=size / 8
            )
            axes.plot(numbers, mean, marker, color=colour, ms=size, label=setup)
            axes.plot(numbers[vague], mean[vague], marker, color=colour, ms=size, mfc="w", mew=0.6)
        if truths := {number: each["truth"] for number, each in found.items() if "truth" in each}:
            dashes = list(truths), list(truths.values())
            axes.plot(*dashes, "_", color=INK, ms=2.4 * size, label="true value")
        ends = [each[key] for each in found.values() for key in ("q05", "q95")]
        axes.set_yscale("log" if 0 < 100 * min(ends) < max(ends) else "linear")
        axes.set(title=label.split(" (")[0], ylabel=label)
        _number_files(axes, runs)

    caption = (
        "Each file's mean and 90% interval. A hollow marker is a parameter that was not "
        "identified, and a marker without an interval is a point estimate. The numbers are those "
        "of the table of files."
    )
    if len(labels) > MOST_PANELS:
        caption += f" Only the first {MOST_PANELS} parameters are drawn."
    panels = [partial(draw, label) for label in list(labels)[:MOST_PANELS]]
    return Chart(panels, caption) if len(runs) <= FEW else Chart(panels, caption, (WIDE[0], 2.4))


def fit(fits: Mapping[int, Tree]) -> Chart:
    names, first, last = list(next(iter(fits.values()))), min(fits), max(fits)
    sides = np.full((len(names), last - first + 1), np.nan)
    for number, bands in fits.items():
        sides[:, number - first] = [
            0 if band["inside"] else np.sign(band["observed"] - band["q50"])
            for band in bands.values()
        ]
    keys = {"data below the band": BLUE, "inside": PALE, "data above the band": RED}

    def draw_cells(axes: Axes) -> None:
        edges = np.arange(first, last + 2) - 0.5, np.arange(len(names) + 1) - 0.5
        look: Tree = {"ec": "white", "lw": 1.5} if last - first < FEW else {"rasterized": True}
        axes.pcolormesh(*edges, sides, cmap=ListedColormap([*keys.values()]), clim=(-1, 1), **look)
        _number_files(axes, fits)
        name_rows(axes, "By file")

    def draw_shares(axes: Axes) -> None:
        start = np.zeros(len(names))
        for side, (label, colour) in enumerate(keys.items(), -1):
            share = 100 * (sides == side).sum(axis=1) / len(fits)
            axes.barh(range(len(names)), share, left=start, color=colour, label=label)
            start += share
        axes.set(xlabel="share of the files (%)", xlim=(0, 100))
        name_rows(axes, "In all")

    def name_rows(axes: Axes, title: str) -> None:
        axes.set_yticks(range(len(names)), names)
        axes.set(title=title, ylim=(len(names) - 0.5, -0.5))
        axes.grid(False)

    caption = (
        "Whether each statistic of the data lies inside the 95% band of paths simulated from the "
        "estimates. A coloured row is a fact that the models keep missing."
    )
    return Chart([draw_cells, draw_shares], caption, WIDE)


def _number_files(axes: Axes, numbers: Mapping[int, object]) -> None:
    axes.set(xlabel="file number", xlim=(min(numbers) - 0.5, max(numbers) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
