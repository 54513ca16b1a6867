"""What `flob` reads from the data: the order flow, and the state of the market before each bar."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from slob.arrays import Columns, Floats, Values
from slob.errors import InputError
from slob.series import DataDescription

MEMORY = 30  # bars, of the recent volume and the recent volatility
# Each floor keeps a quiet spell from sending its quantity to zero.
ACTIVITY_FLOOR, VOLATILITY_FLOOR, BUSYNESS_FLOOR = 0.02, 0.3, 0.1


@dataclass(frozen=True)
class Means:
    """The two means that set a tape's units. A run keeps them among its fixed values."""

    mean_move: float  # the mean absolute log return
    mean_volume: float  # the mean volume of a bar, in the data's units

    @classmethod
    def of(cls, data: DataDescription) -> Self:
        """Take the means of the part of the data that is fitted."""
        _require_flow(data)
        move = float(np.abs(data.returns[: data.fitted]).mean())
        volume = float(data.inputs["volume"][: data.fitted].mean())
        if not (move > 0 and volume > 0):
            raise InputError(
                f"{'Nothing is traded' if move else 'The price never moves'} in the bars that are "
                "fitted, so flob has nothing to learn from. Fit another stretch, or a longer one."
            )
        return cls(move, volume)

    @classmethod
    def among(cls, values: Values) -> Self:
        """Take the means from the model's values, such as a run's fixed ones."""
        return cls(float(values["mean_move"]), float(values["mean_volume"]))


@dataclass(frozen=True)
class Tape(Columns):
    """The series that drive `flob`, with a row for each return."""

    flow: Floats  # buys less sells, over the mean volume
    volume: Floats  # over its mean
    activity: Floats  # A: the recent volume before this bar, over its mean
    volatility: Floats  # S: the recent size of returns before this bar, over its mean
    flip: Floats  # the change in flow / volume, which stands in for the side of the last trade

    @property
    def busyness(self) -> Floats:
        """Each bar's volume over the recent volume, plus a floor. The noise grows with it."""
        return self.volume / self.activity + BUSYNESS_FLOOR


def read_tape(data: DataDescription, means: Means | None = None) -> Tape:
    """Read the tape of all the data, in units of the given means or of its fitted part's."""
    _require_flow(data)
    means = means or Means.of(data)
    flow, volume = (data.inputs[name] / means.mean_volume for name in ("flow", "volume"))
    traded = volume > 0
    sides = np.append(0.0, flow[traded] / volume[traded])[np.cumsum(traded)]  # kept while idle
    sizes = recent_mean(np.abs(data.returns) / means.mean_move, MEMORY, start=1)
    return Tape(
        flow=flow,
        volume=volume,
        activity=recent_mean(volume, MEMORY, start=1) + ACTIVITY_FLOOR,
        volatility=(sizes + VOLATILITY_FLOOR) / (1 + VOLATILITY_FLOOR),
        flip=np.diff(sides, prepend=0),
    )


def recent_mean(values: Floats, memory: float, start: float) -> Floats:
    """Give the exponential moving average of the values before each one, beginning at `start`."""
    from scipy.signal import lfilter

    weight = -np.expm1(-1 / memory)
    return lfilter([0, weight], [1, weight - 1], values, zi=[start])[0]


def _require_flow(data: DataDescription) -> None:
    if "flow" not in data.inputs:
        raise InputError(
            "flob is driven by signed order flow, and this data has none. Give trades with their "
            "sides or with quotes, or bars with their buy volume, or choose another model."
        )
