"""The array types that the packages pass to each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Parameters and settings by name: one number for all paths, or one for each.
Values = Mapping[str, float | Floats]


@dataclass(frozen=True)
class Columns:
    """A table whose columns have names. Subclass it as a dataclass with an array for each field.

    The arrays share their first axis, which counts the rows. Indexing selects rows, as it does
    for an array.
    """

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: slice | Mask | Integers) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join tables end to end."""
        names = (column.name for column in fields(cls))
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
