"""The commands. Each imports its workflow only when it runs, so that --help is instant."""

from collections.abc import Callable
from typing import Annotated

import typer

from slob import __version__
from slob.cli.calibrate import calibrate
from slob.cli.check import check
from slob.cli.cost import cost
from slob.cli.doctor import doctor
from slob.cli.groups import with_option_groups
from slob.cli.impact import impact
from slob.cli.inspect import inspect
from slob.cli.many_values import ManyValues
from slob.cli.prepare import prepare
from slob.cli.report import report
from slob.cli.show import show
from slob.cli.simulate import simulate
from slob.cli.surface import surface

COMMANDS: list[Callable[..., None]] = [
    simulate,
    inspect,
    prepare,
    calibrate,
    show,
    report,
    surface,
    check,
    cost,
    impact,
    doctor,
]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in COMMANDS:
    parser = ManyValues if command in (cost, impact) else None
    app.command(cls=parser)(with_option_groups(command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"slob {__version__}")
        raise typer.Exit


@app.callback()
def slob(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Simulate latent order book models, calibrate them to prices, and measure price impact.

    Each command uses all the cores that it is allowed, and runs unchanged under mpirun or srun.
    """
