import numpy as np
import pytest
from scipy import stats

from slob.inference import diagnostics
from slob.inference.samplers.pool import Generation
from slob.inference.weighted import resample
from slob.results import findings

GRID = np.linspace(0, 1, 4001)


def test_every_figure_is_weighted():
    beta = stats.beta(2, 5)
    described = diagnostics.estimate(GRID, beta.pdf(GRID))
    expected = [beta.mean(), beta.std(), *beta.ppf([0.05, 0.5, 0.95])]
    assert list(described.values())[:5] == pytest.approx(expected, abs=1e-3)
    drawn = GRID[resample(beta.pdf(GRID), 2000, np.random.default_rng(0))]
    assert stats.kstest(drawn, beta.cdf).statistic < 0.002


@pytest.mark.parametrize(
    ("density", "identified", "presses"),
    [
        (stats.uniform(), False, None),
        (stats.beta(1.2, 1), False, None),
        (stats.norm(0.5, 0.05), True, None),
        (stats.norm(0.02, 0.002), True, None),
        (stats.norm(0, 0.1), True, "low"),
        (stats.expon(0, 0.01), True, "low"),
        (stats.norm(1.1, 0.1), True, "high"),
    ],
)
def test_says_what_the_data_pinned_down(density, identified, presses):
    # The verdict is the same for a prior of any shape.
    for shape in (GRID, 10 ** (6 * GRID)):
        verdict = diagnostics.estimate(shape, density.pdf(GRID), shape)
        assert (verdict["identified"], verdict["presses"]) == (identified, presses)


def test_names_the_statistics_outside_their_bands():
    observed = {"std": 0.5, "zeros": -1, "abs_acf1": 2, "abs_acf5": 2}
    fit = {name: diagnostics.predictive_band(value, GRID) for name, value in observed.items()}
    assert list(findings.on_fit(fit))[:2] == [
        "The data has fewer bars without a price change than this model makes (zeros).",
        "The data has more volatility clustering than this model can make (abs_acf1, abs_acf5).",
    ]


def generation(width, simulations):
    particles = np.linspace(0.5 - width / 2, 0.5 + width / 2, 1000)[:, None]
    return Generation(particles, np.full(1000, 0.001), simulations, 0, np.zeros(1000), 1.0)


@pytest.mark.parametrize(
    ("history", "settled"),
    [
        ([(0.5, 4000), (0.3, 6000)], False),
        ([(0.5, 4000), (0.5, 6000)], True),
        ([(0.5, 4000), (0.4, 90_000)], True),
        ([(0.5, 50_000)], False),
        ([(0.5, 200_000)], True),
    ],
)
def test_a_run_has_settled_once_narrowing_is_dear(history, settled):
    generations = [generation(*each) for each in history]
    spent = sum(each.simulations for each in generations)
    assert diagnostics.has_settled(generations, [GRID], spent) is settled


def test_an_unsettled_run_blames_neither_the_data_nor_the_model():
    wide = diagnostics.estimate(GRID, np.ones_like(GRID), GRID, settled=False)
    outside = diagnostics.predictive_band(2, GRID, settled=False)
    assert (wide["identified"], wide["verdict"]) == (False, "undecided")
    assert (outside["inside"], outside["verdict"]) == (False, "undecided")
    assert not [*findings.on_parameters({"x": wide}, {}), *findings.on_fit({"std": outside})]


@pytest.mark.parametrize(
    ("error", "verdict"), [(0.2, "matched"), (0.01, "vague"), (None, "matched")]
)
def test_a_fact_inside_a_very_wide_band_is_vague(error, verdict):
    band = diagnostics.predictive_band(0.5, GRID, error)
    assert (band["inside"], band["verdict"]) == (True, verdict)
    assert bool(list(findings.on_fit({"std": band}))) == (verdict == "vague")


@pytest.mark.parametrize(
    ("prior", "widen"), [("0.0:1.5", False), ("beta(2, 8)", False), ("log:2.0:400.0", True)]
)
def test_a_prior_is_not_widened_past_a_limit(prior, widen):
    pressing = diagnostics.estimate(GRID, stats.expon(0, 0.01).pdf(GRID), GRID)
    (finding,) = findings.on_parameters({"x": pressing}, {"x": prior})
    assert ("Widen it with --prior x=log:LOW:HIGH" in finding) == ("Widen" in finding) == widen
