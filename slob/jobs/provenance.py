"""What a simulated path says of the model and the values that made it."""

from collections.abc import Mapping

import numpy as np

from slob import defaults
from slob.arrays import Floats
from slob.errors import InputError
from slob.models.builtin import BUILT_IN
from slob.models.protocol import Model
from slob.results.result import Settings
from slob.results.simulation import Simulation, SimulationSettings
from slob.series import MADE_BY, OWN_MODEL, RECORDED_COLUMNS, Prices


def maker(settings: Settings) -> dict[str, float]:
    """Give the entry of `Prices.recorded` that names the model of these settings."""
    built_in = settings.model in BUILT_IN and not settings.model_code
    return {MADE_BY + (settings.model if built_in else OWN_MODEL): 1.0}


def csv_constants(settings: SimulationSettings) -> dict[str, float]:
    """Give the constant columns from which a calibration learns how a CSV file's paths were made.

    Only whether `bounce` and `stale` are above zero matters, so those two may vary between paths.
    """
    shared = {
        name: float(np.max(value))
        for name, value in settings.values.items()
        if name in RECORDED_COLUMNS and (np.ptp(value) == 0 or name in ("bounce", "stale"))
    }
    recorded = {name: value for name, value in shared.items() if value > 0}
    if settings.model != defaults.MODEL or "dx" not in recorded:
        recorded |= maker(settings)
    return {RECORDED_COLUMNS[name]: value for name, value in recorded.items()}


def trading_columns(simulation: Simulation) -> dict[str, Floats]:
    """Give the columns from which a calibration reads the volume and flow that paths replayed."""
    if simulation.volume is None or simulation.flow is None:
        return {}
    # The last column marks a table of slob's own, whose volume the reader does not doubt.
    untimed = np.zeros(len(simulation.flow))
    return {"volume": simulation.volume, "flow": simulation.flow, "bar_seconds": untimed}


def default_model(prices: Prices) -> Model:
    """Choose the built-in model that simulated the prices, or else the one for market data."""
    if MADE_BY + OWN_MODEL in prices.recorded:
        raise InputError(
            f"{prices.source} was simulated by a model that is not one of slob's own, and slob "
            "runs a model's code only when you name it. Add --model FILE.py:NAME (in Python, "
            "model=...), or name a built-in model to fit that one."
        )
    makers = (name for name in BUILT_IN if MADE_BY + name in prices.recorded)
    return BUILT_IN[next(makers, defaults.MODEL if prices.recorded else defaults.MARKET_MODEL)]


def true_values(prices: Prices, model: Model, fixed: Mapping[str, float]) -> dict[str, float]:
    """Give all the values that made the prices, if this model and these settings did so."""
    recorded = {name: x for name, x in prices.recorded.items() if not name.startswith(MADE_BY)}
    values = dict.fromkeys(model.defaults.keys() & defaults.OFF_UNLESS_STORED, 0.0) | recorded
    switched = any(values.get(name) != fixed[name] for name in model.market_settings)
    return {} if switched or values.keys() != model.defaults.keys() else values
