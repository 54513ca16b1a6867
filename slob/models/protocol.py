"""What every model, built in or the user's own, provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats, Integers, Values
from slob.errors import InputError, require_count, require_known
from slob.priors import Prior
from slob.series import DataDescription

MAX_BARS = 5_000_000


class Model(ABC):
    """Anything that turns parameters and a seed into paths of prices.

    A model's values are its parameters, which a calibration infers, and its settings, which stay
    fixed. Each value is one number for all paths, or an array with one for each path. Further
    abilities are protocols that a model may also meet, such as `slob.models.book.BookModel`.

    Attributes
    ----------
    name
        What the user calls the model, and what results record.
    defaults
        The default of every value. They include T, the number of returns, and p0, the first price.
    units
        The units of values and of derived values, for labelling axes.
    sharp_values
        The derived values that prices pin down best. They are learnt and judged on their log.
    market_settings
        The settings that a calibration to market data turns on. If they include `log`, that
        setting says whether the model moves the log price.
    block
        Paths are simulated in aligned groups of this many.
    tests_abc
        Whether ABC stays the default method even though the model has an exact likelihood.
    fingerprint
        A digest of any code that the user might edit between a checkpoint and its resumption.
    files
        The files that hold that code.
    """

    name: str
    defaults: Mapping[str, float]
    units: Mapping[str, str] = {}
    sharp_values: tuple[str, ...] = ()
    market_settings: Mapping[str, float] = {}
    block = 1
    tests_abc = False
    fingerprint = ""
    files: tuple[Path, ...] = ()

    @abstractmethod
    def simulate(self, values: Values, seed: int, paths: Integers) -> Floats:
        """Simulate the numbered paths on the calling thread, from complete and valid values.

        The prices have the shape (len(paths), T + 1). Row i takes its noise from the seed and
        paths[i] alone, and a path's number may repeat.
        """

    @abstractmethod
    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        """Return the default prior of each parameter, in the data's units."""

    def settings_for(self, data: DataDescription) -> dict[str, float]:
        """Return every setting that follows from the data that the model is fitted to."""
        return {"T": float(data.length), "p0": float(data.first_price)}

    def market_priors(self, data: DataDescription) -> dict[str, Prior]:
        """Return the priors of the values that are inferred only from market data."""
        return {}

    def moves_log_price(self, settings: Values) -> bool:
        """Say whether, with these settings, the model's coordinate is the scaled log price."""
        return "log" in self.market_settings and bool(np.all(settings.get("log", 0.0)))

    def implied(self, given: Values) -> dict[str, float | Floats]:
        """Return the values that follow from those that the user gave."""
        return {}

    def derived(self, values: Values) -> dict[str, Floats]:
        """Return the quantities that results show beside the parameters."""
        return {}

    def cost(self, values: Values) -> float | Floats:
        """Estimate each path's work in any one unit, so that workers can get equal loads."""
        return values["T"]

    def validate(self, values: Values) -> None:
        """Raise InputError unless every path of these complete values can be simulated."""
        for name, value in values.items():
            if not np.isfinite(value).all():
                raise InputError(f"{name} must be a finite number.")
        if np.ndim(values["T"]):
            raise InputError("T must be one number: all paths of a batch have the same length.")
        require_count("T", float(values["T"]), 1, MAX_BARS)

    def require_name(self, name: str) -> None:
        """Raise InputError unless a value of that name can be fixed or given a prior."""
        require_known(f"{self.name} parameter", name, self.defaults)

    def complete(self, given: Mapping[str, ArrayLike]) -> dict[str, float | Floats]:
        """Return the defaults, overridden by the given values, after validating them."""
        values: dict[str, float | Floats] = {}
        for name, value in given.items():
            self.require_name(name)
            try:
                numbers = np.asarray(value, float)
            except (TypeError, ValueError):
                raise InputError(f"{name} must be a number, not {value!r}.") from None
            if numbers.ndim > 1:
                raise InputError(f"{name} must be one number, or a list with one for each path.")
            values[name] = numbers if numbers.ndim else float(numbers)
        if len({np.shape(value) for value in values.values()} - {()}) > 1:
            raise InputError("Parameters given for each path must all have the same length.")
        values = {**self.defaults, **values, **self.implied(values)}
        self.validate(values)
        return values
