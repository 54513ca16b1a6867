"""`slob.book_moves`: the moves of `flob`'s books under a net flow."""

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats
from slob.errors import InputError
from slob.models.flob.books import drive, row_groups
from slob.models.values import count_rows, require, require_positive, some_rows
from slob.parallel.threads import count_threads, map_threads


def book_moves(
    flow: ArrayLike,
    nu: ArrayLike,
    mu: ArrayLike,
    J: ArrayLike,
    J_slow: ArrayLike,
    threads: int | None = None,
) -> Floats:
    """Compute how the price moves when `flob`'s two books trade a given net flow.

    The books start at rest. In each bar the price moves just so far that the asks consumed, less
    the bids consumed, equal that bar's flow. Each parameter is one number above zero, or an array
    with one for each row of moves. A row does not depend on the other rows or on the threads.

    Parameters
    ----------
    flow : array, shape (T,)
        Buys less sells in each bar, in units of a bar's mean volume.
    nu : float or array
        The rate at which the fast book's orders are cancelled, for each bar.
    mu : float or array
        The steepness of the fast book's source, in units of 1/√D. A calibration of `flob` calls
        this `steepness`.
    J, J_slow : float or array
        The volume that the fast and the slow book trade in a bar at rest, in the flow's units.
    threads : int, optional
        Use at most this many cores.

    Returns
    -------
    ndarray, shape (T,) or (rows, T)
        The move of the log price in each bar, in units of √D. It has rows if any parameter is an
        array. The books are held in single precision, so moves below about 1e-5 are not resolved.

    Raises
    ------
    InputError
        If an argument is not valid, or if no move lets the books trade some bar's flow.

    Examples
    --------
    A bar of buying lifts the price, which then falls part of the way back.

    >>> import slob
    >>> slob.book_moves([1, 0, 0], nu=5, mu=0.05, J=0.02, J_slow=0.006).round(1)
    array([15.5, -1.8, -0.5])
    >>> slob.book_moves([1, 0, 0], nu=5, mu=0.05, J=[0.02, 0.2], J_slow=0.006).shape
    (2, 3)
    """
    net = _finite("flow", flow)
    if net.ndim != 1:
        raise InputError(
            f"flow must be one series, with a number for each bar, not an array of shape "
            f"{net.shape}."
        )
    given = {"nu": nu, "mu": mu, "J": J, "J_slow": J_slow}
    values = {name: _finite(name, value) for name, value in given.items()}
    shapes = {name: value.shape for name, value in values.items() if value.ndim}
    if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        raise InputError(
            "Each parameter must be one number, or a list with one for each row of moves, and the "
            f"lists must be equally long. Their shapes are: {shapes}."
        )
    require_positive(values, *values)
    values["steepness"] = values.pop("mu")
    moves, workers = np.empty((count_rows(values), len(net))), count_threads(threads)

    def fill(rows: slice) -> None:
        moves[rows] = drive(some_rows(values, rows), net)

    map_threads(fill, row_groups(len(moves), len(net), workers), workers)
    return moves if shapes else moves[0]


def _finite(name: str, given: ArrayLike) -> Floats:
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold only numbers.") from None
    require(np.isfinite(numbers), numbers, f"{name} must hold only finite numbers, not {{:g}}.")
    return numbers
