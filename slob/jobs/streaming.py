"""Writes simulated paths to a file."""

import secrets
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from slob.errors import Hopeless, InputError
from slob.files import beside, create_like, replacing, require_writable, target, writing
from slob.jobs.job import Job
from slob.jobs.options import JobOptions
from slob.jobs.output import Output
from slob.jobs.provenance import csv_constants, trading_columns
from slob.jobs.scenario import Scenario
from slob.jobs.shared_file import Receipts, SharedRows, reserve_prices
from slob.models.paths import Paths, keep
from slob.parallel.collective import collective
from slob.parallel.steps import Answered, answer_all
from slob.results.hdf5 import mark_finished
from slob.results.simulation import Simulation

MAX_CSV_PRICES = 25_000_000


@dataclass
class StreamState:
    """The hidden file that workers fill, and how much of it is written and read back."""

    name: str = ""
    offset: int = 0  # of the prices in it
    written: Answered[Receipts] = field(default_factory=Answered)
    lost: Answered[Receipts] = field(default_factory=Answered)


@collective
def write_hdf5(scenario: Scenario, options: JobOptions) -> None:
    """Have the workers fill a hidden file, while the checkpoint counts their rows."""
    with Job(options, scenario.origin.files) as job:
        state = job.begin(scenario.command, scenario.settings, StreamState())
        if job.finished_already(Simulation):
            return
        assert job.output is not None
        path = job.output.path
        if not beside(path, f"{state.name}.partial").exists():
            _start_afresh(job, job.output, scenario, state)
        rows = SharedRows(beside(path, f"{state.name}.partial"), state.offset, scenario.shape[1])
        receipts = answer_all(job, scenario.batch(job.seed, rows.write), state.written, "paths")
        if lost := answer_all(job, rows.reading_back(receipts), state.lost, "blocks read back"):
            rows.path.unlink()  # so that --resume starts again
            raise Hopeless(
                f"Paths from number {lost.first[0]:,} on did not read back from "
                f"{rows.path.parent} as they were written, so {path} was not made. Choose a folder "
                "on the cluster's parallel file system, and try it with `slob doctor`."
            )
        with writing(path):
            mark_finished(rows.path)
        job.output.adopt_result(rows.path)


def _start_afresh(job: Job, output: Output, scenario: Scenario, state: StreamState) -> None:
    """Create the hidden file, with everything in it but the prices."""
    output.sweep("partial")
    folder = target(output.path).parent
    if scenario.bytes > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"These prices take {scenario.bytes / 1e9:,.3g} GB, but {folder} has "
            f"{free / 1e9:,.3g} GB free. Simulate fewer paths, or choose another --out."
        )
    stamp = replace(job.stamp, finished=False, writer=output.writer)
    result = scenario.result(stamp, prices=np.empty(0))
    state.name, state.written, state.lost = secrets.token_hex(4), Answered(), Answered()
    hidden = beside(output.path, f"{state.name}.partial")
    with writing(output.path):
        create_like(hidden, output.path)
        state.offset = reserve_prices(hidden, scenario.shape, result)


@collective
def write_csv(scenario: Scenario, path: Path, options: JobOptions) -> Simulation:
    """Write a row for each bar, and a column for each path. There is no checkpoint."""
    if scenario.settings.density or options.resume:
        raise InputError("--density and --resume need an HDF5 file. End --out in .h5.")
    require_writable(path, force=options.force, inputs=scenario.origin.files)
    if scenario.bytes > 8 * MAX_CSV_PRICES:
        raise InputError(f"A CSV file takes up to {MAX_CSV_PRICES:,} prices. End --out in .h5.")
    with Job(replace(options, out=None), []) as job:
        state = job.begin(scenario.command, scenario.settings, Answered[Paths]())
        prices = answer_all(job, scenario.batch(job.seed, keep), state, "paths").prices
    result = scenario.result(scenario.command.stamp(job.seed, path), prices)
    names = ["price"] if len(prices) == 1 else [f"path_{i}" for i in range(len(prices))]
    columns = {"bar": np.arange(prices.shape[1]), **dict(zip(names, prices, strict=True))}
    columns |= trading_columns(result)
    for name, value in csv_constants(scenario.settings).items():
        columns[name] = np.full(prices.shape[1], value)
    with replacing(path) as temporary:
        table = np.column_stack(list(columns.values()))
        np.savetxt(temporary, table, "%.17g", ",", header=",".join(columns), comments="")
    return replace(result, path=path)
