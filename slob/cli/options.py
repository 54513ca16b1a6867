"""Options that several commands share."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slob.errors import InputError
from slob.jobs.options import JobOptions

JOB_HELP = {option.name: option.metadata["meaning"] for option in fields(JobOptions)}
MODELS = "lob, slob, svlob, flob, arma, or your own as FILE.py:NAME or MODULE:NAME."
DISTANCES = "How likeness to the data is measured: learned, bbwm or madwe."
REPLICATES = "The number of paths whose statistics are averaged in one simulation."

Data = Annotated[list[Path], Argument(metavar="DATA...", help="Files of prices, quotes or trades.")]
ModelOfData = Annotated[
    str | None, Option(metavar="NAME", help=f"{MODELS}  [default: svlob, or a simulation's own]")
]
ModelOfRun = Annotated[
    str | None, Option(metavar="NAME", help=f"{MODELS}  [default: the run's, or slob]")
]
Distance = Annotated[str, Option(metavar="NAME", help=DISTANCES)]
Set = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fix a parameter or a setting.")
]
Prior = Annotated[
    list[str] | None,
    Option(metavar="NAME=LOW:HIGH", help="A uniform prior; log-uniform as NAME=log:LOW:HIGH."),
]
Particles = Annotated[
    int, Option(help="The size of the posterior sample; for tempering, its effective size.")
]
MaxSimulations = Annotated[
    int | None,
    Option(help="The most simulations, or evaluations of a likelihood.  [default: 200 a particle]"),
]
Replicates = Annotated[int, Option(help=REPLICATES)]
Adjust = Annotated[
    bool | None,
    Option(help="Sharpen the particles by a regression.  [default: for the learned distance]"),
]
Share = Annotated[
    list[str] | None, Option(metavar="S...", help="Of the volume traded meanwhile, as 0.05 or 5%.")
]
Side = Annotated[str, Option(metavar="buy|sell", help="A negative size also sells.")]
Out = Annotated[Path, Option(metavar="FILE.h5", help=JOB_HELP["out"])]
Force = Annotated[bool, Option("--force", help=JOB_HELP["force"])]
Threads = Annotated[int | None, Option(metavar="N", help=JOB_HELP["threads"])]
Quiet = Annotated[bool, Option("--quiet", help=JOB_HELP["quiet"])]
Json = Annotated[bool, Option("--json", help="Print one JSON object in place of the tables.")]


def _pairs(items: list[str] | None, option: str, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items or []:
        name, equals, text = (part.strip() for part in item.partition("="))
        if not (name and equals and text):
            raise InputError(f"Cannot read {option} {item}. Write it as {option} NAME={form}.")
        if found.setdefault(name, text) != text:
            raise InputError(f"{option} gives {name} twice, as {found[name]} and {text}. Drop one.")
    return found


def fraction_from(option: str, text: str) -> float:
    """Read a fraction that may be written as a percentage."""
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise InputError(f"{option} needs a number such as 0.05 or 5%, not {text!r}.") from None


def priors_from(items: list[str] | None) -> dict[str, str]:
    """Read each --prior, leaving its range as text."""
    return _pairs(items, "--prior", "LOW:HIGH")


def values_from(items: list[str] | None) -> dict[str, float]:
    """Read each --set."""
    values = {}
    for name, text in _pairs(items, "--set", "VALUE").items():
        try:
            values[name] = float(text)
        except ValueError:
            raise InputError(f"--set {name} needs a number such as 0.5, not {text!r}.") from None
    return values
