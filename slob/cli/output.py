"""Standard output: JSON, CSV, or a console for tables."""

import json
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console


def print_json(summary: Any) -> None:
    # JSON has no NaN or infinity, so they become null.
    print(json.dumps(json.loads(json.dumps(summary), parse_constant=lambda _: None), indent=2))


def console() -> "Console":
    """Users' text is never markup, and a log is never squeezed to fit a terminal."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else 400
    return Console(markup=False, emoji=False, highlight=False, width=width)
