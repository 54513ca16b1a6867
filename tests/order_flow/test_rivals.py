import json
from dataclasses import replace

import numpy as np
import pytest

import slob
from slob.models.flob.tape import read_tape
from slob.order_flow import rivals
from slob.order_flow.holdout import count_held_out, score


def test_the_rivals_score_as_they_did_in_a_separate_computation(market):
    for name, kept in json.loads((market / "flow" / "expected.json").read_text()).items():
        data = slob.read_prices(market / "flow" / name).description()
        data = replace(data, held_out=count_held_out(data.length, 0.5, 1))
        tape, later = read_tape(data), slice(data.fitted, None)
        for rival, r2 in kept["r2"].items():
            expected = getattr(rivals, rival)(data.returns, tape, data.fitted)
            found = score(expected[later], data.returns[later], tape.volatility[later])
            assert found.r2 == pytest.approx(r2, abs=6e-4), (name, rival)


@pytest.mark.parametrize(("rival", "power"), [(rivals.kyle, 1), (rivals.propagator, 0.45)])
def test_a_rival_learns_its_own_law_from_the_fitted_returns_alone(rival, power, signed_bars):
    tape = read_tape(slob.read_prices(signed_bars).description())
    law = 1e-3 * np.sign(tape.flow) * np.abs(tape.flow) ** power
    spoilt = np.append(law[:300], np.ones(100))
    np.testing.assert_allclose(rival(spoilt, tape, 300), law, atol=2e-6)
