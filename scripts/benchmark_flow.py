"""Times flob's kernels against a plain Numba port, and checks that they converge and are smooth.

    pip install '.[benchmark]'
    python scripts/benchmark_flow.py FILE... [--draws 10000]

Each file must have signed flow. The first is timed, on one core. With --draws, that many sets of
parameters from the priors are also driven through the whole of every file.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numba_flow
import numpy as np

import slob
from slob import native
from slob.arrays import Floats, Values
from slob.models.flob.books import BOOK_VALUES, drive, row_groups
from slob.models.flob.model import Flob
from slob.models.flob.returns import expected_returns
from slob.models.values import one_path, some_rows
from slob.series import DataDescription

BARS, ROWS, REPEATS = 7200, 64, 7
PORT_TOLERANCE = 3e-4  # leaves the port no more accurate than the kernel


def prior_draws(data: DataDescription, count: int) -> Values:
    model, rng = Flob().driven_by(data), np.random.default_rng(1)
    settings = model.settings_for(data)
    drawn = {name: p.quantile(rng.random(count)) for name, p in model.priors(settings).items()}
    return model.complete(settings | drawn)


def least_seconds(calls: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Take the calls in turn, so that other work on the machine slows them alike."""
    least = dict.fromkeys(calls, np.inf)
    for _ in range(REPEATS):
        for name, call in calls.items():
            start = time.process_time()
            call()
            least[name] = min(least[name], time.process_time() - start)
    return least


def port_moves(
    values: Values, flow: Floats, activity: Floats, tolerance: float = PORT_TOLERANCE
) -> tuple[Floats, float]:
    """Give the Numba port's moves for each row, and its mean number of trials in a bar."""
    moves, trials = np.empty((ROWS, len(flow))), np.empty(ROWS)
    for row in range(ROWS):
        one = one_path(values, row)
        moves[row], trials[row] = numba_flow.book_moves(
            flow / activity ** one["b"], *map(one.get, BOOK_VALUES), tolerance
        )
    return moves, trials.mean() / len(flow)


def with_instruction_set(name: str, call: Callable[[], object]) -> None:
    with native.using(name):
        call()


def speed(data: DataDescription) -> None:
    model, values = Flob().driven_by(data), prior_draws(data, ROWS)
    tape, returns = model.tape[:BARS], data.returns[:BARS]
    port, kernel = (partial(each, values, tape.flow, tape.activity) for each in (port_moves, drive))
    exact, near = port(1e-10)[0], model.log_likelihood_near(values, returns)
    calls: dict[str, Callable[[], object]] = {"Numba port": port}
    for name in native.available():
        calls[f"books, {name}"] = partial(with_instruction_set, name, kernel)
        calls[f"density, {name}"] = partial(with_instruction_set, name, partial(near, values))
    seconds = least_seconds(calls)
    print(f"{ROWS} prior draws on {len(tape):,} bars, in ns of one core for a bar of a draw")
    for name, spent in seconds.items():
        gain = f"{seconds['Numba port'] / spent:.1f} times the port" if "books" in name else ""
        print(f"  {name:18} {spent / exact.size * 1e9:7.1f}  {gain}")
    ported, trials = port()
    print(f"The port takes {trials:.1f} trials a bar. A row's largest error, over its deviation:")
    for name, moves in (("port", ported), ("kernel", kernel())):
        errors = np.abs(moves - exact).max(axis=1) / exact.std(axis=1)
        print(f"  {name:6} median {np.median(errors):.0e}, worst {errors.max():.0e}")


def roughness(data: DataDescription) -> None:
    """Measure how far the log-likelihood strays from a cubic along a short line through each draw.

    Each draw is given returns of its own, of whose variance the flow explains about half,
    so that it is near the peak of the likelihood, as a sampler's particles are.
    """
    model, draws = Flob().driven_by(data), prior_draws(data, ROWS)
    tape, steps, noise = model.tape[:BARS], np.linspace(-1, 1, 32), []
    for row in range(ROWS):
        values = {**one_path(draws, row), "T": len(tape), "dof": 10.0}
        values["sigma"] = float(expected_returns(values, tape).std())
        returns = np.diff(np.log(model.simulate(values, 1, np.array([row]))[0]))
        line = values | {name: values[name] * np.exp(0.01 * steps) for name in (*BOOK_VALUES, "b")}
        heights = model.log_likelihood(line, returns)
        noise.append(np.std(heights - np.polyval(np.polyfit(steps, heights, 3), steps), ddof=4))
    print(f"The log-likelihood's noise is {np.median(noise):.1g}, and {max(noise):.1g} at most.")


def convergence(path: Path, draws: int) -> None:
    data = slob.read_prices(path).description()
    tape, values = Flob().driven_by(data).tape, prior_draws(data, draws)
    for rows in row_groups(draws, len(tape)):
        drive(some_rows(values, rows), tape.flow, tape.activity)  # which raises at any failure
    print(f"{path.name}: all {draws:,} draws converged in each of {len(tape):,} bars.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=0)
    arguments = parser.parse_args()
    data = slob.read_prices(arguments.files[0]).description()
    speed(data)
    roughness(data)
    for path in arguments.files if arguments.draws else []:
        convergence(path, arguments.draws)


if __name__ == "__main__":
    main()
