"""Decides whether a job may go on from a stored one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slob import __version__
from slob.defaults import OFF_UNLESS_STORED
from slob.errors import InputError
from slob.results.codec import StoredFile
from slob.results.result import Observed, Settings, Stamp, Unfinished

# The parts of the data that results depend on, which the file's name and its times are not.
PRICES = ("prices", "session_starts")
TRADES = ("volume", "flow")


@dataclass(frozen=True)
class Identity:
    """What makes two jobs the same job."""

    kind: str
    seed: int | None  # None if the user gave none, so that a stored one is adopted
    settings: Settings
    data: Observed | None


@dataclass(frozen=True)
class _Method:
    method: str | None = None


def choose_earlier(files: Sequence[StoredFile], wanted: Identity) -> StoredFile:
    """Return the first stored job that the wanted one can go on from, or refuse by the first."""
    for file in files:
        if not _obstacles(file, wanted):
            return file
    raise InputError(
        f"Cannot resume {files[0].path}: {'; '.join(_obstacles(files[0], wanted)[:3])}. Repeat the "
        "same command, or choose another --out, or start again with --force in place of --resume."
    )


def is_done(file: StoredFile, wanted: Identity) -> bool:
    """Say whether a stored job of this kind is finished, with no larger budget asked of it."""
    budget = file.record(type(wanted.settings), "settings").budget
    return file.record(Stamp).finished and budget == wanted.settings.budget


def _obstacles(file: StoredFile, wanted: Identity) -> list[str]:
    """List the reasons not to resume. Only the budget may differ, and only upwards."""
    stored = file.record(Unfinished)
    if stored.kind != wanted.kind:
        return list(_differences("command", stored.kind, wanted.kind))
    # Each kind of sampler has settings of its own, so the method must agree before they are read.
    method = file.record(_Method, "settings").method
    if other := list(_differences("method", method, vars(wanted.settings).get("method"))):
        return other
    settings = file.record(type(wanted.settings), "settings")
    old, new = dict(vars(settings)), dict(vars(wanted.settings))
    if (settings.budget or 0) < (wanted.settings.budget or 0):
        old["max_simulations"] = new["max_simulations"]
    if wanted.seed is not None:
        old["seed"], new["seed"] = stored.seed, wanted.seed
    compared = PRICES if stored.data and stored.data.predates_volume else PRICES + TRADES
    old["data"], new["data"] = _series(stored.data, compared), _series(wanted.data, compared)
    differences = list(_differences("", old, new))
    if stored.stamp.version != __version__ and (differences or not is_done(file, wanted)):
        return [
            f"slob {stored.stamp.version} wrote it, and the models of this one, {__version__}, "
            "may differ"
        ]
    return differences


def _series(data: Observed | None, names: Sequence[str]) -> dict[str, object]:
    return {name: getattr(data, name) for name in names} if data else {}


def _differences(name: str, before: object, now: object) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(now, dict):
        for key in {**before, **now}:
            was_off = key in OFF_UNLESS_STORED and key not in before and np.all(now[key] == 0)
            if not was_off:
                yield from _differences(f"{name} {key}".strip(), before.get(key), now.get(key))
    elif isinstance(before, np.ndarray) or isinstance(now, np.ndarray):
        if not np.array_equal(np.asarray(before), np.asarray(now)):
            yield f"it has other {name}"
    elif before != now and name == "model_code":
        yield "the model's code has been edited since"
    elif before != now:
        was, wanted = ("unset" if each is None else each for each in (before, now))
        yield f"{name} was {was} there, and is {wanted} here"
