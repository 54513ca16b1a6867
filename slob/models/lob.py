"""The thesis's two models: `lob`, and `slob`, whose book is reset at random times."""

from collections.abc import Mapping

import numpy as np

from slob.arrays import Floats, Values
from slob.models.book import THESIS_DX, BookModel, price_unit
from slob.models.checks import require_not_negative
from slob.models.scheme import NUDGE, Schemes, as_schemes
from slob.priors import Prior, Uniform


class Lob(BookModel):
    name = "lob"
    defaults: Mapping[str, float] = {
        "D": 1.0,
        "sigma": 1.5,
        "nu": 0.5,
        "mu": 1.0,
        "lam": 1.0,
        "dx": THESIS_DX,
        "T": 2299,
        "p0": 238.75,
        "L": 0.0,
        "M": 0.0,
    }
    units: Mapping[str, str] = {
        "D": "price²/bar",
        "sigma": "price/bar",
        "nu": "1/bar",
        "mu": "1/price",
        "alpha": "bars",
        "dx": "price",
        "p0": "price",
        "L": "price",
        "volatility": "price/√bar",
        "diffusion": "price²/bar",
    }

    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        u = price_unit(settings)
        return {
            "D": Uniform(0.5 * u**2, 3 * u**2),
            "sigma": Uniform(0.1 * u, 3 * u),
            "nu": Uniform(0.05, 0.95),
            "mu": Uniform(0.1 / u, 3 / u),
        }

    def derived(self, values: Values) -> dict[str, Floats]:
        return {
            "volatility": values["sigma"] * values["dx"] / np.sqrt(2 * values["D"]),
            "diffusion": np.multiply(values["D"], 2 / 3),
        }

    def schemes(self, values: Values) -> Schemes:
        dx = np.asarray(values["dx"])
        rate = 2 * values["D"] / dx**2
        return as_schemes(
            steps_per_bar=rate * NUDGE,
            hop=1 / 3,
            diffusion=1 / 2,
            decay=values["nu"] / rate,
            steepness=values["mu"] * dx,
            kick=values["sigma"] / (dx * rate),
            alpha=values.get("alpha", 0.0),
            start=values["M"] / 2,
        )


class Slob(Lob):
    name = "slob"
    defaults: Mapping[str, float] = {**Lob.defaults, "alpha": 100.0}

    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        return {**super().priors(settings), "alpha": Uniform(50, 200)}

    def validate(self, values: Values) -> None:
        super().validate(values)
        require_not_negative(values, "alpha")
