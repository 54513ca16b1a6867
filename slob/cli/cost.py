"""The command `slob cost`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from slob.cli import options as o
from slob.errors import InputError
from slob.jobs.options import JobOptions
from slob.market.options import Reading


def cost(
    data: o.Data,
    job: JobOptions,
    reading: Reading,
    size: Annotated[list[float] | None, Option(metavar="Q...", help="In shares.")] = None,
    money: Annotated[
        list[float] | None, Option(metavar="M...", help="The value, at the data's last price.")
    ] = None,
    share: o.Share = None,
    over: Annotated[
        list[str] | None,
        Option(metavar="TIME...", help="How long it lasts in trading time, as 10min, 1h or 1d."),
    ] = None,
    side: o.Side = "buy",
    schedule: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="The shares for each slice of --over, or for each bar."),
    ] = None,
    daily_volume: Annotated[
        float | None, Option(metavar="V", help="The shares traded a day.  [default: the data's]")
    ] = None,
    fills: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Your own past orders, which update Y.")
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV, with a row for each order.")] = False,
    json: o.Json = False,
) -> None:
    """Say what orders cost in a market, by the square-root law. It needs no calibration."""
    from slob.cli.tables import print_result
    from slob.jobs.progress import print_error
    from slob.reporting.cost_tables import cost_rows
    from slob.reporting.rows import as_csv
    from slob.workflows.cost import cost

    if csv and json:
        raise InputError("Choose one of --csv and --json.")
    result = cost(
        data,
        size=size or None,
        money=money or None,
        share=[o.fraction_from("--share", text) for text in share] if share else None,
        over=over or None,
        side=side,
        schedule=schedule,
        daily_volume=daily_volume,
        fills=fills,
        **vars(job),
        **vars(reading),
    )
    if not csv:
        print_result(result, as_json=json)
        return
    print(as_csv(cost_rows(result)), end="")
    if not job.quiet:
        print_error("\n".join(result.findings()))
