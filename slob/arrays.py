"""Names for the array types that the packages pass to each other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Parameters and settings by name: one number for all paths, or one for each.
Values = Mapping[str, float | Floats]

# Plain data, as HDF5 holds it: names map to numbers, text, arrays or further trees.
Tree = dict[str, Any]
