"""Lets one flag take several values."""

import re
from typing import Any

from typer.core import TyperCommand

NUMBER = r"[-+]?[\d.][-+\d.,_eE]*%?"
# What a further value of each flag looks like, so that a file's name may follow the last.
VALUES = {"--size": NUMBER, "--share": NUMBER, "--money": NUMBER, "--over": r"[\d.]*\d ?[A-Za-z]*"}


class ManyValues(TyperCommand):
    """Reads `--size 1 2` as `--size 1 --size 2`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Repeat such a flag before each further value that follows it, then parse."""
        words: list[str] = []
        for word in args:
            if len(words) > 1 and words[-2] in VALUES and re.fullmatch(VALUES[words[-2]], word):
                words.append(words[-2])
            words.append(word)
        return super().parse_args(ctx, words)
