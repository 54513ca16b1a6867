"""Each kind of result as a description and tables, for the terminal and the report alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import singledispatch

from slob.inference.diagnostics import Estimate, PredictiveBand
from slob.reporting.cost_tables import cost_blocks
from slob.reporting.flow_tables import holdout_table, net_flow_blocks
from slob.reporting.glossary import values_in_words
from slob.reporting.tables import Block, Figure, Flag, TextTable, figures
from slob.results.check import Check
from slob.results.cost import Cost
from slob.results.impact import Impact, banded
from slob.results.net_flow import NetFlowImpact
from slob.results.result import Result
from slob.results.run import Run
from slob.results.simulation import Simulation
from slob.results.surface import Surface
from slob.words import counted, known_to, listed, spell

ESTIMATES_KEY = (
    "Each cell is a mean ± a standard deviation. * marks one that is not identified, and ? one "
    "that is undecided because its run ended too soon. Both follow the prior, so do not compare "
    "them between files."
)
EVIDENCE_KEY = (
    "These runs did not all fit the same returns. Compare the log evidence only between runs that "
    "did, because it depends on the data far more than on the model."
)
MARKS = {"identified": "", "not identified": "*", "undecided": "?"}


@singledispatch
def blocks_of(result: Result) -> Iterator[Block]:
    """Describe a result, then give its tables. One with nothing to show yet has neither."""
    return iter(())


@blocks_of.register
def _simulation(result: Simulation) -> Iterator[Block]:
    place = f", in {result.path}" if result.path else ""
    varied = f"\nThese vary from path to path: {listed(result.varied)}." if result.varied else ""
    derived = f"\nThey give {values_in_words(result, result.derived)}." if result.derived else ""
    yield (
        f"Simulated {counted(result.settings.paths, 'path')} of {result.model} with seed "
        f"{result.seed}{place}.\nThe values are {values_in_words(result, result.fixed)}."
        f"{varied}{derived}"
    )


@blocks_of.register
def _run(run: Run) -> Iterator[Block]:
    settings, effective = run.settings, run.effective_sample_size
    worth = f" The effective sample size is {effective:,.0f}." if effective else ""
    ending = f"It stopped because {run.stop_reason}." if run.finished else "It is not finished."
    work = "ran {:,} simulations" if run.distance else "evaluated the likelihood {:,} times"
    evidence = f"\nThe log evidence is {_evidence(run)}." if _evidence(run) else ""
    yield (
        f"{run.data.headline}\n"
        f"Calibrated {run.model} by {settings.method}, with {_measure(run.distance)} and "
        f"seed {run.seed}.\nHeld fixed: {values_in_words(run, settings.fixed)}.\n"
        f"The sampler {work.format(run.simulations)}. {ending}{worth}{evidence}"
    )
    headings = ["posterior" if effective else "point estimates", *["truth"] * bool(run.truth)]
    yield TextTable(
        [*headings, "mean", "sd", "5%", "50%", "95%", "width against prior" if effective else ""],
        ([name, *_estimate_cells(each)] for name, each in run.parameters.items()),
    )
    if run.flow_fit and run.flow_fit.holdout:
        yield holdout_table(run.flow_fit.holdout)
    if run.fit:
        yield TextTable(
            ["fit", "data", "model 2.5%", "50%", "97.5%", "width against data", ""],
            ([name, *_band_cells(band)] for name, band in run.fit.items()),
        )


def _measure(distance: str | None) -> str:
    return f"the {distance} distance" if distance else "the exact likelihood"


def _evidence(result: Result) -> str:
    """Spell the log evidence with its Monte Carlo error, or give "" if there is none."""
    if not isinstance(result, Run) or result.log_evidence is None:
        return ""
    return f"{result.log_evidence:,.2f} ± {max(result.log_evidence_error or 0, 0.01):.2f}"


def _band_cells(band: PredictiveBand) -> list[str]:
    numbers = band["observed"], band["q025"], band["q50"], band["q975"]
    return [
        *figures(numbers, min(band["q975"] - band["q50"], band["q50"] - band["q025"])),
        Figure("" if band["width"] is None else f"{band['width']:,.1f}"),
        "" if band["verdict"] == "matched" else Flag(band["verdict"]),
    ]


def _estimate_cells(each: Estimate) -> list[str]:
    truth = [each["truth"]] if "truth" in each else []
    quantiles = [_quantile(x, each) for x in (each["q05"], each["q50"], each["q95"])]
    width = "" if each["spread"] is None else f"{each['spread']:4.0%}"
    verdict = Flag(f"{width}, {each['verdict']}") if each["identified"] is False else width
    return [*figures([*truth, each["mean"], each["sd"]], each["sd"]), *quantiles, verdict]


def _quantile(value: float, estimate: Estimate) -> Figure:
    """Spell a quantile. That of a positive value with a long tail is never rounded to zero."""
    text = known_to(value, estimate["sd"])
    return Figure(spell(value, 1) if estimate["q05"] > 0 and not text.strip("0.") else text)


@blocks_of.register
def _surface(result: Surface) -> Iterator[Block]:
    held = f"\nHeld fixed: {values_in_words(result, result.held)}." if result.held else ""
    nearest = listed([f"{name} = {spell(value, 3)}" for name, value in result.nearest.items()])
    yield (
        f"{result.data.headline}\nMapped the {result.settings.distance} distance of {result.model} "
        f"over {listed(list(result.axes))}, with seed {result.seed}.{held}\n"
        f"The distance is least, {spell(result.least_distance, 3)}, at {nearest}."
    )


@blocks_of.register
def _check(result: Check) -> Iterator[Block]:
    way = "each by a whole calibration" if result.full else "from one shared table"
    yield (
        f"Checked {result.model} with {_measure(result.distance)} and seed "
        f"{result.seed}.\nInferred {counted(result.trial_count, 'known truth')}, {way}, in "
        f"{result.simulations:,} {'simulations' if result.distance else 'evaluations'}."
    )
    rows = (
        [
            name,
            Figure(f"{each['coverage90']:.0%}"),
            Figure(f"{each['relative_rmse']:.2f}"),
            each["verdict"] if each["verdict"] == "calibrated" else Flag(each["verdict"]),
        ]
        for name, each in result.parameters.items()
    )
    yield TextTable(["parameter", "90% coverage", "error against prior's sd", "verdict"], rows)


@blocks_of.register
def _impact(result: Impact) -> Iterator[Block]:
    settings = result.settings
    lattice = " The lattice was refined until it no longer mattered." if settings.refine else ""
    source = f"{result.calibration.data}\n" if result.calibration else ""
    fixed = values_in_words(result, result.fixed)
    yield (
        f"{source}Measured the expected impact under {result.model} of orders over "
        f"{counted(result.bars, 'bar')}, with seed {result.seed}.{lattice}\n"
        + (f"Held fixed: {fixed}.\n" if fixed else "")
        + f"Sizes are in {result.size_unit}, and impacts in price units. The permanent impact is "
        f"read {counted(settings.after, 'bar')} after the order ends. {result.meaning_of_bands}"
    )
    headings = ["size", "of volume", "peak", "square-root law", "permanent", "cost a unit"]
    in_bp, in_money = result.has_market_costs, bool(settings.volume)
    rows = (
        [
            Figure(spell(order["size"])),
            Figure(f"{spell(100 * abs(order['share']), 3)}%"),
            banded(order["peak"]),
            Figure(spell(order["square_root_law"], 2)),
            *map(banded, (order["permanent"], order["cost"])),
            *[banded(order.get("cost_bp"))] * in_bp,
            *[banded(order.get("total_cost"))] * in_money,
        ]
        for order in result.orders
    )
    yield TextTable([*headings, *["cost in bp"] * in_bp, *["total cost"] * in_money], rows)


blocks_of.register(NetFlowImpact, net_flow_blocks)
blocks_of.register(Cost, cost_blocks)


def comparison_table(
    results: Sequence[Result], files: Sequence[str], *, numbered: bool = False
) -> TextTable:
    """Give each result a row. If `numbered`, for a page, leave out choices that all share."""
    choices = [result.choices for result in results]
    keys = ["model", "method", "distance"]
    keys = [key for key in keys if not numbered or len({each.get(key) for each in choices}) > 1]
    estimates = [result.parameters if isinstance(result, Run) else {} for result in results]
    names = list({name: None for each in estimates for name in each})
    data = [_symbol_and_date(result) for result in results]
    known = [key for key in ("symbol", "date") if any(each.get(key) for each in data)]
    evidence = ["log evidence"] * any(map(_evidence, results))
    rows = (
        [
            *[number + 1] * numbered,
            files[number],
            *map(data[number].get, known),
            *map(choices[number].get, keys),
            *(_in_brief(estimates[number].get(name)) for name in names),
            *[Figure(_evidence(result))] * len(evidence),
            _facts_matched(result),
        ]
        for number, result in enumerate(results)
    )
    headings = ["file", *known, *keys, *names, *evidence, "facts matched"]
    return TextTable([*[""] * numbered, *headings], rows)


def comparison_key(results: Sequence[Result]) -> list[str]:
    """Say how to read the table that compares those results."""
    runs = [each for each in results if isinstance(each, Run) and _evidence(each)]
    # An outline has no returns, but their count and their size to nine digits tell them apart.
    fitted = {(run.data.fitted, f"{run.data.facts['std']:.8e}") for run in runs}
    return [ESTIMATES_KEY, *[EVIDENCE_KEY] * (len(fitted) > 1)]


def _symbol_and_date(result: Result) -> dict[str, str | None]:
    if not isinstance(result, Run):
        return {}
    dates = dict.fromkeys(filter(None, result.data.dates))
    return {"symbol": result.data.symbol, "date": " to ".join(dates)}


def _in_brief(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    mean, sd = (known_to(each, estimate["sd"]) for each in (estimate["mean"], estimate["sd"]))
    if estimate["verdict"] is None:
        return f"{mean} (point)"
    return f"{mean} ± {sd}{MARKS[estimate['verdict']]}"


def _facts_matched(result: Result) -> str:
    if not result.finished:
        return Flag("not finished")
    if not isinstance(result, Run):
        return f"({result.kind})"
    counts = Counter(band["verdict"] for band in result.fit.values())
    apart = [
        f"{counts[verdict]} {verdict}" for verdict in ("vague", "undecided") if counts[verdict]
    ]
    return ", ".join([f"{counts['matched']} of {len(result.fit)}", *apart])
