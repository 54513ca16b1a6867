"""A plain Numba port of baseline.py: what a user would write to make the scheme fast.

`python scripts/numba_port.py` checks it against baseline.py.
"""

import numpy as np
from numba import njit


@njit
def steady(x, price, drift, D, nu, mu, lam):
    dx = x[1] - x[0]
    side, skew = D / dx**2, drift / (2 * dx)
    below, above = np.full(len(x), side + skew), np.full(len(x), side - skew)
    above[0] = below[-1] = 2 * side
    diagonal, book = np.full(len(x), -2 * side - nu), -lam * np.tanh(mu * (price - x))
    for i in range(1, len(x)):
        factor = below[i] / diagonal[i - 1]
        diagonal[i] -= factor * above[i - 1]
        book[i] -= factor * book[i - 1]
    book[-1] /= diagonal[-1]
    for i in range(len(x) - 2, -1, -1):
        book[i] = (book[i] - above[i] * book[i + 1]) / diagonal[i]
    return book


@njit(fastmath=True)
def raw_prices(normals, waits, D, sigma, nu, mu, lam=1.0, M=400, L=200.0, p0=238.75):
    """The mid-price before the first step and after each; no waits means no resets."""
    x = np.linspace(p0 - L / 2, p0 + L / 2, M + 1)
    dx = L / M
    dt = dx**2 / (2 * D)
    resets = set(np.cumsum((waits / dt).astype(np.int64) + 1))
    book, spare = steady(x, p0, 0.0, D, nu, mu, lam), np.empty(M + 1)
    prices = np.full(len(normals) + 1, p0)
    for step in range(1, len(prices)):
        price, drift = prices[step - 1], min(max(sigma * normals[step - 1], -dx / dt), dx / dt)
        if step in resets:
            book = steady(x, price, drift, D, nu, mu, lam)
        else:
            e = np.exp(0.75 * drift * dx / D)
            stay = 1 / (e + 1 + 1 / e)
            right, left, keep = stay * e, stay / e, stay - nu * dt
            for i in range(M + 1):
                spare[i] = right * book[max(i - 1, 0)] + left * book[min(i + 1, M)] + keep * book[i]
                spare[i] += dt * lam * np.tanh(mu * (price - x[i]))
            book, spare = spare, book
        i = 1
        while i < M and book[i] > 0:
            i += 1
        prices[step] = x[i - 1] + dx * book[i - 1] / (book[i - 1] - book[i])
    return prices


if __name__ == "__main__":
    import baseline

    rng = np.random.default_rng(0)
    noise = rng.standard_normal(2000), rng.exponential(20, 40)
    values = {"D": 1.3, "sigma": 1.5, "nu": 0.4, "mu": 0.7}
    error = np.abs(raw_prices(*noise, **values) - baseline.raw_prices(*noise, **values)).max()
    assert error < 1e-9, error
    print(f"largest error {error:.1e}")
