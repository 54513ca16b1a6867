"""The price of a linear latent book with no cancellation, under any schedule.

Time is in units of the order's duration T, price in units of √(D·T), and a rate of trading in units
of J. What is traded diffuses away from where it traded, so the price y obeys

    y(t) = ∫ rate(s) · exp(-(y(t) - y(s))² / (4(t - s))) / √(4π(t - s)) ds

(Donier, Bonart, Mastromatteo and Bouchaud, 2015). The price is taken to be straight within each
step, which makes the step's integral exact. There is no lattice, and so no top speed.
"""

import math
from dataclasses import dataclass

import numpy as np

from slob.arrays import Floats, Integers

STEPS = 64  # shared between the stretches of a schedule, of which each also has one at least
STEPS_AFTER_A_TURN = 12  # the price crosses the emptied part of the book when the side changes
STEPS_AFTER_A_JUMP = 3  # where the rate more than doubles or halves
TOLERANCE = 1e-4  # on a step's price, as a share of the price's scale; Newton's method squares it
MOST_ITERATIONS = 200
LEAST_SPEED = 1e-6  # the integral divides by the speed, and no longer depends on one below this


@dataclass(frozen=True)
class Steps:
    """A schedule as steps of time, within each of which it trades at a steady rate."""

    times: Floats  # (steps + 1,), from 0 to 1
    rates: Floats  # (steps,), whose absolute values integrate to 1


@dataclass(frozen=True)
class Response:
    """What some orders do to the price."""

    peak: Floats  # the furthest that the price goes from its start, either way
    paid: Floats  # the cost of a unit of the gross volume, against the starting price


def steps_of(weights: Floats, fineness: int = 1) -> Steps:
    """Cut a schedule into steps, which are shortest just after its rate changes.

    `weights` has the part of the order that trades in each equal slice of time.
    """
    changes = ~np.isclose(weights[1:], weights[:-1], rtol=1e-9, atol=0)
    edges = np.flatnonzero(np.concatenate([[True], changes, [True]]))
    rates, lengths = weights[edges[:-1]] * len(weights), np.diff(edges) / len(weights)
    counts = fineness * _count_steps(rates, lengths)
    stretch = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(stretch)) - (np.cumsum(counts) - counts)[stretch]
    # The price answers a change of rate as the square root of time.
    starts = edges[stretch] / len(weights) + lengths[stretch] * (place / counts[stretch]) ** 2
    return Steps(np.append(starts, 1.0), rates[stretch])


def _count_steps(rates: Floats, lengths: Floats) -> Integers:
    """Give each stretch of steady trading, or each pause, its number of steps."""
    need = np.sqrt(np.abs(rates) * lengths)
    counts = np.maximum(np.ceil(STEPS * need / need.sum()), 1).astype(np.int64)
    before = np.append(0, rates[:-1])
    jumps = np.abs(rates - before) > np.maximum(np.abs(rates), np.abs(before)) / 2
    counts[jumps] = np.maximum(counts[jumps], STEPS_AFTER_A_JUMP)
    trades = np.flatnonzero(rates)
    turns = trades[1:][np.diff(np.sign(rates[trades])) != 0]
    counts[turns] = np.maximum(counts[turns], STEPS_AFTER_A_TURN)
    return counts


def respond(weights: Floats, participations: Floats) -> Response:
    """Give the response to a schedule at each participation, which is its gross volume over J·T.

    A fast order's error is proportional to the length of a step, so two lengths cancel most of it.
    """
    coarse, fine = (
        response_to(steps.times, np.outer(participations, steps.rates))
        for steps in (steps_of(weights), steps_of(weights, 2))
    )
    return Response(2 * fine.peak - coarse.peak, 2 * fine.paid - coarse.paid)


def response_to(times: Floats, rates: Floats) -> Response:
    """Give the response to each row of rates, which has a rate for each step between the times."""
    prices = np.zeros((len(rates), len(times)))
    for step in range(1, len(times)):
        prices[:, step] = _next_price(times[: step + 1], prices[:, :step], rates[:, :step])
    volumes = rates * np.diff(times)
    paid = (volumes * (prices[:, 1:] + prices[:, :-1]) / 2).sum(axis=1)
    return Response(np.abs(prices).max(axis=1), paid / np.abs(volumes).sum(axis=1))


def _next_price(times: Floats, past: Floats, rates: Floats) -> Floats:
    """Find the price at which the book's density is zero at the last of the times.

    Newton's method is kept within a bracket, because an emptied book is nearly flat.
    """
    from scipy.special import erf

    root_ages = np.sqrt(times[-1] - times[:-1])
    speeds = _at_least(np.diff(past) / np.diff(times[:-1]), LEAST_SPEED)
    last, root_step = past[:, -1], root_ages[-1]
    # No price is further out than it would be in a book whose price had never moved.
    reach = (np.abs(rates) * -np.diff(root_ages, append=0)).sum(axis=1) / math.sqrt(math.pi)
    low, high, price = -reach, reach, np.clip(last, -reach, reach)
    allowed = TOLERANCE * np.minimum(reach, np.sqrt(reach * root_ages[0]))
    open_rows, moved = np.flatnonzero(reach), high - low
    for _ in range(MOST_ITERATIONS):
        if not len(rows := open_rows):
            return price
        y = price[rows]
        added, slope = _left_by(y[:, None] - past[rows], speeds[rows], root_ages)
        # The newest step ends at the price that is sought.
        u = _at_least((y - last[rows]) / (2 * root_step), LEAST_SPEED)
        own = erf(u) / (2 * u)
        own_slope = (np.exp(-u * u) / math.sqrt(math.pi) - own) / (2 * u)
        density = (added * rates[rows, :-1]).sum(axis=1) + rates[rows, -1] * root_step * own - y
        gradient = (slope * rates[rows, :-1]).sum(axis=1) + rates[rows, -1] * own_slope - 1
        low[rows] = np.where(density > 0, y, low[rows])
        high[rows] = np.where(density > 0, high[rows], y)
        newton = y - density / np.minimum(gradient, -LEAST_SPEED)
        inside = (low[rows] <= newton) & (newton <= high[rows])
        closing = inside & (np.abs(newton - y) <= moved[rows] / 2)
        price[rows] = np.where(closing, newton, (low[rows] + high[rows]) / 2)
        moved[rows] = np.abs(price[rows] - y)
        open_rows = rows[moved[rows] > allowed[rows]]
    raise ArithmeticError("The price of the linear book was not found.")


def _left_by(distances: Floats, speeds: Floats, root_ages: Floats) -> tuple[Floats, Floats]:
    """Give the density, and its slope, that a unit rate in each past step leaves at a price.

    `distances` and `root_ages` run from each end of those steps to that price and its time.
    """
    from scipy.special import erf, erfcx

    p = distances / (2 * root_ages)
    bell = np.exp(-p * p)
    old, new = speeds * root_ages[:-1] - p[:, :-1], speeds * root_ages[1:] - p[:, 1:]
    old_sign, new_sign = np.copysign(1, old), np.copysign(1, new)
    # This is exp(q² - p²)·erf(q) between the step's ends, written so that it cannot overflow.
    mirrored = (
        (old_sign - new_sign) * np.exp(np.minimum(new * new - p[:, 1:] ** 2, 0))
        - old_sign * bell[:, :-1] * erfcx(np.abs(old))
        + new_sign * bell[:, 1:] * erfcx(np.abs(new))
    )
    return (mirrored - np.diff(erf(p))) / (2 * speeds), -mirrored / 2


def _at_least(values: Floats, least: float) -> Floats:
    return np.where(np.abs(values) < least, least, values)
