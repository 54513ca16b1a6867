"""What makes one pass over a large table fast."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The next batch is unpacked and split into cells while the caller converts this one."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = helper.submit(next, items, None)
            yield item


class Growing:
    """An array that batches are added to. Joining them at the end would take twice the memory."""

    def __init__(self) -> None:
        self.room: NDArray[Any] = np.empty(0)
        self.length = 0

    def append(self, batch: NDArray[Any]) -> None:
        end = self.length + len(batch)
        if end > len(self.room):
            used, self.room = self.values, np.empty(4 * end, batch.dtype)  # free until written
            self.room[: self.length] = used
        self.room[self.length : end] = batch
        self.length = end

    @property
    def values(self) -> NDArray[Any]:
        return self.room[: self.length]
