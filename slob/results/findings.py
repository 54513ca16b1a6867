"""A calibration's findings. Each says what happened, what it means, and what to do."""

from collections.abc import Iterator, Mapping

from slob.inference.adjustment import Unadjusted
from slob.inference.diagnostics import VAGUE_ABOVE, Estimate, PredictiveBand
from slob.inference.samplers import find_sampler
from slob.inference.samplers.approximate import AbcSampling
from slob.words import listed

FEW_EFFECTIVE = 50
MANY_FAILURES = 0.001  # of the simulations

# What each stylised fact measures, by the start of its name.
TRAITS = {
    "std": "volatility",
    "mean_abs": "movement in a typical bar",
    "kurtosis": "weight in its tails",
    "zeros": "bars without a price change",
    "acf1": "momentum from one bar to the next",
    "abs_acf": "volatility clustering",
}
NO_ADJUSTMENT: dict[str | None, str] = {
    Unadjusted.OUTSIDE: "The regression that normally sharpens the posterior was skipped, because "
    "the data is unlike even the nearest simulations. The estimates are this model's closest "
    "approach to the data, and their intervals are wider than usual. See which facts the fit "
    "misses, and try another --model or wider priors.",
    Unadjusted.TOO_FEW: "The regression that normally sharpens the posterior was skipped, because "
    "there are too few particles to fit it. The intervals are wider than they need be. Raise "
    "--particles.",
    None: "The regression that normally sharpens the posterior was skipped, so the intervals are "
    "wider than usual. This file does not record why: calibrate again to find out.",
}


def on_unsettled(sampling: AbcSampling) -> Iterator[str]:
    """Say that a run ended too soon for some verdicts, and how to get them."""
    budget = find_sampler(sampling.method).default_budget(sampling.particles)
    stops = {
        "--generations": sampling.generations,
        "--generation-budget": sampling.generation_budget,
        "--threshold": sampling.threshold,
    }
    changes = [f"with --max-simulations {budget} or more"] * (sampling.max_simulations < budget)
    changes += [f"without {option}" for option, value in stops.items() if value is not None]
    yield (
        "The run ended before its posterior had stopped narrowing. A parameter that is still wide, "
        "or a fact outside its band, is therefore undecided: it may be the doing of too few "
        f"simulations, and not of the data or the model. Run it again {listed(changes)}."
    )


def on_particles(effective: float | None, replicates: int) -> Iterator[str]:
    """Warn where the particles are not a sound sample of the posterior."""
    if effective is None:
        yield (
            "These are point estimates, not a posterior. Their spread shows how far the starts "
            "disagree, and is no measure of uncertainty. For intervals, use --method pmc."
        )
        return
    if effective < FEW_EFFECTIVE:
        yield (
            f"The particles are worth only {effective:.0f} independent draws, so the 5% and 95% "
            "points would move noticeably with another seed. Raise --particles."
        )
    if replicates > 1:
        yield (
            f"Each simulation averaged {replicates} paths, though the data is a single path. That "
            "makes the intervals too narrow. For honest ones, use --replicates 1."
        )


def on_failures(failures: int, simulations: int, fixed: Mapping[str, float]) -> Iterator[str]:
    """Warn where enough simulations failed to shape the posterior."""
    if failures > MANY_FAILURES * simulations:
        yield (
            f"{failures:,} simulations gave NaN or a price at or below zero, and were rejected. "
            "The posterior therefore leans away from the values that fail, which are usually the "
            f"most volatile. {on_failing_less(fixed)}"
        )


def on_cut_short(effective: float, wanted: int) -> Iterator[str]:
    """Say that the budget ended a run of tempering after it had reached the posterior."""
    yield (
        f"The budget ran out when the particles were worth {effective:,.0f} independent draws, "
        f"with {wanted:,} wanted. The sampler may not have found all of the posterior, "
        "so the intervals and the evidence are rough. Raise --max-simulations, and add --resume."
    )


