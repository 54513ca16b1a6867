import numpy as np
import pytest
from scipy.integrate import quad

import slob
from slob.price_impact import laws, refinement

# Each of these has a diffusion of 2/3, and no noise.
STILL = {
    "lob": {"sigma": 0},
    "slob": {"sigma": 0, "alpha": 0},
    "svlob": {"D": 2 / 3, "alpha": 0},
}
SHARES, CONSTANTS = [0.3, 3, 10], [0.16909, 1.56089, 3.86189]


def impact(*arguments, **options):
    return slob.impact(*arguments, **{"seed": 1, "quiet": True, "threads": 1, **options})


def means(result, figure):
    return np.array([order[figure]["mean"] for order in result.orders])


def slow_order(size, diffusion, nu, mu):
    """Q / ∫ exp(-|y|/length)·|φ₀′(y)| dy, with the two exponentials convolved by hand."""
    length = np.sqrt(diffusion / nu)
    weight = quad(
        lambda y: (length + y) * np.exp(-y / length) * mu / np.cosh(mu * y) ** 2, 0, 30 / mu
    )
    return size * np.sqrt(diffusion * nu) / weight[0]


@pytest.mark.parametrize("model", STILL)
def test_permanent_impact_is_within_5_percent_of_the_formula(model):
    assert slow_order(0.5, 2 / 3, 0.5, 1) == pytest.approx(0.2905, abs=1e-4)
    result = impact(model, size=0.5, bars=20, dx=0.125, **STILL[model])
    assert means(result, "permanent") == pytest.approx(0.2905, rel=0.05)


@pytest.mark.parametrize("model", STILL)
def test_the_square_root_laws_constants_are_within_2_percent(model):
    result = impact(model, share=SHARES, bars=10, after=0, dx=0.125, nu=1e-4, **STILL[model])
    assert means(result, "peak") / np.sqrt(20 / 3) == pytest.approx(CONSTANTS, rel=0.02)


@pytest.mark.parametrize(
    ("D", "nu", "mu"), [(2 / 3, 0.5, 1), (0.8, 0.1, 5.5), (0.2, 0.9, 0.3), (1, 0.5, 30)]
)
def test_refinement_reaches_the_formula_however_small_the_order(D, nu, mu):
    sizes = np.array([1e-9, 1e-3, 0.1])
    result = impact("svlob", size=sizes, bars=20, D=D, nu=nu, mu=mu, alpha=0)
    assert means(result, "permanent") == pytest.approx(slow_order(sizes, D, nu, mu), rel=0.01)


@pytest.mark.parametrize(("D", "nu", "mu"), [(2 / 3, 0.5, 1), (0.8, 0.1, 5.5), (0.2, 0.9, 0.03)])
def test_the_closed_form_of_a_slow_order_is_the_integral(D, nu, mu):
    found = laws.slow_impact(D, {"nu": nu, "mu": mu, "lam": 2})
    assert found == pytest.approx(slow_order(0.5, D, nu, mu))


def test_refinement_reaches_the_square_root_law_and_its_cost_of_two_thirds():
    # The equation nears the law only as √(nu·bars): at nu = 1e-4 it is still 2% above it.
    result = impact("svlob", share=SHARES, bars=10, after=0, nu=1e-6, **STILL["svlob"])
    peaks = means(result, "peak")
    assert peaks / np.sqrt(20 / 3) == pytest.approx(CONSTANTS, rel=0.01)
    assert means(result, "cost") == pytest.approx(2 / 3 * peaks, rel=0.01)
    slope = np.polyfit(np.log(SHARES), np.log(CONSTANTS), 1)[0]
    assert result.exponent["mean"] == pytest.approx(slope, abs=0.01)


def test_a_limit_on_refinement_is_reported(monkeypatch):
    options = {"share": [0.1, 10], "bars": 5, "alpha": 0}
    monkeypatch.setattr(refinement, "MAX_UPDATES", 1)
    result = impact("svlob", **options)
    assert [order["lattice_error"] > 0.01 for order in result.orders] == [False, True]
    assert "could not be made fine enough" in result.findings()[0]


@pytest.mark.parametrize("model", STILL)
@pytest.mark.parametrize("noisy", [False, True])
def test_a_sell_mirrors_a_buy_and_nothing_does_nothing(model, noisy):
    options = {"bars": 5, "draws": 2, **({} if noisy else STILL[model])}
    result = impact(model, size=[2, -2, 0], **options)
    buy, sell, nothing = result.paths.transpose(1, 0, 2)
    assert buy[:, -1].min() > 0 and np.array_equal(sell, -buy) and not nothing.any()
    assert result.orders[2]["peak"] == {"mean": 0, "q05": 0, "q95": 0}
    assert result.orders[0]["cost"] == result.orders[1]["cost"]
    assert impact(model, size=2, side="sell", **options).orders == [result.orders[1]]


