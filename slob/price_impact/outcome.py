"""Turns the workers' answers into the records that a result stores."""

import numpy as np

from slob.arrays import Floats, Mask
from slob.price_impact.averaging import TARGET_NOISE
from slob.price_impact.laws import no_cancellation_limit, settling_bars, square_root_law
from slob.price_impact.limits import MAX_SPEED, haste_discounts, high_speeds
from slob.price_impact.records import (
    Cautions,
    ImpactCurve,
    ImpactOutcome,
    OrderImpacts,
)
from slob.price_impact.refinement import TARGET_ERROR
from slob.price_impact.snapshots import book_under_order
from slob.price_impact.study import ImpactStudy
from slob.price_impact.task import DrawImpacts

# Haste is reported once it takes about this fraction off an order's cost.
NOTABLE_DISCOUNT = 0.03


def collect_outcome(study: ImpactStudy, answers: DrawImpacts) -> ImpactOutcome:
    """Make the records from the answers to all of the study's draws, in the draws' order."""
    volatility = study.derived["volatility"][:, None]
    rule = square_root_law(volatility, study.participation, study.order.bars)
    orders = _requested_orders(study, answers, rule)
    return ImpactOutcome(
        times=study.order.times[study.order.stored_indices],
        traded=study.traded,
        orders=orders,
        curve=_curve(study, answers, rule),
        book=book_under_order(study, orders.peak),
        cautions=_cautions(study, orders),
    )


def _requested_orders(study: ImpactStudy, answers: DrawImpacts, rule: Floats) -> OrderImpacts:
    """Pick out the size that was simulated for each order. A sell is the mirror of a buy."""
    simulated, signs = study.request.columns, np.where(study.request.amounts < 0, -1.0, 1.0)
    return OrderImpacts(
        peak=answers.peak[:, simulated] * signs,
        permanent=answers.permanent[:, simulated] * signs,
        cost=answers.cost[:, simulated],
        noise=answers.noise[:, simulated],
        error=answers.error[:, simulated],
        dx=answers.dx[:, simulated],
        path=answers.path[:, simulated] * signs[:, None],
        size=study.sizes[:, simulated] * signs,
        share=study.participation[:, simulated] * signs,
        rule_of_thumb=rule[:, simulated] * signs,
    )


def _curve(study: ImpactStudy, answers: DrawImpacts, rule: Floats) -> ImpactCurve:
    # The double of a lone order may be too fast for the lattice, and would bend the exponent.
    kept, law = (study.request.magnitudes > 0) & (high_speeds(study) <= MAX_SPEED), None
    if study.order.is_steady:
        diffusion_length = np.sqrt(study.derived["diffusion"][:, None] * study.order.bars)
        law = (no_cancellation_limit(study.participation) * diffusion_length)[:, kept]
    return ImpactCurve(
        size=study.sizes[:, kept],
        share=study.participation[:, kept],
        peak=answers.peak[:, kept],
        permanent=answers.permanent[:, kept],
        rule_of_thumb=rule[:, kept],
        law=law,
    )


def _cautions(study: ImpactStudy, orders: OrderImpacts) -> Cautions:
    def fraction_of_draws(applies: Mask) -> Floats:
        return np.mean(applies & (orders.size != 0), axis=0)

    model, values, on_fixed_lattice = study.model, study.values, study.refined_model is None
    cells_moved = np.abs(orders.peak) / orders.dx
    columns, weights = study.request.columns, study.order.weights
    # A lattice loses about a quarter as much of the impact as the price sustains of its top speed.
    sustained = study.slow_impacts[:, columns] * np.abs(weights).max() / study.top_speed[:, None]
    outrun = (study.speeds[:, columns] > MAX_SPEED) | (sustained > 4 * NOTABLE_DISCOUNT)
    calm = model.volatility_on_lattice(values)[:, None] < 0.1 * orders.dx
    return Cautions(
        unconverged=fraction_of_draws(orders.error > TARGET_ERROR),
        noisy=fraction_of_draws(orders.noise > TARGET_NOISE),
        pinned=fraction_of_draws(on_fixed_lattice & calm & (cells_moved < 1)),
        outrun=fraction_of_draws(on_fixed_lattice & outrun),
        unsettled=fraction_of_draws((study.watched < settling_bars(values))[:, None]),
        discounted=fraction_of_draws(haste_discounts(study, orders) > NOTABLE_DISCOUNT),
    )
