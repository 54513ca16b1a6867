"""The findings of a calibration that concern the order flow."""

from collections.abc import Iterator, Mapping

import numpy as np

from slob.inference.diagnostics import Estimate, PredictiveBand
from slob.models.flob.model import Flob
from slob.order_flow.holdout import HORIZONS, LEAST_SUMS, Scores
from slob.results import findings
from slob.results.result import Observed, ProblemSettings
from slob.timeunits import DAY
from slob.words import counted, known_to, listed, spell

PREDICTORS = {"flob": "flob", "kyle": "Kyle's regression", "propagator": "the propagator"}
BOOK = ("D", "nu", "steepness", "J", "J_slow")
FEW_RETURNS = 2000
NEAR_LIMIT = 1.5  # a 90% interval that comes within this factor of a prior's end reaches it
# What it means that a posterior presses against these ends of flob's own priors.
LIMITS = {
    ("nu", "high"): "nu presses against the high end of its prior, as it does in many markets. The "
    "fast book then renews itself well within a bar, and bars say little of how much faster. "
    "Report the low end of its interval as a bound. A wider prior would shift D and J, which trade "
    "off against nu, but would change the predictions little. A shorter --bar may resolve it.",
    ("steepness", "low"): "steepness, and so mu, presses against the low end of its prior, as it "
    "does in many markets. New orders then arrive in proportion to their distance from the price, "
    "as far as the price ever moves, and any lower value fits as well. Report the high end of its "
    "interval as a bound. A wider prior would change little else.",
}
REPLAYED = (
    "flob's paths replay the data's own flow, volume and recent volatility. Their volatility "
    "clustering and much of their tails are therefore the data's, so a match of those facts is no "
    "credit to the model. Its prices have no tick, so it is not meant to match zeros. Judge it by "
    "the returns that it predicts under --holdout."
)
APPROXIMATE_TRUTH = (
    "This path replayed the volatility of the data that flob was first fitted to, but the fit "
    "measures the volatility from the path itself. The true values therefore hold only roughly, "
    "and a and b can be far off. For an exact test of the inference, use `slob check`."
)


def on_parameters(parameters: Mapping[str, Estimate], settings: ProblemSettings) -> Iterator[str]:
    """Name the estimates that owe much to the prior, with flob's own account of its `LIMITS`."""
    usual, rest = Flob().priors(settings.fixed), dict(parameters)
    for (name, end), account in LIMITS.items():
        if settings.priors.get(name) != str(usual[name]):
            continue
        # The likelihood levels off towards these ends, so a posterior can reach one without a peak.
        each, limit = parameters[name], usual[name].quantile(np.array([float(end == "high")]))[0]
        gap = limit / each["q95"] if end == "high" else each["q05"] / limit
        if each["presses"] == end or (each["identified"] and gap < NEAR_LIMIT):
            rest[name] = each | {"presses": None}
            yield account
    yield from findings.on_parameters(rest, settings.priors)


def on_unused_flow(data: Observed) -> Iterator[str]:
    """Suggest flob to one who fitted another model to data that has signed flow."""
    if data.flow is not None:
        yield (
            "The data has signed order flow, which this model does not use. Prices alone say "
            "little of the book, but the flow says much: try --model flob --holdout 0.5."
        )


def on_holdout(holdout: Mapping[str, Scores], held_out: int) -> Iterator[str]:
    """Say which predictor did best on the returns that were not fitted, whichever it was."""
    if not holdout:
        return
    by_horizon = {
        bars: {name: getattr(scores, key) for name, scores in holdout.items()}
        for key, bars in HORIZONS.items()
    }
    scored = {bars: each for bars, each in by_horizon.items() if None not in each.values()}
    if scored:
        verdicts = " ".join(_on_horizon(bars, each) for bars, each in scored.items())
        yield f"The last {counted(held_out, 'return')} were held out, and scored by r2. {verdicts}"
    if round(100 * scored.get(1, {}).get("flob", 1)) <= 0:  # as the score is shown
        yield (
            "flob predicts the held-out returns no better than a forecast of zero does. Either the "
            "flow says little of this price, or the market changed. Do not rely on this fit."
        )
    if unscored := [bars for bars in by_horizon if bars not in scored]:
        yield (
            f"There is no held-out score over {counted(unscored[0], 'bar')} or more. It needs at "
            f"least {LEAST_SUMS} such stretches, in which the price moves, and the held-out part "
            f"has {counted(held_out, 'return')}. Raise --holdout, or give more data."
        )


