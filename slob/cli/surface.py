"""`slob surface`"""

from typing import Annotated, Any

from typer import Option

from slob import defaults
from slob.cli import options as o
from slob.cli.reading import with_reading_options


@with_reading_options
def surface(
    data: o.Data,
    vary: Annotated[list[str], Option(metavar="NAME", help="A parameter; give two.")],
    out: o.Out,
    reading: dict[str, Any],
    model: o.Model = defaults.MODEL,
    distance: o.Distance = defaults.DISTANCE,
    points: Annotated[int, Option(help="Along each axis, over its prior.")] = defaults.GRID_POINTS,
    replicates: o.Replicates = defaults.GRID_REPLICATES,
    prior: o.Prior = None,
    set_: o.Set = None,
    seed: o.Seed = None,
    resume: o.Resume = False,
    force: o.Force = False,
    threads: o.Threads = None,
    quiet: o.Quiet = False,
    json: o.Json = False,
) -> None:
    """Map the distance over a grid of two parameters."""
    from slob.cli.tables import print_result
    from slob.workflows.surface import surface

    result = surface(
        data,
        vary,
        model,
        distance=distance,
        points=points,
        replicates=replicates,
        priors=o.priors_from(prior),
        fixed=o.values_from(set_),
        **o.job(seed, out, resume, force, threads, quiet),
        **reading,
    )
    print_result(result, as_json=json)
