"""Decides whether a series that could be read is also fit to calibrate a model to."""

import numpy as np

from slob.errors import InputError
from slob.market.bars.totals import REVERSED, signs_seem_reversed
from slob.series import Prices
from slob.words import spell

LEAST_NET_SHARE = 1e-3  # of the volume, which the bars' net flows exceed in any real market
ONE_SIDED_BARS = 40  # so many net flows of one sign, and none of the other, are no accident


def require_calibratable(prices: Prices, least_returns: int) -> None:
    """Raise an `InputError` if there is an `objection` to the series."""
    if message := objection(prices, least_returns):
        raise InputError(message)


def require_sound_flow(prices: Prices, model: str, fitted: int) -> None:
    """Refuse a series that lacks the signed volume which drives `model`, or has a wrong one.

    The first `fitted` returns are those that the model is to learn from.
    """
    if prices.flow is None or prices.volume is None:
        has = "no volume" if prices.volume is None else "a volume, but no signs"
        notes = "".join(f" Reading noted that {note.removesuffix('.')}." for note in prices.notes)
        raise InputError(
            f"{model} is driven by the order flow, which is each bar's buys less sells, and "
            f"{prices.source} has {has}.{notes} Files that have it are Binance's klines; Sierra "
            "Chart's and NinjaTrader's bars with the volume at the bid and the ask; trades with a "
            "side, as from Databento, Tardis or ccxt; LOBSTER's files; and trades with their "
            "quotes, as from TAQ. Give one of those, or name the column with --flow, --taker-side "
            "or --maker-side, or fit the prices alone with --model svlob."
        )
    flow, volume = (prices.by_return(each)[:fitted] for each in (prices.flow, prices.volume))
    if (net := np.abs(flow).sum()) < LEAST_NET_SHARE * volume.sum():
        size = f"only {spell(100 * net / volume.sum(), 2)}% of the volume" if net else "always zero"
        raise InputError(
            f"The net flow in the bars of {prices.source} that are fitted is {size}, so {model} "
            f"could learn nothing from it. The volume is signed by {prices.signs}. Either the "
            "trades have no signs there, or the volume is in other units than the flow, such as "
            "money. Choose the columns with --volume and --flow, or other bars with --start."
        )
    if np.count_nonzero(flow) >= ONE_SIDED_BARS and (flow.min() >= 0 or flow.max() <= 0):
        raise InputError(
            f"The flow in the bars of {prices.source} that are fitted is never "
            f"{'negative' if flow.max() > 0 else 'positive'}, so it cannot be buys less sells, and "
            f"a fit would mean nothing. The volume is signed by {prices.signs}. If that is only "
            "the volume bought, the flow is twice that, less the whole volume. Choose another "
            "column with --flow."
        )
    if signs_seem_reversed(prices):
        remedy = (
            "The file's own signs seem right, so leave out --signs reversed"
            if str(prices.signs).endswith(REVERSED)
            else "If that is sells less buys, or the resting order's side, read the file with "
            "--signs reversed (a column of sides can also be named with --maker-side)"
        )
        raise InputError(
            f"The signs in {prices.source} seem reversed: the price tends to fall when the flow is "
            f"positive. In {model} buying raises the price, so a fit would mean nothing. The "
            f"volume is signed by {prices.signs}. {remedy}."
        )


def objection(prices: Prices, least_returns: int) -> str | None:
    """Say why no model should be fitted to the series and what to do, or return None."""
    if prices.spikes and prices.spike_action == "refuse":
        others = len(prices.spikes) - 1
        return (
            f"{prices.spikes[0]} is a spike: the price leaps far and comes straight back"
            f"{f' (`slob inspect` lists {others:,} more)' if others else ''}. "
            "It is probably an error in the data, and would distort the estimates. Correct it, "
            "or give --spikes drop to leave it out, or --spikes keep if it is real."
        )
    if prices.jumps and prices.spike_action == "refuse":
        others = len(prices.jumps) - 1
        return (
            f"{prices.jumps[0]}. This lasting jump in a calm market"
            f"{f' (`slob inspect` lists {others:,} more)' if others else ''} is probably a split, "
            "a change of unit or a future's roll, and would distort the estimates. Use adjusted "
            "prices, or give --spikes drop to start a session there, or --spikes keep if it is "
            "real."
        )
    repeats = len(prices.returns) > 1 or "closed market" in prices.dropped_rows
    if repeats and not prices.changes.any():
        return (
            f"{prices.source}: the price is constant, so there is nothing to fit. "
            "Check the column with `slob inspect`, and choose another with --price."
        )
    if len(prices.returns) < least_returns:
        return (
            f"{prices.source}: too few returns. There are {len(prices.returns):,}, and the "
            f"summaries need at least {least_returns:,}. Give more data, or a shorter --bar."
        )
    if _has_no_memory(prices):
        return (
            f"{prices.source}: these values look like returns, not prices, because each is almost "
            "unrelated to the one before. Give prices, or choose their column with --price."
        )
    return None


def _has_no_memory(prices: Prices) -> bool:
    """Tell whether the values look like gross or absolute returns.

    Those are positive, as prices are, but each says almost nothing about the next.
    """
    levels, ranks = np.unique(prices.prices, return_inverse=True)
    if len(prices) < 50 or len(levels) < 25:  # a bounce between a few ticks has no memory either
        return False
    gross = abs(np.median(prices.prices) - 1) < 0.02
    absolute = np.median(np.abs(prices.returns)) > 0.5 and np.median(prices.prices) < 10
    return bool((gross or absolute) and np.corrcoef(ranks[1:], ranks[:-1])[0, 1] < 0.4)
