"""The move that has gone with a net flow: an extra flow is replayed on top of the observed one.

A draw is one set of `flob`'s values, with a starting time of its own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Columns, Floats, Integers, Values
from slob.errors import InputError, require_count
from slob.models.flob.books import WIDEST_LANES
from slob.models.flob.model import Flob
from slob.models.flob.response import response_on_tape
from slob.models.flob.tape import Tape
from slob.models.values import each_path, one_path, some_rows
from slob.parallel.batch import Batch
from slob.price_impact.metaorder import Metaorder
from slob.price_impact.records import ImpactSettings
from slob.price_impact.request import OrderRequest
from slob.price_impact.schedule import MAX_BARS
from slob.seeds import generator
from slob.words import spell

# The slow book's orders live for 1,000 bars. Three times that forgets the books' start at rest,
# and lets the price settle after a flow.
SETTLING_BARS = 3000
MAX_SHARE = 100  # times the mean volume, which even the busiest stretch does not reach


@dataclass(frozen=True)
class Moves(Columns):
    """How far the extra flow has moved the log price, with a row for each draw."""

    start: Integers  # the index of the return in which the flow begins
    path: Floats  # (draws, orders, times)
    peak: Floats  # (draws, orders): the move of the largest magnitude at any time


@dataclass(frozen=True)
class NetFlowOutcome:
    """What was found. Each field has the name that it has in the result file."""

    times: Floats  # of `moves.path`, in bars from the flow's start
    sizes: Floats  # of each order, in the data's units of volume
    shares: Floats  # each size over the mean volume that is traded while it lasts
    rarity: Floats  # for each order, the share of the data's stretches with as large a net flow
    moves: Moves


@dataclass(frozen=True)
class NetFlowStudy:
    """Everything about an impact job on `flob` that does not depend on its seed."""

    model: str
    tape: Tape
    values: dict[str, Floats]  # every value of the model, with a number for each draw
    request: OrderRequest
    order: Metaorder

    @property
    def draws(self) -> int:
        """The number of draws."""
        return len(self.values["D"])

    @property
    def flows(self) -> Floats:
        """The size of each order, in mean volumes."""
        by_share = self.request.unit == "share"
        return self.request.amounts * (self.order.bars if by_share else 1 / self._mean_volume)

    def settings(self) -> ImpactSettings:
        """Describe the study as its result stores it."""
        varied = {name: each for name, each in self.values.items() if np.ptp(each) > 0}
        return ImpactSettings(
            model=self.model,
            draws=self.draws,
            values={**one_path(self.values, 0), **varied},
            amounts=self.request.amounts,
            unit="share" if self.request.unit == "share" else "shares",
            schedule=self.order.weights,
            after=self.order.after,
            refine=False,
        )

    def batch(self, seed: int) -> Batch[Moves]:
        """Make the batch that answers the draws, whose starts are spread evenly over the tape."""
        marks = np.arange(self.draws) + generator(seed, "starts").random(self.draws)
        starts = (marks * len(self.tape) / self.draws).astype(np.int64)
        return Batch(self._measure, range(self.draws), {"starts": starts}, block=WIDEST_LANES)

    def outcome(self, moves: Moves) -> NetFlowOutcome:
        """Set the draws' answers beside the orders that they are of."""
        flows = self.flows
        return NetFlowOutcome(
            times=self._stored_bars.astype(float),
            sizes=flows * self._mean_volume,
            shares=flows / self.order.bars,
            rarity=self._rarity(),
            moves=moves,
        )

    @property
    def _mean_volume(self) -> float:
        return float(self.values["mean_volume"][0])

    @property
    def _replayed(self) -> Integers:
        """The bars that each draw replays, counted from the flow's start."""
        return np.arange(-SETTLING_BARS, self.order.bars + self.order.after)

    @property
    def _stored_bars(self) -> Integers:
        """The bars after which a path is kept. After the flow ends they thin out, as it slows."""
        bars, after = self.order.bars, self.order.after
        later = np.geomspace(1, after + 1, 200) - 1
        return np.unique(np.rint([*np.linspace(0, bars, 201), *(bars + later)]).astype(np.int64))

    def _measure(self, numbers: Integers, /, starts: Integers) -> Moves:
        values = some_rows(self.values, slice(numbers[0], numbers[-1] + 1))
        # The tape is a loop, so that every bar has a past and a future of any length.
        tape = self.tape[(starts[:, None] + self._replayed) % len(self.tape)]
        # The books take one activity for all the rows, so each row's own is divided out here.
        scale = tape.activity ** np.reshape(values["b"], (-1, 1))
        tape = replace(tape, flow=tape.flow / scale, activity=np.ones(len(self._replayed)))
        shape = np.pad(self.order.weights, (SETTLING_BARS, self.order.after)) / scale
        paths, peaks = [], []
        for flow in self.flows:
            path = response_on_tape(values, tape, flow * shape)[:, SETTLING_BARS - 1 :]
            paths.append(path[:, self._stored_bars])
            peaks.append(path[np.arange(len(path)), np.abs(path).argmax(axis=1)])
        return Moves(starts, np.stack(paths, axis=1), np.stack(peaks, axis=1))

    def _rarity(self) -> Floats:
        """Compare each order's furthest net position with the net flows over as many bars."""
        positions = np.abs(np.cumsum(self.order.weights))
        bars = min(int(positions.argmax()) + 1, len(self.tape))
        totals = np.append(0, np.cumsum(self.tape.flow))
        observed = np.abs(totals[bars:] - totals[:-bars])
        return np.mean(observed >= np.abs(self.flows)[:, None] * positions.max(), axis=1)


def plan_net_flow(
    model: Flob,
    request: OrderRequest,
    given: Mapping[str, ArrayLike],
    posterior: Values,
    after: int | None,
    draws: int,
) -> NetFlowStudy:
    """Choose the draws, and refuse orders that the data's market could not have traded.

    The arguments are those of `slob.price_impact.study.plan_study`.
    """
    assert model.tape is not None
    if after is not None:
        require_count("after", after, 0, MAX_BARS)
    order = Metaorder(request.weights, SETTLING_BARS if after is None else int(after))
    values = each_path(model.complete({**posterior, **given}), draws)
    study = NetFlowStudy(model.name, model.tape, values, request, order)
    share = np.abs(study.flows).max() / order.bars
    if request.unit == "share" and share > 1:
        raise InputError(
            f"--share is a fraction of the volume, and a net flow cannot be {share:g} times the "
            "volume. For 5%, write 0.05 or 5%."
        )
    if share > MAX_SHARE:
        raise InputError(
            f"An order is {spell(share, 3)} times the market's mean volume while it lasts. Sizes "
            f"are in the data's own units, of which {spell(values['mean_volume'][0])} trade in a "
            "mean bar. Give a smaller --size, or more --bars."
        )
    return study
