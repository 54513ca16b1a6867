"""The tables of `flob`'s results."""

from collections.abc import Iterator, Mapping

from slob.order_flow.holdout import HORIZONS, Scores
from slob.reporting.tables import Block, Figure, TextTable
from slob.results.flow_findings import PREDICTORS
from slob.results.impact import banded
from slob.results.net_flow import NetFlowImpact
from slob.words import counted, spell

HOLDOUT_KEY = (
    "The share of the variance of the held-out returns that each predictor explains, for single "
    "bars and for sums of bars. Returns are divided by the recent volatility first. Kyle's "
    "regression is a constant times the flow. The propagator adds a power of the flow, five decay "
    "times and flob's own scalings. A score of longer sums rests on fewer of them, and is rougher."
)


def holdout_table(holdout: Mapping[str, Scores]) -> TextTable:
    """Give each predictor a row of its scores on the returns that were not fitted."""
    rows = (
        [PREDICTORS[name], *(_r2(getattr(scores, key), bars) for key, bars in HORIZONS.items())]
        for name, scores in holdout.items()
    )
    return TextTable(["held-out r2", *(counted(bars, "bar") for bars in HORIZONS.values())], rows)


def _r2(score: float | None, bars: int) -> Figure:
    return Figure("too few" if score is None else f"{score:.{3 if bars == 1 else 2}f}")


def net_flow_blocks(result: NetFlowImpact) -> Iterator[Block]:
    """Describe the moves that have gone with some net flows, then give their table."""
    both_ways = result.settings.schedule.min() < 0  # one that only sells is kept as buys
    yield (
        f"{result.headline}\n"
        f"Measured under {result.model} the move that has gone with a net flow over "
        f"{counted(result.bars, 'bar')}, on top of the observed flow, with seed {result.seed}.\n"
        "Flows are buys less sells, in shares or whatever else the data counts, of which "
        f"{spell(float(result.settings.values['mean_volume']))} trade in a mean bar. Moves are in "
        f"price units at the last price, {spell(result.price, 6)}. The permanent move is read "
        f"{counted(result.settings.after, 'bar')} after the flow ends. {result.meaning_of_bands}"
        + " This schedule both buys and sells, and its size is the sum of the two."
        * bool(both_ways)
    )
    rows = (
        [
            Figure(spell(order["size"])),
            Figure(f"{spell(100 * abs(order['share']), 3)}%"),
            *map(banded, (order["peak"], order["permanent"], order["peak_bp"])),
        ]
        for order in result.orders
    )
    size = "gross flow" if both_ways else "net flow"
    yield TextTable([size, "of volume", "peak move", "permanent move", "peak in bp"], rows)
