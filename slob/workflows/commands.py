"""Spells a job as a command line, so that a result can say how to make it again."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from slob import __version__
from slob.arrays import Tree


def stamp(kind: str, arguments: Sequence[object], options: Mapping[str, Any], seed: int) -> Tree:
    """What every result begins with."""
    command = command_line(kind, arguments, {**options, "seed": seed})
    return {"kind": kind, "version": __version__, "command": command, "seed": seed}


def command_line(kind: str, arguments: Sequence[object], options: Mapping[str, Any]) -> str:
    words = ["slob", kind, *map(str, arguments)]
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            value = [f"{key}={_spell(each)}" for key, each in value.items()]
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [flag, _spell(each)]
    return shlex.join(words)


def _spell(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
