"""The engines' speed on one core, beside baseline.py and its Numba port.

Times are CPU time, the best of a few runs. The port needs the `benchmark` extra.
"""

import argparse
import runpy
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import baseline
import numba_port
import numpy as np

import slob
from slob.models.builtin import BUILT_IN
from slob.native import instruction_set

BARS, DRAWS = 2299, 4096
OBSERVED = np.random.default_rng(3).standard_t(4, BARS) * 1e-3
SIZES = [  # paths, and settings
    (1, {}),
    (100, {}),
    (512, {}),
    (DRAWS, {}),
    (100_000, {"T": 300}),
    (100, {"T": 100_000}),
    (512, {"dx": 0.25}),
    (512, {"dx": 0.125, "T": 300}),
    (100, {"mu": 10}),  # too steep for the batch engine
]


def seconds(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """The jobs take turns, so that a busy spell on the machine slows them all alike."""
    times = np.empty((repeats, len(jobs)))
    for repeat, job in np.ndindex(times.shape):
        start = time.process_time()
        jobs[job]()
        times[repeat, job] = time.process_time() - start
    return list(times.min(axis=0))


def prior_draws(model: str, count: int) -> dict[str, np.ndarray]:
    rng, priors = np.random.default_rng(1), BUILT_IN[model].priors({})
    return {name: prior.quantile(rng.random(count)) for name, prior in priors.items()}


def simulate(model: str, count: int, values: dict) -> np.ndarray:
    return slob.simulate(model, count, seed=1, threads=1, **values).prices


def simulate_and_summarise(model: str, values: dict) -> None:
    prices = simulate(model, DRAWS, values)
    with np.errstate(invalid="ignore"):  # a few paths fall below zero
        slob.summaries(np.diff(np.log(prices, out=prices)), OBSERVED, threads=1)


def build_sketch(folder: Path, scratch: str) -> Callable[[dict], None]:
    """The prototype kernel and its summaries, compiled for the instruction set in use."""
    bench = runpy.run_path(str(folder / "bench.py"))
    isa = {"portable": "SSE2", "avx2": "AVX2", "avx512": "AVX-512"}[instruction_set()]
    flags = f"{bench['FLOAT32']} {bench['ISAS'][isa][1]}"
    lanes, summaries = (
        bench["build"](scratch, name, (folder / f"{name}.pyx").read_text(), flags)
        for name in ("lanes", "summaries")
    )

    def run(values: dict) -> None:
        names = ("D", "sigma", "nu", "mu", "alpha")
        rows = np.column_stack([values.get(name, np.zeros(DRAWS)) for name in names])
        prices = np.empty((DRAWS, BARS + 1))
        lanes.simulate(rows, 1, 0, prices)
        summaries.summarise(prices, OBSERVED)

    return run


def against_the_baseline(sketch: Callable[[dict], None] | None) -> None:
    normals = np.random.default_rng(0).standard_normal(8 * BARS)
    yardstick = partial(baseline.raw_prices, normals, [], D=1.0, sigma=1.5, nu=0.5, mu=1.0)
    per_step = seconds(yardstick)[0] / len(normals)
    print(
        f"\n{DRAWS:,} prior draws with summaries; baseline.py takes {per_step * 1e6:.1f} µs a step"
    )
    for model in ("lob", "slob", "svlob"):
        values = prior_draws(model, DRAWS)
        rivals = [partial(sketch, values)] if sketch and model != "svlob" else []
        ours, *theirs = seconds(partial(simulate_and_summarise, model, values), *rivals)
        line = f"  {model:6}{ours / DRAWS * 1e6:6.0f} µs a path"
        if model != "svlob":
            line += f", {per_step * 8 * values['D'].sum() * BARS / ours:,.0f} × baseline.py"
        print(line, *(f"and {each / ours:.2f} × the sketch" for each in theirs), flush=True)


def one_path() -> None:
    path = slob.trace("slob", seed=1, density=False)
    jobs = {
        "Numba port": partial(numba_port.raw_prices, path.normals, path.waits, 1.0, 1.5, 0.5, 1.0),
        "simulate": partial(simulate, "slob", 1, {}),
        "trace": partial(slob.trace, "slob", seed=1, density=False),
        "trace with walls": partial(slob.trace, "slob", seed=1, density=False, L=200, M=400),
        "trace with density": partial(slob.trace, "slob", seed=1),
    }
    print("\nOne path of slob at its defaults")
    times = seconds(*jobs.values(), repeats=5)
    for name, spent in zip(jobs, times, strict=True):
        print(f"  {name:20}{spent * 1e3:7.2f} ms, {times[0] / spent:5.1f} × the port", flush=True)


def other_sizes() -> None:
    models = {name: BUILT_IN[name] for name in ("lob", "slob", "svlob", "arma")}
    print("\nPrior draws without summaries, in ns a bar of a path")
    print(f"  {'paths':>8}  {'settings':24}", *(f"{model:>7}" for model in models))
    for count, settings in SIZES:
        cells = []
        for name, model in models.items():
            if settings.keys() - model.defaults.keys():
                continue
            values = prior_draws(name, count) | settings
            bars = count * settings.get("T", model.defaults["T"])
            (spent,) = seconds(partial(simulate, name, count, values), repeats=2)
            cells.append(f"{spent / bars * 1e9:7.0f}")
        shown = " ".join(f"{name}={value:g}" for name, value in settings.items())
        print(f"  {count:8,}  {shown:24}", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sketch", type=Path, help="folder of the prototype kernel, to time too")
    options = parser.parse_args()
    print(f"Instruction set: {instruction_set()}")
    with tempfile.TemporaryDirectory() as scratch:
        against_the_baseline(options.sketch and build_sketch(options.sketch, scratch))
    one_path()
    other_sizes()


if __name__ == "__main__":
    main()
