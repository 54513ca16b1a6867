"""Stops a run whose prior makes too many simulations fail, and looks for the cause."""

import numpy as np

from slob.arrays import Floats
from slob.errors import Hopeless
from slob.inference.joint import JointPrior

TOLERATED = 0.05


def require_few_failures(
    prior: JointPrior, failed: Floats, draws: int, *, margin: float = 0.0
) -> None:
    """`failed` holds the parameters that did. `margin` is in standard errors."""
    if len(failed) > TOLERATED * draws + margin * np.sqrt(TOLERATED * draws):
        raise Hopeless(
            f"{len(failed) / draws:.0%} of {draws:,} simulations from the prior failed: they gave "
            f"NaN, or a price at or below zero. Over {TOLERATED:.0%} would bias the posterior. "
            f"Use a shorter series, or narrow the priors{_suggestion(prior, failed, draws)}."
        )


def _suggestion(prior: JointPrior, failed: Floats, draws: int) -> str:
    """The widest cut of one prior that would leave few enough failures."""
    shares = prior.shares(failed)
    for kept in np.arange(0.9, 0.04, -0.05):
        for ends in ([0, kept], [1 - kept, 1]):
            remaining = ((ends[0] <= shares) & (shares <= ends[1])).sum(axis=0)
            best = int(remaining.argmin())
            if remaining[best] <= TOLERATED / 2 * kept * draws:
                low, high = prior.priors[best].quantile(np.array(ends))
                option = f"--prior {prior.names[best]}={low:.3g}:{high:.3g}"
                return f": {option} should do, unless the result then presses against its end"
    return " with --prior"
