"""What the report shows of each kind of result."""

from collections.abc import Iterator
from functools import singledispatch

from slob.figures import book, check, cost, facts, flow, impact, net_flow, posterior, surface
from slob.inference.samplers.pool import Generation
from slob.reporting.blocks import blocks_of
from slob.reporting.flow_tables import HOLDOUT_KEY
from slob.reporting.glossary import meaning
from slob.reporting.page import Commands, Findings, Part, Section, render
from slob.reporting.tables import TextTable
from slob.results.check import Check
from slob.results.cost import Cost
from slob.results.flow_findings import REPLAYED
from slob.results.impact import Impact
from slob.results.net_flow import NetFlowImpact
from slob.results.result import ProblemSettings, Result
from slob.results.run import Run
from slob.results.simulation import Simulation
from slob.results.surface import Surface
from slob.words import spell


def page(result: Result) -> str:
    """Render the whole page of one result."""
    again = Section("Run it again", [*_priors(result), *_rerun(result)])
    title = f"{result.TITLE} {result.model}"
    return render(title, lead_of(result), [*sections_of(result), again])


def lead_of(result: Result) -> list[Part]:
    """Give what heads a result: its description, and its findings."""
    return [*list(blocks_of(result))[:1], Findings(result.findings())]


def tables_of(result: Result) -> list[Part]:
    """Give what the terminal shows, less the description that heads the page."""
    return [*list(blocks_of(result))[1:]]


def command_for(result: Result) -> str:
    """Give the command that makes a result again, or that goes on with an unfinished one."""
    return result.command if result.finished else f"{result.command} --resume"


@singledispatch
def sections_of(result: Result) -> Iterator[Section]:
    """Give a result's tables and charts. One with nothing to show yet has none."""
    return iter(())


@sections_of.register
def _simulation(result: Simulation) -> Iterator[Section]:
    yield Section("Paths", [facts.paths(result)])
    if series := facts.series_of(result):
        yield Section("Stylised facts", [facts.stylised_facts(series), facts.histograms(series)])
    if result.trace:
        charts = book.first_book(result), book.density_map(result), book.density_surface(result)
        yield Section("The book", charts)


@sections_of.register
def _run(run: Run) -> Iterator[Section]:
    estimates, *fit = tables_of(run)
    yield Section("Estimates", [estimates, posterior.marginals(run)])
    if run.flow_fit:
        scores: list[Part] = [fit.pop(0), HOLDOUT_KEY] if run.flow_fit.holdout else []
        yield Section("The flow", [*scores, *flow.charts(run).values()])
    if series := facts.series_of(run):
        key = [facts.KEY, *[REPLAYED] * bool(run.flow_fit)] if fit else []
        charts = facts.stylised_facts(series), facts.histograms(series)
        yield Section("Fit" if fit else "The data", [*fit, *key, *charts])
    sampler: list[Part] = [posterior.scatter_matrix(run)] if len(run.names) > 1 else []
    if len(run.generations) > 1:
        sampler.append(posterior.progress(run))
    if not run.is_posterior:
        (starts,) = run.generations
        assert isinstance(starts, Generation)
        rows = zip(starts.particles.tolist(), starts.distances.tolist(), strict=True)
        numbered = ([start, *row, distance] for start, (row, distance) in enumerate(rows, 1))
        sampler.append(TextTable(["start", *run.names, "distance"], numbered))
    yield Section("The sampler", sampler)


@sections_of.register
def _surface(result: Surface) -> Iterator[Section]:
    yield Section("The distance", [surface.distances(result)])


@sections_of.register
def _check(result: Check) -> Iterator[Section]:
    yield Section("Coverage and error", [*tables_of(result), check.coverage(result)])
    yield Section("Ranks", [check.ranks(result)])
    yield Section("Recovery", [check.recovery(result)])


@sections_of.register
def _impact(result: Impact) -> Iterator[Section]:
    yield Section("The model's response", [*tables_of(result), *impact.charts(result).values()])


@sections_of.register
def _net_flow(result: NetFlowImpact) -> Iterator[Section]:
    yield Section("The move", [*tables_of(result), *net_flow.charts(result).values()])


@sections_of.register
def _cost(result: Cost) -> Iterator[Section]:
    yield Section("The orders", [*tables_of(result), *cost.charts(result).values()])


def _priors(result: Result) -> Iterator[Part]:
    if isinstance(result.settings, ProblemSettings):
        rows = (
            [name, meaning(result, name), result.unit(name), _prior_in_words(text)]
            for name, text in result.settings.priors.items()
        )
        yield TextTable(["parameter", "meaning", "unit", "prior"], rows)


def _prior_in_words(text: str) -> str:
    if ":" not in text:
        return text  # a SciPy distribution
    *logged, low, high = text.split(":")
    return f"{'log-' * len(logged)}uniform, {spell(float(low))} to {spell(float(high))}"


def _rerun(result: Result) -> Iterator[Part]:
    advice = "To make it again, change --out or add --force" if result.finished else "To go on"
    yield f"slob {result.stamp.version} made this result, and the seed fixes it. {advice}:"
    yield Commands([command_for(result)])