def on_failed_likelihoods(failures: int, evaluations: int) -> Iterator[str]:
    """Warn where the likelihood often gave no number."""
    if failures > MANY_FAILURES * evaluations:
        yield (
            f"{failures:,} of the {evaluations:,} evaluations of the log-likelihood gave NaN or "
            "plus infinity. Those values were taken to be impossible, so the posterior and the "
            "evidence leave them out. Check the likelihood, or narrow the priors."
        )


def on_failing_less(fixed: Mapping[str, float]) -> str:
    """Say what to do about the failed simulations of a model with these fixed values."""
    if "dx" in fixed and not fixed.get("log"):  # an order book that adds its moves to the price
        return (
            "Without log prices a long path can wander down to zero, so use --set log=1 or a "
            "shorter series."
        )
    return "Check the model, and any priors that you set, for values that cannot be simulated."


def on_no_adjustment(reason: str | None, settled: bool) -> Iterator[str]:
    """Explain an adjustment that was asked for and not made."""
    if settled or reason != Unadjusted.OUTSIDE:  # more simulations may yet reach the data
        yield NO_ADJUSTMENT[reason]


def on_parameters(parameters: Mapping[str, Estimate], priors: Mapping[str, str]) -> Iterator[str]:
    """Name the estimates that owe more to the prior than to the data."""
    if wide := [name for name, each in parameters.items() if each["verdict"] == "not identified"]:
        their, them = ("Its", "it") if len(wide) == 1 else ("Each one's", "them")
        yield (
            f"Not identified: {listed(wide)}. {their} posterior is nearly as wide as its prior, "
            f"so the estimate comes from the prior and not from the data. Do not report {them} as "
            "measured."
        )
    for name, each in parameters.items():
        if end := each["presses"]:
            yield _on_pressing(name, end, priors[name])


def _on_pressing(name: str, end: str, prior: str) -> str:
    presses = f"{name} presses against the {end} end of its prior"
    if ":" not in prior:  # a SciPy distribution, whose end is usually a limit or infinite
        return (
            f"{presses}, so the estimate depends on the prior's shape. Try one with more weight "
            "there."
        )
    *logged, low, high = prior.split(":")
    if float(low if end == "low" else high) == 0:
        return (
            f"{presses}, which is zero, so the data cannot tell it from zero. Report the far end "
            "of its interval as a bound."
        )
    return (
        f"{presses}, so the estimate depends on where the prior stops. Widen it with --prior "
        f"{name}={'log:' * len(logged)}LOW:HIGH, if the model allows."
    )


def on_fit(fit: Mapping[str, PredictiveBand]) -> Iterator[str]:
    """Name what the data has that paths from the posterior lack, and the reverse."""
    misses: dict[tuple[bool, str], list[str]] = {}
    for name, band in fit.items():
        if band["verdict"] == "missed":
            trait = next(words for start, words in TRAITS.items() if name.startswith(start))
            misses.setdefault((band["observed"] > band["q975"], trait), []).append(name)
    for (above, trait), names in misses.items():
        amount = "more" if above else "fewer" if trait.startswith("bars") else "less"
        verb = "can make" if above else "makes"
        yield f"The data has {amount} {trait} than this model {verb} ({', '.join(names)})."
    if sum(map(len, misses.values())) > 1:
        yield (
            "Where a model misses facts like these, its parameters may be pulled aside to imitate "
            "them. Read the estimates as its nearest approach to the data, and try another --model."
        )
    elif misses:
        yield "Even the true model misses one fact in twenty, so a single miss may be chance."
    if vague := [name for name, band in fit.items() if band["verdict"] == "vague"]:
        yield (
            f"Too vague to count as matched: {listed(vague)}. The model's band holds the data, but "
            f"it is over {VAGUE_ABOVE} times as wide as the data's own sampling error allows, so "
            "it would hold very different data too. Do not rely on simulated paths for "
            f"{'that fact' if len(vague) == 1 else 'those facts'}."
        )
