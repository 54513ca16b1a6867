"""The result of a simulation."""

import numpy as np

from slob.arrays import Floats, Tree, Values
from slob.results.result import Result


class Simulation(Result):
    @property
    def prices(self) -> Floats:
        """(paths, T + 1). A large file's stay on disk until they are used."""
        return self.tree["prices"]

    @property
    def values(self) -> Values:
        """Each parameter and setting: one number, or one for each path."""
        return self.settings["values"]

    @property
    def trace(self) -> Tree:
        """The first path in full, where the density was asked for; else empty."""
        return self.tree.get("trace", {})

    def summary(self) -> Tree:
        fixed = {name: value for name, value in self.values.items() if np.isscalar(value)}
        return super().summary() | {
            "paths": self.settings["paths"],
            "fixed": fixed,
            "varied": [name for name in self.values if name not in fixed],
            "derived": self.tree["derived"],
        }
