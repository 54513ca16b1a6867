"""What a result of `slob.impact` stores. Each field has the name that it has in the file.

A draw is one set of the model's values, with noise of its own. Impacts are in price units.
"""

from dataclasses import dataclass
from typing import Literal

from slob.arrays import Floats

# "book" is the model's own unit of volume, "share" is a fraction of the volume that is traded
# while the order lasts, and "shares" is a number of real shares, for flob and in files of 0.1.
SizeUnit = Literal["book", "share", "shares"]


@dataclass(frozen=True, kw_only=True)
class ImpactSettings:
    """What was asked. A job resumes only if these are unchanged."""

    model: str
    draws: int
    values: dict[str, float | Floats]  # an array, with a number for each draw, if the value varies
    amounts: Floats  # the size of each order in `unit`, negative to sell
    unit: SizeUnit
    volume: float | None = None  # the market's real shares in a bar; only files of 0.1 have it
    schedule: Floats  # each bar's part of an order; the magnitudes add up to 1
    after: int  # the bars from the order's end to the reading of permanent impact
    refine: bool  # whether the lattice was refined to its limit


@dataclass(frozen=True)
class OrderImpacts:
    """The orders that the user asked about. Every field but `path` is (draws, orders)."""

    peak: Floats  # the impact of the largest magnitude at any time
    permanent: Floats  # the impact at the last time
    cost: Floats  # the mean impact that is paid on the volume traded, positive for either side
    noise: Floats  # the largest standard error, as a fraction of the peak
    error: Floats  # the error that refinement left, as a fraction of the peak
    dx: Floats  # the spacing of the finest lattice that was used
    path: Floats  # (draws, orders, times), the impact at each stored time
    size: Floats  # in the book's units, or in real shares if the settings have a `volume`
    share: Floats  # the participation: the size over the volume traded while the order lasts
    rule_of_thumb: Floats  # the square-root law: volatility·√(size / volume in a bar)


@dataclass(frozen=True)
class ImpactCurve:
    """Impact against size, over every positive size simulated. Each field is (draws, sizes).

    Under `log`, an impact here is the move of the log price times the price.
    """

    size: Floats
    share: Floats
    peak: Floats
    permanent: Floats
    rule_of_thumb: Floats
    law: Floats | None = None  # the peak in the limit without cancellation, if the order is steady


@dataclass(frozen=True)
class BookUnderOrder:
    """The book at a few times during and after the largest order, without noise."""

    order: int  # the index of that order
    times: Floats  # in bars from the order's start
    prices: Floats  # the price at each time, less the first price
    x: Floats  # the prices at which the density is given, less the first price
    density: Floats  # (times, x)


@dataclass(frozen=True)
class Cautions:
    """For each order, the fraction of the draws at which each limit of the method shows."""

    unconverged: Floats  # refinement stopped before its error was small enough
    noisy: Floats  # the most paths allowed left too large a standard error
    pinned: Floats  # the price moved by less than a cell, with too little noise to free it
    outrun: Floats  # the price came near the lattice's top speed
    unsettled: Floats  # permanent impact was read before the price had settled
    discounted: Floats | None = None  # the order costs less than if it were traded slowly


@dataclass(frozen=True)
class ImpactOutcome:
    """What was found. These fields are at the top level of the file."""

    times: Floats  # the times of `orders.path`, in bars from the order's start
    traded: Floats  # for each draw, the volume that the resting book trades in a bar
    orders: OrderImpacts
    curve: ImpactCurve
    book: BookUnderOrder
    cautions: Cautions
