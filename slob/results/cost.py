"""The result of `cost`: what orders cost in a real market, by the square-root law."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypedDict

import numpy as np

from slob.arrays import Floats
from slob.costs.estimate import Bands, Estimate
from slob.costs.market import Market
from slob.costs.orders import ROUNDING, Orders
from slob.results.impact import Banded, as_banded, banded
from slob.results.result import Observed, Result, Settings
from slob.series import BASIS_POINTS
from slob.timeunits import format_duration
from slob.words import as_typed, counted, listed, spell

# Studies of real orders reach this share of the volume while an order runs, and this of a day's.
MEASURED_SHARE, MEASURED_DAILY_SHARE = 0.25, 0.1
MOST_NAMED = 4  # orders in one finding


class OrderCost(TypedDict):
    """What one order costs. A cost is above zero for a sale too."""

    side: Literal["buy", "sell"]
    size: float  # in shares; for a schedule that goes both ways, buys plus sells
    value: float  # the size in money, at the result's price
    over: str
    days: float  # of trading time
    share: float  # of the market's volume while the order runs
    daily_share: float  # of a day's volume
    beyond_measured: bool
    peak_bp: Banded
    impact_bp: Banded  # the mean paid
    spread_bp: float | None  # half of it
    total_bp: Banded  # the mean impact and half the spread
    risk_bp: float
    peak_move: Banded  # in price units
    impact_money: Banded
    spread_money: float | None
    total_money: Banded
    risk_money: float


@dataclass(frozen=True, kw_only=True)
class CostSettings(Settings, Orders):
    """The orders, and what the user said of the market."""

    daily_volume: float | None = None
    fills: dict[str, Floats] | None = None  # the columns of the past orders that updated Y


def price_move(log_move: Floats, sign: Floats | float) -> Floats:
    """Turn a move of the log price against an order into a share of the price.

    `sign` is 1 for a purchase and -1 for a sale, whose move stays under 1.
    """
    return sign * np.expm1(sign * log_move)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Cost(Result):
    """What orders cost in a real market, as `slob.cost` returns it.

    Start with `orders` and `findings()`.

    Attributes
    ----------
    market
        The `price`, `daily_volatility`, `daily_volume` and `half_spread_bp` that were used.
    estimate
        The orders' figures in log price, under the names that they have in the result file.
    data
        The series that the market's figures were measured on.
    y_source : {"literature", "fills"}
        Where the belief in Y comes from.

    Examples
    --------
    >>> import numpy as np, pandas as pd, slob
    >>> walk = 50 * np.exp(np.random.default_rng(1).normal(0, 1e-3, 390).cumsum())
    >>> prices = pd.Series(walk, pd.date_range("2024-01-02 09:30", periods=390, freq="min"))
    >>> result = slob.cost(prices, size=[1000, 5000], over="1h", daily_volume=1e6)
    >>> [order["size"] for order in result.orders], result.y_source
    ([1000.0, 5000.0], 'literature')
    """

    KIND, TITLE = "cost", "What orders cost, by the"

    settings: CostSettings
    market: Market
    estimate: Estimate
    data: Observed
    y_source: Literal["literature", "fills"]
    fill_notes: list[str]

    @property
    def Y(self) -> Banded:
        """The square-root law's prefactor, with its 90% band."""
        return _row(self.estimate.Y, 0)

    @property
    def fill_count(self) -> int:
        """The number of past orders that Y has learned from."""
        return len(self.settings.fills["size"]) if self.settings.fills else 0

    @cached_property
    def orders(self) -> list[OrderCost]:
        """A dict for each size and duration, with sizes varying slowest."""
        return [self._order(number) for number in range(self.settings.sizes.size)]

    def summary(self) -> dict[str, object]:
        market = self.market
        return super().summary() | {
            "data": self.data.headline,
            "price": market.price,
            "daily_volatility": market.daily_volatility,
            "daily_volume": market.daily_volume,
            "trading_day": format_duration(market.day),
            "Y": self.Y,
            "Y_source": self.y_source,
            "fills": self.fill_count,
            "orders": self.orders,
            "findings": self.findings(),
        }

    def findings(self) -> list[str]:
        findings = [self._origin_of_y(), *self.fill_notes, *self._beyond(), *self.market.notes]
        if self.market.half_spread_bp is None and self.y_source != "fills":  # fills paid it
            findings.append(
                "The data has no quotes, so the costs leave out the spread. Add half of it for an "
                "order that takes the best price on offer."
            )
        if self.settings.days.max() > 1 and len(self.data.session_starts) > 1:
            findings.append(
                "The risk counts only trading time. An order that lasts over a day also bears the "
                "price's moves between sessions."
            )
        if (rows := len(self.settings.schedule)) > self.estimate.slices:
            findings.append(
                f"The schedule's {rows:,} rows were averaged into {self.estimate.slices:,} equal "
                "slices. Bursts within a slice are not seen, which understates the peak most."
            )
        return findings

    def _origin_of_y(self) -> str:
        if self.y_source == "fills":
            return (
                f"Y is {banded(self.Y)}, from your {counted(self.fill_count, 'fill')}, which "
                "updated the literature's value. Every impact is proportional to it."
            )
        return (
            f"Y is {banded(self.Y)}, from the literature and not from this market. Every impact is "
            "proportional to it. Give your own past orders as --fills to measure it."
        )

    def _beyond(self) -> list[str]:
        """Name the orders that lie outside what studies of real orders have measured."""
        shares = np.array([order["share"] for order in self.orders]) / ROUNDING
        daily = np.array([order["daily_share"] for order in self.orders]) / ROUNDING
        bursts = (shares <= MEASURED_SHARE) & (shares * self._burst > MEASURED_SHARE)
        beyond = "That is beyond what has been measured, and the law hardly charges for speed."
        cases = (
            (
                shares > 1,
                "Over 100% of the volume while it runs: {}. The market does not trade that much, "
                "so do not use these figures. Give a longer --over.",
            ),
            (
                (shares > MEASURED_SHARE) & (shares <= 1),
                f"Over a quarter of the volume while it runs: {{}}. {beyond} Give a longer --over.",
            ),
            (
                bursts,
                f"Over a quarter of the volume in the schedule's fastest row: {{}}. {beyond} "
                "Spread that row out.",
            ),
            (
                daily > MEASURED_DAILY_SHARE,
                "Over a tenth of a day's volume: {}. That is beyond what has been measured, so "
                "the cost is an extrapolation of the law.",
            ),
        )
        return [text.format(self._named(np.flatnonzero(hit))) for hit, text in cases if hit.any()]

    def _named(self, numbers: np.ndarray) -> str:
        named = [self.orders[number] for number in numbers[:MOST_NAMED]]
        words = [f"{spell(order['size'])} shares over {order['over']}" for order in named]
        rest = len(numbers) - len(named)
        return listed([*words, *[counted(rest, "more order")] * bool(rest)])

    @cached_property
    def _burst(self) -> float:
        """The schedule's fastest rate, over its mean rate."""
        return float(np.abs(self.settings.schedule).max() * len(self.settings.schedule))

    def _order(self, number: int) -> OrderCost:
        settings, market, found = self.settings, self.market, self.estimate
        column, signed = number % len(settings.days), float(settings.sizes.flat[number])
        size, days, sign = abs(signed), float(settings.days[column]), np.sign(signed)
        daily_share, money_a_bp = size / market.daily_volume, size * market.price / BASIS_POINTS
        peak, impact = (
            Bands(*(BASIS_POINTS * price_move(each, sign) for each in vars(logs).values()))
            for logs in (found.peak[number : number + 1], found.paid[number : number + 1])
        )
        spread, risk = market.half_spread_bp, BASIS_POINTS * float(found.risk[number])
        total = Bands(*(each + (spread or 0) for each in vars(impact).values()))
        furthest = max(
            daily_share / days * self._burst / MEASURED_SHARE, daily_share / MEASURED_DAILY_SHARE
        )
        return OrderCost(
            side="buy" if sign > 0 else "sell",
            size=as_typed(size),
            value=as_typed(size * market.price),
            over=settings.durations[column],
            days=days,
            share=as_typed(daily_share / days),
            daily_share=daily_share,
            beyond_measured=furthest > ROUNDING,
            peak_bp=_row(peak, 0),
            impact_bp=_row(impact, 0),
            spread_bp=spread,
            total_bp=_row(total, 0),
            risk_bp=risk,
            peak_move=_row(peak.times(market.price / BASIS_POINTS), 0),
            impact_money=_row(impact.times(money_a_bp), 0),
            spread_money=None if spread is None else spread * money_a_bp,
            total_money=_row(total.times(money_a_bp), 0),
            risk_money=risk * money_a_bp,
        )


def _row(bands: Bands, row: int) -> Banded:
    return as_banded(bands.mean[row], bands.q05[row], bands.q95[row])
