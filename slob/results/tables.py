"""Results as sentences and tables, for the terminal and the report alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from slob.arrays import Tree
from slob.results.impact import banded
from slob.results.result import Result


class Flag(str):
    """A cell that the reader should not miss."""


class Table:
    def __init__(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        values = [list(row) for row in rows]
        self.headings = list(headings)
        self.rows = [[cell(value) for value in row] for row in values]
        self.numeric = [
            any(isinstance(row[place], int | float) for row in values)
            for place in range(len(headings))
        ]


Blocks = Iterator[str | Table]


def cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(values: Tree) -> str:
    return ", ".join(f"{name} {value:.6g}" for name, value in values.items())


def _simulation(summary: Tree) -> Blocks:
    paths = counted(summary["paths"], "path")
    varied = f" {', '.join(summary['varied'])} vary by path." if summary["varied"] else ""
    place = f", in {summary['file']}" if summary["file"] else ""
    yield (
        f"{paths} of {summary['model']}, seed {summary['seed']}{place}.\n"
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
    yield Table(
        [summary["estimate"], *keys, "width against prior" if effective else ""],
        ([name, *map(each.get, keys.values()), _learnt(each)] for name, each in parameters.items()),
    )
    if summary["fit"]:
        yield Table(
            ["fit", "data", "model 2.5%", "50%", "97.5%", ""],
            (
                [name, *map(band.get, ("observed", "q025", "q50", "q975")), _missed(band)]
                for name, band in summary["fit"].items()
            ),
        )


def _learnt(figures: Tree) -> str:
    if figures["spread"] is None:
        return ""
    width = f"{figures['spread']:4.0%}"
    return width if figures["identified"] else Flag(f"{width}, not identified")


def _missed(band: Tree) -> str:
    return "" if band["inside"] else Flag("missed")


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
    yield Table(
        ["parameter", "90% coverage", "error against prior's sd", "verdict"],
        (
            [name, each["coverage90"], each["relative_rmse"], _verdict(each["verdict"])]
            for name, each in summary["parameters"].items()
        ),
    )


def _impact(summary: Tree) -> Blocks:
    lattice = "in the limit of small dx, " if summary["refined"] else ""
    source = f"{summary['data']}\n" if summary["data"] else ""
    yield (
        f"{source}Expected impact under {summary['model']}, {lattice}of orders over "
        f"{counted(summary['bars'], 'bar')}, seed {summary['seed']}. Fixed: "
        f"{listing(summary['fixed'])}.\nSizes are in {summary['size_unit']}, and impacts in price "
        f"units. Permanent is {counted(summary['after'], 'bar')} after the end. {summary['bands']}"
    )
    figures = {"peak": "peak", "permanent": "permanent", "cost a unit": "cost", "bp": "cost_bp"}
    if summary["volume"]:
        figures["total cost"] = "total_cost"
    yield Table(
        ["size", "of volume", *figures],
        (
            [order["size"], f"{cell(100 * abs(order['share']))}%"]
            + [banded(order[key]) for key in figures.values()]
            for order in summary["orders"]
        ),
    )


def _verdict(verdict: str) -> str:
    return verdict if verdict == "calibrated" else Flag(verdict)


LAYOUTS: dict[str, Callable[[Tree], Blocks]] = {
    "simulate": _simulation,
    "calibrate": _run,
    "surface": _surface,
    "check": _check,
    "impact": _impact,
}


def blocks_of(result: Result) -> list[str | Table]:
    """A description, then the tables. There are none for a result with nothing to show yet."""
    return [] if type(result) is Result else list(LAYOUTS[result.kind](result.summary()))


def comparison(summaries: Sequence[Tree], *, numbered: bool = False) -> Blocks:
    """Numbered for a page, which also leaves out a setting that all the files share."""
    keys = ["model", "method", "distance"]
    keys = [key for key in keys if not numbered or len({each.get(key) for each in summaries}) > 1]
    estimates: list[Tree] = [each["parameters"] if "estimate" in each else {} for each in summaries]
    names = list({name: None for each in estimates for name in each})
    rows = (
        [
            summary["file"],
            *(summary.get(key) for key in keys),
            *(_estimate(parameters.get(name)) for name in names),
            _state(summary),
        ]
        for summary, parameters in zip(summaries, estimates, strict=True)
    )
    headings = ["file", *keys, *names, "facts matched"]
    if numbered:
        headings, rows = ["", *headings], ([n, *row] for n, row in enumerate(rows, 1))
    yield Table(headings, rows)
    yield "Mean ± sd. * marks a parameter that is not identified."


def _estimate(figures: Tree | None) -> str:
    if figures is None:
        return ""
    if figures["identified"] is None:
        return f"{figures['mean']:.4g} (point)"
    return f"{figures['mean']:.4g} ± {figures['sd']:.2g}{'' if figures['identified'] else '*'}"


def _state(summary: Tree) -> str:
    if not summary["finished"]:
        return Flag("not finished")
    inside = [band["inside"] for band in summary.get("fit", {}).values()]
    return f"{sum(inside)} of {len(inside)}" if inside else f"({summary['kind']})"
