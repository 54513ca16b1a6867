"""The distance over a grid of two parameters."""

import numpy as np

from slob.arrays import Floats, Tree
from slob.results.result import Result


class Surface(Result):
    @property
    def axes(self) -> dict[str, Floats]:
        return self.tree["axes"]

    @property
    def distances(self) -> Floats:
        """Row i is the first axis's value i. NaN where the simulation failed."""
        return self.tree["distances"]

    @property
    def truth(self) -> dict[str, float]:
        return self.tree.get("truth", {})

    @property
    def nearest(self) -> dict[str, float]:
        cell = np.unravel_index(np.nanargmin(self.distances), self.distances.shape)
        return {n: float(axis[i]) for (n, axis), i in zip(self.axes.items(), cell, strict=True)}

    def summary(self) -> Tree:
        return super().summary() | {
            "data": self.tree["data"]["headline"],
            "distance": self.settings["distance"],
            "held": self.tree["held"],
            "axes": {name: axis.tolist() for name, axis in self.axes.items()},
            "nearest": self.nearest,
            "least_distance": float(np.nanmin(self.distances)),
        }
