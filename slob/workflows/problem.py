"""What is inferred: a model, its fixed values, and the priors of the rest."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from slob.arrays import Floats, Tree, Values
from slob.errors import InputError, require_known
from slob.inference.joint import JointPrior
from slob.models.protocol import Model
from slob.priors import Prior, as_prior

PRIOR_DRAWS = 4000
SHARP = "volatility"  # the derived value that prices pin down best, judged on its log


@dataclass(frozen=True)
class Problem:
    model: Model
    fixed: dict[str, float]
    prior: JointPrior

    def values(self, parameters: Floats) -> Values:
        columns = np.ascontiguousarray(parameters.T)
        return {**self.fixed, **dict(zip(self.prior.names, columns, strict=True))}

    def named(self, parameters: Floats) -> dict[str, Floats]:
        """The parameters by name, then the derived values that depend on them."""
        values = self.values(parameters)
        known = {**values, **self.model.derived(values)}
        return {name: np.asarray(known[name]) for name in self.prior_draws}

    @cached_property
    def prior_draws(self) -> dict[str, Floats]:
        """A Latin hypercube, which is the same for every seed."""
        rng = np.random.default_rng(0)
        shares = np.column_stack([rng.permutation(PRIOR_DRAWS) for _ in self.prior.names])
        values = self.values(self.prior.quantiles((shares + 0.5) / PRIOR_DRAWS))
        known = {**values, **self.model.derived(values)}
        return {name: np.asarray(each) for name, each in known.items() if np.ptp(each) > 0}

    def targets(self, parameters: Floats) -> Floats:
        """What the learned distance predicts."""
        named = self.named(parameters)
        sharp = [np.log(named[name]) for name in self.logged()]
        return np.column_stack([self.prior.coordinates(parameters), *sharp])

    def logged(self) -> list[str]:
        return [SHARP] if SHARP in self.prior_draws.keys() - self.prior.names else []

    def settings(self) -> Tree:
        priors = dict(zip(self.prior.names, map(str, self.prior.priors), strict=True))
        return {**model_settings(self.model), "fixed": self.fixed, "priors": priors}

    def typed_priors(self, names: Collection[str]) -> dict[str, str]:
        return {name: text for name, text in self.settings()["priors"].items() if name in names}


def model_settings(model: Model) -> Tree:
    return {"model": model.name, "model_code": model.fingerprint or None}


def pose(
    model: Model, settings: Mapping[str, float], fixed: Mapping[str, Any], priors: Mapping[str, Any]
) -> Problem:
    """`settings` come from the data; `fixed` and `priors` are the user's, and override."""
    for name in [*fixed, *priors]:
        require_known(f"{model.name} parameter", name, model.defaults)
        if name in priors and (name in fixed or name == "T"):
            raise InputError(f"{name} cannot be both fixed and inferred. Drop --set or --prior.")
        if name in fixed and not isinstance(fixed[name], int | float | np.number):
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
        raise InputError("Every parameter is fixed, which leaves nothing to infer. Drop a --set.")
    rest = {n: float(v) for n, v in {**model.defaults, **given}.items() if n not in chosen}
    _require_valid(model, rest, chosen)
    return Problem(model, rest, JointPrior(chosen))


def _require_valid(model: Model, fixed: dict[str, float], priors: dict[str, Prior]) -> None:
    """Tries the priors' middle, so that a bad fixed value is named as such, then their corners."""
    ends = {name: prior.quantile(np.array([0.5, 1e-9, 1 - 1e-9])) for name, prior in priors.items()}
    corners = itertools.islice(itertools.product(*(each[1:] for each in ends.values())), 4096)
    at_corners = dict(zip(priors, np.transpose(list(corners)), strict=True))
    model.complete({**fixed, **{name: each[0] for name, each in ends.items()}})
    try:
        model.complete({**fixed, **at_corners})
    except InputError as error:
        raise InputError(
            f"The priors reach values that cannot be simulated: narrow them with --prior. {error}"
        ) from None
