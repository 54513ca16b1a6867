"""The record of a user's own past orders."""

from dataclasses import dataclass

from slob.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Fills:
    """Past orders, with an entry in each array for each order."""

    size: Floats  # in shares, above zero for a sale too
    days: Floats  # the duration, in days of trading time
    slippage: Floats  # as a fraction of the arrival price, above zero where it was a cost
    notes: tuple[str, ...] = ()  # sentences on how the table was read
    sold: Mask | None = None  # which orders were sales, if the table says
