"""What to simulate: a model, and its values as given or as drawn from a posterior."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Columns, Floats, Integers
from slob.errors import InputError, require_count
from slob.jobs.commands import Command
from slob.jobs.sources import Origin
from slob.models.paths import Paths, paths_batch
from slob.models.registry import find_book_model
from slob.models.trace import trace_path
from slob.parallel.batch import Answer, Batch
from slob.results.result import Stamp
from slob.results.simulation import Simulation, SimulationSettings

MAX_PATHS = 100_000_000


@dataclass(frozen=True)
class Scenario:
    """All that defines a simulation but its seed."""

    origin: Origin
    settings: SimulationSettings
    command: Command

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the prices."""
        return self.settings.paths, int(self.settings.values["T"]) + 1

    @property
    def bytes(self) -> int:
        """The size of the prices."""
        return 8 * self.shape[0] * self.shape[1]

    def batch(self, seed: int, use: Callable[[Paths], Answer]) -> Batch[Answer]:
        """Make the batch that simulates every path, and answers with what `use` makes of them."""
        return paths_batch(self.origin.model, self.settings.values, seed, self.settings.paths, use)

    def result(self, stamp: Stamp, prices: Floats) -> Simulation:
        """Make the result, for which the first path is run in full if its density is wanted."""
        model, values = self.origin.model, self.settings.values
        replayed = {n: np.append(0.0, x)[: self.shape[1]] for n, x in self.origin.inputs.items()}
        return Simulation(
            stamp=stamp,
            settings=self.settings,
            units=dict(model.units),
            derived={name: float(np.mean(each)) for name, each in model.derived(values).items()},
            prices=prices,
            trace=self._first_path(stamp.seed) if self.settings.density else None,
            volume=replayed.get("volume"),
            flow=replayed.get("flow"),
        )

    def in_memory(self, seed: int, threads: int) -> Simulation:
        """Simulate on this process's threads, straight into one array."""
        if self.bytes > 0.8 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
            raise InputError(
                f"These prices take {self.bytes / 1e9:,.0f} GB, more than fits in memory. Give "
                "out='FILE.h5' to stream them to a file."
            )
        result = self.result(self.command.stamp(seed, None), np.empty(self.shape))

        def store(paths: Paths) -> _Stored:
            first = paths.numbers[0]
            result.prices[first : first + len(paths)] = paths.prices
            return _Stored(paths.numbers[:0])

        self.batch(seed, store).run(threads)
        return result

    def _first_path(self, seed: int) -> dict[str, Floats]:
        first = {name: float(np.ravel(value)[0]) for name, value in self.settings.values.items()}
        traced = vars(
            trace_path(find_book_model(self.origin.model), first, seed, 0, None, None, True)
        )
        return {name: each for name, each in traced.items() if isinstance(each, np.ndarray)}


@dataclass(frozen=True)
class _Stored(Columns):
    """The empty answer of a task that leaves its results in place."""

    numbers: Integers


def choose_scenario(
    origin: Origin, paths: int | None, given: Mapping[str, ArrayLike], *, density: bool
) -> Scenario:
    """Complete and check the values. Those that the user gives overrule the posterior's."""
    if paths is None:
        paths = max((np.size(value) for value in given.values()), default=1)
    require_count("paths", paths, 1, MAX_PATHS)
    paths, model = int(paths), origin.model
    for name, value in given.items():
        if np.ndim(value) == 1 and (count := np.size(value)) != paths:
            raise InputError(f"{name} has {count:,} values, but there are {paths:,} paths.")
    values = model.complete({**(origin.run.draw_values(paths) if origin.run else {}), **given})
    settings = SimulationSettings(
        model=model.name,
        model_code=model.fingerprint or None,
        paths=paths,
        values=values,
        density=bool(density),
    )
    numbers = {name: values[name] for name in given if not np.ndim(values[name])}
    options = {"from": origin.arguments, "model": model.name, "paths": paths, "set": numbers}
    return Scenario(origin, settings, Command("simulate", [], options | {"density": density}))