def _on_horizon(bars: int, r2: Mapping[str, float]) -> str:
    shown = {name: round(100 * each) for name, each in r2.items()}
    ahead = [PREDICTORS[name] for name, each in shown.items() if each > shown["flob"]]
    shares = {name: f"{each}%" if each > 0 else "nothing" for name, each in shown.items()}
    rivals = [f"{shares[name]} for {PREDICTORS[name]}" for name in shown if name != "flob"]
    subject = "a bar's return" if bars == 1 else f"the return over {bars} bars"
    verdict = f", so {listed(ahead)} {'is' if len(ahead) == 1 else 'are'} ahead" if ahead else ""
    return f"Of {subject}, flob explains {shares['flob']}, against {listed(rivals)}{verdict}."


def on_response(parameters: Mapping[str, Estimate], mean_volume: float) -> Iterator[str]:
    """Put flob's derived values into words, but for any that are fixed or owed to the prior."""
    measured = {name for name, each in parameters.items() if each["identified"] is not False}

    def known(name: str, scale: float = 1) -> str:
        mean, sd = scale * parameters[name]["mean"], scale * parameters[name]["sd"]
        if parameters[name]["verdict"] is None:  # the spread of point estimates is no uncertainty
            return spell(mean, 2)
        return f"{known_to(mean, sd)} ± {known_to(sd, sd)}"

    if "move_bp" not in measured:
        return
    text = (
        f"A net flow of one bar's mean volume, {spell(mean_volume)}, has gone with a move of "
        f"{known('move_bp')} basis points (move_bp)."
    )
    if "exponent" in measured:
        text += f" The move grows as the flow to the power {known('exponent')} (exponent)."
    if "left_after_hour" in measured:
        text += f" After an hour, {known('left_after_hour', 100)}% is left (left_after_hour)."
    yield f"{text} Public flow carries news, so this is not the cost of your own order."


def on_fit(fit: Mapping[str, PredictiveBand]) -> Iterator[str]:
    """Name the stylised facts that flob misses, and say what those that it matches are worth."""
    if missed := [name for name, band in fit.items() if band["verdict"] == "missed"]:
        yield f"flob's paths miss these facts of the data: {listed(missed)}."
    if fit:
        yield REPLAYED


def on_little_data(data: Observed, parameters: Mapping[str, Estimate]) -> Iterator[str]:
    """Say how little a day of bars, or as few, has taught of the book."""
    within_a_day = data.bar is not None and data.fitted * data.bar <= DAY
    if not (within_a_day or data.fitted < FEW_RETURNS):
        return
    spreads = {name: parameters[name]["spread"] for name in BOOK if name in parameters}
    widths = [f"{name} {each:.0%}" for name, each in spreads.items() if each is not None]
    learnt = f" Against its prior, each posterior's width is: {listed(widths)}." if widths else ""
    if within_a_day:
        verdict = (
            "which is a day of trading or less, so little was learnt about the book, and that "
            "little may not hold on another day"
        )
    else:
        verdict = "which is few to learn the book from"
    a_week_will_do = data.bar is not None and FEW_RETURNS * data.bar <= 7 * DAY
    wanted = "a week of bars" if a_week_will_do else f"{FEW_RETURNS:,} returns"
    yield (
        f"Only {counted(data.fitted, 'return')} were fitted, {verdict}.{learnt} Give {wanted} or "
        "more."
    )
