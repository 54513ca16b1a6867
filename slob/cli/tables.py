"""Results as text."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.table import Table

from slob.arrays import Tree
from slob.cli.output import console, print_json
from slob.results.result import Result

Blocks = Iterator[str | Table]


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Numbers go to the right, and text to the left."""
    cells = [list(row) for row in rows]
    built = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        numeric = any(isinstance(row[place], int | float) for row in cells)
        built.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        built.add_row(*map(_cell, row))
    return built


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def listing(values: Tree) -> str:
    return ", ".join(f"{name} {value:.6g}" for name, value in values.items())


def _simulation(summary: Tree) -> Blocks:
    paths = f"{summary['paths']:,} path{'s' * (summary['paths'] > 1)}"
    varied = f" {', '.join(summary['varied'])} vary by path." if summary["varied"] else ""
    yield (
        f"{paths} of {summary['model']}, seed {summary['seed']}, in {summary['file']}.\n"
        f"{listing(summary['fixed'] | summary['derived'])}.{varied}"
    )


def _run(summary: Tree) -> Blocks:
    effective, parameters = summary["effective_sample_size"], summary["parameters"]
    yield (
        f"{summary['data']}\n"
        f"{summary['model']} by {summary['method']} with the {summary['distance']} distance, seed "
        f"{summary['seed']}. Fixed: {listing(summary['fixed'])}.\n"
        f"{summary['simulations']:,} simulations"
        + (f", effective sample size {effective:,.0f}" if effective else "")
        + f"; {summary['stop_reason']}."
    )
    keys = {"truth": "truth", "mean": "mean", "sd": "sd", "5%": "q05", "50%": "q50", "95%": "q95"}
    keys = {h: key for h, key in keys.items() if any(key in each for each in parameters.values())}
    yield table(
        [summary["estimate"], *keys, "width against prior" if effective else ""],
        ([name, *map(each.get, keys.values()), _learnt(each)] for name, each in parameters.items()),
    )
    if summary["fit"]:
        yield table(
            ["fit", "data", "model 2.5%", "50%", "97.5%", ""],
            (
                [name, *map(band.get, ("observed", "q025", "q50", "q975")), _missed(band)]
                for name, band in summary["fit"].items()
            ),
        )


def _learnt(figures: Tree) -> str:
    if figures["spread"] is None:
        return ""
    return f"{figures['spread']:4.0%}{'' if figures['identified'] else ', not identified'}"


def _missed(band: Tree) -> str:
    return "" if band["inside"] else "missed"


def _surface(summary: Tree) -> Blocks:
    held = f", with {listing(summary['held'])}" if summary["held"] else ""
    yield (
        f"{summary['data']}\nThe {summary['distance']} distance of {summary['model']} over "
        f"{' and '.join(summary['axes'])}{held}, seed {summary['seed']}.\n"
        f"It is least, {summary['least_distance']:.4g}, at {listing(summary['nearest'])}."
    )


def _check(summary: Tree) -> Blocks:
    way = "each by the full sampler" if summary["full"] else "on one shared table"
    yield (
        f"{summary['model']} with the {summary['distance']} distance, seed {summary['seed']}: "
        f"{summary['trials']:,} trials, {way} ({summary['simulations']:,} simulations)."
    )
    yield table(
        ["parameter", "90% coverage", "error against prior's sd", "verdict"],
        ([name, *each.values()] for name, each in summary["parameters"].items()),
    )


LAYOUTS: dict[str, Callable[[Tree], Blocks]] = {
    "simulate": _simulation,
    "calibrate": _run,
    "surface": _surface,
    "check": _check,
}


def print_result(result: Result, *, as_json: bool) -> None:
    summary = result.summary()
    if as_json:
        print_json(summary)
        return
    blocks = [] if type(result) is Result else list(LAYOUTS[result.kind](summary))
    print_blocks([*blocks, "\n".join(result.findings())])


def print_comparison(summaries: Sequence[Tree]) -> None:
    estimates = [each["parameters"] if "estimate" in each else {} for each in summaries]
    names = list({name: None for each in estimates for name in each})
    rows = (
        [
            summary["file"],
            *(summary.get(key) for key in ("model", "method", "distance")),
            *(_estimate(parameters.get(name)) for name in names),
            _state(summary),
        ]
        for summary, parameters in zip(summaries, estimates, strict=True)
    )
    headings = ["file", "model", "method", "distance", *names, "facts matched"]
    print_blocks([table(headings, rows), "Mean ± sd. * marks a parameter that is not identified."])


def _estimate(figures: Tree | None) -> str:
    if figures is None:
        return ""
    if figures["identified"] is None:
        return f"{figures['mean']:.4g} (point)"
    return f"{figures['mean']:.4g} ± {figures['sd']:.2g}{'' if figures['identified'] else '*'}"


def _state(summary: Tree) -> str:
    if not summary["finished"]:
        return "not finished"
    inside = [band["inside"] for band in summary.get("fit", {}).values()]
    return f"{sum(inside)} of {len(inside)}" if inside else f"({summary['kind']})"


def print_blocks(blocks: Iterable[str | Table]) -> None:
    screen = console()
    for place, block in enumerate(filter(None, blocks)):
        if place:
            screen.print()
        screen.print(block)
