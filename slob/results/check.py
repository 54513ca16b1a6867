"""The result of simulation-based calibration."""

from dataclasses import dataclass
from functools import cached_property

from slob.arrays import Floats
from slob.inference.coverage import FEWEST_TRIALS, Coverage, Scores, judge
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.samplers.base import Sampling
from slob.results.codec import stored
from slob.results.result import ProblemSettings, Result
from slob.words import counted

CONSEQUENCES = {
    "too narrow": "A calibration with these settings claims to know it better than it does. Use "
    "--replicates 1, and raise --max-simulations.",
    "too wide": "A calibration with these settings is safe, but less precise than it could be. "
    "A larger --max-simulations may sharpen it.",
}
EXACT_CONSEQUENCES = {
    "too narrow": "Either the sampler misses a part of it, or the likelihood is not that of the "
    "simulations. Raise --particles, and if that does not help, check the likelihood.",
    "too wide": "The likelihood is probably not that of the simulations, so check it.",
}


@dataclass(frozen=True, kw_only=True)
class CheckSettings(ProblemSettings, Sampling):
    """The inference that was checked."""

    max_simulations: int = stored("simulations")
    trials: int


@dataclass(frozen=True, kw_only=True)
class AbcCheckSettings(CheckSettings, AbcSampling):
    """The settings of a check of ABC."""

    max_simulations: int = stored("simulations")
    full: bool


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Check(Result):
    """How well known parameters were recovered, as `slob.check` returns it.

    Attributes
    ----------
    trials : dict
        For each parameter, arrays with an entry for each trial: `truth`, the posterior's `mean`,
        `q05` and `q95`, and `rank`, the share of the posterior below the truth.
    prior : dict
        Draws of each parameter from its prior.
    logged : list of str
        The values whose error is measured on their log.
    simulations : int
        The cost of all the trials.
    failed_trials : int
        How many trials were refused, and left out.

    Examples
    --------
    >>> import slob
    >>> check = slob.check(model="arma", T=200, max_simulations=2000, seed=1, quiet=True)
    >>> check.parameters["sigma"]["verdict"]
    'calibrated'
    """

    KIND, TITLE = "check", "Check of the inference for"

    settings: AbcCheckSettings | CheckSettings
    simulations: int
    failed_trials: int = 0
    logged: list[str]
    prior: dict[str, Floats] = stored(layout="draws")
    trials: dict[str, Scores]

    @property
    def trial_count(self) -> int:
        """The number of trials that were scored."""
        return len(next(iter(self.trials.values())))

    @property
    def distance(self) -> str | None:
        """The name of the distance, or None if the trials used the exact likelihood."""
        return self.settings.distance if isinstance(self.settings, AbcSampling) else None

    @property
    def full(self) -> bool:
        """Whether each trial was a whole calibration, as it always is under tempering."""
        return self.settings.full if isinstance(self.settings, AbcCheckSettings) else True

    @cached_property
    def parameters(self) -> dict[str, Coverage]:
        """Each parameter's `coverage90`, `relative_rmse` and `verdict`."""
        return {
            name: judge(scores, self.prior[name], on_the_log=name in self.logged)
            for name, scores in self.trials.items()
        }

    @property
    def choices(self) -> dict[str, str]:
        measure = {"distance": self.distance} if self.distance else {"method": self.settings.method}
        return super().choices | measure

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "method": self.settings.method,
            "distance": self.distance,
            "full": self.full,
            "trials": self.trial_count,
            "simulations": self.simulations,
            "parameters": self.parameters,
            "findings": self.findings(),
        }

    def findings(self) -> list[str]:
        consequences = CONSEQUENCES if self.distance else EXACT_CONSEQUENCES
        findings = [
            f"The posterior of {name} is {each['verdict']}: its 90% intervals held the truth in "
            f"{each['coverage90']:.0%} of the trials. {consequences[each['verdict']]}"
            for name, each in self.parameters.items()
            if each["verdict"] in consequences
        ]
        if self.trial_count < FEWEST_TRIALS:
            findings.append(
                "There were too few trials to say whether the intervals are honest. Give --trials "
                f"{FEWEST_TRIALS} at the least, and 200 to see a fault of a few points."
            )
        findings = findings or [
            "Every 90% interval held the truth about as often as it should, so the intervals can "
            "be trusted on data that this model could have made."
        ]
        if self.failed_trials and not self.distance:
            findings.append(
                f"In {counted(self.failed_trials, 'trial')} the budget ran out before there was a "
                "posterior. Such trials are left out, and are likely to be the hardest, so the "
                "rest may flatter the sampler. Raise --max-simulations."
            )
        elif self.failed_trials:
            findings.append(
                f"{self.failed_trials:,} of the trials are left out, because too many of their "
                "simulations from the prior failed. A calibration with these priors may be refused "
                "for the same reason: narrow them with --prior."
            )
        return findings
