"""Names for the array types that the packages pass to each other."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Parameters and settings by name: one number for all paths, or one for each.
Values = Mapping[str, float | Floats]
