"""Tabulates how well flob and its two rivals predict the second half of real files.

    python scripts/fit_flow.py FILE... [--folder runs]

Each file is calibrated with `--model flob --holdout 0.5 --seed 1` and the defaults. The first table
has the held-out r2 at 1, 15 and 60 bars, with its mean over the files. The second has posterior
medians. Runs are kept in the folder, and resumed from it.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import slob

PREDICTORS = {"flob": "flob", "kyle": "Kyle", "propagator": "Propagator"}
HORIZONS = {"r2": 1, "r2_15": 15, "r2_60": 60}
SHOWN = ("move_bp", "exponent", "left_after_hour", "nu", "J", "J_slow")


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("runs"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    runs = {}
    for file in arguments.files:
        name = file.name.partition(".")[0]
        options = {"out": arguments.folder / f"{name}-flob.h5", "resume": True, "quiet": True}
        runs[name] = slob.calibrate(file, "flob", holdout=0.5, seed=1, **options).summary()

    columns = [(key, name) for key in HORIZONS for name in PREDICTORS]
    scores = np.array(
        [[run["holdout"][n][key] for key, n in columns] for run in runs.values()], float
    )
    print_row(["File", *(f"{PREDICTORS[name]}, {HORIZONS[key]}" for key, name in columns)])
    print("|---" * (1 + len(columns)) + "|")
    for name, row in zip([*runs, "Mean"], [*scores, scores.mean(axis=0)], strict=True):
        print_row([name, *(f"{score:.3f}" for score in row)])

    print()
    print_row(["File", *SHOWN])
    print("|---" * (1 + len(SHOWN)) + "|")
    for name, run in runs.items():
        medians = (run["parameters"].get(each, {}).get("q50", np.nan) for each in SHOWN)
        print_row([name, *(f"{median:.2g}" for median in medians)])


if __name__ == "__main__":
    main()
