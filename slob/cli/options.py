"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from slob.errors import InputError

MODELS = "lob, slob, svlob, arma, or your own as FILE.py:NAME or MODULE:NAME."
DISTANCES = "learned, bbwm or madwe."

Data = Annotated[list[Path], Argument(metavar="DATA...", help="Files of prices, quotes or trades.")]
Model = Annotated[str, Option(metavar="NAME", help=MODELS)]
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
Particles = Annotated[int, Option(help="Size of the posterior sample.")]
MaxSimulations = Annotated[int | None, Option(help="The budget.  [default: 200 a particle]")]
Replicates = Annotated[int, Option(help="Paths whose statistics are averaged in one simulation.")]
Adjust = Annotated[
    bool | None,
    Option(help="Follow with a regression adjustment.  [default: for the learned distance]"),
]
Seed = Annotated[int | None, Option(help="[default: a fresh one, printed and stored]")]
Out = Annotated[Path, Option(metavar="FILE.h5", help="The result file.")]
OptionalOut = Annotated[Path | None, Option(metavar="FILE.h5", help="Keep the result in a file.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the checkpoint in --out, if any.")]
Force = Annotated[bool, Option("--force", help="Overwrite what is there.")]
Threads = Annotated[int | None, Option(help="Use at most this many cores (a rank, under MPI).")]
Quiet = Annotated[bool, Option("--quiet", help="Print no progress.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object in place of the tables.")]


def pairs(items: list[str] | None, option: str, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items or []:
        name, equals, text = (part.strip() for part in item.partition("="))
        if not (name and equals and text):
            raise InputError(f"Cannot read {option} {item}. Write it as {option} NAME={form}.")
        if found.setdefault(name, text) != text:
            raise InputError(f"{option} gives {name} twice, as {found[name]} and {text}. Drop one.")
    return found


def priors_from(items: list[str] | None) -> dict[str, str]:
    return pairs(items, "--prior", "LOW:HIGH")


def values_from(items: list[str] | None) -> dict[str, float]:
    values = {}
    for name, text in pairs(items, "--set", "VALUE").items():
        try:
            values[name] = float(text)
        except ValueError:
            raise InputError(f"--set {name} needs a number such as 0.5, not {text!r}.") from None
    return values


def job(
    seed: int | None, out: Path | None, resume: bool, force: bool, threads: int | None, quiet: bool
) -> dict[str, Any]:
    """The keywords that every long workflow takes."""
    return dict(locals())
