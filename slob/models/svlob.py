"""`svlob`: a book that converges to its equation, with wandering volatility and a tick."""

from collections.abc import Mapping

import numpy as np

from slob.arrays import Floats, Integers, Values
from slob.models.book import price_unit
from slob.models.checks import require, require_not_negative, require_positive
from slob.models.compiled import kernels
from slob.models.lob import Slob
from slob.models.scheme import NUDGE, Schemes, as_schemes
from slob.priors import LogUniform, Prior, Uniform

MAX_SPREAD = 5  # of eta and k, well inside what float32 can raise to a power


class Svlob(Slob):
    name = "svlob"
    holds_drift = True
    defaults: Mapping[str, float] = {
        **Slob.defaults,
        "sigma": 0.2,
        "eta": 0.6,
        "tau": 14.0,
        "k": 0.7,
        "tick": 0.0,
    }
    units: Mapping[str, str] = {**Slob.units, "tau": "bars", "tick": "price"}

    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        u = price_unit(settings)
        return {
            **super().priors(settings),
            # The data's mean |change| is 0.2·u, which no sigma above about u/3 can match.
            "sigma": LogUniform(0.02 * u, 0.5 * u),
            "eta": Uniform(0, 1.5),
            "tau": LogUniform(2, 400),
            "k": Uniform(0, 1.5),
        }

    def settings_for(self, changes: Floats, tick: float) -> dict[str, float]:
        return {**super().settings_for(changes, tick), "tick": tick}

    def derived(self, values: Values) -> dict[str, Floats]:
        from scipy.special import gamma

        # The mean square of exp(h) is exp(2·eta²), and that of a^k is Γ(1 + 2k).
        spread = np.exp(np.square(values["eta"])) * np.sqrt(gamma(1 + 2 * values["k"]))
        return {"volatility": values["sigma"] * spread, "diffusion": np.asarray(values["D"])}

    def validate(self, values: Values) -> None:
        super().validate(values)
        require_positive(values, "tau")
        require_not_negative(values, "eta", "k", "tick")
        for name in ("eta", "k"):
            message = f"{name} must be at most {MAX_SPREAD}, not {{:g}}: the drift would overflow."
            require(values[name] <= MAX_SPREAD, values[name], message)

    def schemes(self, values: Values) -> Schemes:
        dx = np.asarray(values["dx"])
        spreading = values["D"] / dx**2
        rate = np.ceil(3 * spreading / NUDGE)
        return as_schemes(
            steps_per_bar=rate,
            hop=spreading / rate,
            diffusion=spreading / rate,
            decay=values["nu"] / rate,
            steepness=values["mu"] * dx,
            kick=values["sigma"] / (2 * dx * spreading),
            alpha=values["alpha"],
            # A resting price is stable midway between two cells, but creeps away from a cell.
            start=values["M"] // 2 + 0.5,
        )

    def shocks(self, values: Values, seed: int, paths: Integers, normals: Floats) -> Floats:
        kernels().wander(seed, paths, values["eta"], values["tau"], values["k"], normals)
        return normals

    def quoted(self, prices: Floats, values: Values) -> Floats:
        ticks = np.broadcast_to(values["tick"], len(prices))
        kernels().round_to_ticks(ticks, prices)
        return prices
