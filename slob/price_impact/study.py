"""The plan of one `slob.impact`: the draws of the model's values, and the orders to run at each."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from slob import defaults
from slob.arrays import Floats, Values
from slob.errors import InputError, require_count
from slob.models.book import BookModel, ConvergentBookModel
from slob.models.values import each_path, one_path
from slob.price_impact.laws import no_cancellation_limit, settling_bars, slow_impact, traded_volume
from slob.price_impact.metaorder import Metaorder
from slob.price_impact.records import ImpactSettings
from slob.price_impact.refinement import halving_lattices
from slob.price_impact.request import OrderRequest
from slob.price_impact.schedule import MAX_BARS
from slob.price_impact.simulator import ImpactSimulator
from slob.price_impact.task import ImpactTask

MAX_SETTLING_BARS = 1000  # unless the user asks, the price is followed no longer than this
MAX_ANSWERS = 50_000  # draws times sizes
MAX_PARTICIPATION = 1e6


@dataclass(frozen=True)
class ImpactStudy:
    """Everything about an impact job that does not depend on its seed."""

    model: BookModel
    refined_model: ConvergentBookModel | None  # the model again, if its lattice is to be refined
    values: dict[str, Floats]  # every value of the model, with a number for each draw
    request: OrderRequest
    order: Metaorder
    watched: Floats  # for each draw, the bars that are simulated after the order ends
    length: float  # the bars in the calibration's data, or else in the model's default path

    @property
    def draws(self) -> int:
        """The number of draws."""
        return len(self.watched)

    @property
    def varied(self) -> dict[str, Floats]:
        """The values that differ between the draws."""
        return {name: each for name, each in self.values.items() if np.ptp(each) > 0}

    @cached_property
    def derived(self) -> dict[str, Floats]:
        """The model's derived values, with a number for each draw."""
        # A volatility may depend on the length of the path, and the draws' own T is a placeholder.
        return self.model.derived({**self.values, "T": self.length})

    @cached_property
    def traded(self) -> Floats:
        """For each draw, the volume that the resting book trades in a bar."""
        return traded_volume(self.derived["diffusion"], self.values)

    @cached_property
    def sizes(self) -> Floats:
        """The sizes to simulate, in the book's units, as (draws, sizes)."""
        return self.request.in_book_units(self.request.magnitudes, self.traded)

    @cached_property
    def participation(self) -> Floats:
        """Each of `sizes` over the volume that the book trades while the order lasts."""
        return self.sizes / (self.order.bars * self.traded[:, None])

    @cached_property
    def slow_impacts(self) -> Floats:
        """The permanent impact that each of `sizes` would have if it were traded slowly."""
        return self.sizes * slow_impact(self.derived["diffusion"], self.values)[:, None]

    @cached_property
    def top_speed(self) -> Floats:
        """For each draw, how far one cell in a step goes in a bar, on its finest lattice."""
        values = self.values
        if model := self.refined_model:
            lattices = (
                halving_lattices(model, one_path(values, draw), self.order, int(after))
                for draw, after in enumerate(self.watched)
            )
            values = {**values, "dx": np.array([each[-1].values["dx"] for each in lattices])}
        return values["dx"] * self.model.schemes(values).steps_per_bar

    @cached_property
    def speeds(self) -> Floats:
        """The move that each of `sizes` calls for in its busiest bar, over `top_speed`.

        The move is the larger of two: that of eating into a book which has had no time to refill,
        and that of sliding along a book which has.
        """
        busiest = np.abs(self.order.weights).max()
        eating = no_cancellation_limit(self.sizes * busiest / self.traded[:, None])
        eating *= np.sqrt(self.derived["diffusion"])[:, None]
        return np.maximum(eating, self.slow_impacts * busiest) / self.top_speed[:, None]

    def settings(self) -> ImpactSettings:
        """Describe the study as its result stores it."""
        return ImpactSettings(
            model=self.model.name,
            draws=self.draws,
            values={**one_path(self.values, 0), **self.varied},
            amounts=self.request.amounts,
            unit=self.request.unit,
            schedule=self.order.weights,
            after=self.order.after,
            refine=self.refined_model is not None,
        )

    def task(self, seed: int) -> ImpactTask:
        """Make the task that answers the draws, which are numbered from 0."""
        return ImpactTask(
            model=self.model,
            refined_model=self.refined_model,
            order=self.order,
            values=self.values,
            sizes=self.sizes,
            traded=self.traded,
            watched=self.watched,
            seed=seed,
        )


