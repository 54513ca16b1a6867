"""What is known of the square-root law's prefactor Y, and of the crossover c to linear impact."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from slob.arrays import Floats

# The literature's Y is log-normal, with this median and this standard deviation in its log.
MEDIAN, LOG_STD = 0.7, 0.35
# Past orders update a wider belief with about the same median: Student's t in Y, cut off at zero.
WIDE_CENTRE, WIDE_SCALE, WIDE_DEGREES = 0.5, 0.6, 4
# The crossover c, a share of the market's volume, is log-uniform over this range.
CROSSOVER_RANGE = (0.001, 0.01)

_nodes, _weights = np.polynomial.legendre.leggauss(5)
# A Gauss-Legendre rule in log c. Its weights add up to 1.
CROSSOVERS: Floats = CROSSOVER_RANGE[0] * (CROSSOVER_RANGE[1] / CROSSOVER_RANGE[0]) ** (
    (_nodes + 1) / 2
)
CROSSOVER_WEIGHTS: Floats = _weights / 2

# The values of Y that a belief weighs, in even steps of its log, of under 0.5% each.
GRID: Floats = MEDIAN * np.exp(np.linspace(-4.5, 4.5, 2001))


@dataclass(frozen=True, eq=False)
class YBelief:
    """A distribution of Y on a grid, jointly with c, since past orders tie the two together."""

    values: Floats  # the values of Y, rising
    joint: Floats  # the probability of each of `CROSSOVERS` (rows) with each value (columns)
    source: Literal["literature", "fills"]
    count: int = 0  # the number of fills that it has learned from
    notes: tuple[str, ...] = ()  # sentences on what the fills showed

    @property
    def weights(self) -> Floats:
        """The probability of each of `values`, whatever c is."""
        return self.joint.sum(axis=0)

    def quantiles(self, levels: ArrayLike) -> Floats:
        """Return the values of Y below which these shares of the probability lie."""
        return grid_quantiles(self.values, self.weights, levels)


def grid_quantiles(values: Floats, probabilities: Floats, levels: ArrayLike) -> Floats:
    """Give the quantiles of a distribution on a grid, which need no allowance for sampling."""
    rising = np.argsort(values, kind="stable")
    below = np.cumsum(probabilities[rising]) - probabilities[rising] / 2
    return np.interp(np.asarray(levels, float), below, values[rising])


def literature() -> YBelief:
    """Return the belief that published studies give, in which Y and c are independent."""
    return _belief(np.exp(-0.5 * (np.log(GRID / MEDIAN) / LOG_STD) ** 2))


def wide_prior() -> YBelief:
    """Return a belief with heavier tails than the literature's, for past orders to update.

    The log-normal all but rules out a Y of 0.2, although one study found 0.13, and hundreds of
    noisy orders would not overrule it.
    """
    squares = ((GRID - WIDE_CENTRE) / WIDE_SCALE) ** 2
    return _belief(GRID * (1 + squares / WIDE_DEGREES) ** (-(WIDE_DEGREES + 1) / 2))


def _belief(density: Floats) -> YBelief:
    """Make a belief of a density in log Y on the grid."""
    return YBelief(GRID, np.outer(CROSSOVER_WEIGHTS, density / density.sum()), "literature")
