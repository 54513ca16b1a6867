"""The command `slob impact`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slob.cli import options as o
from slob.jobs.options import JobOptions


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
        Option(metavar="Q...", help="In the book's units, or in the data's for flob."),
    ] = None,
    share: o.Share = None,
    bars: Annotated[int | None, Option(help="How long the order lasts.")] = None,
    side: o.Side = "buy",
    schedule: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="A volume for each bar. --size or --share rescales it."),
    ] = None,
    volume: Annotated[str | None, Option(hidden=True)] = None,  # only to be refused
    after: Annotated[
        int | None,
        Option(help="Bars from the order's end to `permanent`.  [default: until it settles]"),
    ] = None,
    draws: Annotated[
        int | None, Option(help="[default: 200 from a posterior; else 32 of the noise alone]")
    ] = None,
    json: o.Json = False,
) -> None:
    """Measure how a model's price responds to orders, or the move that goes with a net flow."""
    from slob.cli.tables import print_result
    from slob.price_impact.request import refuse_volume
    from slob.workflows.impact import impact

    if volume is not None:
        refuse_volume()
    result = impact(
        source,
        model,
        size=size or None,
        share=[o.fraction_from("--share", text) for text in share] if share else None,
        bars=bars,
        side=side,
        schedule=schedule,
        after=after,
        draws=draws,
        fixed=o.values_from(set_),
        **vars(job),
    )
    print_result(result, as_json=json)
