"""The result of `impact` on a run of `flob`: the move that has gone with a net flow."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np

from slob.arrays import Floats
from slob.order_flow.net_flow import SETTLING_BARS, NetFlowOutcome
from slob.price_impact import statistics
from slob.results.codec import stored
from slob.results.impact import POINT_ESTIMATES, Banded, ImpactSettings, as_banded, banded
from slob.results.result import Result
from slob.series import BASIS_POINTS
from slob.words import as_typed, counted, listed, spell

RARE = 0.01  # of the data's stretches
MEANING = (
    "This is the move that has gone with such a net flow in this market. It is not the cost of "
    "your own order. Public flow carries news, which your order may not, and others trade against "
    "a large order, so that its size is not the market's net flow."
)


class NetFlowSummary(TypedDict):
    """The move that has gone with one net flow, in price units and in basis points."""

    size: float  # in the data's units of volume
    share: float  # of the mean volume that is traded meanwhile
    rarity: float  # the share of the data's stretches that had as large a net flow
    peak: Banded
    permanent: Banded
    peak_bp: Banded
    permanent_bp: Banded


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class NetFlowImpact(Result):
    """The move that has gone with a net flow, as `slob.impact` returns it for a run of `flob`.

    Start with `orders` and `findings()`. A draw is one set of values from the posterior, with a
    starting time of its own in the data.

    Attributes
    ----------
    outcome
        Every draw's figures, under the names that they have in the result file. Moves are in log
        price there.
    price : float
        The data's last price, at which a move of the log price becomes one in price units.
    headline : str
        What slob understood of the data that was calibrated.
    is_posterior : bool
        False if the run held only point estimates.

    Examples
    --------
    >>> import numpy as np, pandas as pd, slob
    >>> net, noise = np.random.default_rng(1).uniform(-1, 1, (2, 200))
    >>> bars = pd.DataFrame(dict(close=99 + np.cumsum(net + noise), volume=1, signed_flow=net))
    >>> run = slob.calibrate(bars, "flob", particles=50, seed=1, quiet=True)
    >>> result = slob.impact(run, share=[0.05, 0.1], bars=10, after=20, draws=16, quiet=True)
    >>> [order["share"] for order in result.orders]
    [0.05, 0.1]
    """

    KIND, TITLE = "impact", "The move that goes with a net flow, under"

    settings: ImpactSettings
    outcome: NetFlowOutcome = stored("net_flow")
    price: float
    headline: str
    is_posterior: bool

    @property
    def times(self) -> Floats:
        """The times of `paths`, in bars from the start of the flow."""
        return self.outcome.times

    @property
    def paths(self) -> Floats:
        """The move at each time in price units, with the shape (draws, orders, times)."""
        return self._in_price_units(self.outcome.moves.path)

    @property
    def bars(self) -> int:
        """How long each flow lasts."""
        return len(self.settings.schedule)

    @property
    def meaning_of_bands(self) -> str:
        """A sentence that says what the bands stand for here."""
        return (
            f"Bands hold 90% of {self.settings.draws:,} draws, each of the parameters and of a "
            "starting time in the data."
        )

    def band(self, draws: Floats) -> statistics.Band:
        """Give the mean of an array over its first axis, the draws, and the ends of a 90% band."""
        return statistics.band(draws, values_vary=True)

    @cached_property
    def orders(self) -> list[NetFlowSummary]:
        """A dict for each net flow: its `size`, and its `peak` and `permanent` move with bands."""
        found = self.outcome
        peaks, lasts = found.moves.peak.T, found.moves.path[:, :, -1].T
        return [
            NetFlowSummary(
                size=as_typed(found.sizes[order]),
                share=as_typed(found.shares[order]),
                rarity=float(found.rarity[order]),
                peak=self._banded(self._in_price_units(peaks[order])),
                permanent=self._banded(self._in_price_units(lasts[order])),
                peak_bp=self._banded(BASIS_POINTS * peaks[order]),
                permanent_bp=self._banded(BASIS_POINTS * lasts[order]),
            )
            for order in range(len(found.sizes))
        ]

    @cached_property
    def exponent(self) -> Banded | None:
        """The power of the size that the peak grows as, or None without two different sizes."""
        sizes, peaks = np.abs(self.outcome.sizes), self.outcome.moves.peak
        if len(set(sizes[sizes > 0])) < 2:
            return None
        slopes = statistics.exponent(sizes[None, sizes > 0], peaks[:, sizes > 0])
        return None if slopes is None else self._banded(slopes)

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "data": self.headline,
            "meaning": MEANING,
            "bars": self.bars,
            "after": self.settings.after,
            "draws": self.settings.draws,
            "bands": self.meaning_of_bands,
            "size_unit": "shares",
            "volume": self.settings.values["mean_volume"],
            "price": self.price,
            "orders": self.orders,
            "exponent": self.exponent,
            "findings": self.findings(),
        }

    def findings(self) -> list[str]:
        findings = [MEANING, *[POINT_ESTIMATES] * (not self.is_posterior)]
        if rare := [spell(order["size"]) for order in self.orders if order["rarity"] < RARE]:
            findings.append(
                f"Under {RARE:.0%} of the data's stretches of this length had a net flow as large "
                f"as {listed(rare)}. The move there is the model's extrapolation, and not "
                "something that it has seen."
            )
        if self.exponent:
            findings.append(f"The peak grows as the net flow to the power {banded(self.exponent)}.")
        if self.settings.after >= SETTLING_BARS:
            findings.append(
                f"The permanent move is read {counted(self.settings.after, 'bar')} after the flow "
                "ends, when the slow book has settled. The model sets that book's memory, and the "
                "data hardly tests it. For a horizon that --holdout scores, give --after 60."
            )
        return findings

    def _in_price_units(self, moves: Floats) -> Floats:
        return self.price * np.expm1(moves)

    def _banded(self, draws: Floats) -> Banded:
        return as_banded(*self.band(draws))
