"""Writes simulated paths to a file."""

import secrets
import shutil
from functools import partial
from pathlib import Path

import numpy as np

from slob.errors import InputError
from slob.files import PathLike, beside, move_into_place, replacing, require_writable, writing
from slob.parallel.launch import collective
from slob.results.hdf5 import Reserved, write_tree
from slob.results.simulation import Simulation
from slob.workflows.scenario import Scenario
from slob.workflows.session import Session
from slob.workflows.tasks import keep_prices, write_prices

MAX_CSV_PRICES = 25_000_000


@collective
def write_hdf5(
    scenario: Scenario,
    density: bool,
    out: PathLike,
    seed: int | None,
    resume: bool,
    force: bool,
    threads: int | None,
    quiet: bool,
) -> None:
    """Workers fill a hidden file, while `out` is a small checkpoint that counts their rows."""
    with Session(out, seed=seed, resume=resume, force=force, threads=threads, quiet=quiet) as job:
        header = scenario.header()
        header["settings"]["density"] = density
        job.begin("simulate", [], {**scenario.options, "density": density}, header)
        if job.finished:
            return
        assert job.output is not None
        path = job.output.path
        if not beside(path, f"{job.state.get('name')}.partial").exists():
            job.state.update(name=secrets.token_hex(4), offset=0, paths={})
        partial_file = beside(path, f"{job.state['name']}.partial").resolve()
        job.output.sweep("partial", keep=partial_file)
        if not job.state["offset"]:
            _require_room(scenario, path)
            tree = {**job.header, "finished": True, "writer": job.output.writer}
            tree |= scenario.trace(job.seed) if density else {}
            with writing(path):
                offsets = write_tree(partial_file, {**tree, "prices": Reserved(scenario.shape)})
            job.state["offset"] = offsets["prices"]
        write = partial(write_prices, partial_file, job.state["offset"])
        job.table("paths", scenario.batch(job.seed, write))
        job.output.require_ownership()
        with writing(path):
            move_into_place(partial_file, path)


@collective
def write_csv(
    scenario: Scenario, path: Path, seed: int | None, force: bool, threads: int | None, quiet: bool
) -> Simulation:
    """A row for each bar, and a column for each path."""
    require_writable(path, force=force)
    if scenario.bytes > 8 * MAX_CSV_PRICES:
        raise InputError(f"A CSV file takes up to {MAX_CSV_PRICES:,} prices. End --out in .h5.")
    with Session(None, seed=seed, resume=False, force=force, threads=threads, quiet=quiet) as job:
        job.begin("simulate", [], {**scenario.options, "out": path}, scenario.header())
        prices = job.table("paths", scenario.batch(job.seed, keep_prices))
        names = ["price"] if len(prices) == 1 else [f"path_{i}" for i in range(len(prices))]
        columns = {"bar": np.arange(prices.shape[1]), **dict(zip(names, prices, strict=True))}
        if "dx" in scenario.values and np.ptp(scenario.values["dx"]) == 0:
            columns["dx"] = np.resize(scenario.values["dx"], prices.shape[1])
        with replacing(path) as temporary:
            table = np.column_stack(list(columns.values()))
            np.savetxt(temporary, table, "%.17g", ",", header=",".join(columns), comments="")
        return Simulation(job.finish({"prices": prices}), path)


def _require_room(scenario: Scenario, path: Path) -> None:
    free = shutil.disk_usage(path.parent).free
    if scenario.bytes > free:
        raise InputError(
            f"These prices take {scenario.bytes / 1e9:,.3g} GB, but {path.parent.resolve()} has "
            f"{free / 1e9:,.3g} GB free. Simulate fewer paths, or choose another --out."
        )
