"""The solver of the linear book, against answers that are found in other ways."""

import numpy as np
import pytest
from scipy.linalg import solve_banded

from slob.price_impact.laws import no_cancellation_limit
from slob.price_impact.linear_book import respond, response_to, steps_of


def test_a_steady_order_follows_the_square_root_law():
    participations = np.array([0.3, 3, 10, 50, 300])
    found = respond(np.ones(1), participations)
    assert found.peak[:3] == pytest.approx([0.16909, 1.56089, 3.86189], rel=1e-3)
    known = [0.218, 0.637, 0.864, 0.971, 0.995]
    assert found.peak / np.sqrt(2 * participations) == pytest.approx(known, rel=4e-3)
    assert found.paid / found.peak == pytest.approx(2 / 3, rel=2e-3)


def test_a_burst_is_a_short_steady_order():
    found = respond(np.array([0, 0, 1.0, 0]), np.array([1.0, 100]))
    peak = no_cancellation_limit(np.array([4.0, 400])) / 2
    assert found.peak == pytest.approx(peak, rel=3e-3)
    assert found.paid == pytest.approx(2 / 3 * peak, rel=3e-3)


def test_a_slow_schedule_follows_the_linear_propagator():
    weights, slow = np.array([0.4, 0, -0.1, 0.3, -0.2]), 1e-3
    jumps, times = np.diff(5 * weights, prepend=0), np.arange(6) / 5
    ages = np.maximum(times[:, None] - times[:-1], 0)
    integrals = slow * (2 / 3) * ages**1.5 @ jumps / np.sqrt(np.pi)
    paid = respond(weights, np.array([slow])).paid
    assert paid == pytest.approx(5 * weights @ np.diff(integrals), rel=2e-3)


def paid_on_a_grid(weights, participation, steps):
    """Solve the book's equation by finite differences, adding each trade at the zero."""
    x, dx = np.linspace(-8, 8, 8 * round(steps**0.5) + 1, retstep=True)
    added, paid, k = np.zeros_like(x), 0.0, 1 / steps / dx**2
    matrix = np.outer([-k, 1 + 2 * k, -k], np.ones_like(x))
    for volume in np.repeat(weights, steps // len(weights)) * len(weights) / steps:
        price = np.interp(0, x - added, x)
        added += participation * volume / dx * np.maximum(1 - np.abs(x - price) / dx, 0)
        added, paid = solve_banded((1, 1), matrix, added), paid + volume * price
    return paid


def test_a_schedule_that_turns_agrees_with_finite_differences():
    weights = np.array([0.4, 0.1, 0, -0.3, 0.2])
    paid = respond(weights, np.array([4.0])).paid
    # Four times the steps halve the grid's spacing. Three grids cancel two orders of its error.
    coarse, middle, fine = (paid_on_a_grid(weights, 4.0, steps) for steps in (225, 900, 3600))
    limit = (8 * fine - 6 * middle + coarse) / 3
    assert paid == pytest.approx(limit, rel=0.01)


def test_none_of_a_thousand_round_trips_makes_money():
    random, rows = np.random.default_rng(1), 6
    volumes = random.normal(size=(1000, rows)) * random.exponential(size=(1000, rows)) ** 2
    volumes -= volumes.mean(axis=1, keepdims=True)
    volumes *= 10 ** random.uniform(-2, 3, (1000, 1)) / np.abs(volumes).sum(axis=1, keepdims=True)
    times = steps_of(np.resize([1.0, -1.0], rows) / rows).times  # the steps suit a turn in any row
    rates = rows * volumes[:, ((times[1:] + times[:-1]) / 2 * rows).astype(int)]
    assert response_to(times, rates).paid.min() > 0
