"""`slob.cost`: what orders cost in a real market, with no calibration."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from slob.costs.belief import literature
from slob.costs.estimate import estimate
from slob.costs.market import measure_market
from slob.costs.orders import require_volume_in_shares
from slob.costs.response import steady_paid
from slob.jobs.commands import Command, FromMemory
from slob.jobs.cost_orders import plan_orders
from slob.jobs.job import Job
from slob.jobs.observation import read_series
from slob.jobs.options import JobOptions
from slob.jobs.public import public
from slob.market.options import Reading, reading_from
from slob.market.read import paths_in
from slob.options import chosen, take
from slob.parallel.collective import collective
from slob.results.cost import Cost, CostSettings
from slob.results.result import Observed
from slob.timeunits import MINUTE


@collective
@public(JobOptions, Reading)
def cost(
    data: object,
    *,
    size: ArrayLike | None = None,
    money: ArrayLike | None = None,
    share: ArrayLike | None = None,
    over: str | Iterable[str] | None = None,
    side: str = "buy",
    schedule: object = None,
    daily_volume: float | None = None,
    fills: object = None,
    **options: Any,
) -> Cost:
    """Say what orders cost in a market, by the square-root law and the data's own figures.

    Nothing is calibrated and nothing is random, so `seed` changes no figure.

    Parameters
    ----------
    data : path, list of paths, Series, DataFrame or Prices
        The market data, as for `read_prices`. It gives the price, the volatility, the volume and
        the spread.
    size : float or list, optional
        The size of each order, in shares or whatever else the data's volume counts.
    money : float or list, optional
        In place of `size`, the value of each order at the data's last price.
    share : float or list, optional
        In place of `size`, each order as a fraction of the volume traded while it runs.
    over : str or list, optional
        How long each order lasts in trading time, such as "10min", "1h" or "1d". Every size is
        costed over every duration.
    side : {"buy", "sell"}
        A negative amount also sells.
    schedule : path, DataFrame or list, optional
        The shares to trade in each equal slice of `over`, or else in each of the data's bars.
        `size`, `money` or `share` rescales it. Without one, an order trades at a steady rate.
    daily_volume : float, optional
        The shares that the market trades in a day, in place of the data's own volume.
    fills : path or DataFrame, optional
        Your own past orders in this market, which update the law's prefactor Y.
    {shared options}
    **options
        The keywords above, from `seed` on.

    Returns
    -------
    Cost
        Its `orders` give each order's peak and mean impact with bands, half the spread and the
        risk, in basis points and in money.

    Examples
    --------
    >>> import numpy as np, pandas as pd, slob
    >>> walk = 50 * np.exp(np.random.default_rng(1).normal(0, 1e-3, 390).cumsum())
    >>> prices = pd.Series(walk, pd.date_range("2024-01-02 09:30", periods=390, freq="min"))
    >>> (order,) = slob.cost(prices, share=0.05, over="1h", daily_volume=1e6).orders
    >>> round(order["impact_bp"]["mean"] / order["peak_bp"]["mean"], 2)
    0.67
    """
    job_options, reading = take(JobOptions, options), reading_from(options)
    prices = read_series(data, reading)
    # Longer bars than the data's own would only blur its figures. They still time a schedule.
    coarsened = reading.bar and (prices.bar or 0) > MINUTE
    finest = read_series(data, replace(reading, bar="1min")) if coarsened else prices
    market = measure_market(finest, daily_volume)
    if money is not None and daily_volume is None:
        require_volume_in_shares(market)
    amounts = {"size": size, "money": money, "share": share}
    orders, typed = plan_orders(amounts, over, side, schedule, market, prices.bar)
    belief, past = literature(), None
    if fills is not None:
        from slob.costs.fills import read_fills, update  # SciPy is slow to import

        own = read_fills(fills, market)
        belief = update(belief, own, market, partial(steady_paid, market))
        past = {"size": own.size, "days": own.days, "slippage": own.slippage}
        typed["fills"] = paths_in(fills) or FromMemory.FILLS
    typed |= {"daily_volume": daily_volume, **chosen(reading)}
    command = Command(Cost.KIND, paths_in(data) or [FromMemory.IN_RESULT], typed)
    settings = CostSettings(
        model="square-root law", daily_volume=daily_volume, fills=past, **vars(orders)
    )
    # There is no progress to show, and no seed worth drawing.
    job_options = replace(job_options, seed=job_options.seed or 0, quiet=True)
    with Job(job_options, [*prices.files, *paths_in(schedule), *paths_in(fills)]) as job:
        observed = Observed.of(prices)
        job.begin(command, settings, None, observed)
        if finished := job.finished_already(Cost):
            return finished
        result = Cost(
            stamp=job.stamp,
            settings=settings,
            market=market,
            estimate=estimate(orders, market, belief),
            data=observed,
            y_source=belief.source,
            fill_notes=list(belief.notes),
        )
        return job.finish(result)
