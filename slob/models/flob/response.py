"""How `flob`'s price responds to a net flow, and the figures that sum that up.

Flows are in mean volumes and responses are in log price. Each function gives a row for each set of
values.
"""

from dataclasses import replace

import numpy as np

from slob.arrays import Floats, Values
from slob.models.flob.books import FINE_TOLERANCE, drive, row_groups
from slob.models.flob.returns import flow_returns
from slob.models.flob.tape import Tape
from slob.models.values import count_rows, each_path, some_rows
from slob.series import BASIS_POINTS

SMALL_FLOW = 0.1  # the exponent is taken between this flow and one mean volume
LEAST_EXTRA_FLOW = 1e-4  # float32 would blur the response to less, which is proportional to it
MOST_BARS_AN_HOUR = 3600  # each costs a step of the books, for every draw of a prior or posterior


def response_from_rest(values: Values, flows: Floats) -> Floats:
    """Give the move in one bar for each of the flows, as (rows, flows).

    The books are at rest, and the activity and the volatility are both 1.
    """
    count = count_rows(values)
    each = {name: np.repeat(x, len(flows)) for name, x in each_path(values, count).items()}
    moves = drive(each, np.tile(np.asarray(flows, float), count)[:, None], tolerance=FINE_TOLERANCE)
    return (np.sqrt(each["D"]) * moves[:, 0].astype(float)).reshape(count, len(flows))


def response_on_tape(values: Values, tape: Tape, extra: Floats) -> Floats:
    """Give how far an extra flow has moved the price by the end of each bar, as (rows, bars).

    `extra` has a net flow for each bar, which is added to the tape's. The activity and the
    volatility stay as observed, and the bounce is left out. `extra`, and the tape's flow and
    volatility, may have a row for each set of values.
    """
    largest = np.abs(extra).max(axis=-1, keepdims=True)
    gain = np.maximum(LEAST_EXTRA_FLOW / np.where(largest, largest, 1), 1)
    pushed = flow_returns(values, replace(tape, flow=tape.flow + gain * extra), FINE_TOLERANCE)
    return np.cumsum(pushed - flow_returns(values, tape, FINE_TOLERANCE), axis=1) / gain


def share_left(values: Values, bars: int) -> Floats:
    """Give the share of the move for one mean volume that is left after that many idle bars."""
    flow = np.append(1.0, np.zeros(bars))
    groups = (drive(some_rows(values, rows), flow) for rows in row_groups(count_rows(values), bars))
    shares = (moves.sum(axis=1, dtype=float) / moves[:, 0] for moves in groups)
    return np.concatenate([np.zeros(0), *shares])


def response_figures(values: Values) -> dict[str, Floats]:
    """Give `move_bp`, `exponent` and, for bars of a second to an hour, `left_after_hour`."""
    small, whole = response_from_rest(values, np.array([SMALL_FLOW, 1.0])).T
    figures = {
        "move_bp": BASIS_POINTS * whole,
        "exponent": np.log(small / whole) / np.log(SMALL_FLOW),
    }
    if 1 <= values["bars_an_hour"] <= MOST_BARS_AN_HOUR:
        figures["left_after_hour"] = share_left(values, round(float(values["bars_an_hour"])))
    return figures
