"""`slob.impact`: what orders do to the price, at given values or across a posterior."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from slob.files import PathLike
from slob.jobs.commands import Command
from slob.jobs.job import Job
from slob.jobs.net_flow import measure_net_flow
from slob.jobs.options import JobOptions
from slob.jobs.orders import calibration_used, order_options, unless_stored
from slob.jobs.public import public
from slob.jobs.sources import Origin
from slob.market.read import paths_in
from slob.models.builtin import BUILT_IN
from slob.models.flob.model import Flob
from slob.models.protocol import Model
from slob.models.registry import find_book_model
from slob.options import take
from slob.order_flow.net_flow import plan_net_flow
from slob.parallel.batch import Batch
from slob.parallel.collective import collective
from slob.parallel.steps import Answered, answer_all
from slob.price_impact import limits
from slob.price_impact.log_prices import in_price_units
from slob.price_impact.outcome import collect_outcome
from slob.price_impact.request import refuse_volume, request_orders
from slob.price_impact.study import count_posterior_draws, plan_study
from slob.price_impact.task import DrawImpacts
from slob.results.impact import Impact, ImpactSettings
from slob.results.net_flow import NetFlowImpact
from slob.results.run import Run


@collective
@public(JobOptions)
def impact(
    source: Run | PathLike | None = None,
    model: str | Model | None = None,
    *,
    size: ArrayLike | None = None,
    share: ArrayLike | None = None,
    bars: int | None = None,
    side: str = "buy",
    schedule: object = None,
    after: int | None = None,
    draws: int | None = None,
    fixed: Mapping[str, float] | None = None,
    **values: Any,
) -> Impact | NetFlowImpact:
    """Measure how far orders move the price in a book model.

    Impact is the price with the order less the price without it, under the same random numbers.
    It is an experiment on the model: `slob.cost` says what a real order costs.
    For a run of "flob" it is the move that has gone with such a net flow, on top of the observed
    flow, and is not the cost of one's own order.

    Parameters
    ----------
    source : Run, path or str, optional
        A finished calibration, whose posterior the parameters are drawn from; or a model's name.
    model : str or model, optional
        "lob", "slob" or "svlob". By default it is the model of `source`, or else "slob".
        "flob" needs a `source`.
    size : float or list, optional
        The size of each order, in the book's own units.
        For "flob" it is in the data's own units of volume.
    share : float or list, optional
        In place of `size`, each order as a fraction of the volume traded while it lasts.
    bars : int, optional
        How long each order lasts. It trades at a steady rate, unless there is a `schedule`.
    side : {"buy", "sell"}
        A negative size also sells.
    schedule : path, DataFrame or list, optional
        The volume to trade in each bar. `size` or `share` rescales it.
    after : int, optional
        The bars from the order's end to the reading of permanent impact. By default it is read
        once the price has settled.
    draws : int, optional
        The number of draws: by default 200 from a posterior, or else 32 of the noise alone.
    fixed : dict, optional
        Parameters and settings by name, which overrule the posterior's.
    {shared options}
    **values : float or array
        A shorter way to give `fixed`. An array gives a value for each draw.

    Returns
    -------
    Impact or NetFlowImpact
        Its `orders` give each order's peak and permanent impact, with bands. Unless the model is
        "flob", they also give its `cost`, the mean impact that it pays, in price units.

    Raises
    ------
    InputError
        If an order is too fast for the lattice, takes the price to zero, makes money from its own
        impact, or costs far less than it would if it were traded slowly.

    Examples
    --------
    >>> import slob
    >>> (order,) = slob.impact("svlob", share=0.05, bars=20, alpha=0, quiet=True).orders
    >>> 0 < order["permanent"]["mean"] <= order["peak"]["mean"]
    True
    """
    if model is None and isinstance(source, str) and source in BUILT_IN:
        source, model = None, source
    options, origin = take(JobOptions, values), Origin.of(source, model)
    run, given = origin.run, {**(fixed or {}), **values}
    if given.pop("volume", None) is not None:
        refuse_volume()
    request = request_orders(size, share, bars, side, unless_stored(schedule))
    count = count_posterior_draws(request, draws) if run else 0
    posterior = run.draw_values(count) if run else {}
    numbers = {name: value for name, value in given.items() if not np.ndim(value)}
    orders = order_options(request, size if share is None else share, bars, side, schedule)
    typed = {"model": origin.model.name, "set": numbers, **orders, "after": after, "draws": draws}
    command = Command(Impact.KIND, origin.arguments, typed)
    inputs = [*origin.files, *paths_in(schedule)]
    if run and isinstance(origin.model, Flob):
        planned = plan_net_flow(origin.model, request, given, posterior, after, count)
        return measure_net_flow(planned, run, command, options, inputs)

    study = plan_study(find_book_model(origin.model), request, given, posterior, after, draws)
    limits.require_within_top_speed(study)
    settings = ImpactSettings(**vars(study.settings()), model_code=origin.model.fingerprint or None)
    with Job(options, inputs) as job:
        state = job.begin(command, settings, Answered[DrawImpacts]())
        if finished := job.finished_already(Impact):
            return finished
        batch = Batch(study.task(job.seed).measure, range(study.draws))
        outcome = collect_outcome(study, answer_all(job, batch, state, "draws"))
        price = float(run.data.prices[-1] if run else study.values["p0"][0])
        in_the_book = outcome.orders
        if origin.model.moves_log_price(study.values):
            outcome = in_price_units(study, outcome, price)
        limits.require_positive_price(study, outcome.orders, price)
        limits.require_no_profit(study, outcome.orders)
        limits.require_no_reward_for_haste(study, in_the_book)
        result = Impact(
            stamp=job.stamp,
            settings=settings,
            units=dict(origin.model.units),
            outcome=outcome,
            price=price,
            has_market_costs=False,
            calibration=calibration_used(run, study) if run else None,
        )
        return job.finish(result)
