"""The compiled loops, in the build for the instruction set in use."""

from types import ModuleType

from slob.native import kernel


def kernels() -> ModuleType:
    return kernel("slob.models._kernels")
