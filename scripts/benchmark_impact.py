"""Prints the figures of docs/impact-method.md, and times an impact curve for each given run.

python scripts/benchmark_impact.py [RUN.h5...]
"""

import sys
import time

import numpy as np

import slob

NOISELESS = {"lob": {"sigma": 0}, "svlob": {"D": 2 / 3, "alpha": 0}}  # both diffuse at 2/3
SPACINGS = ({"dx": 0.5}, {"dx": 0.25}, {"dx": 0.125}, {})
CONSTANTS = {0.3: 0.16909, 3: 1.56089, 10: 3.86189}  # A without cancellation, by participation


def means(figure, model, **options):
    """Return the mean of that figure, such as "peak", for each order."""
    result = slob.impact(model, seed=1, quiet=True, **options)
    return np.array([order[figure]["mean"] for order in result.orders])


def show(label, numbers, form=".4g"):
    print(f"{label:72}", *(format(each, form) for each in np.ravel(numbers)))


for model, noiseless in NOISELESS.items():
    spacings = SPACINGS if model == "svlob" else SPACINGS[:-1]
    found = [means("permanent", model, size=0.5, bars=20, **noiseless, **dx) for dx in spacings]
    show(f"{model}: slow order, by dx (formula 0.2905)", found)
for model, lattice in [
    ("lob", {"nu": 1e-4, "dx": 0.125}),
    ("svlob", {"nu": 1e-4, "dx": 0.125}),
    ("svlob", {"nu": 1e-4}),
    ("svlob", {"nu": 1e-6}),
]:
    peaks = means(
        "peak", model, share=[*CONSTANTS], bars=10, after=0, **NOISELESS[model], **lattice
    )
    errors = peaks / np.sqrt(10 * 2 / 3) / [*CONSTANTS.values()] - 1
    show(f"{model}: against the limit without cancellation, {lattice}", errors, "+.1%")
small = [means("permanent", "svlob", size=0.01, bars=60, alpha=0, **dx) for dx in SPACINGS]
show("svlob: a small order, by dx", small)
small = [means("permanent", "lob", size=0.01, bars=60, sigma=sigma) for sigma in (1.5, 0)]
show("lob: a small order, with noise and without", small)
reset = [means("permanent", "svlob", share=0.05, bars=60, alpha=alpha) for alpha in (0, 100, 10)]
show("svlob: 5% over 60 bars, at alpha 0, 100 and 10", reset)

for size, bars in (2, 1), (8, 5), (20, 10), (40, 20):  # each is near the top speed
    costs = [means("cost", "slob", size=size, bars=each, draws=4) for each in (bars, 100)]
    show(f"slob: the cost of {size} over {bars} bars, and over 100", costs, ".3g")
costs = [means("cost", "svlob", size=100, bars=bars, alpha=0, after=0) for bars in (1, 1000)]
show("svlob: the cost of 100 over 1 bar, and over 1,000", costs, ".3g")

for run in sys.argv[1:]:
    for top in (0.1, 1):
        began = time.perf_counter()
        result = slob.impact(run, share=np.geomspace(top / 100, top, 10), bars=60, quiet=True)
        label = f"{result.model}: seconds for 200 draws of 10 shares up to {top:.0%}"
        show(label, time.perf_counter() - began, ".1f")
