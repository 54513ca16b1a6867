from dataclasses import replace

import numpy as np
import pytest

import slob
from slob.figures import facts, flow


@pytest.fixture(scope="module")
def fitted(flob_run):
    return slob.load(flob_run)


def lines(chart, panel=0):
    return {line.get_label(): line.get_xydata().T for line in chart.figure().axes[panel].lines}


def test_the_drawn_response_is_the_law_that_made_the_data(fitted):
    flows, moves = lines(flow.charts(fitted)["response"])["flob"]
    law = 0.4 * np.sign(flows) * np.abs(flows * fitted.settings.fixed["mean_volume"]) ** 0.6
    np.testing.assert_allclose(moves, law, atol=3.5)
    assert flows.min() < -0.4 < 0.4 < flows.max()


def test_the_drawn_price_is_all_of_it_and_the_facts_are_of_the_fitted_part(fitted):
    bars, path = lines(flow.charts(fitted)["explained"])["price"]
    prices = fitted.data.prices
    np.testing.assert_allclose(path, 100 * np.log(prices[bars.astype(int)] / prices[0]), atol=1e-9)
    assert (bars[-1], len(facts.series_of(fitted).returns)) == (400, 200)


def test_the_drawn_books_trade_what_the_posterior_says(fitted):
    # A book trades its diffusion times the slope of its density at the price.
    # The line starts at the price's own band only if all the draws have one lattice, so one D.
    one_diffusion = np.full_like(fitted.posterior["D"], np.median(fitted.posterior["D"]))
    fitted = replace(fitted, posterior=fitted.posterior | {"D": one_diffusion})
    books, draws = lines(flow.charts(fitted)["book"]), fitted.flow_draws
    scale = fitted.settings.fixed["mean_volume"] / (1e8 * draws["D"])
    for label, slopes in (("fast book", draws["J"]), ("slow book", draws["J_slow"] / 30)):
        distance, density = books[label][:, 0]
        assert density / distance == pytest.approx(np.median(scale * slopes), rel=1e-3)


def test_the_charts_need_a_run_of_flob(run):
    with pytest.raises(slob.InputError, match="--model flob"):
        flow.charts(run)
