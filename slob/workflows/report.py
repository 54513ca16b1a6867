"""`slob.report`: one self-contained HTML page for a result, or a comparison of several."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from slob.errors import InputError
from slob.figures import comparison, sections
from slob.files import PathLike, replacing, require_writable
from slob.parallel.launch import collective
from slob.results.load import load
from slob.results.result import Result

Source = Result | PathLike

# Most of a file, and of the time to read it. A comparison shows none of them.
DETAILS = ("checkpoint", "generations", "posterior", "prices", "returns", "times", "trace")


@collective
def report(
    files: Source | Iterable[Source],
    out: PathLike,
    *,
    force: bool = False,
    missing: Mapping[str, str] | None = None,
) -> Path:
    """`missing` names the tasks that left no result, each with its reason, for the page to list."""
    sources = [files] if isinstance(files, Result | str | os.PathLike) else list(files)
    path = Path(out)
    if not (sources or missing):
        raise InputError("There is nothing to report on. Give at least one result file.")
    if path.suffix.lower() not in (".html", ".htm"):  # so that --force cannot replace a result
        raise InputError(f"A report is a web page, so end --out in .html, unlike {path}.")
    require_writable(path, force=force)
    if len(sources) == 1 and not missing:
        page = sections.page(_opened(sources[0]))
    else:
        entries = [comparison.Entry.of(_opened(source, DETAILS)) for source in sources]
        page = comparison.page(entries, lambda number: _opened(sources[number]), missing or {})
    with replacing(path) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")
    return path


def _opened(source: Source, without: tuple[str, ...] = ("checkpoint",)) -> Result:
    return source if isinstance(source, Result) else load(source, without=without)
