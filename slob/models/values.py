"""Checks and reshapes a model's values, each of which is one number or has one for each path."""

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats, Values
from slob.errors import InputError


def each_path(values: Values, count: int) -> dict[str, Floats]:
    """Return every value as an array with one number for each of `count` paths."""
    return {name: np.broadcast_to(np.asarray(x, float), count) for name, x in values.items()}


def count_rows(values: Values) -> int:
    """Count the sets of values, which is 1 if every value is one number."""
    return next((np.size(x) for x in values.values() if np.ndim(x)), 1)


def some_rows(values: Values, rows: slice) -> Values:
    """Return the values of the paths in those rows."""
    return {name: np.asarray(x)[rows] if np.ndim(x) else x for name, x in values.items()}


def one_path(values: Values, row: int) -> dict[str, float]:
    """Return the values of the path in that row, as plain numbers."""
    return {name: float(np.asarray(x)[row] if np.ndim(x) else x) for name, x in values.items()}


def require(holds: ArrayLike, shown: ArrayLike, message: str) -> None:
    """Raise InputError unless a condition holds for every path.

    The message is formatted with the value of `shown` at the first path for which it fails.
    """
    if not np.all(holds):
        holds, shown = np.broadcast_arrays(holds, shown)
        raise InputError(message.format(shown[~holds].flat[0]))


def require_positive(values: Values, *names: str) -> None:
    """Raise InputError unless the named values are above zero."""
    for name in names:
        require(values[name] > 0, values[name], f"{name} must be above zero, not {{:g}}.")


def require_switch(values: Values, name: str) -> None:
    """Raise InputError unless the named value is 0 or 1."""
    message = f"{name} must be 0 (off) or 1 (on), not {{:g}}."
    require(np.isin(values[name], (0, 1)), values[name], message)


def require_not_negative(values: Values, *names: str) -> None:
    """Raise InputError if any of the named values is below zero."""
    for name in names:
        require(values[name] >= 0, values[name], f"{name} must be zero or more, not {{:g}}.")
