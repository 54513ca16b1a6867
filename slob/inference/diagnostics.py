"""What the data pinned down, and where the model fails."""

from collections.abc import Mapping

import numpy as np

from slob.arrays import Floats, Tree
from slob.inference.weighted import mean_and_sd, quantiles

IDENTIFIED_BELOW = 0.75  # posterior spread over prior spread
TRAITS = {
    "std": "volatility",
    "mean_abs": "movement in a typical bar",
    "kurtosis": "weight in its tails",
    "zeros": "bars without a price change",
    "acf1": "momentum from one bar to the next",
    "abs_acf": "volatility clustering",
}


def describe(values: Floats, weights: Floats) -> Tree:
    mean, sd = mean_and_sd(values, weights)
    q05, q50, q95 = quantiles(values, weights, [0.05, 0.5, 0.95]).tolist()
    return {"mean": mean, "sd": sd, "q05": q05, "q50": q50, "q95": q95}


def against_prior(values: Floats, weights: Floats, prior_draws: Floats) -> Tree:
    """Measured in the prior's quantiles, so that its shape and units do not matter."""
    shares = np.interp(values, np.sort(prior_draws), np.linspace(0, 1, len(prior_draws)))
    spread = mean_and_sd(shares, weights)[1] * 12**0.5
    low, middle, high = quantiles(shares, weights, [0.05, 0.5, 0.95])
    # A posterior that is cut off has almost no tail between its 90% interval and the end.
    tail = 0.08 * (high - low)
    presses = None
    if middle < 0.2 and low <= tail:
        presses = "low"
    elif middle > 0.8 and 1 - high <= tail:
        presses = "high"
    return {"spread": spread, "identified": spread < IDENTIFIED_BELOW, "presses": presses}


def predictive_band(observed: float, predicted: Floats) -> Tree:
    q025, q50, q975 = np.quantile(predicted, [0.025, 0.5, 0.975]).tolist()
    band = {"observed": float(observed), "q025": q025, "q50": q50, "q975": q975}
    return band | {"inside": bool(q025 <= observed <= q975)}


def parameter_findings(parameters: Mapping[str, Tree]) -> list[str]:
    findings = []
    if vague := [name for name, each in parameters.items() if each["identified"] is False]:
        findings.append(
            f"Not identified: {', '.join(vague)}. The posterior is nearly as wide as the prior, so "
            "the estimate reflects the prior more than the data."
        )
    findings += [
        f"{name} presses against the {each['presses']} end of its prior. Widen it with "
        f"--prior {name}=LOW:HIGH, if the model allows."
        for name, each in parameters.items()
        if each["presses"]
    ]
    return findings


def fit_findings(fit: Mapping[str, Tree]) -> list[str]:
    misses: dict[tuple[bool, str], list[str]] = {}
    for name, band in fit.items():
        if not band["inside"]:
            trait = next(words for start, words in TRAITS.items() if name.startswith(start))
            misses.setdefault((band["observed"] > band["q975"], trait), []).append(name)
    findings = []
    for (above, trait), names in misses.items():
        amount = "more" if above else "fewer" if trait.startswith("bars") else "less"
        verb = "can make" if above else "makes"
        findings.append(
            f"The data has {amount} {trait} than this model {verb} ({', '.join(names)})."
        )
    return findings
