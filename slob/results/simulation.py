"""The result of a simulation."""

from dataclasses import dataclass

import numpy as np

from slob.arrays import Floats, Values
from slob.results.result import Result, Settings


@dataclass(frozen=True, kw_only=True)
class SimulationSettings(Settings):
    """What was simulated."""

    paths: int
    values: dict[str, float | Floats]
    density: bool = False


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Simulation(Result):
    """Simulated price paths, as `slob.simulate` returns them.

    Attributes
    ----------
    prices : ndarray, shape (paths, T + 1)
        A large file's stay on disk, read-only, until they are used.
    derived : dict
        Values that follow from the parameters, such as the volatility, averaged over the paths.
    trace : dict or None
        With `density=True`, the arrays of `slob.trace` for the first path.
    volume, flow : ndarray of shape (T + 1,), or None
        For `flob`, the observed volume and net flow of each bar, which every path replays. The
        first bar has none.

    Examples
    --------
    >>> import slob
    >>> slob.simulate("lob", paths=3, T=100, seed=1).prices.shape
    (3, 101)
    """

    KIND, TITLE = "simulate", "Simulation of"

    settings: SimulationSettings
    derived: dict[str, float]
    prices: Floats
    trace: dict[str, Floats] | None = None
    volume: Floats | None = None
    flow: Floats | None = None

    @property
    def values(self) -> Values:
        """Each parameter and setting: one number, or an array with one for each path."""
        return self.settings.values

    @property
    def fixed(self) -> dict[str, float]:
        """The values that all the paths share."""
        return {name: float(value) for name, value in self.values.items() if not np.ndim(value)}

    @property
    def varied(self) -> list[str]:
        """The names of the values that differ from path to path."""
        return [name for name, value in self.values.items() if np.ndim(value)]

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "paths": self.settings.paths,
            "fixed": self.fixed,
            "varied": self.varied,
            "derived": self.derived,
        }
