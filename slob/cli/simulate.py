"""`slob simulate`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from slob.cli import options as o


def simulate(
    out: Annotated[Path, Option(metavar="FILE.h5|FILE.csv", help="Where the prices go.")],
    model: o.ModelOfRun = None,
    paths: Annotated[int, Option(help="How many paths.")] = 1,
    set_: o.Set = None,
    source: Annotated[
        Path | None, Option("--from", metavar="RUN.h5", help="Draw parameters from a posterior.")
    ] = None,
    density: Annotated[
        bool, Option("--density", help="Also keep the first path's book at every step.")
    ] = False,
    seed: o.Seed = None,
    resume: o.Resume = False,
    force: o.Force = False,
    threads: o.Threads = None,
    quiet: o.Quiet = False,
    json: o.Json = False,
) -> None:
    """Simulate price paths."""
    from slob.cli.tables import print_result
    from slob.workflows.simulate import simulate

    job = o.job(seed, out, resume, force, threads, quiet)
    result = simulate(
        model, paths, source=source, fixed=o.values_from(set_), density=density, **job
    )
    print_result(result, as_json=json)
