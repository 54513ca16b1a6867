import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slob import InputError
from slob.models.builtin import BUILT_IN
from slob.series import DataDescription


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("lob", {"D": -1}, "D must be above zero, not -1"),
        ("lob", {"nu": [0.5, 0]}, "nu must be above zero, not 0"),
        ("lob", {"sigma": -1}, "sigma must be zero or more"),
        ("lob", {"D": [1, 0.1]}, r"unstable: nu·dt is 0\.625.*Lower dx"),
        ("lob", {"mu": 1e4}, "cannot resolve the source"),
        ("lob", {"dx": 1e-4}, "steps, over the limit"),
        ("lob", {"dx": 1e-200, "mu": 1e200}, "steps, over the limit"),
        ("lob", {"nu": 1e-13}, "cells, over the limit"),
        ("lob", {"nu": 1e-7, "T": 1e6}, "updates of a cell"),
        ("lob", {"L": 200}, "Give both"),
        ("lob", {"L": 200, "M": 0.5}, "M must be a whole number"),
        ("lob", {"L": 200, "M": "many"}, "M must be a number"),
        ("lob", {"L": 200, "M": 400, "dx": 0.3}, r"L/M = 0\.5"),
        ("slob", {"alpha": -1}, "alpha must be zero or more"),
        ("slob", {"nu": 1e-8}, "cells, over the limit"),
        ("svlob", {"tau": 0}, "tau must be above zero"),
        ("svlob", {"eta": 50}, "eta must be at most"),
        ("svlob", {"tick": -1}, "tick must be zero or more"),
        ("arma", {"phi": 1}, "stationary"),
        ("arma", {"p0": 0}, "p0 must be above zero"),
    ],
)
def test_bad_values_are_refused_with_their_cause(name, values, message):
    with pytest.raises(InputError, match=message):
        BUILT_IN[name].complete(values)


@pytest.mark.parametrize("name", ["lob", "slob", "svlob", "arma"])
@pytest.mark.parametrize("change", [1e-8, 0.2, 1e4])
def test_default_priors_are_valid_at_any_scale(name, change):
    model = BUILT_IN[name]
    fixed = model.settings_for(DataDescription(20, 100.0, scale=change, tick=change / 10))
    assert (fixed["T"], fixed["p0"]) == (20, 100)
    priors = model.priors(fixed)
    corners = np.array(list(itertools.product(*((p.low, p.high) for p in priors.values()))))
    values = model.complete({**fixed, **dict(zip(priors, corners.T, strict=True)), "T": 20})
    assert np.isfinite(model.simulate(values, 1, np.arange(len(corners)))).all()


def decades(low, high):
    return st.floats(low, high).map(lambda power: 10.0**power)


@pytest.mark.parametrize("name", ["slob", "svlob"])
@settings(max_examples=150)
@given(
    D=decades(-4, 1),
    sigma=decades(-12, 12),
    decay=decades(-4, -0.4),
    mu=decades(-6, 2.5),
    alpha=decades(-2, 3),
)
def test_whatever_is_accepted_gives_finite_prices(name, D, sigma, decay, mu, alpha):
    model, values = BUILT_IN[name], {"D": D, "sigma": sigma, "mu": mu, "alpha": alpha, "T": 12}
    try:
        values = model.complete({**values, "nu": decay * 8 * D})
    except InputError:
        return
    assert np.isfinite(model.simulate(values, 1, np.arange(2))).all()
