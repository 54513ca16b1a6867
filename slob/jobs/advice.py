"""Remedies in terms of the user's options, for errors raised by code that knows no options."""

from slob.errors import InputError
from slob.inference.distances.network import TooFewToTrain
from slob.inference.failures import TooManyFailures
from slob.inference.problem import InvalidPriors
from slob.inference.samplers.pool import TooFewAccepted
from slob.inference.samplers.tempering import TooCold
from slob.results.findings import on_failing_less

ADVICE: dict[type[InputError], str] = {
    InvalidPriors: "Narrow the priors with --prior.",
    TooFewToTrain: "Raise --max-simulations, or use --distance madwe.",
    TooFewAccepted: "Raise --max-simulations or --threshold, or lower --particles.",
    TooCold: "Raise --max-simulations. If the job has an --out, add --resume to keep its work.",
}


def advice_for(error: InputError) -> str:
    """Say what to do about an error, or return "" if its own message does."""
    if not isinstance(error, TooManyFailures):
        return ADVICE.get(type(error), "")
    advice = on_failing_less(error.fixed)
    if prior := error.remedy:
        advice += (
            f" Or add --prior {prior.name}={prior.text}: few fresh draws from that prior failed, "
            "and it holds the simulations that came nearest the data."
        )
    return advice
