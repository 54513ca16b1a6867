import numpy as np
import pytest

import slob


def test_matches_the_thesis_programs(golden):
    for name, case in golden["paths"].items():
        model = name.split("_")[0]
        one = slob.trace(model, normals=case["normals"], waits=case["waits"], **case["inputs"])
        for key, found in {
            "raw_prices": one.raw_prices,
            "prices": one.prices,
            "first_density": one.density[0],
            "last_density": one.density[-1],
        }.items():
            assert found == pytest.approx(np.array(case[key]), abs=1e-9, rel=0), (name, key)
