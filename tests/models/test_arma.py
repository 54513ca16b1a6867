import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal
from statsmodels.tsa.arima_process import arma_acovf

from slob.models.builtin import BUILT_IN


@pytest.mark.parametrize(("phi", "theta"), [(0.7, 0.3), (-0.9, 0.5)])
def test_returns_have_the_stationary_covariances_from_the_first_bar(phi, theta):
    model = BUILT_IN["arma"]
    values = model.complete({"phi": phi, "theta": theta, "T": 4, "p0": 7})
    prices = model.simulate(values, 1, np.arange(200_000))
    assert np.all(prices[:, 0] == 7)
    expected = arma_acovf([1, -phi], [1, theta], 4, sigma2=0.01**2)
    lags = np.abs(np.subtract.outer(range(4), range(4)))
    found = np.cov(np.diff(np.log(prices)).T)
    np.testing.assert_allclose(found, expected[lags], rtol=0, atol=0.012 * expected[0])


def test_the_likelihood_is_the_normal_density_with_those_covariances():
    model, returns = BUILT_IN["arma"], 0.02 * np.random.default_rng(1).standard_normal(60)
    phis, thetas = [0.7, -0.9, 0.0, 0.5, 0.5], [0.3, 0.5, 0.0, 1.0, -2.0]
    found = model.log_likelihood(model.complete({"phi": phis, "theta": thetas}), returns)
    covariances = (
        toeplitz(arma_acovf([1, -phi], [1, theta], 60, sigma2=0.01**2))
        for phi, theta in zip(phis, thetas, strict=True)
    )
    expected = [multivariate_normal(cov=each).logpdf(returns) for each in covariances]
    np.testing.assert_allclose(found, expected, rtol=1e-9)
