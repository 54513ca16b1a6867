"""What a model must offer to be fitted by its exact likelihood.

A model gains this ability by having the method. It need not inherit from anything here.
"""

from collections.abc import Callable
from typing import Protocol, runtime_checkable

from slob.arrays import Floats, Values

# Takes complete and valid values, each a number or an array with one for each row, and gives the
# log density of the observed returns for each row. It runs on the calling thread.
LogLikelihood = Callable[[Values], Floats]


@runtime_checkable
class LikelihoodModel(Protocol):
    """A model that can say how probable a series of returns is."""

    def log_likelihood(self, values: Values, returns: Floats) -> Floats:
        """Give the log density of the log returns, constants included, for each row of values."""


@runtime_checkable
class StagedLikelihoodModel(LikelihoodModel, Protocol):
    """A model whose likelihood has a costly stage that only some of its values affect."""

    cheap_values: tuple[str, ...]  # those that the costly stage does not depend on

    def log_likelihood_near(self, values: Values, returns: Floats) -> LogLikelihood:
        """Run the costly stage for each row, and give a function that reuses it.

        The function takes the same rows, in which only the `cheap_values` may have changed.
        """
