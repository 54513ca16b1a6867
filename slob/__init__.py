"""Latent order book models: simulation, calibration by ABC, and price impact."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each name is imported on first use, so that `import slob` and worker ranks start at once.
_HOMES = {
    "InputError": "errors",
    "LogUniform": "priors",
    "Uniform": "priors",
    "summaries": "workflows.summaries",
    "trace": "workflows.trace",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from slob.errors import InputError as InputError
    from slob.priors import LogUniform as LogUniform
    from slob.priors import Uniform as Uniform
    from slob.workflows.summaries import summaries as summaries
    from slob.workflows.trace import trace as trace


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'slob' has no attribute {name!r}")
    return getattr(import_module(f"slob.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