def test_a_tiny_order_is_not_lost_in_the_noise():
    result = impact("slob", share=[1e-4, 0.1], bars=10, draws=8)
    tiny, fair = means(result, "permanent")
    assert tiny / 1e-4 == pytest.approx(fair / 0.1, rel=0.02)


def test_a_lattice_that_pins_the_price_is_reported():
    pinned = impact("svlob", size=0.01, bars=60, dx=0.5, alpha=0)
    free = impact("svlob", size=0.01, bars=60, alpha=0)
    assert means(pinned, "permanent") < 0.7 * means(free, "permanent")
    assert "less than one cell" in pinned.findings()[0]
    assert "less than one cell" not in " ".join(free.findings())


def test_resets_make_temporary_impact_permanent():
    options = {"share": 0.2, "bars": 20, "draws": 8, "sigma": 0.05}
    never, often = (impact("svlob", alpha=alpha, **options) for alpha in (0, 2))
    assert means(often, "permanent") > 1.15 * means(never, "permanent")


def test_a_large_order_meets_no_wall():
    result = impact("lob", share=3, bars=1000, L=20, M=40, draws=2)
    assert means(result, "peak") > 200
    assert "top speed" in result.findings()[0]


def test_a_long_order_pictures_only_its_start():
    result = impact("lob", share=1, bars=10_000, sigma=0)
    book = result.outcome.book
    assert 0 < book.times[-1] < 10_000 and len(result.times) < 500
    so_far = np.interp(book.times, result.times, result.paths[0, 0])
    np.testing.assert_allclose(book.prices, so_far, rtol=1e-3)


def test_after_is_when_permanent_is_read():
    options = {"size": 3, "bars": 2, "dx": 0.125, **STILL["lob"]}
    settled, early, at_once = (impact("lob", after=after, **options) for after in (None, 1, 0))
    later = np.interp(3, settled.times, settled.paths[0, 0])
    assert means(early, "permanent") == pytest.approx(later, rel=0.002)
    assert means(at_once, "permanent") == means(at_once, "peak") > later
    long = impact("lob", after=40, **options)
    assert means(settled, "permanent") == pytest.approx(means(long, "permanent"), rel=0.01)


def test_shares_need_no_lam_and_scale_with_the_currency():
    options = {"bars": 10, "alpha": 0}
    by_share = impact("svlob", share=0.05, **options)
    scaled = impact("svlob", share=0.05, lam=7, D=100**2, mu=0.01, **options)
    assert scaled.draws["size"] == pytest.approx(700 * by_share.draws["size"])
    assert means(scaled, "cost") == pytest.approx(100 * means(by_share, "cost"), rel=1e-6)


def test_a_schedule_adds_up_its_parts_and_a_round_trip_costs_money():
    options = {"alpha": 0, "after": 0}
    whole, first, second = (
        impact("svlob", schedule=volumes, **options)
        for volumes in ([0.1, 0, -0.1, 0], [0.1, 0, 0, 0], [0, 0, -0.1, 0])
    )
    parts = first.paths + second.paths
    np.testing.assert_allclose(whole.paths[..., ::10], parts[..., ::10], atol=0.02 * parts.max())
    assert means(whole, "cost") > 0
    stretched = impact("svlob", schedule=[1, 1], bars=5, **options)
    np.testing.assert_allclose(stretched.paths, impact("svlob", size=2, bars=5, **options).paths)


def test_bands_span_the_draws_and_name_the_value_that_drives_them():
    rng = np.random.default_rng(1)
    D, nu = rng.uniform(0.3, 3, 40), rng.uniform(0.45, 0.55, 40)
    proxy = D * rng.uniform(0.9, 1.1, 40)  # follows D, but does nothing
    result = impact("svlob", share=0.01, bars=5, alpha=0, D=D, nu=nu, sigma=proxy)
    exact = [slow_order(*each, 1) for each in zip(result.draws["size"][:, 0], D, nu, strict=True)]
    (order,) = result.orders
    band = [order["permanent"][key] for key in ("q05", "q95")]
    assert band == pytest.approx(np.quantile(exact, [0.05, 0.95]), rel=0.01)
    assert order["drivers"]["D"] > 0.8 and order["drivers"]["sigma"] < 0.1
