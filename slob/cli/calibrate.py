"""`slob calibrate`"""

from typing import Annotated, Any

from typer import Option

from slob import defaults
from slob.cli import options as o
from slob.cli.reading import with_reading_options


@with_reading_options
def calibrate(
    data: o.Data,
    out: o.Out,
    reading: dict[str, Any],
    model: o.Model = defaults.MODEL,
    method: Annotated[
        str, Option(metavar="NAME", help="pmc, rejection or nelder-mead.")
    ] = defaults.METHOD,
    distance: o.Distance = defaults.DISTANCE,
    particles: o.Particles = defaults.PARTICLES,
    max_simulations: o.MaxSimulations = None,
    prior: o.Prior = None,
    set_: o.Set = None,
    quantile: Annotated[
        float, Option(help="Of a generation's distances, for the next threshold.")
    ] = defaults.QUANTILE,
    generations: Annotated[int | None, Option(help="Stop after this many generations.")] = None,
    generation_budget: Annotated[
        int | None, Option(help="Stop at a generation that needs more simulations than this.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="rejection keeps all within it; pmc stops on reaching it.")
    ] = None,
    replicates: o.Replicates = defaults.REPLICATES,
    starts: Annotated[int, Option(help="Searches, for nelder-mead.")] = defaults.STARTS,
    adjust: o.Adjust = None,
    seed: o.Seed = None,
    resume: o.Resume = False,
    force: o.Force = False,
    threads: o.Threads = None,
    quiet: o.Quiet = False,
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
        **o.job(seed, out, resume, force, threads, quiet),
        **reading,
    )
    print_result(run, as_json=json)
