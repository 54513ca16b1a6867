"""Progress on standard error: a bar on a terminal, a line now and then in a log."""

import sys
import time
from datetime import timedelta

LINE_EVERY = 15.0  # seconds


class Progress:
    def __init__(self, *, quiet: bool) -> None:
        self.quiet, self.on_terminal = quiet, sys.stderr.isatty()
        self.next_line = time.monotonic() + 1.0
        self.drawn = False

    def say(self, text: str) -> None:
        if not self.quiet:
            self.clear()
            print(text, file=sys.stderr, flush=True)

    def show(self, share: float, text: str, seconds_left: float) -> None:
        text = f"{text}, about {timedelta(seconds=round(seconds_left))} left"
        if self.on_terminal and not self.quiet:
            bar = f"{'━' * round(16 * share):·<16}"
            # Wrapping is off while the line is drawn, so that a narrow terminal does not scroll.
            print(f"\r\x1b[?7l{bar} {text}\x1b[K\x1b[?7h", end="", file=sys.stderr, flush=True)
            self.drawn = True
        elif time.monotonic() >= self.next_line:
            self.next_line = time.monotonic() + max(LINE_EVERY, seconds_left / 20)
            self.say(text)

    def clear(self) -> None:
        if self.drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self.drawn = False
