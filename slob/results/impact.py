"""What orders do to the price."""

from dataclasses import dataclass
from functools import cached_property
from typing import NotRequired, SupportsFloat, TypedDict

import numpy as np

from slob.arrays import Floats
from slob.price_impact import records, statistics
from slob.results.codec import stored
from slob.results.result import Result, Settings
from slob.words import as_typed, known_to, listed, spell

NOTABLE = 0.1  # of the variance, that a parameter must explain to be named
CAUTIONS = {
    "unconverged": "The lattice could not be made fine enough for {}, so the impact there may be "
    "off by over 1%. Spread the order over more bars.",
    "noisy": "Even after the most paths allowed, the simulation's noise is over 3% of the peak for "
    "{}, which widens the bands. Raise --draws for a steadier mean.",
    "pinned": "The price moves by less than one cell of the lattice for {}, and there is little "
    "noise to free it, so the lattice distorts the answer. Use svlob, and leave dx unset.",
    "outrun": "The price nears the lattice's top speed for {}, so the impact is understated, and "
    "haste may look cheaper than it is. Use svlob, and leave dx unset.",
    "unsettled": "The price may still be moving when the permanent impact is read, for {}. It "
    "settles in about 6/nu bars: set --after to that for the final value.",
    "discounted": "Trading fast is cheaper than trading slowly for {}, because the model's book "
    "gives way less to a large, fast order. Markets do not, so choose a schedule with `slob cost`.",
}
OLD_COSTS = (
    "Do not trade on this result's costs in basis points or money. An earlier version of slob "
    "worked them out from a model whose priors set their size. Use `slob cost` instead."
)
POINT_ESTIMATES = (
    "The run holds point estimates, not a posterior: the bands show the spread of its starts, and "
    "are no measure of uncertainty. For that, calibrate without --method nelder-mead."
)


class Banded(TypedDict):
    """A mean, and the ends of its 90% band."""

    mean: float
    q05: float
    q95: float


class OrderSummary(TypedDict):
    """One order's figures, over all the draws. The manual's page on impact explains each."""

    size: float
    share: float
    square_root_law: float
    rule_of_thumb: float  # the same figure, under the name that version 0.1 gave it
    peak: Banded
    permanent: Banded
    cost: Banded
    cost_bp: NotRequired[Banded]
    total_cost: NotRequired[Banded]
    dx: float
    lattice_error: float
    noise: float
    drivers: dict[str, float]


def as_banded(mean: SupportsFloat, low: SupportsFloat, high: SupportsFloat) -> Banded:
    """Make plain numbers of one mean and the ends of its band."""
    return Banded(mean=float(mean), q05=float(low), q95=float(high))


def banded(band: Banded | None) -> str:
    """Spell a mean and its band, to the digits that the band's width allows."""
    if band is None:
        return ""
    width = (band["q95"] - band["q05"]) / 2
    if width < 1e-9 * abs(band["mean"]):  # such a band is only rounding error
        return spell(band["mean"])
    mean, low, high = (known_to(each, width) for each in (band["mean"], band["q05"], band["q95"]))
    return mean if low == high else f"{mean} ({low} to {high})"


@dataclass(frozen=True, kw_only=True)
class ImpactSettings(Settings, records.ImpactSettings):
    """The orders, and the model's values."""


