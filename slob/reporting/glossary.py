"""What the built-in models' names mean, for results that are read without their model."""

from collections.abc import Mapping

from slob.defaults import OFF_UNLESS_STORED
from slob.results.result import Result
from slob.words import spell

BOOK = {
    "D": "diffusion of orders along the price axis",
    "sigma": "size of the random drift",
    "nu": "rate at which orders are cancelled",
    "mu": "steepness of the source of new orders",
    "alpha": "mean wait between resets of the book",
    "lam": "size of the source of new orders",
    "dx": "lattice spacing",
    "L": "distance between the lattice's walls",
    "M": "cells between the walls",
    "eta": "spread of the log volatility",
    "tau": "memory of the volatility",
    "k": "effect of a bar's activity on its move",
    "tick": "step to which prices are rounded",
    "log": "the book moves the log price",
    "centred": "sigma is this sample's own scale",
    "bounce": "bid–ask bounce of each price",
    "stale": "chance that a bar repeats the last price",
    "volatility_bp": "standard deviation of a bar's return, in basis points",
    "volatility": "standard deviation of a bar's price change",
    "diffusion": "diffusion that the lattice really gives",
}
ARMA = {"phi": "autoregression", "theta": "moving average", "sigma": "size of the shocks"}
FLOB = {
    "D": "diffusion of the fast book's orders",
    "nu": "rate at which the fast book's orders are cancelled",
    "steepness": "steepness of the fast book's source, as mu·√D",
    "mu": "steepness of the fast book's source of new orders",
    "J": "volume that the fast book trades at rest",
    "J_slow": "volume that the slow book trades at rest",
    "a": "power of the recent volatility that scales the book's move",
    "b": "power of the recent volume that the flow is divided by",
    "bounce": "bid–ask bounce, for each unit of change in flow / volume",
    "sigma": "size of the move that the flow does not explain",
    "k": "power of a bar's relative volume that scales that move",
    "dof": "degrees of freedom of that move: fewer give fatter tails",
    "move_bp": "move for a net flow of one bar's mean volume",
    "exponent": "power of the flow that a bar's move grows as",
    "left_after_hour": "share of that move that is left after an hour",
    "mean_move": "mean size of a fitted log return",
    "mean_volume": "mean volume of a fitted bar",
}
MEANINGS = {"lob": BOOK, "slob": BOOK, "svlob": BOOK, "flob": FLOB, "arma": ARMA}
EVERY_MODEL = {"T": "number of returns", "p0": "first price"}
# Settings of the book that are not worth a mention at these values: no walls, no rounding, none
# of the settings for markets, and a source of unit size, which cannot move the price in any case.
NEUTRAL = {"L": 0, "M": 0, "tick": 0, "lam": 1, **dict.fromkeys(OFF_UNLESS_STORED, 0)}


def meaning(result: Result, name: str) -> str:
    """Say in a few words what a parameter is, or return "" for one of a user's own model."""
    return EVERY_MODEL.get(name) or _glossary(result).get(name, "")


def values_in_words(result: Result, values: Mapping[str, float]) -> str:
    """List values with their meanings, as in "dx = 0.5 (lattice spacing)"."""
    neutral = NEUTRAL if _glossary(result) is BOOK else {"bars_an_hour": 0}
    return ", ".join(
        f"{name} = {spell(value, 6 if name in EVERY_MODEL else 4)}"
        + (f" ({meaning(result, name)})" if meaning(result, name) else "")
        for name, value in values.items()
        if value != neutral.get(name)
    )


def _glossary(result: Result) -> Mapping[str, str]:
    return {} if result.settings.model_code else MEANINGS.get(result.model, {})
