import numpy as np
import pytest
from scipy.integrate import quad

from slob.models.builtin import BUILT_IN
from slob.price_impact.laws import no_cancellation_limit, traded_volume


@pytest.mark.parametrize(("nu", "mu"), [(0.5, 1), (1e-4, 1), (0.9, 0.01), (0.05, 30)])
def test_traded_volume_is_the_resting_books_slope_times_its_diffusion(nu, mu):
    model, length = BUILT_IN["lob"], np.sqrt(2 / 3 / nu)
    reach = 40 * min(length, 1 / mu)
    slope = quad(lambda y: np.exp(-y / length) * 3 * mu / np.cosh(mu * y) ** 2, 0, reach)[0]
    values = {**model.defaults, "nu": nu, "mu": mu, "lam": 3}
    assert traded_volume(model.derived(values)["diffusion"], values) == pytest.approx(
        length * slope, rel=1e-6
    )


def test_square_root_law_has_the_published_constants_and_both_limits():
    found = no_cancellation_limit(np.array([0.3, 3, 10, 1e-9, 1e7]))
    expected = [0.16909, 1.56089, 3.86189, 1e-9 / np.sqrt(np.pi), np.sqrt(2e7)]
    np.testing.assert_allclose(found, expected, rtol=1e-4)
