"""The command `slob calibrate`."""

from typing import Annotated

from typer import Option

from slob import defaults
from slob.cli import options as o
from slob.jobs.options import JobOptions
from slob.market.options import Reading


def calibrate(
    job: JobOptions,
    data: o.Data,
    out: o.Out,
    reading: Reading,
    model: o.ModelOfData = None,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="pmc, rejection or nelder-mead; or tempering, for an exact likelihood.  [default: "
            "tempering for flob and for your own model with a likelihood, and otherwise pmc]",
        ),
    ] = None,
    distance: Annotated[
        str | None, Option(metavar="NAME", help=f"{o.DISTANCES}  [default: {defaults.DISTANCE}]")
    ] = None,
    particles: o.Particles = defaults.PARTICLES,
    max_simulations: o.MaxSimulations = None,
    prior: o.Prior = None,
    set_: o.Set = None,
    quantile: Annotated[
        float | None,
        Option(
            help="Each threshold is this quantile of the last distances.  "
            f"[default: {defaults.QUANTILE}]"
        ),
    ] = None,
    generations: Annotated[int | None, Option(help="Stop after this many generations.")] = None,
    generation_budget: Annotated[
        int | None, Option(help="Stop at a generation that needs more simulations than this.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="pmc stops at this distance; rejection keeps all within.")
    ] = None,
    replicates: Annotated[
        int | None, Option(help=f"{o.REPLICATES}  [default: {defaults.REPLICATES}]")
    ] = None,
    starts: Annotated[
        int | None,
        Option(help=f"The number of searches, for nelder-mead.  [default: {defaults.STARTS}]"),
    ] = None,
    adjust: o.Adjust = None,
    holdout: Annotated[
        str | None,
        Option(
            metavar="SHARE", help="For flob: leave this share at the end unfitted, and score it."
        ),
    ] = None,
    json: o.Json = False,
) -> None:
    """Infer a model's parameters from prices."""
    from slob.cli.tables import print_result
    from slob.workflows.calibrate import calibrate

    run = calibrate(
        data,
        model,
        method=method,
        distance=distance,
        particles=particles,
        max_simulations=max_simulations,
        priors=o.priors_from(prior),
        fixed=o.values_from(set_),
        quantile=quantile,
        generations=generations,
        generation_budget=generation_budget,
        threshold=threshold,
        replicates=replicates,
        starts=starts,
        adjust=adjust,
        holdout=None if holdout is None else o.fraction_from("--holdout", holdout),
        **vars(job),
        **vars(reading),
    )
    print_result(run, as_json=json)
