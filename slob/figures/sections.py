"""What the report shows of each kind of result."""

from collections.abc import Callable, Iterator
from typing import Any

from slob.figures import book, check, facts, impact, posterior, surface
from slob.figures.page import Commands, Findings, Part, Section, render
from slob.results.check import Check
from slob.results.impact import Impact
from slob.results.result import Result
from slob.results.run import Run
from slob.results.simulation import Simulation
from slob.results.surface import Surface
from slob.results.tables import Table, blocks_of, listing

Sections = Iterator[Section]


def tables_of(result: Result) -> list[Part]:
    """What the terminal shows, less the description that heads the page."""
    return [*blocks_of(result)[1:]]


def _simulation(result: Simulation) -> Sections:
    yield Section("Paths", [facts.paths(result)])
    if series := facts.series_of(result):
        yield Section("Stylised facts", [facts.stylised_facts(series), facts.histograms(series)])
    if result.trace:
        charts = book.first_book(result), book.density_map(result), book.density_surface(result)
        yield Section("The book", charts)


def _run(run: Run) -> Sections:
    estimates, *fit = tables_of(run)
    yield Section("Estimates", [estimates, posterior.marginals(run)])
    if series := facts.series_of(run):
        key = [facts.KEY] if fit else []
        charts = facts.stylised_facts(series), facts.histograms(series)
        yield Section("Fit" if fit else "The data", [*fit, *key, *charts])
    sampler: list[Part] = [posterior.scatter_matrix(run)] if len(run.names) > 1 else []
    if len(run.generations) > 1:
        sampler.append(posterior.progress(run))
    if not run.is_posterior:
        (starts,) = run.generations
        rows = zip(starts["particles"].tolist(), starts["distances"].tolist(), strict=True)
        numbered = ([start, *row, distance] for start, (row, distance) in enumerate(rows, 1))
        sampler.append(Table(["start", *run.names, "distance"], numbered))
    yield Section("The sampler", sampler)


def _surface(result: Surface) -> Sections:
    yield Section("The distance", [surface.distances(result)])


def _check(result: Check) -> Sections:
    yield Section("Coverage and error", [*tables_of(result), check.coverage(result)])
    yield Section("Ranks", [check.ranks(result)])
    yield Section("Recovery", [check.recovery(result)])


def _impact(result: Impact) -> Sections:
    yield Section("Impact and cost", [*tables_of(result), *impact.charts(result).values()])


# By kind: the page's title, and its sections.
PAGES: dict[str, tuple[str, Callable[[Any], Sections]]] = {
    "simulate": ("Simulation of", _simulation),
    "calibrate": ("Calibration of", _run),
    "surface": ("Distance surface of", _surface),
    "check": ("Check of the inference for", _check),
    "impact": ("Price impact under", _impact),
}


def lead_of(result: Result) -> list[Part]:
    return [*blocks_of(result)[:1], Findings(result.findings())]


def sections_of(result: Result) -> list[Section]:
    return [] if type(result) is Result else list(PAGES[result.kind][1](result))


def page(result: Result) -> str:
    opening = PAGES[result.kind][0] if result.kind in PAGES else f"slob {result.kind}:"
    again = Section("Run it again", [*_priors(result), *_rerun(result)])
    return render(f"{opening} {result.model}", lead_of(result), [*sections_of(result), again])


def _priors(result: Result) -> Iterator[Part]:
    if priors := result.settings.get("priors"):
        rows = ([name, result.unit(name), _prior_in_words(text)] for name, text in priors.items())
        yield Table(["parameter", "unit", "prior"], rows)
        yield f"Fixed: {listing(result.settings['fixed'])}."


def _prior_in_words(text: str) -> str:
    if ":" not in text:
        return text  # a SciPy distribution
    *logged, low, high = text.split(":")
    return f"{'log-' * len(logged)}uniform, {float(low):.4g} to {float(high):.4g}"


def _rerun(result: Result) -> Iterator[Part]:
    made = f"slob {result.tree['version']} made this result, and the seed fixes it."
    if result.finished:
        yield f"{made} Change --out or add --force:"
        yield Commands([result.command])
    else:
        yield f"{made} To go on with it:"
        yield Commands([resuming(result.command)])


def resuming(command: str) -> str:
    return f"{command} --resume"
