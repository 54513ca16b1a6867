"""A book model's values in the engines' units: lengths in cells, and times in steps.

Nothing here knows the scale of prices, so results scale exactly with it.
"""

import numpy as np

from slob.arrays import Floats, Values

# One record for each path. The kernels' struct has the same fields, in the same order.
FIELDS = (
    "steps_per_bar",
    "hop",  # the chance of a jump each way, when there is no drift
    "diffusion",  # D·dt/dx², which shapes the steady book
    "decay",  # nu·dt
    "steepness",  # mu·dx
    "kick",  # sigma, as a share of the largest drift, 2D/dx
    "alpha",
    "start",  # where p0 lies, in cells from the lower wall, if there is one
)
Schemes = np.recarray

# Lets a count of steps that is whole but for rounding be whole in any currency.
NUDGE = 1 + 1e-14


def each_path(values: Values, count: int) -> dict[str, Floats]:
    """Every value as an array with one number for each path."""
    return {name: np.broadcast_to(np.asarray(x, float), count) for name, x in values.items()}


def records(**fields: float | Floats) -> np.recarray:
    """An array of the structs that the kernels read."""
    table = np.empty(np.broadcast(*fields.values(), [0]).shape, [(name, float) for name in fields])
    for name, column in fields.items():
        table[name] = column
    return table.view(np.recarray)


def as_schemes(**fields: float | Floats) -> Schemes:
    return records(**{name: fields[name] for name in FIELDS})


def decay_length(schemes: Schemes) -> Floats:
    """The cells over which a disturbance of the book fades by a factor e."""
    return 0.5 / np.arcsinh(np.sqrt(schemes.decay / (4 * schemes.hop)))
