"""Joins observed prices to a model, for the jobs that compare the two."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path

import numpy as np

from slob.errors import InputError
from slob.inference.problem import Problem, build_problem
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.samplers.base import Sampling
from slob.inference.samplers.options import adjusts_by_default
from slob.jobs.commands import Command, FromMemory
from slob.jobs.provenance import default_model, maker, trading_columns, true_values
from slob.market.fitness import require_calibratable, require_sound_flow
from slob.market.options import Reading
from slob.market.read import files_read, paths_in, read
from slob.models.driven import DrivenModel
from slob.models.protocol import Model
from slob.options import chosen
from slob.order_flow.holdout import count_held_out
from slob.results.cost import Cost
from slob.results.hdf5 import is_hdf5
from slob.results.load import load
from slob.results.result import Observed, ProblemSettings, Unfinished
from slob.results.run import Run
from slob.results.simulation import Simulation
from slob.results.surface import Surface
from slob.series import Prices
from slob.summary.returns import MIN_RETURNS


@dataclass(frozen=True)
class Observation:
    """The data, the problem that it sets a model, and how the user asked for both."""

    prices: Prices
    problem: Problem
    arguments: list[Path]
    options: dict[str, object]
    held_out: int = 0  # how many of the last returns are not fitted

    def as_stored(self) -> Observed:
        """Give the data as a result keeps it."""
        return Observed.of(self.prices, self.held_out)

    def truth(self) -> dict[str, float]:
        """Give the parameters that made the data, if this model simulated it."""
        model = self.problem.model
        if not (values := true_values(self.prices, model, self.problem.fixed)):
            return {}
        known = {**values, **model.derived(values)}
        return {name: float(np.asarray(known[name])) for name in self.problem.prior_draws}

    def command(self, kind: str, options: Mapping[str, object]) -> Command:
        """Spell a command on this data, with further options of its own."""
        return Command(kind, self.arguments or [FromMemory.IN_RESULT], {**self.options, **options})


def observe(
    data: object,
    reading: Reading,
    model: Model | None,
    fixed: Mapping[str, float],
    priors: Mapping[str, object],
    holdout: float | None = None,
) -> Observation:
    """Read the data, refuse it if no model should be fitted to it, and build its problem.

    Without a model, a simulated path gets the one that made it, and market data the default.
    """
    if "T" in fixed:
        raise InputError("T is the data's length. Use --start and --end to shorten the data.")
    # A user's model may have a parameter with an option's name. A number is then meant for it.
    numbers = {name: x for name, x in chosen(reading).items() if isinstance(x, int | float)}
    if meant := {name: x for name, x in numbers.items() if model and name in model.defaults}:
        fixed = {**fixed, **meant}
        reading = replace(reading, **{name: getattr(Reading, name) for name in meant})
    prices = read_series(data, reading)
    require_calibratable(prices, MIN_RETURNS)
    model, held_out = model or default_model(prices), 0
    if isinstance(model, DrivenModel):
        held_out = count_held_out(len(prices.returns), holdout, MIN_RETURNS)
        require_sound_flow(prices, model.name, len(prices.returns) - held_out)
        problem = _driven_problem(prices, held_out, model, fixed, priors)
    elif holdout is None:
        problem = _problem(prices, model, fixed, priors)
    else:
        raise InputError(
            f"--holdout scores a prediction of each bar's return, and {model.name} makes none: it "
            "is fitted to prices alone. Leave out --holdout, or use --model flob on data with "
            "signed flow. To fit only the start of the data, give --end."
        )
    options = chosen(reading) | problem_options(problem, fixed, priors) | {"holdout": holdout}
    return Observation(prices, problem, paths_in(data), options, held_out)


def _driven_problem(
    prices: Prices,
    held_out: int,
    model: DrivenModel,
    fixed: Mapping[str, float],
    priors: Mapping[str, object],
) -> Problem:
    """Give the model the series that it replays, and take its settings from the fitted part."""
    data = replace(prices.description(), held_out=held_out)
    driven = model.driven_by(data)
    settings = driven.settings_for(data)
    # A simulated path has no times, so only its record can say how long its bars are.
    settings |= {name: prices.recorded[name] for name in prices.recorded.keys() & {"bars_an_hour"}}
    return build_problem(driven, settings, fixed, priors)


def _problem(
    prices: Prices, model: Model, fixed: Mapping[str, float], priors: Mapping[str, object]
) -> Problem:
    """Take the model's settings and further priors from the data, and add the user's choices."""
    recorded = prices.recorded
    given = {name: float(x) for name, x in fixed.items() if isinstance(x, Real)}
    # The user's own lattice is the thesis's set-up, which has none of the settings for markets.
    is_market = not recorded and "dx" not in {**given, **model.implied(given)}
    switches = {
        name: on if is_market else recorded.get(name, 0.0)
        for name, on in model.market_settings.items()
    }
    if model.moves_log_price(switches | given):
        # A log price is scaled by p0, so a path that was cut keeps the p0 that it was made with.
        switches["p0"] = given.get("p0", recorded.get("p0", float(prices.prices[0])))
        data = prices.description(log_scale=abs(switches["p0"]))
    else:
        data = prices.description()
    settings = model.settings_for(data)
    # A simulated path brings its own lattice, but not its length or start: it may have been cut.
    settings |= {name: recorded[name] for name in (settings.keys() & recorded) - {"T", "p0"}}
    further = {
        name: prior
        for name, prior in model.market_priors(data).items()
        if name not in fixed and (is_market or recorded.get(name))
    }
    return build_problem(model, settings | switches, fixed, {**further, **priors})


def read_series(data: object, reading: Reading) -> Prices:
    """Read market data, or the prices in one of slob's own result files."""
    paths = paths_in(data)
    if len(paths) == 1 and paths[0].is_file() and is_hdf5(paths[0]):
        prices = _from_result(paths[0], reading)
    else:
        prices = read(data, reading)
    return replace(prices, files=tuple(each.absolute() for each in files_read(data)))


