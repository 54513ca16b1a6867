"""How many cells the batch engine keeps, and which paths it can hold at all."""

import numpy as np

from slob.arrays import Mask
from slob.models.scheme import Schemes, decay_length, records

MAX_WIDTH = 256  # as in kernels/crew.pxi


def windows_for(schemes: Schemes) -> np.recarray:
    """Cells each side of the price: `settled`, and `extra` at a reset, less `shrinkage` a step."""
    length, steepness = decay_length(schemes), schemes.steepness
    sensitive = (steepness > 0.75) & (schemes.kick < 0.1)
    settled = 4 + length * (0.3 + 2.2 * np.minimum(steepness, 1.1) + 2 * sensitive)
    return records(settled=settled, extra=4 * length, shrinkage=length * schemes.decay)


def fits(schemes: Schemes, windows: np.recarray) -> Mask:
    """Where float32 and a window are accurate, and quicker than the exact engine."""
    wait = schemes.alpha * schemes.steps_per_bar
    return (
        (windows.settled + windows.extra < MAX_WIDTH)
        & (schemes.steepness >= 0.005)
        & (schemes.steepness <= 1.6)
        & (schemes.kick >= 1e-3)
        & ((wait == 0) | (wait >= 8))
    )
