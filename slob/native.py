"""Chooses the instruction set at run time, because login and compute nodes differ."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from types import ModuleType

from slob.errors import InputError

VARIABLE = "SLOB_INSTRUCTION_SET"


@cache
def available() -> tuple[str, ...]:
    """The instruction sets that this processor runs, slowest first."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return ("portable",)
    from slob._cpu import vector_extensions

    return ("portable", *vector_extensions())


def instruction_set() -> str:
    name = os.environ.get(VARIABLE) or available()[-1]
    if name not in available():
        raise InputError(
            f"{VARIABLE} is {name!r}, but this processor runs only: {', '.join(available())}."
        )
    return name


def permitted() -> tuple[str, ...]:
    """The instruction set in use, after those below it."""
    return available()[: available().index(instruction_set()) + 1]


@contextmanager
def using(name: str) -> Iterator[None]:
    before, os.environ[VARIABLE] = os.environ.get(VARIABLE, ""), name
    try:
        yield
    finally:
        os.environ[VARIABLE] = before


def kernel(module: str) -> ModuleType:
    """The build of a vector kernel for the instruction set in use."""
    return import_module(f"{module}_{instruction_set()}")
