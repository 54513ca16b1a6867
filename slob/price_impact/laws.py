"""Known formulas for a latent order book, which need no simulation.

J is the volume that the resting book trades in a bar. An order's participation is its volume in a
bar, divided by J.
"""

import math

import numpy as np

from slob.arrays import Floats, Values

SETTLING_LIFETIMES = 6.0  # an order in the book lives for 1/nu bars on average


def traded_volume(diffusion: Floats, values: Values) -> Floats:
    """Return J, which is the diffusion times the slope of the resting book at the price."""
    from scipy.special import digamma

    length = np.sqrt(diffusion / values["nu"])
    a = 1 / (values["mu"] * length)
    # The bracket is the integral of exp(-a·u)·sech²(u) over u > 0.
    return values["lam"] * length * (a * (digamma(a / 4 + 0.5) - digamma(a / 4)) / 2 - 1)


def slow_impact(diffusion: Floats, values: Values) -> Floats:
    """Return the permanent impact of each unit of a slow order."""
    from scipy.special import polygamma

    a = np.sqrt(values["nu"] / diffusion) / values["mu"]
    # This is the integral of (1 + a·u)·exp(-a·u)·sech²(u) over u > 0.
    depth = a**2 * (polygamma(1, a / 4) - polygamma(1, a / 4 + 0.5)) / 8 - 1
    return values["nu"] / (values["lam"] * depth)


def settling_bars(values: Values) -> Floats:
    """Return the bars after which what an order left in the book has nearly all been cancelled."""
    return np.ceil(SETTLING_LIFETIMES / np.asarray(values["nu"]))


def square_root_law(volatility: Floats, participation: Floats, bars: int) -> Floats:
    """Return the peak impact under the square-root law: volatility·√(size / volume in a bar)."""
    return volatility * np.sqrt(participation * bars)


def no_cancellation_limit(participation: Floats) -> Floats:
    """Return a steady order's impact over √(diffusion·time), in a book with no cancellation.

    This is the constant A of Donier, Bonart, Mastromatteo and Bouchaud (2015). Their equation gives
    the participation from A, so it is tabulated and inverted.
    """
    nodes, weights = np.polynomial.legendre.leggauss(200)
    w = (nodes + 1) / 2  # √(1 - u), which removes the integrand's pole
    a = np.geomspace(1e-3, 300, 1000)
    integral = np.exp(-(np.outer(a, w / (2 + 2 * np.sqrt(1 - w**2))) ** 2)) @ weights / 2
    tabulated = a * math.sqrt(math.pi) / integral
    # The law is linear below the table, and a square root above it.
    inside = np.clip(participation, tabulated[0], tabulated[-1])
    found = np.exp(np.interp(np.log(inside), np.log(tabulated), np.log(a)))
    return found * (participation / inside) ** np.where(participation < inside, 1, 0.5)
