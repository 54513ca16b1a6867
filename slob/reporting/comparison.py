"""Several results on one page, be they two or a job array's hundreds."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from slob.figures.comparison import FEW, estimates, estimates_by_label, fit
from slob.inference.diagnostics import Estimate
from slob.reporting.blocks import comparison_key, comparison_table
from slob.reporting.page import Commands, Findings, Part, Section, render
from slob.reporting.sections import command_for, lead_of, sections_of, tables_of
from slob.reporting.tables import TextTable
from slob.results.result import Result
from slob.results.run import Run
from slob.words import counted

MOST_DRAWN = 3  # results other than calibrations that get their charts


def page(
    outlines: Iterable[Result], whole: Callable[[int], Result], missing: Mapping[str, str]
) -> str:
    """Render a comparison.

    Parameters
    ----------
    outlines
        The results, which may lack their details.
    whole
        Gives the result at a place in `outlines`, from 0, with its details.
    missing
        The reason why each of some named tasks left no result.
    """
    results = list(outlines)
    kinds: dict[str, list[Result]] = {}
    for result in results:
        kinds.setdefault(result.kind, []).append(result)
    lead = [
        f"{counted(len(alike), 'file')} from slob {kind}: {_choices(alike)}."
        for kind, alike in kinds.items()
    ]
    unfinished = sum(not result.finished for result in results)
    alerts = [f"{counted(len(missing), 'task')} left no result."] * bool(missing)
    alerts += [f"Not finished: {counted(unfinished, 'file')}."] * bool(unfinished)
    title = f"Comparison of {counted(len(results), 'result')}" if results else "No results"
    reasons = TextTable(
        ["task", "reason"], ([str(task), str(why)] for task, why in missing.items())
    )
    sections = [Section("Missing results", [reasons] if missing else [])]
    if results:
        sections += _sections(results, whole)
    return render(title, ["\n".join(lead), Findings(alerts)], sections)


def _choices(results: Sequence[Result]) -> str:
    """Name the models, methods and distances among results, as in "lob or slob, pmc"."""
    taken: dict[str, dict[str, None]] = {}
    for result in results:
        for key, choice in result.choices.items():
            taken.setdefault(key, {})[choice] = None
    return ", ".join(" or ".join(each) for each in taken.values())


def _sections(results: Sequence[Result], whole: Callable[[int], Result]) -> Iterator[Section]:
    paths = [str(result.path or "(in memory)") for result in results]
    folders, names = zip(*map(os.path.split, paths), strict=True)
    folder = folders[0] if len(set(folders)) == 1 else ""
    table = comparison_table(results, names if folder else paths, numbered=True)
    files: list[Part] = [f"In {folder}:", table] if folder else [table]
    runs = {number: each for number, each in enumerate(results, 1) if isinstance(each, Run)}
    if runs:
        tables = [*files, *comparison_key(results)] if len(results) <= FEW else [_overview(runs)]
        yield Section("Estimates", [*tables, estimates(runs)])
        yield Section("Fit", [fit(runs)] if any(run.fit for run in runs.values()) else [])
        yield Section("Findings", [_findings(runs)])
    if not runs or len(results) > FEW:
        yield Section("Files", [*files, *comparison_key(results)] if runs else files)
    others = [place for place in range(len(results)) if place + 1 not in runs]
    for place in others[:MOST_DRAWN]:
        result = whole(place)
        parts = [part for section in sections_of(result) for part in section.parts]
        yield Section(f"File {place + 1}: {result.kind}", [*lead_of(result), *parts])
    rest: list[Part] = []
    for place in others[MOST_DRAWN:]:
        result = results[place]
        rest += [f"File {place + 1}: {paths[place]}", *lead_of(result), *tables_of(result)]
    yield Section("Other files", rest)
    advice = "For one file in full, give it to slob report alone. These commands made the files:"
    yield Section("Run them again", [advice, Commands(list(map(command_for, results)))])


def _overview(runs: Mapping[int, Run]) -> TextTable:
    rows = (
        [
            label,
            len(found),
            *_range_of_means(found.values()),
            sum(bool(each["identified"]) for each in found.values()),
            sum(each["verdict"] == "undecided" for each in found.values()),
            sum(bool(each["presses"]) for each in found.values()),
        ]
        for label, found in estimates_by_label(runs).items()
    )
    means = ["lowest mean", "median", "highest"]
    verdicts = ["identified", "undecided", "at a prior's end"]
    return TextTable(["parameter", "files", *means, *verdicts], rows)


def _range_of_means(found: Iterable[Estimate]) -> list[float | None]:
    """Give the lowest, median and highest mean, leaving out those that only follow the prior."""
    means = [each["mean"] for each in found if each["identified"] is not False]
    return np.quantile(means, [0, 0.5, 1]).tolist() if means else [None] * 3


def _findings(runs: Mapping[int, Run]) -> Part:
    files: dict[str, list[int]] = {}
    for number, run in runs.items():
        for sentence in run.findings():
            files.setdefault(sentence, []).append(number)
    if not files:
        return "Every parameter is identified, and every statistic is matched."
    rows = (
        [sentence, len(numbers), ", ".join(map(str, numbers[:6])) + "…" * (len(numbers) > 6)]
        for sentence, numbers in sorted(files.items(), key=lambda item: -len(item[1]))
    )
    return TextTable(["finding", "files", "which"], rows)
