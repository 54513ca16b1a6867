"""Two regressions of returns on the flow, which need no order book.

Each is fitted to the first `fitted` returns, by least squares on the errors over the recent
volatility, and gives an expected return for every bar of the tape.
"""

import numpy as np
from scipy.optimize import least_squares

from slob.arrays import Floats
from slob.models.flob.tape import Tape, recent_mean

MEMORIES = (1, 4, 16, 64, 256)  # the bars over which the propagator's five parts decay
# The powers of the flow, of the recent volatility and of the recent volume.
FIRST_POWERS, LEAST_POWERS, GREATEST_POWERS = (0.7, 0.5, 0.5), (0.1, 0, 0), (1.5, 1.5, 1)


def kyle(returns: Floats, tape: Tape, fitted: int) -> Floats:
    """Predict each return as a constant times its bar's flow, as in Kyle (1985)."""
    terms = tape.flow[:, None]
    return terms @ _slopes(terms[:fitted], returns[:fitted], tape.volatility[:fitted])


def propagator(returns: Floats, tape: Tape, fitted: int) -> Floats:
    """Predict each return from a power of the flow, now and in the past, with flob's scalings."""
    known, seen = returns[:fitted], tape[:fitted]

    def errors(powers: Floats) -> Floats:
        terms = _propagator_terms(seen, *powers)
        missed = known - terms @ _slopes(terms, known, seen.volatility)
        return missed / (seen.volatility * known.std())

    powers = least_squares(errors, FIRST_POWERS, bounds=(LEAST_POWERS, GREATEST_POWERS)).x
    terms = _propagator_terms(tape, *powers)
    return terms @ _slopes(terms[:fitted], known, seen.volatility)


def _propagator_terms(tape: Tape, concavity: float, a: float, b: float) -> Floats:
    """Give a column for the bar's own push, one for each memory of it, and one for the bounce."""
    relative = tape.flow / tape.activity**b
    push = np.copysign(np.abs(relative) ** concavity, relative) * tape.volatility**a
    memories = (recent_mean(push, memory, start=0) for memory in MEMORIES)
    return np.column_stack([push, *memories, tape.flip])


def _slopes(terms: Floats, returns: Floats, volatility: Floats) -> Floats:
    return np.linalg.lstsq(terms / volatility[:, None], returns / volatility)[0].astype(float)
