"""Spells a job as a command line, so that a result can say how to make it again."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from slob import __version__
from slob.results.result import Stamp

# Options for which False is a choice, and not just the absence of the flag.
OPPOSITES = {"adjust": ["--no-adjust"], "day_first": ["--month-first"]}


class FromMemory(Enum):
    """Stands for an input that has no file for a command to name."""

    IN_RESULT = "RESULT.h5"  # the result holds a copy, so the command reads it from there
    RUN = "RUN.h5"  # a calibration that was never saved
    FILLS = "FILLS.csv"  # a table of past orders


@dataclass(frozen=True)
class Command:
    """A command's name, its arguments, and the options that the user chose, by keyword."""

    kind: str
    arguments: Sequence[object]
    options: Mapping[str, object]

    def stamp(self, seed: int, out: Path | None) -> Stamp:
        """Make the stamp of this command's finished result."""
        return Stamp(kind=self.kind, version=__version__, command=self.line(seed, out), seed=seed)

    def line(self, seed: int | None = None, out: Path | None = None) -> str:
        """Spell the command for a shell."""
        target = out
        given = (*self.arguments, *self.options.values())
        if out and any(each is FromMemory.IN_RESULT for each in given):
            target = out.with_stem(f"{out.stem[:200]}-again")  # an input is never an output

        def spell(value: object) -> str:
            if value is FromMemory.IN_RESULT and out:
                value = out
            if isinstance(value, Path) and str(value).startswith("-"):
                return f"./{value}"  # or it would be read as an option
            if isinstance(value, float):
                return str(value).removesuffix(".0")
            return value.value if isinstance(value, FromMemory) else str(value)

        words = ["slob", self.kind, *map(spell, self.arguments)]
        for name, value in {**self.options, "out": target, "seed": seed}.items():
            flag = f"--{name.replace('_', '-')}"
            if isinstance(value, Mapping):
                value = [f"{key}={spell(each)}" for key, each in value.items()]
            if isinstance(value, bool):
                words += [flag] if value else OPPOSITES.get(name, [])
            elif value is not None:
                for each in value if isinstance(value, list | tuple) else [value]:
                    words += [flag, spell(each)]
        return shlex.join(words)
