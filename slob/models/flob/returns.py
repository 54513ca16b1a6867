"""`flob`'s log returns on a tape: their expectation, their noise and their likelihood."""

import numpy as np

from slob.arrays import Floats, Integers, Singles, Values
from slob.models.compiled import kernels
from slob.models.flob.books import TOLERANCE, drive
from slob.models.flob.tape import Tape
from slob.models.noise import draw_normals
from slob.models.values import each_path

# The values that turn the books' moves into returns. The moves do not depend on them.
RETURN_VALUES = ("D", "a", "bounce", "sigma", "k", "dof")


def flow_returns(values: Values, tape: Tape, tolerance: float = TOLERANCE) -> Floats:
    """Give the part of each return that is the books' move, as (rows, bars)."""
    moves = drive(values, tape.flow, tape.activity, tolerance)
    return np.sqrt(_column(values, "D")) * tape.volatility ** _column(values, "a") * moves


def expected_returns(values: Values, tape: Tape) -> Floats:
    """Give the books' move plus the bounce, as (rows, bars)."""
    return flow_returns(values, tape) + _column(values, "bounce") * tape.flip


def draw_noise(values: Values, tape: Tape, seed: int, paths: Integers) -> Floats:
    """Draw what the flow does not explain of each return, as (paths, bars)."""
    from scipy.special import exprel

    # Bailey's polar method: stretching the radius of a pair of normals makes each a Student's t.
    normals = draw_normals(seed, np.ascontiguousarray(paths, np.int64), 2 * len(tape))
    first, second = normals[:, ::2], normals[:, 1::2]
    student = first * np.sqrt(exprel((first**2 + second**2) / _column(values, "dof")))
    scale = _column(values, "sigma") * tape.volatility * tape.busyness ** _column(values, "k")
    return scale * student


class ReturnDensity:
    """The log density of a series of returns, given the books' moves on the same tape."""

    def __init__(self, returns: Floats, tape: Tape) -> None:
        log_volatility, log_busyness = np.log(tape.volatility), np.log(tape.busyness)
        self._series = np.array([returns, tape.flip, log_volatility, log_busyness], np.float32)
        self._log_volatility, self._log_busyness = log_volatility.sum(), log_busyness.sum()

    def __call__(self, moves: Singles, values: Values) -> Floats:
        """Give the log density for each row of moves, with that row's `RETURN_VALUES`."""
        from scipy.special import betaln

        count, bars = moves.shape
        each = each_path({name: values[name] for name in RETURN_VALUES}, count)
        terms = np.empty(count)
        kernels().sum_student_terms(*each.values(), moves, *self._series, terms)
        dof = each["dof"]
        log_peak = -betaln(0.5, dof / 2) - np.log(each["sigma"] * np.sqrt(dof))
        log_scales = self._log_volatility + each["k"] * self._log_busyness
        density = bars * log_peak - log_scales - (dof + 1) / 2 * terms
        return np.where(np.isnan(terms), -np.inf, density)  # an error overflowed: it is impossible


def _column(values: Values, name: str) -> Floats:
    return np.reshape(values[name], (-1, 1))
