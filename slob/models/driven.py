"""What a model must offer to be driven by observed series, such as the order flow.

A model gains this ability by having the method. It need not inherit from anything here.
"""

from typing import Protocol, runtime_checkable

from slob.models.protocol import Model
from slob.series import DataDescription


@runtime_checkable
class DrivenModel(Protocol):
    """A model that replays part of the data, and simulates only the prices."""

    def driven_by(self, data: DataDescription) -> Model:
        """Give a copy of the model that replays this data, or raise InputError if it cannot."""
