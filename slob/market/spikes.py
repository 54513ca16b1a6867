"""Prices that leap far and come straight back: typing errors, wrong units and bad prints."""

import numpy as np

from slob.arrays import Floats, Integers, Mask

# A leap is far if it passes both limits of a pair: its size as a log return, and as a multiple
# of the usual move. The third figure is the share of it that may remain after the way back.
# The fourth is the most bars that it may last. Models with resets jump by a few hundred usual
# moves, and now and then jump back within a few bars.
LEAPS = ((2.2, 15, 0.1, 3), (0.6, 15, 0.1, 1), (0.05, 300, 0.03, 3))
LEAP_AT_AN_END = 1.6  # a factor of 5: the first and last rows have no way back to show
STAY = 15  # rows on each side that give the level there
NEIGHBOURS = 25  # moves on each side that give the usual size there


def find_spikes(prices: Floats, bars: Integers) -> Mask:
    """Which rows belong to a spike. `bars` numbers the bar that each row falls in."""
    spiked = np.zeros(len(prices), bool)
    ratios = prices[1:] / prices[:-1]
    if not len(ratios) or max(ratios.max(), 1 / ratios.min()) < np.exp(LEAPS[-1][0]):
        return spiked
    moved = np.flatnonzero(ratios != 1)
    moves, arrivals = np.log(ratios[moved]), moved + 1
    for least, multiple, remainder, longest in LEAPS:
        leaps = _leaps(np.abs(moves), least, multiple)
        rows, sizes = arrivals[leaps], moves[leaps]
        brief = bars[rows[1:] - 1] - bars[rows[:-1]] < longest
        cancel = np.abs(sizes[1:] + sizes[:-1]) < remainder * np.abs(sizes[1:])
        for leap in np.flatnonzero(brief & cancel):
            start, end = rows[leap : leap + 2]
            # In a storm a price may come back by chance, but it does not stay.
            shift = np.median(prices[end:][:STAY]) / np.median(prices[:start][-STAY:])
            is_way_back = spiked[start - 1]
            if abs(np.log(shift)) < abs(sizes[leap]) / 4 and not is_way_back:
                spiked[start:end] = True
        for row in rows[np.abs(sizes) > LEAP_AT_AN_END]:
            if row in (1, len(prices) - 1) and not spiked[row - 1 : row + 1].any():
                spiked[0 if row == 1 else row] = True
    return spiked


def _leaps(sizes: Floats, least: float, multiple: float) -> Integers:
    """The moves that are large beside both the whole series and their own neighbourhood."""
    large = np.flatnonzero(sizes > max(least, multiple * np.median(sizes)))
    around = large[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    usual = np.median(np.pad(sizes, NEIGHBOURS, "reflect")[around + NEIGHBOURS], axis=1)
    return large[sizes[large] > multiple * usual]
