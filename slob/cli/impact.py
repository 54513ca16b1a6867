"""The command `slob impact`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from slob.cli import options as o
from slob.jobs.options import JobOptions


class ManyValues(TyperCommand):
    """Reads `--size 1 2` as `--size 1 --size 2`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Repeat --size or --share before each further number that follows it, then parse."""
        words: list[str] = []
        for word in args:
            follows_value = len(words) > 1 and words[-2] in ("--size", "--share")
            if follows_value and re.fullmatch(r"[-+]?[\d.][-+\d.,_eE]*%?", word):
                words.append(words[-2])
            words.append(word)
        return super().parse_args(ctx, words)


def impact(
    job: JobOptions,
    source: Annotated[
        Path | None, Argument(metavar="[RUN.h5]", help="Draw parameters from this posterior.")
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="lob, slob, svlob or flob.  [default: the run's, or slob]"),
    ] = None,
    set_: o.Set = None,
    size: Annotated[
        list[float] | None,
        Option(metavar="Q...", help="In the book's units; in shares for flob, or with --volume."),
    ] = None,
    share: Annotated[
        list[str] | None,
        Option(metavar="S...", help="Of the volume traded meanwhile, as 0.05 or 5%."),
    ] = None,
    bars: Annotated[int | None, Option(help="How long the order lasts.")] = None,
    side: Annotated[str, Option(metavar="buy|sell", help="A negative size also sells.")] = "buy",
    schedule: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="A volume for each bar. --size or --share rescales it."),
    ] = None,
    volume: Annotated[float | None, Option(help="The real shares traded in a bar.")] = None,
    after: Annotated[
        int | None,
        Option(help="Bars from the order's end to `permanent`.  [default: until it settles]"),
    ] = None,
    draws: Annotated[
        int | None, Option(help="[default: 200 from a posterior; else 32 of the noise alone]")
    ] = None,
    json: o.Json = False,
) -> None:
    """Measure the price impact and the cost of orders, or the move that goes with a net flow."""
    from slob.cli.tables import print_result
    from slob.workflows.impact import impact

    result = impact(
        source,
        model,
        size=size or None,
        share=[o.fraction_from("--share", text) for text in share] if share else None,
        bars=bars,
        side=side,
        schedule=schedule,
        volume=volume,
        after=after,
        draws=draws,
        fixed=o.values_from(set_),
        **vars(job),
    )
    print_result(result, as_json=json)
