"""`svlob`: a book that converges to its equation, with wandering volatility and noisy quotes."""

from collections.abc import Mapping

import numpy as np

from slob.arrays import Floats, Integers, Values
from slob.models.compiled import kernels
from slob.models.lattice.drift import SlidingDrift
from slob.models.lattice.model import LatticeModel, price_unit
from slob.models.lattice.resets import ALPHA_DEFAULT, ALPHA_PRIOR
from slob.models.lattice.scheme import ROUNDING_MARGIN, Schemes, as_schemes
from slob.models.values import (
    each_path,
    require,
    require_not_negative,
    require_positive,
    require_switch,
)
from slob.priors import LogUniform, Prior, Uniform
from slob.series import DataDescription

MAX_POWER = 5  # eta and k stay well inside what float32 can raise to a power


def _apply_volatility(values: Values, seed: int, paths: Integers, normals: Floats) -> None:
    """Multiply each bar's normal by exp(h)·a^k, for its log volatility h and its activity a."""
    eta, tau, k, centred = (values[name] for name in ("eta", "tau", "k", "centred"))
    kernels().wander(seed, paths, eta, tau, k, centred, normals)


def _shock_spread(values: Values) -> Floats:
    """Return the root mean square of the drift, in units of sigma."""
    from scipy.special import gamma

    # The mean square of exp(h) is exp(2·eta²), and that of a^k is Γ(1 + 2k).
    variance, activity = np.square(values["eta"]), np.sqrt(gamma(1 + 2 * values["k"]))
    # Centring removes the path's own mean of h. To first order, this share of the variance is left.
    spells = values["T"] / values["tau"]
    left = 1 - 2 * (spells + np.expm1(-spells)) / spells**2
    centred = np.exp(left * variance / 2) * activity / gamma(1 + values["k"])
    return np.where(values["centred"], centred, np.exp(variance) * activity)


class Svlob(LatticeModel):
    """The drift is held for a bar and slides the lattice, and its size wanders from bar to bar."""

    name = "svlob"
    drift = SlidingDrift(_apply_volatility)
    defaults: Mapping[str, float] = {
        **LatticeModel.defaults,
        "sigma": 0.2,
        "alpha": ALPHA_DEFAULT,
        "eta": 0.6,
        "tau": 14.0,
        "k": 0.7,
        "tick": 0.0,
        "centred": 0.0,
        "bounce": 0.0,
        "stale": 0.0,
    }
    units: Mapping[str, str] = {
        **LatticeModel.units,
        "tau": "bars",
        "tick": "price",
        "bounce": "price",
    }
    market_settings: Mapping[str, float] = {**LatticeModel.market_settings, "centred": 1.0}

    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        # The data's mean absolute change is 0.2 units. A centred sigma is about 1.25 times that,
        # and no other sigma over about 1/3 of a unit can match it.
        unit = price_unit(settings)
        least, most, power = (0.05, 0.6, 1.2) if settings.get("centred") else (0.02, 0.5, 1.5)
        return {
            **super().priors(settings),
            "sigma": LogUniform(least * unit, most * unit),
            "alpha": ALPHA_PRIOR,
            "eta": Uniform(0, power),
            "tau": LogUniform(2, 400),
            "k": Uniform(0, power),
        }

    def market_priors(self, data: DataDescription) -> dict[str, Prior]:
        # A bounce alone would give a mean absolute change of its own size in the bars that are not
        # stale. It can therefore reach the mean change of the bars that moved.
        mean_move = data.scale / (1 - data.zeros)
        return {"bounce": Uniform(0, mean_move), "stale": Uniform(0, min(data.zeros + 0.01, 1))}

    def settings_for(self, data: DataDescription) -> dict[str, float]:
        return {**super().settings_for(data), "tick": data.tick}

    def derived(self, values: Values) -> dict[str, Floats]:
        volatility = values["sigma"] * _shock_spread(values)
        return {**self.volatilities(volatility, values), "diffusion": np.asarray(values["D"])}

    def volatility_on_lattice(self, values: Values) -> Floats:
        """Return zeros, since the drift carries this lattice along with the price."""
        return np.zeros(np.shape(values["sigma"]))

    def validate(self, values: Values) -> None:
        super().validate(values)
        require_not_negative(values, "alpha", "eta", "k", "tick", "bounce", "stale")
        require(values["stale"] <= 1, values["stale"], "stale is a chance, so it cannot be {:g}.")
        require_switch(values, "centred")
        require_positive(values, "tau")
        for name in ("eta", "k"):
            message = f"{name} must be at most {MAX_POWER}, not {{:g}}: the drift would overflow."
            require(values[name] <= MAX_POWER, values[name], message)

    def schemes(self, values: Values) -> Schemes:
        dx = np.asarray(values["dx"])
        jumps_per_bar = values["D"] / dx**2  # in each direction
        steps_per_bar = np.ceil(3 * jumps_per_bar / ROUNDING_MARGIN)
        return as_schemes(
            steps_per_bar=steps_per_bar,
            jump_probability=jumps_per_bar / steps_per_bar,
            diffusion=jumps_per_bar / steps_per_bar,
            decay=values["nu"] / steps_per_bar,
            steepness=values["mu"] * dx,
            relative_drift=values["sigma"] / (2 * dx * jumps_per_bar),
            alpha=values["alpha"],
            # A resting price is stable midway between two cells, but creeps away from a cell.
            start=values["M"] // 2 + 0.5,
        )

    def coarsest_dx(self, values: Values, duration: float) -> Floats:
        """Return the widest spacing that resolves the book, its source and an event.

        The event lasts `duration` bars. The spacing gives a whole number of steps in a bar.
        """
        for_book = 12 * np.maximum(values["nu"], 1 / duration)
        for_source = 0.75 * values["D"] * np.square(values["mu"])
        # A source that would need more steps than the upper limit acts as a sharp step anyway.
        steps_per_bar = np.ceil(np.clip(for_source, for_book, 16 * for_book))
        return np.sqrt(3 * values["D"] / steps_per_bar)

    def quoted(self, prices: Floats, values: Values, seed: int, paths: Integers) -> Floats:
        """Apply the bounce, then staleness, then the tick, in place, and return the prices."""
        each = each_path(values, len(prices))
        kernels().bounce_and_stall(seed, paths, each["bounce"], each["stale"], prices)
        # Log prices are rounded about the first, since no grid of them is the market's own.
        kernels().round_to_ticks(each["tick"], each["log"] * each["p0"], prices)
        return super().quoted(prices, values, seed, paths)
