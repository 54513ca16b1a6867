"""The error of `slob.simulate` against `slob.trace`, over the priors and far outside them.

A path's error is the root mean square error of its bar-to-bar changes, over their standard
deviation. Exits with status 1 if 1% of prior draws are over 1e-3, or any path is over 1e-2.
"""

import argparse

import numpy as np

import slob
from slob.models.builtin import BUILT_IN

MODELS = ("lob", "slob", "svlob")

# Each case replaces part of the prior: a number is fixed, and a pair is log-uniform.
FAR_OUTSIDE = {
    "calm": {"sigma": (1e-4, 0.1)},
    "wild": {"sigma": (3, 300)},
    "slow cancelling": {"nu": (1e-3, 0.05), "T": 600},
    "fast cancelling": {"nu": (0.9, 1.4), "D": (0.5, 0.7)},
    "flat source": {"mu": (1e-3, 0.1)},
    "steep source": {"mu": (3, 50)},
    "fast diffusion": {"D": (3, 50), "T": 300},
    "steps longer than bars": {"D": (0.01, 0.1), "nu": (0.002, 0.025)},
    "frequent resets": {"alpha": (0.05, 20), "T": 600},
    "fine lattice": {"dx": 0.125, "T": 200},
    "coarse lattice": {"dx": 1.0, "D": (1.4, 3)},
    "short": {"T": 30},
    "long": {"T": 100_000},
}


def errors(model: str, draws: int, seed: int, case: dict) -> np.ndarray:
    rng = np.random.default_rng(seed)
    priors = BUILT_IN[model].priors({})
    priors |= {name: slob.LogUniform(*x) for name, x in case.items() if isinstance(x, tuple)}
    drawn = {name: prior.quantile(rng.random(draws)) for name, prior in priors.items()}
    fixed = {name: x for name, x in case.items() if name not in drawn}
    batch = slob.simulate(model, draws, seed=seed, threads=1, **drawn, **fixed)
    found = np.empty(draws)
    for i, prices in enumerate(batch.prices):
        values = {name: column[i] for name, column in drawn.items()}
        exact = slob.trace(model, seed=seed, path=i, density=False, **values, **fixed).prices
        found[i] = np.sqrt(np.mean(np.diff(prices - exact) ** 2)) / np.diff(exact).std()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=2000, help="from each prior")
    parser.add_argument("--outside", type=int, default=100, help="draws for each case outside it")
    parser.add_argument("--seed", type=int, default=2024)
    options = parser.parse_args()

    passed = True
    print("| Model | Values | Draws | Median | 99% | Worst |\n|---|---|---|---|---|---|")
    for model in MODELS:
        for label, case in {"prior": {}, **FAR_OUTSIDE}.items():
            if case.keys() - BUILT_IN[model].defaults.keys():
                continue
            draws = options.outside // (5 if label == "long" else 1) if case else options.draws
            found = errors(model, max(draws, 1), options.seed, case)
            median, most, worst = np.percentile(found, [50, 99, 100])
            passed &= worst <= 1e-2 and (bool(case) or most <= 1e-3)
            figures = f"{len(found)} | {median:.1e} | {most:.1e} | {worst:.1e}"
            print(f"| `{model}` | {label} | {figures} |", flush=True)
    raise SystemExit(0 if passed else "The error is over its limit.")


if __name__ == "__main__":
    main()
