"""`slob.inspect`: what the reader understood of some market data."""

from typing import Any

import numpy as np

from slob.arrays import Tree
from slob.market.fitness import objection
from slob.summary import facts
from slob.summary.returns import MIN_RETURNS
from slob.workflows.read_prices import read_prices


def inspect(data: Any, **options: Any) -> Tree:
    """Takes what `read_prices` takes. `refusal` is why `calibrate` would refuse, or None."""
    prices = read_prices(data, **options)
    found: Tree = dict.fromkeys(facts.NAMES)
    if len(prices.returns) >= MIN_RETURNS:
        values = facts.facts(prices.returns[None])[0].tolist()
        found |= {name: v for name, v in zip(facts.NAMES, values, strict=True) if np.isfinite(v)}
    described = prices.describe()
    found |= {name: described[name] for name in ("std", "kurtosis")}  # known for fewer returns
    return described | {"facts": found, "refusal": objection(prices, MIN_RETURNS)}
