"""Decides whether a job may go on from a stored one."""

from collections.abc import Iterator

import numpy as np

from slob.arrays import Tree
from slob.errors import InputError

BUDGET = "max_simulations"


def require_same_job(stored: Tree, wanted: Tree, where: object) -> None:
    """Both are headers. Only the budget may differ, and only upwards."""
    old, new = _identity(stored), _identity(wanted)
    if old.get(BUDGET, 0) < new.get(BUDGET, 0):
        old[BUDGET] = new[BUDGET]
    differences = list(_differences(old, new))
    if differences:
        raise InputError(
            f"Cannot resume {where}: {'; '.join(differences[:3])}. Repeat the same command, or "
            "choose another --out, or start again with --force in place of --resume."
        )


def _identity(header: Tree) -> Tree:
    data = {name: header.get("data", {}).get(name) for name in ("prices", "session_starts")}
    return {"command": header["kind"], "seed": header["seed"], "data": data, **header["settings"]}


def _differences(old: Tree, new: Tree, prefix: str = "") -> Iterator[str]:
    for name in {**old, **new}:
        before, now = old.get(name), new.get(name)
        if isinstance(before, dict) or isinstance(now, dict):
            yield from _differences(before or {}, now or {}, f"{prefix}{name} ")
        elif isinstance(before, np.ndarray) or isinstance(now, np.ndarray):
            if not np.array_equal(np.asarray(before), np.asarray(now)):
                yield f"it has other {prefix}{name}"
        elif before != now:
            was, wanted = ("unset" if each is None else each for each in (before, now))
            yield f"{prefix}{name} was {was} there, and is {wanted} here"
