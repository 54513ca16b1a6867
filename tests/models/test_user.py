import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slob

SOURCE = """
import numpy as np
import slob
from neighbour import SCALE

@slob.model(sigma=slob.LogUniform(0.1, 10))
def walk(rng, T, sigma, drift=0.0):
    steps = drift[:, None] + SCALE * sigma[:, None] * rng.standard_t(5, (len(sigma), T + 1))
    return np.exp(steps.cumsum(axis=1))
"""


@slob.model(sigma=(0.001, 0.1))
def walk(rng, T, p0, sigma):
    steps = sigma[:, None] * rng.standard_normal((len(sigma), T + 1))
    return p0[:, None] * np.exp(steps.cumsum(axis=1))


@pytest.fixture
def model_file(tmp_path):
    (tmp_path / "neighbour.py").write_text("SCALE = 0.01")
    (tmp_path / "mine.py").write_text(SOURCE)
    return tmp_path / "mine.py"


@given(st.integers(1, 600), st.integers(1, 2))
def test_a_path_is_the_same_in_any_batch(count, threads):
    sigmas = np.linspace(0.01, 0.05, 600)
    whole = slob.simulate(walk, seed=1, T=5, sigma=sigmas)
    part = slob.simulate(walk, seed=1, T=5, sigma=sigmas[:count], threads=threads)
    np.testing.assert_array_equal(part.prices, whole.prices[:count])
    assert len(np.unique(whole.prices[:, 0])) == 600


def test_its_posterior_matches_the_closed_form():
    prices = slob.simulate(walk, seed=1, T=400, sigma=0.02).prices[0]
    found = slob.calibrate(prices, walk, particles=400, max_simulations=30_000, seed=1)
    likeliest = np.sqrt(np.mean(np.diff(np.log(prices)) ** 2))
    sd = likeliest / np.sqrt(2 * 400)
    assert found.parameters["sigma"]["mean"] == pytest.approx(likeliest, abs=sd / 2)
    assert found.parameters["sigma"]["sd"] == pytest.approx(sd, rel=0.2)


def test_ranks_cannot_change_its_results(cli, same_result, model_file, tmp_path):
    model, data = f"{model_file}:walk", tmp_path / "data.h5"
    slob.simulate(model, T=100, seed=1, out=data)
    for ranks in (0, 3):
        options = "--distance madwe --particles 90 --max-simulations 3001 --seed 1".split()
        out = tmp_path / f"{ranks}.h5"
        cli("calibrate", data, "--model", model, *options, "--out", out, ranks=ranks)
    same_result(tmp_path / "0.h5", tmp_path / "3.h5")
    assert slob.simulate(source=out, paths=3).prices.shape == (3, 101)


def test_an_edited_function_cannot_resume(model_file, tmp_path):
    options = {"T": 10, "seed": 1, "out": tmp_path / "a.h5", "resume": True}
    slob.simulate(f"{model_file}:walk", **options)
    model_file.write_text(SOURCE.replace("standard_t(5", "standard_t(4"))
    with pytest.raises(slob.InputError, match="model_code"):
        slob.simulate(f"{model_file}:walk", **options)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda T, a: 0, "must take the arguments rng and T"),
        (lambda rng, T, b: 0, "Unknown argument"),
        (lambda rng, T, a, b: 0, "Give b of <lambda> a prior or a default"),
        (lambda rng, T, a: np.ones((T + 1, len(a))), "returned prices of shape"),
    ],
)
def test_a_faulty_model_is_told_why(function, message):
    with pytest.raises(slob.InputError, match=message):
        slob.simulate(slob.model(a=(0, 1))(function))
