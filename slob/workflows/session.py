"""The loop around every long job: workers, progress, signals and checkpoints."""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from threadpoolctl import threadpool_limits

from slob import native
from slob.arrays import Floats, Tree
from slob.errors import Hopeless, InputError, Interrupted
from slob.files import PathLike
from slob.parallel.batch import Batch
from slob.parallel.signals import noting_signals
from slob.parallel.team import Team
from slob.results.output import Output
from slob.seeds import choose_seed
from slob.workflows.commands import stamp
from slob.workflows.progress import Progress
from slob.workflows.resuming import BUDGET, require_same_job

ROUND_SECONDS = 1.8  # of work between chances to save or stop
SAVING_SHARE = 0.02  # of the time, at most
DEADLINE_MARGIN = 30.0  # seconds


class Job(Protocol):
    def ask(self) -> Batch | None:
        """The work that is wanted next, of which any leading part may be done."""

    def tell(self, count: int, answers: Floats) -> None:
        """The answers to that many rows."""

    def progress(self) -> tuple[int, int, str]:
        """How many are done, out of how many, of what."""


class Table:
    """The job of working through one batch and keeping the answers."""

    def __init__(self, batch: Batch, state: Tree, label: str) -> None:
        self.batch, self.state, self.label = batch, state, label
        state.setdefault("done", 0)

    def ask(self) -> Batch | None:
        return self.batch.part(self.state["done"], len(self.batch)) or None

    def tell(self, count: int, answers: Floats) -> None:
        earlier = [self.state["answers"]] if self.state["done"] else []
        self.state["answers"] = np.concatenate([*earlier, answers])
        self.state["done"] += count

    def progress(self) -> tuple[int, int, str]:
        return self.state["done"], len(self.batch), self.label


