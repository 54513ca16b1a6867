"""The result of a calibration."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from slob.arrays import Floats, Tree
from slob.inference import diagnostics
from slob.inference.weighted import effective_sample_size
from slob.results.result import Result

if TYPE_CHECKING:
    import pandas as pd

FEW_EFFECTIVE = 50


class Run(Result):
    """One that is not finished has the particles of its last full generation, and no fit."""

    @property
    def is_posterior(self) -> bool:
        """False for Nelder–Mead, whose particles are point estimates, one from each start."""
        return self.settings["method"] != "nelder-mead"

    @property
    def names(self) -> list[str]:
        """The inferred parameters, without the derived ones."""
        return list(self.settings["priors"])

    @property
    def weights(self) -> Floats:
        return self.tree["weights"]

    @property
    def values(self) -> dict[str, Floats]:
        """The final particles by name, derived values included. They go with `weights`."""
        return self.tree["particles"]

    @property
    def posterior(self) -> dict[str, Floats]:
        """Equally weighted draws."""
        return self._draws("posterior")

    @property
    def prior(self) -> dict[str, Floats]:
        return self._draws("prior")

    @property
    def truth(self) -> dict[str, float]:
        """The parameters that made the data, where slob simulated it."""
        return self.tree.get("truth", {})

    @property
    def generations(self) -> list[Tree]:
        """Each has particles (a column for each of `names`), weights, distances and threshold."""
        return list(self.tree.get("generations", {}).values())

    @property
    def data(self) -> Tree:
        """The observed prices, returns and session starts, and what the reader understood."""
        return self.tree["data"]

    @property
    def predictive(self) -> Floats:
        """Paths simulated from the posterior."""
        return self.tree["predictive"]["prices"]

    @cached_property
    def parameters(self) -> dict[str, Tree]:
        described = {}
        for name, values in self.values.items():
            learnt: Tree = {"spread": None, "identified": None, "presses": None}
            if self.is_posterior:
                learnt = diagnostics.against_prior(values, self.weights, self.prior[name])
            if name not in self.names:
                learnt["presses"] = None  # a derived value has no prior of its own to widen
            truth = {"truth": self.truth[name]} if name in self.truth else {}
            described[name] = diagnostics.describe(values, self.weights) | learnt | truth
        return described

    @cached_property
    def fit(self) -> dict[str, Tree]:
        predicted = self.tree.get("predictive", {}).get("facts", {})
        return {
            name: diagnostics.predictive_band(self.data["facts"][name], facts)
            for name, facts in predicted.items()
        }

    def draw_values(self, count: int) -> Tree:
        """The fixed values, and that many posterior draws of the rest, repeated if need be."""
        posterior = self.posterior
        return self.settings["fixed"] | {n: np.resize(posterior[n], count) for n in self.names}

    def particles(self, generation: int | None = None) -> "pd.DataFrame":
        """The final particles with their weights, or a generation's (from 1) as it was accepted."""
        import pandas as pd

        if generation is None:
            return pd.DataFrame({**self.values, "weight": self.weights})
        chosen = self.tree["generations"][str(generation)]
        frame = pd.DataFrame(chosen["particles"], columns=self.names)
        return frame.assign(weight=chosen["weights"], distance=chosen["distances"])

    def summary(self) -> Tree:
        return super().summary() | {
            "data": self.data["headline"],
            "method": self.settings["method"],
            "distance": self.settings["distance"],
            "estimate": "posterior" if self.is_posterior else "point estimates",
            "simulations": self.tree["simulations"],
            "failures": self.tree["failures"],
            "generations": len(self.generations),
            "effective_sample_size": (
                effective_sample_size(self.weights) if self.is_posterior else None
            ),
            "adjusted": self.tree["adjusted"],
            "stop_reason": self.tree["stop_reason"] if self.finished else "not finished",
            "fixed": self.settings["fixed"],
            "priors": self.settings["priors"],
            "parameters": self.parameters,
            "fit": self.fit,
            "findings": self.findings(),
        }

    def findings(self) -> list[str]:
        return [
            *super().findings(),
            *self._cautions(),
            *diagnostics.parameter_findings(self.parameters),
            *diagnostics.fit_findings(self.fit),
        ]

    def _cautions(self) -> list[str]:
        if not self.is_posterior:
            return [
                "These are point estimates, not a posterior: their spread is that of the starts, "
                "and is no measure of uncertainty."
            ]
        effective, failures = effective_sample_size(self.weights), self.tree["failures"]
        cautions = []
        if effective < FEW_EFFECTIVE:
            cautions.append(f"Only {effective:.0f} particles count, so the quantiles are rough.")
        if self.settings["replicates"] > 1:
            cautions.append("Averaging replicates makes the posterior too narrow.")
        if failures > 0.001 * self.tree["simulations"]:
            cautions.append(
                f"{failures:,} simulations failed, with NaN or a price at or below zero, and were "
                "rejected."
            )
        if self.finished and self.settings["adjust"] and not self.tree["adjusted"]:
            cautions.append(
                "There was no regression adjustment: the data lies outside the accepted "
                "simulations, or they are too few."
            )
        return cautions

    def _draws(self, group: str) -> dict[str, Floats]:
        return {name: np.ravel(self.tree[group][name]) for name in self.values}