@dataclass(frozen=True)
class CalibrationUsed:
    """What an impact result keeps of the calibration that its parameters were drawn from."""

    data: str
    is_posterior: bool
    priors: dict[str, str]
    identified: dict[str, bool]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Impact(Result):
    """The expected impact of some orders, as `slob.impact` returns it.

    Start with `orders` and `findings()`. A draw is one set of the model's values, with noise of
    its own.

    Attributes
    ----------
    outcome
        Every draw's figures, under the names that they have in the result file.
    price : float
        The price from which the orders start.
    has_market_costs : bool
        Whether `orders` have costs in basis points and money, as only files of version 0.1 do.

    Examples
    --------
    >>> import slob
    >>> result = slob.impact("lob", size=[1, 2], bars=10, sigma=0, quiet=True)
    >>> [order["size"] for order in result.orders]
    [1.0, 2.0]
    >>> mean, low, high = result.band(result.paths)
    >>> mean.shape == (2, len(result.times))
    True
    """

    KIND, TITLE = "impact", "Price impact under"

    settings: ImpactSettings
    outcome: records.ImpactOutcome = stored(layout="inline")
    price: float
    has_market_costs: bool = True
    calibration: CalibrationUsed | None = None

    @property
    def times(self) -> Floats:
        """The times of `paths`, in bars from the start of the order."""
        return self.outcome.times

    @property
    def paths(self) -> Floats:
        """The expected impact at each time, with the shape (draws, orders, times)."""
        return self.outcome.orders.path

    @property
    def draws(self) -> dict[str, Floats]:
        """Each figure by name, such as `peak` or `cost`, with the shape (draws, orders)."""
        return vars(self.outcome.orders)

    @property
    def bars(self) -> int:
        """How long each order lasts."""
        return len(self.settings.schedule)

    @property
    def varied(self) -> dict[str, Floats]:
        """The model's values that differ from draw to draw."""
        return {name: x for name, x in self.settings.values.items() if isinstance(x, np.ndarray)}

    @property
    def fixed(self) -> dict[str, float]:
        """The model's values that all the draws share, less those that played no part."""
        unused = {"T", "L", "M", "tick", *self.varied, *["dx"] * self.settings.refine}
        return {name: float(x) for name, x in self.settings.values.items() if name not in unused}

    @property
    def size_unit(self) -> str:
        """The unit of the orders' sizes."""
        return "shares" if self.settings.volume else "the book's units"

    @property
    def meaning_of_bands(self) -> str:
        """A sentence that says what the bands stand for here."""
        if self.varied:
            return f"Bands hold 90% of {self.settings.draws:,} draws of the parameters."
        if self.settings.draws > 1:
            return "Bands are 90% intervals for the simulation's own error."
        return "No noise reaches the impact, so there are no bands."

    def band(self, draws: Floats) -> statistics.Band:
        """Give the mean of an array over its first axis, the draws, and the ends of a 90% band."""
        return statistics.band(draws, bool(self.varied))

    @cached_property
    def orders(self) -> list[OrderSummary]:
        """A dict for each order: its `size`, and its `peak`, `permanent` and `cost` with bands."""
        return [self._order(column) for column in range(len(self.settings.amounts))]

    @cached_property
    def exponent(self) -> Banded | None:
        """The power of the size that the peak grows as, or None if it cannot be measured."""
        slopes = statistics.exponent(self.outcome.curve.size, self.outcome.curve.peak)
        return None if slopes is None else self._banded(slopes)

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "data": self.calibration and self.calibration.data,
            "fixed": self.fixed,
            "bars": self.bars,
            "after": self.settings.after,
            "draws": self.settings.draws,
            "bands": self.meaning_of_bands,
            "refined": self.settings.refine,
            "size_unit": self.size_unit,
            "volume": self.settings.volume,
            "book_volume": self._banded(self.outcome.traded),
            "price": self.price,
            "orders": self.orders,
            "exponent": self.exponent,
            "findings": self.findings(),
        }

    def findings(self) -> list[str]:
        findings = [OLD_COSTS] * self.has_market_costs + [
            CAUTIONS[name].format(self._which(affected))
            for name, affected in vars(self.outcome.cautions).items()
            if affected is not None and affected.any()
        ]
        if self.exponent:
            low, high = self.band(self.outcome.curve.size).mean[[0, -1]]
            findings.append(
                f"From size {spell(low)} to {spell(high)}, peak impact grows as size to the power "
                f"{banded(self.exponent)}. The square-root law, which real orders follow, has 0.5."
            )
        largest = self.orders[self.outcome.book.order]
        return [*findings, *self._on_drivers(largest), *self._on_calibration(largest)]

    def _order(self, column: int) -> OrderSummary:
        found = self.outcome.orders
        size, cost = found.size[:, column], found.cost[:, column]

        def mean(draws: Floats) -> float:
            return as_typed(float(self.band(draws).mean))

        law = mean(found.rule_of_thumb[:, column])
        order = OrderSummary(
            size=mean(size),
            share=mean(found.share[:, column]),
            square_root_law=law,
            rule_of_thumb=law,
            peak=self._banded(found.peak[:, column]),
            permanent=self._banded(found.permanent[:, column]),
            cost=self._banded(cost),
            dx=float(found.dx[:, column].min()),
            lattice_error=float(found.error[:, column].max()),
            noise=float(found.noise[:, column].max()),
            drivers=statistics.drivers(self.varied, found.peak[:, column]),
        )
        if self.has_market_costs and self.price > 0:
            order["cost_bp"] = self._banded(1e4 * cost / self.price)
        if self.settings.volume:
            order["total_cost"] = self._banded(cost * np.abs(size))
        return order

    def _banded(self, draws: Floats) -> Banded:
        return as_banded(*self.band(draws))

    def _which(self, affected: Floats) -> str:
        """Name the orders for which some fraction of the draws is affected."""
        sizes = ", ".join(spell(self.orders[order]["size"]) for order in np.flatnonzero(affected))
        which = "every order" if affected.all() and len(affected) > 1 else f"size {sizes}"
        return which + f" (in up to {100 * affected.max():.2g}% of draws)" * bool(
            affected.max() < 1
        )

    def _on_drivers(self, order: OrderSummary) -> list[str]:
        notable = {name: part for name, part in order["drivers"].items() if part >= NOTABLE}
        if not notable:
            return []
        known = self.calibration.identified if self.calibration else {}
        parts = listed([f"{name} {part:.0%}" for name, part in notable.items()])
        text = f"The largest order's peak owes its variance to {parts}."
        if vague := [name for name in notable if known.get(name) is False]:
            text += (
                f" The run left {listed(vague)} unidentified, so the prior of {vague[0]} drives "
                "the band, and the mean with it. If you know a better value, give it with --set."
            )
        return [text]

    def _on_calibration(self, order: OrderSummary) -> list[str]:
        if self.calibration is None:
            return []
        findings = []
        if not self.calibration.is_posterior:
            findings.append(POINT_ESTIMATES)
        peak, law = abs(order["peak"]["mean"]), abs(order["square_root_law"])
        if law and not 0.5 < peak / law < 2:
            findings.append(
                f"The largest order's peak is {spell(peak / law, 2)} times that of the square-root "
                f"law, volatility·√(size / volume a bar) = {spell(law, 2)}. The model was fitted "
                "to prices alone, so its priors set its scale. For what a real order costs, use "
                "`slob cost`."
            )
        return findings
