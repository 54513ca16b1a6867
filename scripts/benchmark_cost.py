"""Prints the figures that docs/impact.md gives for `slob cost`.

python scripts/benchmark_cost.py DATA [ROUND_TRIPS]

DATA is a market file with volume. Each round trip takes about a fifth of a second.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import slob
from slob.price_impact import linear_book
from slob.price_impact.laws import square_root_law

KNOWN = {0.3: 0.218, 3: 0.637, 10: 0.864, 50: 0.971, 300: 0.995}  # peak over Y·σ·√(Q/V), by s/c
TABLE = "--share 0.1% 1% 5% 10% 25% --over 1min 10min 1h 4h 1d"


def show(label, numbers, form):
    print(f"{label:64}", *(format(each, form) for each in np.ravel(numbers)), flush=True)


def time_command(label, *options):
    """Show the median of five runs of the command: its wall time, then its processor time."""
    command, times = [sys.executable, "-m", "slob", "cost", data, *TABLE.split(), *options], []
    for _ in range(5):
        began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
        times.append((time.perf_counter() - began, used))
    show(f"Seconds for 5 by 5, wall and processor: {label}", np.median(times, axis=0), ".2f")


def paid_with_finer_steps(weights, participations):
    """Repeat `respond` with steps a quarter as long."""
    steps = [linear_book.steps_of(weights, fineness) for fineness in (4, 8)]
    coarse, fine = (
        linear_book.response_to(each.times, np.outer(participations, each.rates)).paid
        for each in steps
    )
    return 2 * fine - coarse


data, trips = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 0
random, ratios = np.random.default_rng(1), np.array([*KNOWN])
known = np.array([*KNOWN.values()]) * np.sqrt(2 * ratios)
solved = linear_book.respond(np.ones(1), ratios)
show("The law's peak against the known answers", square_root_law(ratios) / known - 1, "+.2%")
show("The solver's peak against them", solved.peak / known - 1, "+.2%")
show("The solver's mean paid against 2/3 of them", solved.paid / known * 1.5 - 1, "+.2%")
for label, rows in [("one side", random.uniform(size=30)), ("both sides", random.normal(size=12))]:
    weights = rows / np.abs(rows).sum()
    errors = linear_book.respond(weights, ratios).paid / paid_with_finer_steps(weights, ratios) - 1
    show(f"A random schedule on {label}, against finer steps", errors, "+.2%")

time_command("steady")
with tempfile.TemporaryDirectory() as folder:
    for count in (13, 390):
        schedule = Path(folder, "schedule.csv")
        np.savetxt(schedule, random.uniform(1, 2, count), "%.3f", header="quantity", comments="")
        time_command(f"{count} rows", "--schedule", str(schedule))

prices, costs = slob.read_prices(data), []
for _ in range(trips):
    rows = random.normal(size=random.integers(2, 13))
    share, side = 10 ** random.uniform(-4, 0), random.choice(["buy", "sell"])
    result = slob.cost(prices, schedule=rows - rows.mean(), share=share, over="1h", side=side)
    costs.append(result.orders[0]["impact_bp"]["q05"] / result.orders[0]["peak_bp"]["q05"])
if trips:
    show(f"The least mean paid over the peak, of {trips:,} round trips", min(costs), ".3f")
