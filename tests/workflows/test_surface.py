import numpy as np

import slob


def test_the_valley_follows_the_true_volatility(tmp_path):
    slob.simulate("lob", T=500, seed=1, out=tmp_path / "lob.h5")
    found = slob.surface(
        tmp_path / "lob.h5", ["D", "sigma"], "lob", distance="bbwm", points=12, seed=1
    )
    floor = found.axes["sigma"][found.distances.argmin(axis=1)]
    np.testing.assert_allclose(floor, 1.5 * np.sqrt(found.axes["D"]), atol=0.3)
    assert found.summary()["held"] == {"nu": 0.5, "mu": 1.0}


def test_is_the_same_under_mpi(cli, same_result, series, tmp_path):
    for ranks in (0, 2):
        options = "--vary nu --vary sigma --distance madwe --points 5 --seed 1".split()
        cli("surface", series, *options, "--out", tmp_path / f"{ranks}.h5", ranks=ranks)
    same_result(tmp_path / "0.h5", tmp_path / "2.h5")
