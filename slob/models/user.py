"""Makes a model of the user's own function."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from slob.arrays import Floats, Integers, Values
from slob.errors import InputError, require_known
from slob.models.fingerprint import fingerprint, source_files
from slob.models.protocol import Model
from slob.models.values import each_path
from slob.priors import Prior, as_prior
from slob.seeds import generator

# Every model has these settings, whether or not the function takes p0.
COMMON_DEFAULTS = {"T": 1000.0, "p0": 100.0}


class UserModel(Model):
    """A model that calls the user's function on one whole block of paths at a time."""

    block = 256

    def __init__(self, function: Callable[..., Any], priors: Mapping[str, Any]) -> None:
        self.function, self.name = function, function.__name__
        arguments = dict(inspect.signature(function).parameters)
        if arguments.pop("rng", None) is None or "T" not in arguments:
            raise InputError(f"{self.name} must take the arguments rng and T.")
        for name in priors:
            require_known(f"argument of {self.name}", name, [*arguments.keys() - COMMON_DEFAULTS])
        self.arguments = list(arguments)
        self._priors = {name: as_prior(name, prior) for name, prior in priors.items()}
        middles = {name: each.quantile(np.array(0.5)) for name, each in self._priors.items()}
        given = {n: a.default for n, a in arguments.items() if a.default is not a.empty}
        self.defaults = {
            name: float(value) for name, value in (COMMON_DEFAULTS | middles | given).items()
        }
        if missing := [name for name in arguments if name not in self.defaults]:
            raise InputError(f"Give {', '.join(missing)} of {self.name} a prior or a default.")
        self.fingerprint = fingerprint(function)
        self.files = tuple(map(Path, source_files(function)))

    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        return dict(self._priors)

    def simulate(self, values: Values, seed: int, paths: Integers) -> Floats:
        prices = np.empty((len(paths), int(values["T"]) + 1))
        blocks, places = np.divmod(paths, self.block)
        breaks = np.flatnonzero((np.diff(paths) != 1) | (np.diff(blocks) != 0)) + 1
        for run in np.split(np.arange(len(paths)), breaks):
            # The function always sees a whole block: spare places repeat the nearest row.
            rows = run[np.clip(np.arange(self.block) - places[run[0]], 0, len(run) - 1)]
            filled = {n: np.broadcast_to(values[n], len(paths))[rows] for n in self.arguments}
            rng = generator(seed, "block", int(blocks[run[0]]))
            prices[run] = self._call(rng, filled, prices.shape[1] - 1)[places[run]]
        return prices

    def _call(self, rng: np.random.Generator, values: dict[str, Floats], length: int) -> Floats:
        prices = np.asarray(self.function(rng=rng, **values | {"T": length}), float)
        if prices.shape != (self.block, length + 1):
            raise InputError(
                f"{self.name} returned prices of shape {prices.shape}. It must return a row of "
                f"T + 1 prices for each set of parameters: {(self.block, length + 1)} here."
            )
        return prices


class UserLikelihoodModel(UserModel):
    """A user's model with a second function, which gives the log-likelihood of the returns."""

    def __init__(
        self, function: Callable[..., Any], priors: Mapping[str, Any], density: Callable[..., Any]
    ) -> None:
        super().__init__(function, priors)
        self.density, self.label = density, f"The log_likelihood of {self.name}"
        if not inspect.isfunction(inspect.unwrap(density)):
            raise InputError(f"{self.label} must be a Python function, not {density!r}.")
        arguments = dict(inspect.signature(density).parameters)
        if arguments.pop("returns", None) is None:
            raise InputError(f"{self.label} must take the argument returns.")
        for name in arguments:
            require_known(f"argument of the log_likelihood of {self.name}", name, self.defaults)
        self.density_arguments = list(arguments)
        self.fingerprint = fingerprint(function, density)
        self.files = tuple(dict.fromkeys([*self.files, *map(Path, source_files(density))]))

    def log_likelihood(self, values: Values, returns: Floats) -> Floats:
        """Call the user's function with an array for each value, and check what it returns."""
        count = max(np.size(value) for value in values.values())
        each = each_path(values, count)
        # The function gets copies, so that it cannot change the data for its later calls.
        given: dict[str, Floats | int] = {
            name: len(returns) if name == "T" else each[name].copy()
            for name in self.density_arguments
        }
        found = np.asarray(self.density(returns=np.array(returns), **given), float)
        if found.shape != (count,):
            raise InputError(
                f"{self.label} returned an array of shape {found.shape}. It must return one number "
                f"for each set of parameters, summed over the returns: {(count,)} here."
            )
        return found


def model(
    *, log_likelihood: Callable[..., Any] | None = None, **priors: Any
) -> Callable[[Callable[..., Any]], Model]:
    """Turn a function that simulates prices into a model that slob can calibrate.

    The function takes `rng`, a `numpy.random.Generator` that must supply all of its randomness,
    and `T`, the number of returns. It may also take `p0`, the first price. Its other arguments are
    parameters if they are given a prior here, and fixed settings if they have only a default.
    Each of those, and `p0`, arrives as an array with one value for each path. The function
    returns positive prices, with a row of T + 1 for each path.

    Parameters
    ----------
    log_likelihood : callable, optional
        A function that takes `returns`, the data's log returns, and whichever of the model's
        arguments it names, other than `rng`. It returns the log density of all the returns, with
        one number for each set of values. `calibrate` and `check` then use it in place of ABC.
    **priors : tuple, Uniform, LogUniform or a continuous SciPy distribution
        The prior of each parameter, under the argument's name. ``(low, high)`` is uniform.

    Returns
    -------
    callable
        A decorator. Pass what it returns as the `model` of `simulate`, `calibrate` or `check`, or
        name it on the command line as ``--model FILE.py:NAME``.

    Examples
    --------
    >>> import numpy as np
    >>> import slob
    >>> @slob.model(sigma=(0.001, 0.1))
    ... def walk(rng, T, p0, sigma):
    ...     returns = sigma[:, None] * rng.standard_normal((len(sigma), T + 1))
    ...     returns[:, 0] = 0
    ...     return p0[:, None] * np.exp(returns.cumsum(axis=1))
    >>> slob.simulate(walk, paths=3, T=50, sigma=0.01, seed=1).prices.shape
    (3, 51)
    """
    if log_likelihood is None:
        return lambda function: UserModel(function, priors)
    return lambda function: UserLikelihoodModel(function, priors, log_likelihood)
