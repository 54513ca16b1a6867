"""What a posterior of `flob` expects of each return, and how well that holds out of sample."""

import warnings
from dataclasses import dataclass, field

import numpy as np

from slob.arrays import Columns, Floats, Integers, Values
from slob.errors import InputError
from slob.market.options import Reading
from slob.market.read import read
from slob.models.flob.books import WIDEST_LANES
from slob.models.flob.model import Flob
from slob.models.flob.returns import expected_returns
from slob.models.flob.tape import MEMORY, Means, Tape, read_tape
from slob.models.values import count_rows, some_rows
from slob.order_flow.holdout import Scores, score
from slob.parallel.batch import Batch
from slob.parallel.steps import Runner
from slob.parallel.threads import count_threads
from slob.timeunits import format_duration
from slob.words import spell

MOST_DRAWS = 256  # of the posterior, behind an expectation
FOREIGN_VOLUME = 30  # a mean volume this many times the fitted one, or as small, is suspect


@dataclass(frozen=True)
class FlowFit:
    """What a calibration of `flob` keeps beside its posterior."""

    expected: Floats  # the posterior mean of each expected return, fitted or not
    holdout: dict[str, Scores] = field(default_factory=dict)  # of flob and of each rival


@dataclass(frozen=True)
class Expectations(Columns):
    """Groups of draws, each with its part of the mean over all the draws."""

    parts: Floats  # (groups, returns)

    @property
    def mean(self) -> Floats:
        """The mean expected return of each bar."""
        return self.parts.sum(axis=0)


def expectations(draws: Values, tape: Tape) -> Batch[Expectations]:
    """Make the batch that averages the expected returns on a tape over some draws."""
    return Batch(_Expect(draws, tape), range(-(-count_rows(draws) // WIDEST_LANES)))


def predict_returns(draws: Values, data: object, bar: int | None) -> Floats:
    """Read any data, and average its expected returns over draws that were fitted to such bars."""
    prices = read(data, Reading())
    if bar and prices.bar and prices.bar != bar:
        raise InputError(
            f"The run was fitted to bars of {format_duration(bar)}, and its values mean nothing "
            f"for bars of {format_duration(prices.bar)}. Read the data with "
            f"slob.read_prices(..., bar={format_duration(bar)!r})."
        )
    if not len(prices.returns):
        return np.zeros(0)
    tape = read_tape(prices.description(), Means.among(draws))
    if len(tape) >= MEMORY and not 1 / FOREIGN_VOLUME < tape.volume.mean() < FOREIGN_VOLUME:
        warnings.warn(
            f"The mean volume of {prices.source} is {spell(tape.volume.mean(), 2)} times that of "
            "the bars that were fitted. If it is in other units, or of another market, these "
            "predictions mean nothing. Convert its volume and flow, or calibrate flob to it.",
            stacklevel=3,
        )
    return expectations(draws, tape).run(count_threads(None)).mean


def fit_flow(runner: Runner, model: Flob, draws: Values, returns: Floats, fitted: int) -> FlowFit:
    """Predict all the data's returns, and score those after the first `fitted`."""
    assert model.tape is not None
    expected = runner.map(expectations(draws, model.tape)).mean
    if fitted == len(returns):
        return FlowFit(expected)
    from slob.order_flow import rivals  # SciPy's optimisers are slow to import

    predicted = {
        "flob": expected,
        "kyle": rivals.kyle(returns, model.tape, fitted),
        "propagator": rivals.propagator(returns, model.tape, fitted),
    }
    held_out = returns[fitted:], model.tape.volatility[fitted:]
    return FlowFit(expected, {name: score(x[fitted:], *held_out) for name, x in predicted.items()})


@dataclass(frozen=True)
class _Expect:
    draws: Values
    tape: Tape

    def __call__(self, groups: Integers, /) -> Expectations:
        # Each group is summed by itself, so that the mean does not depend on the workers.
        rows = (slice(first, first + WIDEST_LANES) for first in groups * WIDEST_LANES)
        each = (expected_returns(some_rows(self.draws, x), self.tape) for x in rows)
        return Expectations(np.array([x.sum(axis=0) for x in each]) / count_rows(self.draws))
