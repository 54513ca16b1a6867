"""Opens a result file as its kind of result."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from slob.errors import InputError
from slob.files import PathLike
from slob.results.check import Check
from slob.results.codec import StoredFile
from slob.results.cost import Cost
from slob.results.impact import Impact
from slob.results.net_flow import NetFlowImpact
from slob.results.result import Result, Stamp, Unfinished
from slob.results.run import Run
from slob.results.simulation import Simulation
from slob.results.surface import Surface

Kind = TypeVar("Kind", bound=Result)
Source = Result | PathLike

KINDS: dict[str, type[Result]] = {
    kind.KIND: kind for kind in (Simulation, Run, Surface, Check, Impact, Cost)
}
# Most of a file, and of the time to read it. A comparison of many shows none of them.
DETAILS = ("posterior", "prices", "returns", "times", "trace", "expected")
FILES_A_PROCESS = 100  # fewer are read before a process has started


def load(path: PathLike) -> Result:
    """Open a result file of any kind, finished or not. No model's code is run.

    Parameters
    ----------
    path : str or Path
        A file that slob wrote as `out`, in this version or an earlier one.

    Returns
    -------
    Result
        A `Run`, `Simulation`, `Surface`, `Check`, `Cost`, `Impact` or `NetFlowImpact`, as its
        function returned. A job that has nothing to show yet gives a bare result with its
        progress.

    Examples
    --------
    >>> import slob
    >>> _ = slob.simulate("lob", T=100, seed=1, out="path.h5", quiet=True)
    >>> slob.load("path.h5")
    <Simulation of lob, seed 1, in path.h5>
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A result is named by the path of its file, not by {path!r}.")
    return _read(Path(path))


def _read(path: Path, without: Collection[str] = ()) -> Result:
    return result_in(StoredFile(path, without=["checkpoint", *without]))


def result_in(file: StoredFile) -> Result:
    """Make the result that a file holds."""
    stamp = file.record(Stamp)
    kind = KINDS.get(stamp.kind, Unfinished)
    if kind is Impact and file.holds(NetFlowImpact):  # one command makes both
        kind = NetFlowImpact
    presentable = stamp.finished or file.holds(kind)
    return replace(file.record(kind if presentable else Unfinished), path=file.path)


def read_stamp(path: Path) -> Stamp | None:
    """Read where a result came from and whether it is finished, or None for any other file."""
    try:
        return StoredFile(path, deep=False).record(Stamp)
    except InputError:
        return None


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    """Take one result or path, or any collection of them."""
    return [sources] if isinstance(sources, Result | str | os.PathLike) else list(sources)


def opened(source: Source) -> Result:
    """Load a path, or take a result as it is."""
    return source if isinstance(source, Result) else load(source)


def load_finished(source: Source, kind: type[Kind]) -> Kind:
    """Open a result, and refuse it unless it is finished and of that kind."""
    result = opened(source)
    name = result.path or "That result"
    if result.kind != kind.KIND:
        raise InputError(
            f"{name} comes from `slob {result.kind}`. Give one from `slob {kind.KIND}`."
        )
    if not (result.finished and isinstance(result, kind)):
        raise InputError(f"{name} is not finished. Repeat its command with --resume first.")
    return result


def load_outlines(sources: Sequence[Source], cores: int) -> Iterator[Result]:
    """Open many results without their `DETAILS`, so that hundreds fit in memory.

    Processes read them, because h5py lets in one thread at a time.
    """
    from joblib import Parallel, delayed

    paths = [Path(source).absolute() for source in sources if not isinstance(source, Result)]
    readers = Parallel(min(cores, len(paths) // FILES_A_PROCESS + 1), return_as="generator")
    read = readers(delayed(_read)(path, DETAILS) for path in paths)
    for source in sources:
        yield source if isinstance(source, Result) else replace(next(read), path=Path(source))
    next(read, None)  # or joblib warns of unfinished work
