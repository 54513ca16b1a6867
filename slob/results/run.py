"""The result of a calibration."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from slob.arrays import Floats
from slob.errors import InputError, require_count
from slob.inference import diagnostics
from slob.inference.diagnostics import Estimate, PredictiveBand
from slob.inference.predictive import Predictions
from slob.inference.samplers import find_sampler
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.samplers.base import Sampling
from slob.inference.samplers.pool import Generation
from slob.inference.samplers.tempering import REACHED, TemperedGeneration, effective_wanted
from slob.inference.weighted import effective_sample_size
from slob.models.flob.model import Flob
from slob.order_flow.fit import MOST_DRAWS, FlowFit, predict_returns
from slob.results import findings, flow_findings
from slob.results.codec import stored
from slob.results.result import Observed, ProblemSettings, Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class RunSettings(ProblemSettings, Sampling):
    """The problem that was calibrated, and the sampler's options."""

    @property
    def budget(self) -> int:
        return self.max_simulations


@dataclass(frozen=True, kw_only=True)
class AbcRunSettings(RunSettings, AbcSampling):
    """The settings of a calibration that has a distance."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Run(Result):
    """A calibration, as `slob.calibrate` and `slob.load` return it.

    Its posterior is a set of weighted particles, each one set of the parameters. Start with
    `parameters`, `fit` and `findings()`. A run of ABC that is not finished has the particles of its
    last complete generation, and no fit.

    Attributes
    ----------
    values : dict
        The final particles of each parameter and derived value, after any adjustment.
    weights : ndarray
        The weight of each of those particles.
    posterior, prior : dict
        Equally weighted draws of each parameter and derived value.
    generations : list
        Each generation's `particles`, `weights`, `distances` and `threshold`. Under tempering it
        has a `temperature` in place of the last two.
    data
        The observed `prices`, `returns` and `session_starts`.
    truth : dict
        The parameters that made the data, if slob simulated it.
    predictions
        The `prices` and the stylised `facts` of paths simulated from the posterior.
    flow_fit
        For `flob`, the `expected` value of each return, and in `holdout` the scores of "flob",
        "kyle" and "propagator" on the returns that were not fitted. For other models it is None.
    simulations, failures : int
        How many simulations were run, and how many of them gave no valid prices. Under tempering
        they count evaluations of the likelihood.
    stop_reason : str
        Why the sampler stopped.
    adjusted : bool
        Whether the particles were moved by a regression adjustment.
    log_evidence, log_evidence_error : float or None
        Under tempering, the log density of the fitted returns under the model and its priors, and
        the Monte Carlo standard error of that figure.

    Examples
    --------
    >>> import slob
    >>> prices = slob.simulate("arma", phi=0.7, seed=1).prices[0]
    >>> run = slob.calibrate(prices, "arma", particles=100, seed=1, quiet=True)
    >>> round(run.parameters["phi"]["mean"], 1), run.parameters["phi"]["identified"]
    (0.7, True)
    """

    KIND, TITLE = "calibrate", "Calibration of"

    settings: AbcRunSettings | RunSettings
    data: Observed
    truth: dict[str, float] = field(default_factory=dict)
    simulations: int
    failures: int
    stop_reason: str
    adjusted: bool = False
    unadjusted_because: str | None = None
    log_evidence: float | None = None
    log_evidence_error: float | None = None
    values: dict[str, Floats] = stored("particles")
    weights: Floats
    posterior: dict[str, Floats] = stored(layout="draws")
    prior: dict[str, Floats] = stored(layout="draws")
    generations: list[Generation | TemperedGeneration]
    predictions: Predictions = stored("predictive", default_factory=Predictions)
    flow_fit: FlowFit | None = None

    @property
    def is_posterior(self) -> bool:
        """False for Nelder–Mead, whose particles are point estimates, one from each start."""
        return find_sampler(self.settings.method).gives_posterior

    @property
    def distance(self) -> str | None:
        """The name of the distance, or None if the run used the exact likelihood."""
        return self.settings.distance if isinstance(self.settings, AbcSampling) else None

    @property
    def names(self) -> list[str]:
        """The inferred parameters, without the derived values."""
        return list(self.settings.priors)

    @property
    def effective_sample_size(self) -> float | None:
        """The number of equally weighted particles that would be as informative as these."""
        return effective_sample_size(self.weights) if self.is_posterior else None

    @cached_property
    def settled(self) -> bool:
        """False if the posterior may still have been narrowing quickly when the run ended.

        A wide posterior or a missed fact then has the verdict "undecided". Point estimates have no
        posterior to narrow, and count as settled. Tempering has settled unless the budget ran out
        before it had the effective particles that were asked for.
        """
        if not self.distance:
            return self.stop_reason == REACHED
        priors = [self.prior[name] for name in self.names]
        return not self.is_posterior or diagnostics.has_settled(
            self.generations, priors, self.simulations
        )

    @cached_property
    def parameters(self) -> dict[str, Estimate]:
        """For each parameter and derived value, a dict that describes its posterior.

        The keys are `mean`, `sd`, the quantiles `q05`, `q50` and `q95`, `spread` (its width over
        the prior's), `identified`, `verdict` ("identified", "not identified" or "undecided"),
        `presses` (the end of the prior that cuts it off, if any) and, where it is known, `truth`.
        """
        described = {}
        for name, values in self.values.items():
            prior = self.prior[name] if self.is_posterior else None
            described[name] = diagnostics.estimate(
                values, self.weights, prior, settled=self.settled
            )
            if name not in self.names:
                described[name]["presses"] = None  # a derived value has no prior to widen
            if name in self.truth:
                described[name]["truth"] = self.truth[name]
        return described

    @cached_property
    def fit(self) -> dict[str, PredictiveBand]:
        """For each stylised fact, a dict that sets the data against paths from the posterior.

        The keys are `observed`, the paths' quantiles `q025`, `q50` and `q975`, `inside`, the
        data's `sampling_error`, the band's `width` over that of the data's own 95% interval, and
        `verdict` ("matched", "vague", "missed" or "undecided").
        """
        errors = self.data.errors_of_facts()
        return {
            name: diagnostics.predictive_band(
                self.data.facts[name],
                facts,
                errors.get(name),
                settled=self.settled,
                origin=diagnostics.ORIGINS.get(name),
            )
            for name, facts in self.predictions.facts.items()
        }

    def draw_values(self, count: int) -> dict[str, float | Floats]:
        """Give the fixed values, and `count` posterior draws of the rest, repeated if need be."""
        return {
            **self.settings.fixed,
            **{n: np.resize(self.posterior[n], count) for n in self.names},
        }

    def predict(self, data: object) -> Floats:
        """Give the return that `flob` expects of each bar, from its flow and the bars before it.

        The expectation is a mean over up to 256 draws of the posterior. The data is scaled by the
        mean volume and the mean move of the part that was fitted, and the books start at rest.
        A warning is given if the data's mean volume is 30 times the fitted one, or a 30th of it.

        Parameters
        ----------
        data : Prices, path, list of paths or DataFrame
            Market data with signed flow, in bars of the run's own length.

        Returns
        -------
        ndarray
            An expected log return for each of the data's `returns`.

        Examples
        --------
        >>> import numpy as np, pandas as pd, slob
        >>> net, noise = np.random.default_rng(1).uniform(-1, 1, (2, 200))
        >>> bars = pd.DataFrame(dict(close=99 + np.cumsum(net + noise), volume=1, signed_flow=net))
        >>> run = slob.calibrate(bars[:100], "flob", particles=50, seed=1, quiet=True)
        >>> later = slob.read_prices(bars[100:])
        >>> bool(np.corrcoef(run.predict(later), later.returns)[0, 1] > 0.5)
        True
        """
        if not (self._is_flob and self.finished):
            raise InputError(
                "Only a finished run of flob predicts returns, from their bars' flow. For paths "
                "from another model's posterior, use slob.simulate(source=run)."
            )
        return predict_returns(self.flow_draws, data, self.data.bar)

    @property
    def flow_draws(self) -> dict[str, float | Floats]:
        """The values over which `flob`'s expected returns are averaged."""
        return self.draw_values(min(len(self.weights), MOST_DRAWS))

    @property
    def _is_flob(self) -> bool:
        return self.model == Flob.name and not self.settings.model_code

    def particles(self, generation: int | None = None) -> "pd.DataFrame":
        """Give the particles as a table.

        Parameters
        ----------
        generation : int, optional
            A generation's number, from 1, for its particles as they were accepted. By default
            the final particles are given, after any adjustment and with the derived values.

        Returns
        -------
        DataFrame
            A row for each particle, with its `weight` and, for a generation of ABC, its `distance`.
        """
        import pandas as pd

        if generation is None:
            return pd.DataFrame({**self.values, "weight": self.weights})
        require_count("generation", generation, 1, len(self.generations))
        chosen = self.generations[generation - 1]
        frame = pd.DataFrame(chosen.particles, columns=self.names).assign(weight=chosen.weights)
        return frame.assign(distance=chosen.distances) if isinstance(chosen, Generation) else frame

    @property
    def choices(self) -> dict[str, str]:
        distance = {"distance": self.distance} if self.distance else {}
        return super().choices | {"method": self.settings.method} | distance

    def summary(self) -> dict[str, object]:
        holdout = self.flow_fit and self.flow_fit.holdout
        return super().summary() | {
            "data": self.data.headline,
            "symbol": self.data.symbol,
            "date": self.data.dates[0],
            "last_date": self.data.dates[1],
            "method": self.settings.method,
            "distance": self.distance,
            "estimate": "posterior" if self.is_posterior else "point estimates",
            "simulations": self.simulations,
            "failures": self.failures,
            "generations": len(self.generations),
            "effective_sample_size": self.effective_sample_size,
            "log_evidence": self.log_evidence,
            "log_evidence_error": self.log_evidence_error,
            "adjusted": self.adjusted,
            "stop_reason": self.stop_reason if self.finished else "not finished",
            "settled": self.settled,
            "fixed": self.settings.fixed,
            "priors": self.settings.priors,
            "parameters": self.parameters,
            "fit": self.fit,
            **({"holdout": {n: vars(x) for n, x in holdout.items()}} if holdout else {}),
            "findings": self.findings(),
        }

    def findings(self) -> list[str]:
        rest = self._on_flob() if self._is_flob else self._on_a_fit_to_prices()
        return [*super().findings(), *self._on_the_sampler(), *rest]

    def _on_a_fit_to_prices(self) -> Iterator[str]:
        yield from findings.on_parameters(self.parameters, self.settings.priors)
        yield from findings.on_fit(self.fit)
        yield from flow_findings.on_unused_flow(self.data)

    def _on_flob(self) -> Iterator[str]:
        if self.flow_fit:
            yield from flow_findings.on_little_data(self.data, self.parameters)
            volume = self.settings.fixed["mean_volume"]
            yield from flow_findings.on_response(self.parameters, volume)
            yield from flow_findings.on_holdout(self.flow_fit.holdout, self.data.held_out)
        yield from flow_findings.on_parameters(self.parameters, self.settings)
        yield from flow_findings.on_fit(self.fit)
        yield from [flow_findings.APPROXIMATE_TRUTH] * bool(self.truth)

    def _on_the_sampler(self) -> Iterator[str]:
        settings, effective = self.settings, self.effective_sample_size
        if not isinstance(settings, AbcSampling):
            if not self.settled:
                wanted = effective_wanted(settings.particles, len(self.names))
                yield from findings.on_cut_short(effective or 0, wanted)
            yield from findings.on_failed_likelihoods(self.failures, self.simulations)
            return
        if self.finished and not self.settled:
            yield from findings.on_unsettled(settings)
        yield from findings.on_particles(effective, settings.replicates)
        yield from findings.on_failures(self.failures, self.simulations, settings.fixed)
        if self.finished and settings.adjust and not self.adjusted:
            yield from findings.on_no_adjustment(self.unadjusted_because, self.settled)