class Session:
    """Making one checks the output and settles the seed. `begin` says what the job is."""

    def __init__(
        self,
        out: PathLike | None,
        *,
        seed: int | None,
        resume: bool,
        force: bool,
        threads: int | None,
        quiet: bool,
    ) -> None:
        if resume and out is None:
            raise InputError("--resume needs --out, the file to go on from.")
        self.path = None if out is None else Path(out)
        self.output = Output(self.path, resume=resume, force=force) if self.path else None
        self.earlier = self.output.earlier if self.output else None
        self.seed = choose_seed(self.earlier["seed"] if self.earlier and seed is None else seed)
        self.team, self.progress = Team(threads), Progress(quiet=quiet)
        self.state: Tree = (self.earlier or {}).get("checkpoint", {})
        self.preview: Callable[[], Tree] = dict  # what a checkpoint can show of the result
        self.finished: Tree | None = None
        self._worked = self.earlier is not None
        self._stack, self._began, self._next_save = ExitStack(), time.time(), 0.0
        self._round_seconds = 0.0

    def __enter__(self) -> Self:
        self._stack.enter_context(threadpool_limits(1))
        # From here on, since even the data's statistics depend on it in their last bit.
        self._stack.enter_context(native.using(self._instruction_set()))
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.progress.clear()
        self._stack.close()
        # A checkpoint that is of no use would only stand in the way of the corrected command.
        failed_at_once = not (self._worked or isinstance(error, KeyboardInterrupt | Interrupted))
        if self.output and error and (isinstance(error, Hopeless) or failed_at_once):
            self.output.discard()
        if self.output and isinstance(error, InputError):
            self.output.require_ownership()  # the true cause, if a newer job swept our files away

    def begin(self, kind: str, arguments: list[str], options: Tree, header: Tree) -> None:
        """`header` has the job's settings and data. Sets `finished` if nothing is left to do."""
        if "data" in header and not arguments:
            arguments = [str(self.path or "DATA")]  # data from memory is found in the result
        self.header = stamp(
            kind, arguments, {**options, "out": options.get("out", self.path)}, self.seed
        )
        self.header |= {"instruction_set": native.instruction_set(), **header}
        if self.earlier:
            require_same_job(self.earlier, self.header, self.path)
            same_budget = self.earlier["settings"].get(BUDGET) == header["settings"].get(BUDGET)
            if self.earlier["finished"] and same_budget:
                self.progress.say(f"{self.path} is finished already.")
                self.finished = self.earlier
                return
        ranks = f"{self.team.ranks} ranks of " if self.team.ranks > 1 else ""
        self.progress.say(
            f"{'Resuming' if self.earlier else 'Starting'} with seed {self.seed}, on {ranks}"
            f"{self.team.threads} thread{'s' * (self.team.threads > 1)}."
        )
        if self.output:
            self._stack.enter_context(noting_signals(self.team.signals, impatient=True))

    def run(self, job: Job) -> None:
        self._job, rows_a_second = job, 0.0
        while (batch := job.ask()) is not None:
            self._pause(job)
            # Start small, since one row may take long.
            unit = max(batch.block, min(batch.chunk, 256) // 4, 1) * self.team.workers
            batch = batch.head(max(1, round(rows_a_second * ROUND_SECONDS / unit)) * unit)
            began = time.perf_counter()
            answers = self.team.map(batch)
            self._round_seconds = time.perf_counter() - began
            measured = len(batch) / self._round_seconds
            # A batch that the job kept small says little about a full one.
            brief = len(batch) < rows_a_second * ROUND_SECONDS / 4
            rows_a_second = max(measured, rows_a_second) if brief else measured
            job.tell(len(batch), answers)
            self._worked = True
            done, total, _ = job.progress()
            self.progress.show(done / total, _in_words(job), (total - done) / rows_a_second)

    def table(self, label: str, batch: Batch) -> Floats:
        """The answers to a batch. `label` names its rows, and its part of the checkpoint."""
        self.run(Table(batch, self.state.setdefault(label, {}), label))
        return self.state[label]["answers"]

    def save(self) -> None:
        """Checkpoint the job last run, before a long step that cannot be saved midway."""
        self._next_save = 0.0
        self._pause(self._job)

    def finish(self, body: Tree) -> Tree:
        tree = {**self.header, "finished": True, **body}
        if self.output:
            self.output.save(tree)
        return tree

    def _pause(self, job: Job) -> None:
        """Between batches: save if it is time to, and stop if asked to."""
        if not self.output:
            return
        began, reason = time.time(), self._reason_to_stop()
        if reason or began >= self._next_save:
            unfinished = {"finished": False, "progress": _in_words(job), "checkpoint": self.state}
            self.output.save({**self.header, **self.preview(), **unfinished})
            now = time.time()
            self._next_save = now + max(ROUND_SECONDS / 2, (now - began) / SAVING_SHARE)
        if reason:
            message = (
                f"Stopped by {reason} after {_in_words(job)}. The work is saved in {self.path}: "
                "repeat the command with --resume."
            )
            if signal.SIGINT not in self.team.signals:
                raise Interrupted(message)
            self.progress.clear()
            print(message, file=sys.stderr)  # whoever catches a KeyboardInterrupt prints nothing
            raise KeyboardInterrupt

    def _reason_to_stop(self) -> str:
        if self.team.signals:
            return signal.Signals(self.team.signals[0]).name
        deadline = float(os.environ.get("SLURM_JOB_END_TIME") or 0)
        # A deadline that had passed at the start is stale: the limit has been raised since.
        if deadline > self._began:
            margin = min(DEADLINE_MARGIN, (deadline - self._began) / 4)
            if time.time() + self._round_seconds > deadline - margin:
                return "the job's time limit"
        return ""

    def _instruction_set(self) -> str:
        usable = self.team.instruction_sets
        stored = (self.earlier or {}).get("instruction_set", usable[-1])
        if stored in usable:
            return stored
        self.progress.say(
            f"{self.path} was begun with {stored}, which is not available here. With {usable[-1]} "
            "the result is as accurate, but not the same bit for bit."
        )
        return usable[-1]


def _in_words(job: Job) -> str:
    done, total, label = job.progress()
    return f"{done:,} of {total:,} {label}"
