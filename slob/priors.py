"""Priors on single parameters."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from slob.arrays import Floats
from slob.errors import InputError


class Prior(ABC):
    """Samplers move in a prior's own coordinate: the log for a log-uniform one, else the value."""

    low: float
    high: float

    @abstractmethod
    def quantile(self, share: Floats) -> Floats: ...

    @abstractmethod
    def cdf(self, values: Floats) -> Floats: ...

    @abstractmethod
    def log_density(self, coordinates: Floats) -> Floats:
        """Of the coordinate, up to a constant; minus infinity outside the prior."""

    def coordinate(self, values: Floats) -> Floats:
        return values

    def value(self, coordinates: Floats) -> Floats:
        return coordinates


@dataclass(frozen=True)
class Uniform(Prior):
    low: float
    high: float

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf:
            raise InputError(
                f"A prior runs from a low end to a higher one, both finite, not from {self.low:g} "
                f"to {self.high:g}. Write it as LOW:HIGH, or fix the value with --set."
            )

    def __str__(self) -> str:
        return f"{float(self.low)}:{float(self.high)}"

    def _ends(self) -> Floats:
        return self.coordinate(np.array([self.low, self.high], float))

    def quantile(self, share: Floats) -> Floats:
        low, high = self._ends()
        return self.value(low + share * (high - low))

    def cdf(self, values: Floats) -> Floats:
        low, high = self._ends()
        return (self.coordinate(np.clip(values, self.low, self.high)) - low) / (high - low)

    def log_density(self, coordinates: Floats) -> Floats:
        low, high = self._ends()
        return np.where((low <= coordinates) & (coordinates <= high), 0.0, -np.inf)


class LogUniform(Uniform):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low <= 0:
            raise InputError(f"A log-uniform prior must start above zero, not at {self.low:g}.")

    def __str__(self) -> str:
        return f"log:{super().__str__()}"

    def coordinate(self, values: Floats) -> Floats:
        return np.log(values)

    def value(self, coordinates: Floats) -> Floats:
        return np.exp(coordinates)


class Distribution(Prior):
    """Any continuous SciPy distribution, such as `scipy.stats.beta(2, 5)`."""

    def __init__(self, distribution: Any) -> None:
        self.distribution = distribution
        # SciPy's frozen distributions call it ppf; those like scipy.stats.Normal, icdf.
        self._quantile = getattr(distribution, "ppf", None) or distribution.icdf
        self.low, self.high = map(float, distribution.support())
        if not self.low < self.high:
            raise InputError(f"The prior {self} has no support: check its arguments.")

    def __str__(self) -> str:
        frozen = self.distribution
        if not hasattr(frozen, "dist"):
            return str(frozen)
        arguments = [*map(str, frozen.args), *(f"{k}={v}" for k, v in frozen.kwds.items())]
        return f"{frozen.dist.name}({', '.join(arguments)})"

    def quantile(self, share: Floats) -> Floats:
        return self._quantile(share)

    def cdf(self, values: Floats) -> Floats:
        return self.distribution.cdf(values)

    def log_density(self, coordinates: Floats) -> Floats:
        return self.distribution.logpdf(coordinates)


def as_prior(name: str, given: Any) -> Prior:
    """From a prior, a (low, high) pair, a SciPy distribution, "LOW:HIGH" or "log:LOW:HIGH"."""
    if isinstance(given, Prior):
        return given
    try:
        if hasattr(given, "logpdf"):
            return Distribution(given)
        if isinstance(given, str):
            kind = LogUniform if given.startswith("log:") else Uniform
            return kind(*map(float, given.removeprefix("log:").split(":")))
        return Uniform(*map(float, given))
    except InputError as error:
        raise InputError(f"Prior of {name}: {error}") from None
    except (TypeError, ValueError):
        raise InputError(
            f"Cannot read {given!r} as a prior for {name}. Give LOW:HIGH or log:LOW:HIGH; in "
            "Python also (low, high) or a continuous SciPy distribution."
        ) from None
