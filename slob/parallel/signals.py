"""Turns the signals that ask a job to stop into a note, to be read between batches."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)


@contextmanager
def noting_signals(received: list[int], *, impatient: bool = False) -> Iterator[None]:
    """Append signals to `received`. If `impatient`, a second Ctrl-C interrupts at once."""

    def note(number: int, _frame: object) -> None:
        if impatient and number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    allowed = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, note) for number in STOPPING if allowed}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
