"""Prints how often the 90% band of Y holds the truth, over tables of made-up fills.

python scripts/validate_fills.py [REPEATS]

Each table has 500 fills, and a crossover c drawn from its prior. The figures in brackets are those
of a plain update of the literature's log-normal.
"""

import sys
from dataclasses import replace

import numpy as np

from slob.costs.belief import CROSSOVER_WEIGHTS, literature
from slob.costs.fills import update
from slob.costs.market import STOCK_DAY, Market
from slob.costs.past_orders import Fills
from slob.costs.response import steady_paid
from slob.errors import InputError

COUNT, REPEATS = 500, int(sys.argv[1]) if sys.argv[1:] else 1000
MARKET = Market(50, 0.02, 1e6, STOCK_DAY, half_spread_bp=2.0)
# The ranges of the share of the volume and of the minutes, within which both are log-uniform.
DESIGNS = {
    "10% to 25%, 5min to 1h": ((0.1, 0.25), (5, 60)),
    "1% to 25%, 10min to 1d": ((0.01, 0.25), (10, 390)),
    "5%, 1h": ((0.05, 0.05), (60, 60)),
    "0.1% to 10%, 10min to 3d": ((0.001, 0.1), (10, 1170)),
    "0.1% to 1%, 1h to 1d": ((0.001, 0.01), (60, 390)),
}
PLAIN = replace(literature(), source="fills")  # `update` widens only the literature's belief


def trials(Y, size, days, rng):
    """Yield each made-up table's band from the update, and from the plain one."""
    unit = steady_paid(MARKET, size, days)
    for c in rng.choice(len(CROSSOVER_WEIGHTS), REPEATS, p=CROSSOVER_WEIGHTS):
        wandering = rng.normal(0, MARKET.daily_volatility * np.sqrt(days / 3))
        fills = Fills(size, days, Y * unit[:, c] + MARKET.half_spread_bp / 1e4 + wandering)
        try:
            beliefs = [update(b, fills, MARKET, lambda *_: unit) for b in (literature(), PLAIN)]
        except InputError:  # a refusal counts as a miss
            yield np.full((2, 2), np.nan)
        else:
            yield [belief.quantiles([0.05, 0.95]) for belief in beliefs]


rng = np.random.default_rng(1)
for name, ranges in DESIGNS.items():
    share, minutes = (np.exp(rng.uniform(*np.log(each), COUNT)) for each in ranges)
    days, line = minutes / 390, f"{name:26}"
    for Y in (0.2, 0.7, 1.5):
        low, high = np.array(list(trials(Y, MARKET.daily_volume * share * days, days, rng))).T
        held, plain = np.mean((low < Y) & (high > Y), axis=1)
        band = f"{np.nanmedian(low[0]):.2f}-{np.nanmedian(high[0]):.2f}"
        line += f" | Y = {Y}: {held:4.0%} ({plain:4.0%}), band {band}"
    print(line, flush=True)