def count_posterior_draws(request: OrderRequest, draws: int | None) -> int:
    """Check the user's number of draws, and return how many to take from a posterior."""
    if draws is None:
        return defaults.IMPACT_DRAWS
    require_count("draws", draws, 2, MAX_ANSWERS // len(request.magnitudes))
    return int(draws)


def plan_study(
    model: BookModel,
    request: OrderRequest,
    given: Mapping[str, ArrayLike],
    posterior: Values,
    after: int | None,
    draws: int | None,
) -> ImpactStudy:
    """Choose the draws, and refuse any that cannot be simulated.

    Parameters
    ----------
    model, request
        The model, and the orders to send into its book.
    given
        The user's own values, which override all others. A dx among them prevents refinement.
    posterior
        A calibration's fixed values and `count_posterior_draws` draws of the rest. It may be empty.
    after
        The bars from the order's end to the reading of permanent impact. None waits until the price
        has settled.
    draws
        If no value varies, the number of times to repeat the simulation with fresh noise.
    """
    if after is not None:
        require_count("after", after, 0, MAX_BARS)
    repeats = defaults.IMPACT_REPEATS if draws is None else count_posterior_draws(request, draws)
    if np.any(given.get("L", 0)) or np.any(given.get("M", 0)):  # walls serve only to set dx
        given = {**given, "dx": model.complete({**given, "T": 1})["dx"]}
    refined = model if isinstance(model, ConvergentBookModel) and "dx" not in given else None
    steady_bars = Metaorder(request.weights, 0).steady_bars

    chosen = {**posterior, **given, "L": 0, "M": 0, "T": 1}
    complete = model.complete(_with_fine_dx(refined, chosen, steady_bars) if refined else chosen)
    values = each_path(complete, max(np.size(each) for each in complete.values()))
    watched = _watched_bars(values, after, is_refined=refined is not None)
    order = Metaorder(request.weights, int(watched.max() if after is None else after))
    model.validate({**values, "T": order.bars + watched.max()})
    if refined:
        model.validate({**values, "dx": refined.coarsest_dx(values, steady_bars), "T": 1})

    length = float(posterior.get("T", model.defaults["T"]))
    study = ImpactStudy(model, refined, values, request, order, watched, length)
    if np.max(study.participation) > MAX_PARTICIPATION:
        raise InputError(
            f"An order is over {MAX_PARTICIPATION:,.0f} times the volume that the book trades "
            "meanwhile. Sizes are in the book's own units. For what real shares cost, use "
            "`slob cost`."
        )
    if study.varied:
        return study
    # With one set of values, the draws differ only in their noise.
    only = one_path(values, 0)
    count = repeats if ImpactSimulator(model, only, order, 0).noisy else 1
    return replace(study, values=each_path(only, count), watched=np.full(count, watched[0]))


def _with_fine_dx(
    model: ConvergentBookModel, given: Mapping[str, ArrayLike], steady_bars: float
) -> Mapping[str, ArrayLike]:
    """Set dx to that of the third lattice, the finest one that refinement is sure to use."""
    # If this fails, the model's own checks will name the value at fault.
    with suppress(TypeError, ValueError, FloatingPointError), np.errstate(all="raise"):
        known = {name: np.asarray(x, float) for name, x in {**model.defaults, **given}.items()}
        dx = model.coarsest_dx(known, steady_bars) / 4
        if np.isfinite(dx).all():
            return {**given, "dx": dx}
    return given


def _watched_bars(values: Values, after: int | None, is_refined: bool) -> Floats:
    """Choose how many bars each draw is simulated for after the order ends."""
    settled = settling_bars(values)
    if after is None:
        return np.minimum(settled, MAX_SETTLING_BARS)
    # A settled price stays put in the equation, but may go on creeping on a fixed lattice.
    return np.minimum(after, settled) if is_refined else np.full_like(settled, after)
