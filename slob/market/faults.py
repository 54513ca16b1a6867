"""Tells rows that are not data (repeated headers, remarks, totals) from damaged ones."""

import re
from typing import Any

import numpy as np

from slob.arrays import Integers, Mask
from slob.market.columns import Roles
from slob.market.rows import PRICE_ROLES
from slob.market.table import Table
from slob.market.units import NO_TIME

FOOTER_ROWS = 5


def unreadable_rows(
    table: Table, roles: Roles, data: dict[str, Any], unpriced: Mask, groups: list[Integers | slice]
) -> tuple[Mask, list[str | None]]:
    """The rows to leave out; and for each group of rows, a message on its first damaged one."""
    bad_prices = {role: np.isinf(data[role]) for role in PRICE_ROLES if role in data}
    bad_times = {role: data[role] == NO_TIME for role in ("date", "time") if role in data}
    wordy = np.logical_or.reduce(list(bad_prices.values()))
    untimed = np.logical_or.reduce(list(bad_times.values()) or [np.zeros_like(wordy)])
    damaged = (wordy ^ untimed) & ~unpriced
    if not damaged.any():
        return wordy | untimed, [None] * len(groups)

    good, numbers = np.flatnonzero(~(wordy | untimed | unpriced)), np.arange(len(wordy))
    foot = good[-1] if len(good) and damaged[good[-1] :].sum() <= FOOTER_ROWS else len(wordy)
    suspects = [numbers[group][damaged[group]][: FOOTER_ROWS + 1] for group in groups]
    texts = table.cells(data["line"][np.concatenate(suspects)], sorted(set(roles.values())))

    def complaint(row: int) -> str | None:
        role = next(role for role, bad in (bad_prices | bad_times).items() if bad[row])
        text = texts[data["line"][row], roles[role]]
        if row > foot and not (wordy[row] and bad_times) and not re.search(r"\d", text):
            return None
        what, option = ("number", "--decimal") if wordy[row] else (role, "--day-first")
        return (
            f"{table.place} {data['line'][row]}: {text[:80]!r} in {table.label(roles[role])} is "
            f"not a {what}. Correct it; or, if the column is misread, give {option} or "
            f"--{'time' if role == 'date' else role}."
        )

    return wordy | untimed, [next(filter(None, map(complaint, rows)), None) for rows in suspects]
