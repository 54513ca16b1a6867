"""`flob` as a model: its values, their priors, its paths and its likelihood."""

import copy
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import Self

import numpy as np

from slob.arrays import Floats, Integers, Values
from slob.errors import InputError
from slob.models.flob.books import BOOK_VALUES, drive, row_groups
from slob.models.flob.response import response_figures
from slob.models.flob.returns import RETURN_VALUES, ReturnDensity, draw_noise, expected_returns
from slob.models.flob.tape import Means, Tape, read_tape
from slob.models.likelihood import LogLikelihood
from slob.models.protocol import Model
from slob.models.values import (
    count_rows,
    require,
    require_not_negative,
    require_positive,
    some_rows,
)
from slob.priors import LogUniform, Prior, Uniform
from slob.series import DataDescription
from slob.timeunits import HOUR

MAX_POWER = 5  # a, b and k stay well inside what float32 can raise to a power
DATA_SETTINGS = ("mean_move", "mean_volume", "bars_an_hour")


class Flob(Model):
    """The log price moves so that a fast and a slow book together trade each bar's net flow.

    The source's steepness is inferred as `steepness`, which is mu·√D, and `mu` is derived from it.
    The books' moves in units of √D then do not depend on D.

    Attributes
    ----------
    tape, means
        The tape of all the data that drives the model, fitted or not, and its units. Both are None
        until `driven_by` gives them. Paths and likelihoods use the tape's first rows.
    """

    name = "flob"
    defaults: Mapping[str, float] = {
        "D": 2.5e-9,
        "nu": 5.0,
        "steepness": 0.05,
        "J": 0.02,
        "J_slow": 0.006,
        "a": 0.8,
        "b": 0.4,
        "bounce": 0.0,
        "sigma": 5e-4,
        "k": 0.4,
        "dof": 10.0,
        "T": 1000,
        "p0": 100.0,
        "mean_move": 5e-4,
        "mean_volume": 1.0,
        "bars_an_hour": 0.0,  # if the bars have no length
    }
    units: Mapping[str, str] = {
        "D": "log price²/bar",
        "nu": "1/bar",
        "mu": "1/log price",
        "J": "mean volumes/bar",
        "J_slow": "mean volumes/bar",
        "bounce": "log price",
        "sigma": "log price",
        "move_bp": "bp",
    }
    sharp_values: tuple[str, ...] = ("move_bp",)
    cheap_values: tuple[str, ...] = RETURN_VALUES
    tape: Tape | None = None
    means: Means | None = None

    def driven_by(self, data: DataDescription) -> Self:
        """Give a copy of the model that replays the data's flow, volume and volatility."""
        driven = copy.copy(self)
        driven.means = Means.of(data)
        driven.tape = read_tape(data, driven.means)
        return driven

    def settings_for(self, data: DataDescription) -> dict[str, float]:
        return {
            **super().settings_for(data),
            **asdict(Means.of(data)),
            "T": float(data.fitted),
            "bars_an_hour": HOUR / data.bar if data.bar else 0.0,
        }

    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        move = settings.get("mean_move", self.defaults["mean_move"])
        return {
            "D": LogUniform((0.01 * move) ** 2, move**2),
            "nu": LogUniform(0.15, 30),
            "steepness": LogUniform(0.0025, 2.5),
            "J": LogUniform(0.0025, 1),
            "J_slow": LogUniform(5e-5, 1),
            "a": Uniform(0, 1.5),
            "b": Uniform(0, 1),
            "bounce": Uniform(-0.2 * move, 1.5 * move),
            "sigma": LogUniform(0.2 * move, 2 * move),
            "k": Uniform(0, 1),
            "dof": LogUniform(2.5, 100),
        }

    def derived(self, values: Values) -> dict[str, Floats]:
        shape = np.broadcast_shapes(*map(np.shape, values.values()))
        figures = {name: each.reshape(shape) for name, each in response_figures(values).items()}
        return {"mu": np.asarray(values["steepness"] / np.sqrt(values["D"])), **figures}

    def require_name(self, name: str) -> None:
        if name == "mu":
            raise InputError(
                "flob derives mu from D and steepness, which is mu·√D, so mu takes no value or "
                "prior of its own. Give one to steepness. To hold mu itself, fix D as well."
            )
        super().require_name(name)

    def validate(self, values: Values) -> None:
        super().validate(values)
        require_positive(values, "D", *BOOK_VALUES, "sigma", "dof", "p0")
        for name in ("a", "b", "k"):
            message = f"{name} is a power, and must lie within ±{MAX_POWER}, not at {{:g}}."
            require(np.abs(values[name]) <= MAX_POWER, values[name], message)
        for name in DATA_SETTINGS:
            if np.ndim(values[name]):
                raise InputError(f"{name} describes the data, so it must be one number.")
        require_positive(values, "mean_move", "mean_volume")
        require_not_negative(values, "bars_an_hour")
        if self.means:
            self._first_bars(int(values["T"]))
            for name, mean in asdict(self.means).items():
                message = f"{name} is {mean:g} in this data, and cannot be set to {{:g}}."
                require(np.isclose(values[name], mean, atol=0), values[name], message)

    def simulate(self, values: Values, seed: int, paths: Integers) -> Floats:
        tape = self._first_bars(int(values["T"]))
        log_prices = np.zeros((len(paths), len(tape) + 1))
        for rows in row_groups(len(paths), len(tape)):
            some = some_rows(values, rows)
            returns = expected_returns(some, tape) + draw_noise(some, tape, seed, paths[rows])
            np.cumsum(returns, axis=1, out=log_prices[rows, 1:])
        with np.errstate(over="ignore"):  # such a path is infinite, which counts as a failure
            return np.reshape(values["p0"], (-1, 1)) * np.exp(log_prices, out=log_prices)

    def log_likelihood(self, values: Values, returns: Floats) -> Floats:
        """Give the log density of the returns for each row, holding few rows' moves at a time."""
        tape = self._first_bars(len(returns))
        density = ReturnDensity(returns, tape)
        groups = (some_rows(values, rows) for rows in row_groups(count_rows(values), len(tape)))
        return np.concatenate(
            [np.zeros(0), *(density(drive(x, tape.flow, tape.activity), x) for x in groups)]
        )

    def log_likelihood_near(self, values: Values, returns: Floats) -> LogLikelihood:
        """Drive each row's books, and give a function that keeps their moves: 4 bytes a bar."""
        tape = self._first_bars(len(returns))
        return partial(ReturnDensity(returns, tape), drive(values, tape.flow, tape.activity))

    def _first_bars(self, count: int) -> Tape:
        if self.tape is None:
            raise InputError(
                "flob replays the order flow of real data, so it cannot run alone. Calibrate it "
                "to a file with signed flow, then use --from RUN.h5 (in Python, source=run)."
            )
        if count > len(self.tape):
            raise InputError(
                f"flob replays the data's order flow, which ends after {len(self.tape):,} "
                f"returns, so it cannot run for {count:,}. Ask for no more than the data has."
            )
        return self.tape[:count]
