"""flob's books in plain Numba, as the baseline of benchmark_flow.py.

It is what a careful first version would be: one set of parameters at a time in double precision,
four tridiagonal solves for each trial of the price's speed, and Newton's method in a bracket with
the exact derivative. Its first guess and its steps allow for the flow's power law, so it needs few
trials, and it substitutes back only once a bar.
"""

import numba
import numpy as np

BANDS = 20
GAPS = 0.05 * 1.5 ** np.arange(BANDS)
WIDTHS = np.append(1.25 * GAPS[:-1], GAPS[-1])

compiled = numba.njit(fastmath=True, error_model="numpy")


@compiled
def eliminate(volumes, speed, exchange, retention, offsets, gains):
    """Reduce one side to density[j] = offsets[j] + gains[j] * density[j - 1], from the far end.

    Returns the volume that reaches the price, and its derivative by the speed.
    """
    passed, passed_slope, lost, lost_slope = 0.0, 0.0, -speed, -1.0
    for j in range(BANDS - 1, -1, -1):
        mean = np.sqrt(exchange[j] ** 2 + speed**2 / 4)
        mean_slope = speed / (4 * mean)
        inward, outward = mean + speed / 2, mean - speed / 2
        over_pivot = 1 / (WIDTHS[j] * retention + inward + lost)
        growth = (mean_slope + 0.5 + lost_slope) * over_pivot
        offset, gain = (volumes[j] + passed) * over_pivot, outward * over_pivot
        offset_slope = passed_slope * over_pivot - offset * growth
        offsets[j], gains[j] = offset, gain
        passed, passed_slope = inward * offset, (mean_slope + 0.5) * offset + inward * offset_slope
        lost, lost_slope = outward - inward * gain, mean_slope - 0.5 + inward * gain * growth
    return passed, passed_slope


@compiled
def substitute(volumes, deposits, offsets, gains):
    density = 0.0
    for j in range(BANDS):
        density = offsets[j] + gains[j] * density
        volumes[j] = WIDTHS[j] * density + deposits[j]


@compiled
def book_moves(flow, nu, mu, J, J_slow, tolerance):
    """Return the move in each bar, and the number of trials that they took in all."""
    exchange, deposits = np.empty((2, BANDS)), np.empty((2, BANDS))
    volumes, nus = np.empty((2, 2, BANDS)), (nu, 0.001)
    offsets, gains = np.empty_like(volumes), np.empty_like(volumes)
    for book, (diffusion, steepness, traded) in enumerate(((1.0, mu, J), (30.0, 0.01, J_slow))):
        exchange[book] = diffusion / GAPS
        source = WIDTHS * np.tanh(steepness * np.cumsum(GAPS))
        reaching = eliminate(source, 0.0, exchange[book], nus[book], offsets[0, 0], gains[0, 0])[0]
        deposits[book] = source * traded / reaching
        for side in range(2):
            rest = offsets[0, 0] * traded / reaching
            substitute(volumes[book, side], deposits[book], rest, gains[0, 0])

    moves, trials = np.empty(len(flow)), 0
    for bar, wanted in enumerate(flow):
        speed, still, low, high = 0.0, 0.0, -1e12, 1e12
        for trial in range(200):
            net = slope = 0.0
            for book in range(2):
                for side in range(2):
                    sign = 1 - 2 * side
                    reaching, growing = eliminate(
                        volumes[book, side],
                        sign * speed,
                        exchange[book],
                        1 + nus[book],
                        offsets[book, side],
                        gains[book, side],
                    )
                    net, slope = net + sign * reaching, slope + growing
            trials += 1
            step = (wanted - net) / slope
            if abs(step) <= tolerance * (abs(speed) + 0.2):
                break
            low, high = (speed, high) if net < wanted else (low, speed)
            if trial == 0:  # in a linear book the trade grows as speed * sqrt(speed² + 4 + 4 nu)
                still, speed = net, step * np.sqrt(2 / (1 + np.sqrt(1 + step**2 / (1 + nu))))
            else:  # Newton's step in the logs of the speed and of the trade
                speed *= abs((wanted - still) / (net - still)) ** ((net - still) / (speed * slope))
            if not low < speed < high:
                speed = np.sinh((np.arcsinh(low) + np.arcsinh(high)) / 2)
        moves[bar] = speed + step
        for book in range(2):
            for side in range(2):
                at = (book, side)
                substitute(volumes[at], deposits[book], offsets[at], gains[at])
    return moves, trials
