"""Gives a command the options for reading market data."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Annotated, Any

import typer

from slob.market.options import Reading


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the parameter `reading` with one option for each field of `Reading`.

    The command receives, as `reading`, a dict of the options that differ from their defaults.
    """

    @functools.wraps(command)
    def gather(**arguments: Any) -> None:
        values = {option: arguments.pop(option.name) for option in fields(Reading)}
        reading = {each.name: value for each, value in values.items() if value != each.default}
        command(**arguments, reading=reading)

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own if each.name != "reading"]
    parameters += map(_parameter, fields(Reading))
    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {each.name: each.annotation for each in parameters}
    return gather


def _parameter(option: Field[Any]) -> inspect.Parameter:
    flag = "--day-first/--month-first" if option.name == "day_first" else f"--{option.name}"
    described = typer.Option(
        flag,
        metavar=option.metadata["placeholder"] or None,
        help=option.metadata["meaning"],
        rich_help_panel="Reading market data",
    )
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=option.default,
        annotation=Annotated[option.type, described],
    )
