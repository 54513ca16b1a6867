"""MPI: the root scatters a batch, every rank works on its share, and the root gathers."""

import os
import platform
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from types import TracebackType
from typing import Any, TypeVar

import cloudpickle
import numpy as np
from threadpoolctl import threadpool_limits

from slob import native
from slob.arrays import Floats
from slob.errors import InputError
from slob.parallel.batch import Batch
from slob.parallel.launch import launched
from slob.parallel.library import start_mpi
from slob.parallel.signals import noting_signals
from slob.parallel.threads import count_threads

Answer = TypeVar("Answer")

PATIENCE = 3.0  # seconds that a failed rank waits for the others before it aborts the job


@dataclass(frozen=True)
class Order:
    """What the root broadcasts before it scatters rows."""

    blank: Batch | None  # the batch less its rows; None if it is the last one again
    columns: int
    threads: int
    instruction_set: str


@dataclass(frozen=True)
class Outcome:
    """What the root broadcasts when the job is over."""

    answer: Any = None
    error: BaseException | None = None


@dataclass(frozen=True)
class Receipt:
    """What a rank tells the root before its answers are gathered."""

    shape: tuple[int, ...]
    seconds: float
    signals: list[int]
    error: BaseException | None


class World:
    def __init__(self) -> None:
        self.everyone = start_mpi()
        self.comm = self.everyone.Dup()
        self.is_root = self.comm.rank == 0
        with self._in_step():
            members = self.comm.gather((platform.node(), native.permitted())) or []  # on the root
        self.hosts = [host for host, _ in members]
        self.instruction_sets = min((permitted for _, permitted in members), key=len, default=())
        self.speeds = np.ones(self.comm.size)
        self.task: object = None
        self.busy = False
        self.shared_error: BaseException | None = None
        self.outer_hook, sys.excepthook = sys.excepthook, self._on_uncaught

    def lead(self, job: Callable[[], Answer]) -> Answer:
        if self.busy:
            return job()
        self.busy = True
        try:
            outcome = self._direct(job) if self.is_root else self._serve()
        finally:
            self.busy, self.task = False, None
        if outcome.error is not None:
            self.shared_error = outcome.error
            raise outcome.error
        return outcome.answer

    def map(self, batch: Batch, threads: int, signals: list[int]) -> Floats:
        """On the root. Signals that any rank received are appended to `signals`."""
        cuts, columns = batch.cuts(self.speeds), batch.rows.shape[1]
        blank = None if batch.task is self.task else replace(batch.part(0, 0), costs=None)
        # cloudpickle, because a user's model may be defined anywhere, and import from anywhere.
        order = cloudpickle.dumps(Order(blank, columns, threads, native.instruction_set()))
        self.task = batch.task
        with self._in_step():
            self._broadcast(order)
            rows = self._scatter(batch.rows, np.diff(cuts), columns)
            answers, receipts = self._work(replace(batch, rows=rows, costs=None), threads, [])
        for receipt in receipts:
            signals += [number for number in receipt.signals if number not in signals]
            if receipt.error is not None:
                raise receipt.error
        self._learn_speeds(batch, cuts, np.array([receipt.seconds for receipt in receipts]))
        return answers

    def _direct(self, job: Callable[[], Any]) -> Outcome:
        try:
            outcome = Outcome(answer=job())
        except BaseException as error:
            outcome = Outcome(error=error)
        with self._in_step():
            self._broadcast(cloudpickle.dumps(replace(outcome, error=_portable(outcome.error))))
        return outcome

    def _serve(self) -> Outcome:
        signals: list[int] = []
        with noting_signals(signals), threadpool_limits(1), self._in_step():
            while isinstance(order := cloudpickle.loads(self._broadcast()), Order):
                if order.blank is not None:
                    blank = order.blank
                batch = replace(blank, rows=self._scatter(None, None, order.columns))
                with native.using(order.instruction_set):
                    self._work(batch, count_threads(order.threads), signals)
        return order

    def _broadcast(self, message: bytes | None = None) -> bytes:
        self._meet()
        folders, received = self.comm.bcast((sys.path, message))
        sys.path += [folder for folder in folders if folder not in sys.path]
        return received

    def _scatter(self, rows: Floats | None, counts: Any, columns: int) -> Floats:
        mine = np.empty((self.comm.scatter(counts), columns))
        source = None if rows is None else (np.ascontiguousarray(rows, float), counts * columns)
        self.comm.Scatterv(source, mine)
        return mine

    def _work(self, batch: Batch, threads: int, signals: list[int]) -> tuple[Floats, list[Receipt]]:
        """Run this rank's share, and gather all answers and receipts on the root."""
        began, answers, error = time.perf_counter(), np.empty((0, 0)), None
        try:
            answers = batch.run(threads)
        except BaseException as raised:
            error = raised
        seconds = time.perf_counter() - began
        if not self._meet(PATIENCE if error else np.inf):
            self._abort(error)
        receipt = Receipt(answers.shape, seconds, signals.copy(), _portable(error))
        receipts = self.comm.gather(receipt)
        signals.clear()
        if not self.is_root:
            self.comm.Gatherv(answers, None)
            return answers, []
        heights, widths = np.transpose([receipt.shape for receipt in receipts])
        gathered = np.empty((heights.sum(), widths.max()))
        self.comm.Gatherv(answers, (gathered, heights * widths))
        return gathered, receipts

    def _learn_speeds(self, batch: Batch, cuts: list[int], seconds: Floats) -> None:
        """A slow or busy processor gets less next time."""
        if seconds.min() > 0.25:  # shorter timings are mostly noise
            spent = cuts if batch.costs is None else np.append(0, batch.costs.cumsum())[cuts]
            speeds = np.diff(spent) / seconds
            self.speeds += 0.3 * (speeds / speeds.mean() - self.speeds)

    def _meet(self, patience: float = np.inf) -> bool:
        """A barrier that sleeps. MPI's own would spin, and starve ranks that share a core."""
        request, began = self.comm.Ibarrier(), time.perf_counter()
        while not request.Test():
            waited = time.perf_counter() - began
            if waited > patience:
                return False
            time.sleep(min(waited / 50, 0.005))
        return True

    @contextmanager
    def _in_step(self) -> Iterator[None]:
        """A rank that dropped out of an exchange would leave the others waiting for ever."""
        try:
            yield
        except BaseException as error:
            self._abort(error)

    def _abort(self, error: BaseException | None) -> None:
        # Ranks wait for different times, so that only the first to give up speaks.
        time.sleep(PATIENCE * self.comm.rank / self.comm.size)
        status = 1
        if isinstance(error, KeyboardInterrupt):
            status = 130
        elif isinstance(error, InputError):
            print(f"Error: {error}", file=sys.stderr)
            status = 2
        else:
            traceback.print_exception(error)
        sys.stderr.flush()
        time.sleep(0.2)  # for the launcher to pass that on
        self.everyone.Abort(status)  # on a copy, MPICH under srun would end only this rank
        os._exit(status)

    def _on_uncaught(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """An error that all ranks share is printed once. Any other would leave them waiting."""
        if error is not self.shared_error:
            self._abort(error)
        elif self.is_root:
            self.outer_hook(kind, error, trace)


def _portable(error: BaseException | None) -> BaseException | None:
    """The error as another rank can raise it, with its traceback in a note."""
    if error is None:
        return None
    try:
        copy = cloudpickle.loads(cloudpickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note(f"On rank {launched()[1]}:\n{''.join(traceback.format_tb(error.__traceback__))}")
    return copy


@cache
def join() -> World:
    return World()