def _from_result(path: Path, reading: Reading) -> Prices:
    result = load(path)
    if isinstance(result, Run | Surface | Cost | Unfinished) and result.data:
        return read(result.data.as_prices(str(path)), reading)
    if not (isinstance(result, Simulation) and result.finished):
        raise InputError(f"{path} holds no prices. Give market data, or a finished simulation.")
    count, number = len(result.prices), str(reading.price or "").removeprefix("path_")
    if reading.price is None and count == 1:
        number = "0"
    if not (number.isdecimal() and int(number) < count):
        raise InputError(
            f"{path} holds {count:,} paths. Choose one, from --price path_0 to path_{count - 1}."
        )
    row = int(number)
    recorded = {name: float(np.broadcast_to(x, count)[row]) for name, x in result.values.items()}
    series: object = np.array(result.prices[row])
    if trading := trading_columns(result):
        import pandas as pd

        series = pd.DataFrame({"price": series, **trading})
    prices = read(series, replace(reading, price=None))
    return replace(prices, source=str(path), recorded=recorded | maker(result.settings))


def problem_settings(problem: Problem) -> ProblemSettings:
    """Describe a problem as its result stores it."""
    return ProblemSettings(
        model=problem.model.name,
        model_code=problem.model.fingerprint or None,
        fixed=problem.fixed,
        priors=problem.priors_as_text(),
    )


def problem_options(
    problem: Problem, fixed: Mapping[str, float], priors: Collection[str]
) -> dict[str, object]:
    """Spell the user's model, priors and fixed values for the stored command."""
    typed = {name: text for name, text in problem.priors_as_text().items() if name in priors}
    return {"model": problem.model.name, "prior": typed, "set": fixed}


def sampling_options(sampling: Sampling) -> dict[str, object]:
    """Spell a sampler's options for the stored command, less the rarer ones at their defaults."""
    usual: dict[str, object] = {}
    if isinstance(sampling, AbcSampling):
        usual = {"replicates": 1, "adjust": adjusts_by_default(sampling.method, sampling.distance)}
    return {name: value for name, value in chosen(sampling).items() if value != usual.get(name)}
