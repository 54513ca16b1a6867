"""The options of every command that reads market data, declared once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from slob.errors import InputError, require_known
from slob.options import option


@dataclass(frozen=True)
class Reading:
    """The user's choices for reading market data. None leaves a choice to the reader.

    A column is given by its name, or by its number counted from 1. Each field's metadata has the
    `placeholder` and the `meaning` that the command line's help shows.
    """

    bar: str | None = option(
        "LENGTH",
        "The length of a bar, such as 10s, 5min, 1h or 1d. The default is 1min, or the data's "
        "own spacing if that is longer.",
    )
    start: str | None = option("DATE", "First day or time to use, such as 2024-01-31.")
    end: str | None = option("DATE", "Last day to use, or the time at which to stop.")
    hours: str | None = option("FROM-TO", "Trading hours, such as 09:30-16:00.")
    halts: str = option(
        "ACTION",
        "For a lunch break or a daily halt: split the session there, or fill it with empty bars.",
        "split",
    )
    timezone: str | None = option("ZONE", "The exchange's time zone, such as America/New_York.")
    time: str | None = option("COLUMN", "The column of times; or DATE,TIME for two; or none.")
    price: str | None = option("COLUMN", "The column of prices.")
    bid: str | None = option("COLUMN", "The column of bids.")
    ask: str | None = option("COLUMN", "The column of asks.")
    volume: str | None = option("COLUMN", "The column of volumes or of trades' sizes; or none.")
    flow: str | None = option("COLUMN", "The column of buys less sells; or none, for no signs.")
    taker_side: str | None = option("COLUMN", "The column that says if the taker bought or sold.")
    maker_side: str | None = option("COLUMN", "The column that gives the resting order's side.")
    signs: str = option(
        "WAY", "The flow's signs: kept; or reversed, if the file has buys as sells.", "kept"
    )
    rows: str = option(
        "WHICH", "The rows to use: valid; or all, with cancelled trades and book updates.", "valid"
    )
    symbol: str | None = option("NAME", "The instrument to use, where there are several.")
    venue: str | None = option("NAME", "The venue to use, where there are several; or all.")
    day_first: bool | None = option("", "Whether 01/02/2024 is 1 February or 2 January.")
    decimal: str | None = option("MARK", "The decimal mark: point or comma.")
    spikes: str = option(
        "ACTION",
        "For a bad print, or a lasting jump such as a split: refuse, drop or keep.",
        "refuse",
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            given, example = getattr(self, each.name), each.metadata["meaning"]
            if isinstance(given, tuple | list):
                raise InputError(f"{each.name} is one piece of text, not {given!r}. {example}")
        require_known("action for spikes", self.spikes, ("refuse", "drop", "keep"))
        require_known("action for halts", self.halts, ("split", "fill"))
        if isinstance(self.rows, str):  # a number may be meant for a model's parameter
            require_known("choice of rows", self.rows, ("valid", "all"))
        if isinstance(self.signs, str):
            require_known("choice of signs", self.signs, ("kept", "reversed"))
        if sum(each is not None for each in (self.flow, self.taker_side, self.maker_side)) > 1:
            raise InputError("Give only one of --flow, --taker-side and --maker-side.")
        require_known("decimal mark", self.decimal or "point", ("point", "comma"))


OPTIONS = [option.name for option in fields(Reading)]


def reading_from(options: Mapping[str, Any]) -> Reading:
    """Build a `Reading` from keywords, refusing any keyword that is not an option."""
    for name in options:
        require_known("option", name, OPTIONS)
    return Reading(**options)


def choose_label(option: str, wanted: str | None, present: Sequence[str], source: str) -> str:
    """Return the symbol or venue, among those `present`, that the user asked for.

    `option` is "symbol" or "venue", and `wanted` is its value, which may be None if only one is
    present. Case is ignored unless that makes the choice ambiguous.
    """
    if not wanted and len(present) == 1:
        return present[0]
    for same in (str, str.casefold):
        matches = [each for each in present if wanted and same(each) == same(str(wanted))]
        if len(matches) == 1:
            return matches[0]
    listed = ", ".join(present[:12]) + f" and {len(present) - 12:,} more" * (len(present) > 12)
    cause = f"has no {option} {wanted}, only" if wanted else f"has several {option}s:"
    other = "pool them with --venue all" if option == "venue" else "split them with `slob prepare`"
    raise InputError(f"{source} {cause} {listed}. Choose one with --{option}, or {other}.")
