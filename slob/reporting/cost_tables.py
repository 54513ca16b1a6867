"""The tables of what orders cost."""

from collections.abc import Iterator

from slob.reporting.rows import Row
from slob.reporting.tables import Block, Figure, Flag, TextTable
from slob.results.cost import Cost, OrderCost
from slob.results.impact import banded
from slob.timeunits import format_duration
from slob.words import counted, spell


def cost_blocks(result: Cost) -> Iterator[Block]:
    """Describe the market and the orders, then give their costs in basis points and in money."""
    market, schedule, orders = result.market, result.settings.schedule, result.orders
    shape = f"follows a schedule of {counted(len(schedule), 'row')}"
    if both_ways := bool(schedule.min() < 0):
        shape += ", which both buys and sells; its size is the sum of the two"
    yield (
        f"{result.data.headline}\n"
        f"The price is {spell(market.price, 6)}. In a trading day of "
        f"{format_duration(market.day)}, the volatility is "
        f"{spell(100 * market.daily_volatility, 3)}% and the volume is "
        f"{spell(market.daily_volume)} shares.\n"
        f"Each order {shape if len(schedule) > 1 else 'trades at a steady rate'}. "
        "The peak is the furthest that it moves the price, and the impact is the mean move that it "
        "pays. The risk is the standard deviation that the price's own moves add to its cost. "
        "Bands hold 90% of the uncertainty in the law's constants. Money is the size times the "
        "price, with no multiplier for a contract or a lot."
    )
    quoted = market.half_spread_bp is not None
    spread = ["half spread", "total"] * quoted
    yield TextTable(
        ["basis points", "of volume", "peak", "impact", *spread, "risk", ""],
        (
            [
                _name(order, both_ways),
                Figure(f"{spell(100 * order['share'], 3)}%"),
                banded(order["peak_bp"]),
                banded(order["impact_bp"]),
                *[order["spread_bp"], banded(order["total_bp"])] * quoted,
                Figure(spell(order["risk_bp"], 2)),
                _verdict(order),
            ]
            for order in orders
        ),
    )
    yield TextTable(
        ["money", "value", "peak, a share", "impact", *spread, "risk"],
        (
            [
                _name(order, both_ways),
                Figure(spell(order["value"])),
                banded(order["peak_move"]),
                banded(order["impact_money"]),
                *[order["spread_money"], banded(order["total_money"])] * quoted,
                Figure(spell(order["risk_money"], 2)),
            ]
            for order in orders
        ),
    )


def cost_rows(result: Cost) -> list[Row]:
    """Give each order a row of a spreadsheet, with columns such as `impact_bp_mean`."""
    shared = {"price": result.market.price, "Y": result.Y, "Y_source": result.y_source}
    rows: list[Row] = []
    for order in result.orders:
        rows.append({})
        for name, value in {**order, **shared}.items():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            rows[-1] |= {f"{name}_{part}".rstrip("_"): each for part, each in parts}
    return rows


def _name(order: OrderCost, both_ways: bool) -> str:
    return f"{'trade' if both_ways else order['side']} {spell(order['size'])} over {order['over']}"


def _verdict(order: OrderCost) -> str:
    if order["share"] > 1:
        return Flag("over 100%")
    return Flag("extrapolated") if order["beyond_measured"] else ""
