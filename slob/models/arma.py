"""`arma`: log returns whose likelihood is known, as a test of the samplers."""

from collections.abc import Mapping

import numpy as np

from slob.arrays import Floats, Integers, Values
from slob.models.compiled import kernels
from slob.models.noise import draw_normals
from slob.models.protocol import Model
from slob.models.values import each_path, require, require_not_negative, require_positive
from slob.priors import Prior, Uniform


class Arma(Model):
    """The log returns are r[t] = phi·r[t−1] + e[t] + theta·e[t−1], where e is normal."""

    name = "arma"
    tests_abc = True
    defaults: Mapping[str, float] = {
        "phi": 0.7,
        "theta": 0.3,
        "sigma": 0.01,
        "T": 1000,
        "p0": 100.0,
    }

    def priors(self, settings: Mapping[str, float]) -> dict[str, Prior]:
        return {
            "phi": Uniform(0.05, 0.95),
            "theta": Uniform(0.05, 0.95),
            "sigma": Uniform(0.005, 0.1),
        }

    def validate(self, values: Values) -> None:
        super().validate(values)
        require_positive(values, "p0")
        require_not_negative(values, "sigma")
        message = "phi must lie between -1 and 1 for the returns to be stationary, not {:g}."
        require(np.abs(values["phi"]) < 1, values["phi"], message)

    def simulate(self, values: Values, seed: int, paths: Integers) -> Floats:
        each = each_path(values, len(paths))
        prices = draw_normals(seed, np.ascontiguousarray(paths, np.int64), int(values["T"]) + 1)
        kernels().run_arma(each["phi"], each["theta"], each["sigma"], each["p0"], prices)
        return prices

    def log_likelihood(self, values: Values, returns: Floats) -> Floats:
        """Give the exact normal log density of the returns, from a stationary start."""
        phi, theta, sigma = np.broadcast_arrays(
            *(np.atleast_1d(np.asarray(values[name], float)) for name in ("phi", "theta", "sigma"))
        )
        squares, log_determinants = np.empty((2, len(phi)))
        series = np.ascontiguousarray(returns, float)
        kernels().filter_arma(phi.copy(), theta.copy(), series, squares, log_determinants)
        constant = len(returns) * np.log(2 * np.pi) + log_determinants
        with np.errstate(divide="ignore", invalid="ignore"):  # a sigma of 0 has no density
            return -(constant + squares / sigma**2) / 2 - len(returns) * np.log(sigma)
