"""The command `slob check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slob import defaults
from slob.cli import options as o
from slob.jobs.options import JobOptions


def check(
    job: JobOptions,
    run: Annotated[
        Path | None, Argument(metavar="[RUN.h5]", help="Use this run's model, priors and length.")
    ] = None,
    model: o.ModelOfRun = None,
    method: Annotated[
        str | None,
        Option(metavar="NAME", help="pmc or tempering.  [default: the run's, or the model's]"),
    ] = None,
    distance: Annotated[
        str | None, Option(metavar="NAME", help=f"{o.DISTANCES}  [default: the run's, or learned]")
    ] = None,
    trials: Annotated[
        int | None,
        Option(
            help=f"Truths to draw and infer.  [default: {defaults.TRIALS}, "
            f"or {defaults.EXACT_TRIALS} for tempering]"
        ),
    ] = None,
    full: Annotated[
        bool, Option("--full", help="Run the sampler for each trial, not one shared table.")
    ] = False,
    particles: Annotated[
        int | None,
        Option(
            help=f"The size of each posterior sample.  [default: {defaults.PARTICLES}, "
            f"or {defaults.EXACT_TRIAL_PARTICLES} for tempering]"
        ),
    ] = None,
    max_simulations: o.MaxSimulations = None,
    replicates: Annotated[
        int | None, Option(help="Paths averaged in one simulation.  [default: the run's, or 1]")
    ] = None,
    adjust: o.Adjust = None,
    prior: o.Prior = None,
    set_: o.Set = None,
    json: o.Json = False,
) -> None:
    """Test the inference on truths drawn from the prior."""
    from slob.cli.tables import print_result
    from slob.workflows.check import check

    result = check(
        run,
        model,
        method=method,
        distance=distance,
        trials=trials,
        full=full,
        particles=particles,
        max_simulations=max_simulations,
        replicates=replicates,
        adjust=adjust,
        priors=o.priors_from(prior),
        fixed=o.values_from(set_),
        **vars(job),
    )
    print_result(result, as_json=json)
