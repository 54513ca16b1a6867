"""Joins a request for price impact to result files and to the stored command."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from slob.errors import InputError
from slob.jobs.commands import FromMemory
from slob.price_impact.request import OrderRequest
from slob.price_impact.study import ImpactStudy
from slob.results.cost import Cost
from slob.results.hdf5 import is_hdf5
from slob.results.impact import CalibrationUsed, Impact
from slob.results.load import load
from slob.results.net_flow import NetFlowImpact
from slob.results.run import Run


def unless_stored(schedule: object) -> object:
    """Read the schedule out of an earlier result, or pass any other through."""
    if not isinstance(schedule, str | os.PathLike):
        return schedule
    if not (Path(schedule).is_file() and is_hdf5(Path(schedule))):
        return schedule
    if not isinstance(result := load(schedule), Cost | Impact | NetFlowImpact):
        raise InputError(
            f"{schedule} holds no schedule. Give a table, or a finished impact result."
        )
    return result.settings.schedule


def order_options(
    request: OrderRequest, amounts: ArrayLike | None, bars: int | None, side: str, schedule: object
) -> dict[str, object]:
    """Spell the orders for the stored command."""
    name = "share" if request.unit == "share" else "size"
    options: dict[str, object] = {
        name: None if amounts is None else np.array(amounts, float, ndmin=1).tolist(),
        "bars": bars,
        "side": None if side == "buy" else side,
        "schedule": Path(schedule) if isinstance(schedule, str | os.PathLike) else None,
    }
    if schedule is not None and not options["schedule"]:
        # The result keeps the schedule's shape, and the orders' sizes carry their side.
        options |= {name: request.amounts.tolist(), "side": None, "schedule": FromMemory.IN_RESULT}
    return options


def calibration_used(run: Run, study: ImpactStudy) -> CalibrationUsed:
    """Keep what a calibration knew of the parameters that vary in a study."""
    names = [name for name in run.names if name in study.varied]
    return CalibrationUsed(
        data=run.data.headline,
        is_posterior=run.is_posterior,
        priors={name: run.settings.priors[name] for name in names},
        identified={name: bool(run.parameters[name]["identified"]) for name in names},
    )
