import numpy as np
import pytest

from slob import native


@pytest.fixture(params=native.available())
def instruction_set(request, monkeypatch):
    monkeypatch.setenv(native.VARIABLE, request.param)


@pytest.fixture(scope="session")
def clustered():
    """Makes returns with heavy tails, wandering volatility and, given a tick, many ties."""

    def make(shape, seed=0, tick=0.0):
        generator = np.random.default_rng(seed)
        volatility = np.exp(np.sin(0.2 * generator.standard_normal(shape).cumsum(axis=-1)))
        returns = 1e-3 * volatility * generator.standard_t(5, shape)
        return np.round(returns / tick) * tick if tick else returns

    return make
