"""Measures the sampler for exact likelihoods, for the tables in docs/validation.md.

arma      sets it against statsmodels, and its evidence against a closed form
abc       measures how near ABC comes to the exact posterior of arma
seeds     calibrates flob to the first half of each file with two seeds, and compares the two
recover   simulates flob on a file's flow at the fitted values, and calibrates that path
"""

import argparse
import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import stats
from scipy.special import gammaln

import slob

BOOK = ["D", "nu", "J", "J_slow"]
SHAPE, SCALE = 3.0, 2e-4  # of the inverse gamma prior of the variance
PRIOR_WEIGHT = 0.01  # the prior of the mean is worth this many returns


def normal_density(returns, variance, shift):
    errors = returns - (shift * np.sqrt(variance / PRIOR_WEIGHT))[:, None]
    return stats.norm.logpdf(errors, scale=np.sqrt(variance)[:, None]).sum(axis=1)


@slob.model(
    log_likelihood=normal_density, variance=stats.invgamma(SHAPE, scale=SCALE), shift=stats.norm()
)
def normal(rng, T, variance, shift):
    noise = shift[:, None] / np.sqrt(PRIOR_WEIGHT) + rng.standard_normal((len(shift), T + 1))
    return np.exp((np.sqrt(variance)[:, None] * noise).cumsum(axis=1))


def normal_evidence(returns: np.ndarray) -> float:
    count, total = len(returns), returns.sum()
    squares = returns @ returns - total**2 / (count + PRIOR_WEIGHT)
    return (
        gammaln(SHAPE + count / 2)
        - gammaln(SHAPE)
        + SHAPE * np.log(SCALE)
        - (SHAPE + count / 2) * np.log(SCALE + squares / 2)
        + np.log(PRIOR_WEIGHT / (PRIOR_WEIGHT + count)) / 2
        - count / 2 * np.log(2 * np.pi)
    )


def white_noise_evidence(returns: np.ndarray, low: float, high: float) -> float:
    """Integrate arma with phi = theta = 0 over a uniform sigma, by the incomplete gamma."""
    count, half = len(returns), returns @ returns / 2
    shape = (count - 1) / 2
    inside = np.ptp(stats.gamma.cdf([half / high**2, half / low**2], shape))
    whole = gammaln(shape) - shape * np.log(half) - count / 2 * np.log(2 * np.pi)
    return whole + np.log(inside / 2 / (high - low))


def on_arma(options: argparse.Namespace) -> None:
    from statsmodels.tsa.arima.model import ARIMA

    prices = slob.simulate("arma", seed=1).prices[0]
    returns = np.diff(np.log(prices))
    run = slob.calibrate(prices, "arma", method="tempering", seed=1, quiet=True)
    fit = ARIMA(100 * returns, order=(1, 0, 1), trend="n").fit(cov_type="oim")  # in per cent
    sigma = np.sqrt(fit.params[2]) / 100
    errors = [*fit.bse[:2], sigma * fit.bse[2] / fit.params[2] / 2]
    for name, best, error in zip(run.names, [*fit.params[:2], sigma], errors, strict=True):
        found = run.parameters[name]
        print(f"| `{name}` | {found['mean']:.4g} ± {found['sd']:.3g} | {best:.4g} ± {error:.3g} |")
    white = {"model": "arma", "method": "tempering", "phi": 0, "theta": 0}
    for label, choices, exact in (
        ("white noise", white, white_noise_evidence(returns, 0.005, 0.1)),
        ("normal", {"model": normal}, normal_evidence(returns)),
    ):
        runs = [slob.calibrate(prices, seed=seed, quiet=True, **choices) for seed in range(1, 11)]
        gaps = np.array([run.log_evidence - exact for run in runs])
        stated = np.mean([run.log_evidence_error for run in runs])
        rms, worst = np.sqrt(np.mean(gaps**2)), np.abs(gaps).max()
        print(f"| {label} | {exact:.3f} | {stated:.3f} | {rms:.3f} | {worst:.3f} |")


def on_abc(options: argparse.Namespace) -> None:
    prices = slob.simulate("arma", seed=1).prices[0]
    exact = slob.calibrate(prices, "arma", method="tempering", seed=1, quiet=True).parameters
    for distance in ("learned", "bbwm", "madwe"):
        found = slob.calibrate(prices, "arma", distance=distance, seed=1, quiet=True).parameters
        cells = (
            f"{(found[n]['mean'] - x['mean']) / x['sd']:+.2f}, {found[n]['sd'] / x['sd']:.2f}"
            for n, x in exact.items()
        )
        print(f"| `{distance}` | {' | '.join(cells)} |", flush=True)


def calibrated(data: Path, seed: int, **choices: float) -> tuple[slob.Run, float]:
    began = time.process_time()
    run = slob.calibrate(data, "flob", seed=seed, quiet=True, **choices)
    return run, time.process_time() - began


def moments(run: slob.Run, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the means, variances and covariances on the priors' scales, with their errors."""
    offsets = coordinates(run) - centre[:, None]
    pairs = itertools.combinations_with_replacement(offsets, 2)
    terms = np.array([*offsets, *(first * second for first, second in pairs)])
    means = terms @ run.weights
    return means, np.sqrt((terms - means[:, None]) ** 2 @ run.weights**2)


def coordinates(run: slob.Run) -> np.ndarray:
    logged = {name for name, text in run.settings.priors.items() if text.startswith("log:")}
    return np.array([np.log(run.values[n]) if n in logged else run.values[n] for n in run.names])


def on_seeds(options: argparse.Namespace) -> None:
    for file in options.files:
        runs, seconds = zip(*(calibrated(file, seed, holdout=0.5) for seed in (1, 2)), strict=True)
        centre = coordinates(runs[0]) @ runs[0].weights
        (first, error), (second, other) = (moments(run, centre) for run in runs)
        gaps = (first - second) / np.hypot(error, other)
        cells = [
            f"{file.name} ({runs[0].settings.fixed['T']:,.0f})",
            *(f"{run.log_evidence:,.2f} ± {run.log_evidence_error:.2f}" for run in runs),
            f"{np.sqrt(np.mean(gaps**2)):.2f}, {np.abs(gaps).max():.1f}",
            ", ".join(f"{run.simulations:,}" for run in runs),
            ", ".join(f"{each:.0f}" for each in seconds),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def on_recover(options: argparse.Namespace) -> None:
    for file in options.files:
        fitted, _ = calibrated(file, 1, holdout=0.5, particles=200)
        medians = {name: fitted.parameters[name]["q50"] for name in fitted.names}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "path.h5")
            slob.simulate(source=fitted, paths=1, seed=1, out=path, quiet=True, **medians)
            run, seconds = calibrated(path, 1, particles=500)
        worth = f"an effective sample of {run.effective_sample_size:.0f}"
        print(f"{file.name}: {run.settings.fixed['T']:,.0f} returns, {worth} in {seconds:.0f} s")
        for name in BOOK:
            each = run.parameters[name]
            numbers = f"{medians[name]:.2g} | {each['q05']:.2g} to {each['q95']:.2g}"
            print(f"| `{name}` | {numbers} | {each['spread']:.0%} |", flush=True)


def main() -> None:
    parts = {"arma": on_arma, "abc": on_abc, "seeds": on_seeds, "recover": on_recover}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("files", nargs="*", type=Path, help="market data with signed flow")
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()
