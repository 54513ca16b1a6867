"""What is inferred: a model, its fixed values, and the priors of the rest."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np

from slob.arrays import Floats, Values
from slob.errors import InputError
from slob.inference.proposals import JointPrior
from slob.models.protocol import Model
from slob.priors import Prior, as_prior

PRIOR_DRAWS = 4000


class InvalidPriors(InputError):
    """The priors reach values that the model cannot simulate."""


@dataclass(frozen=True)
class Problem:
    """A model whose every value is either fixed or has a prior.

    Throughout this package, `parameters` is an array with a row for each simulation and a column
    for each of `prior.names`.
    """

    model: Model
    fixed: dict[str, float]
    prior: JointPrior

    def values(self, parameters: Floats) -> Values:
        """Give the model all that it needs to simulate those parameters."""
        columns = np.ascontiguousarray(parameters.T)
        return {**self.fixed, **dict(zip(self.prior.names, columns, strict=True))}

    def named(self, parameters: Floats) -> dict[str, Floats]:
        """Name the parameters, and add the derived values that depend on them."""
        known = self._with_derived(parameters)
        return {name: np.asarray(known[name]) for name in self.prior_draws}

    @cached_property
    def prior_draws(self) -> dict[str, Floats]:
        """A Latin hypercube over the prior, with its derived values. No seed changes it."""
        from scipy.stats.qmc import LatinHypercube

        hypercube = LatinHypercube(len(self.prior.names), scramble=False)
        hypercube.rng = np.random.default_rng(0)  # its argument for this differs between versions
        known = self._with_derived(self.prior.quantiles(hypercube.random(PRIOR_DRAWS)))
        return {name: np.asarray(each) for name, each in known.items() if np.ptp(each) > 0}

    def targets(self, parameters: Floats) -> Floats:
        """Give what a learned distance should predict: the parameters, then the sharp values."""
        named = self.named(parameters)
        sharp = [np.log(named[name]) for name in self.sharp_values()]
        return np.column_stack([self.prior.coordinates(parameters), *sharp])

    def sharp_values(self) -> list[str]:
        """List the model's best-identified derived values, less any that cannot vary here."""
        varying = self.prior_draws.keys() - self.prior.names
        return [name for name in self.model.sharp_values if name in varying]

    def priors_as_text(self) -> dict[str, str]:
        """Spell each prior as a user would type it."""
        return dict(zip(self.prior.names, map(str, self.prior.priors), strict=True))

    def _with_derived(self, parameters: Floats) -> Values:
        values = self.values(parameters)
        return {**values, **self.model.derived(values)}


def build_problem(
    model: Model,
    settings: Mapping[str, float],
    fixed: Mapping[str, float],
    priors: Mapping[str, object],
) -> Problem:
    """Combine a model's defaults with the data's settings and the user's choices, and check them.

    Parameters
    ----------
    settings
        Values that follow from the data, such as its length.
    fixed, priors
        The user's own, which overrule the rest. A prior is anything that `as_prior` reads.
    """
    for name in [*fixed, *priors]:
        model.require_name(name)
        if name in priors and (name in fixed or name == "T"):
            raise InputError(
                f"{name} cannot be both fixed and inferred. Give it a value or a prior, not both."
            )
        if name in fixed and not isinstance(fixed[name], Real):
            raise InputError(f"{name} must be fixed at one number, not {fixed[name]!r}.")
    given = {**settings, **{n: float(v) for n, v in {**fixed, **model.implied(fixed)}.items()}}
    try:
        default_priors = model.priors({**model.defaults, **given})
    except (InputError, ZeroDivisionError):
        model.complete(given)  # names the setting at fault
        raise
    chosen = {name: prior for name, prior in default_priors.items() if name not in fixed}
    chosen |= {name: as_prior(name, prior) for name, prior in priors.items()}
    if not chosen:
        raise InputError("Every parameter is fixed, which leaves nothing to infer. Leave one free.")
    rest = {n: float(v) for n, v in {**model.defaults, **given}.items() if n not in chosen}
    _require_valid(model, rest, chosen)
    return Problem(model, rest, JointPrior(chosen))


def _require_valid(model: Model, fixed: dict[str, float], priors: dict[str, Prior]) -> None:
    """Try the priors' middle, so that a bad fixed value is named as such, then their corners."""
    middles = {name: prior.quantile(np.array([0.5]))[0] for name, prior in priors.items()}
    model.complete({**fixed, **middles})
    ends = (prior.quantile(np.array([1e-9, 1 - 1e-9])) for prior in priors.values())
    corners = np.transpose(list(itertools.islice(itertools.product(*ends), 4096)))
    try:
        model.complete({**fixed, **dict(zip(priors, corners, strict=True))})
    except InputError as error:
        raise InvalidPriors(f"The priors reach values that cannot be simulated. {error}") from None
