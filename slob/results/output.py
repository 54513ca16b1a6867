"""A job's output file, which is also its checkpoint."""

import glob
import secrets
from pathlib import Path

from slob.arrays import Tree
from slob.errors import InputError
from slob.files import replacing, require_writable
from slob.results.hdf5 import read_tree, write_tree

NO_MARK = (None, None)


class Output:
    """There are no locks, which a dead job could leave behind. Each save carries its writer's
    mark, and a job stops if the file is not as it last saw it. So a new job takes over from one
    that is running, and never from one that has finished in the meantime.
    """

    def __init__(self, path: Path, *, resume: bool, force: bool) -> None:
        self.path, self.writer = path, secrets.token_hex(8)
        self.seen = self._mark()
        unfinished = self.seen[1] is False
        require_writable(path, force=resume or force or unfinished)
        if unfinished and not (resume or force):
            raise InputError(
                f"{path} holds an unfinished run. Add --resume to go on with it, or --force to "
                "start again."
            )
        self.earlier = read_tree(path) if resume and path.exists() else None
        self.claimed = False

    def save(self, tree: Tree) -> None:
        with replacing(self.path) as temporary:
            write_tree(temporary, {**tree, "writer": self.writer})
            self.require_ownership()
        self.seen = (self.writer, tree["finished"])
        if not self.claimed:
            self.claimed = True
            self.sweep("tmp")

    def discard(self) -> None:
        if self.claimed and self._mark() == self.seen:
            self.path.unlink()
            self.sweep("partial")

    def require_ownership(self) -> None:
        if self._mark() not in (self.seen, NO_MARK):
            raise InputError(
                f"Another job has taken over {self.path}, so this one stops. Give each job an "
                "--out of its own."
            )

    def sweep(self, ending: str, keep: Path | None = None) -> None:
        """Remove what killed jobs left beside the file."""
        self.require_ownership()
        pattern = f".{glob.escape(self.path.name)}.{'[0-9a-f]' * 8}.{ending}"
        for stray in set(self.path.parent.resolve().glob(pattern)) - {keep}:
            stray.unlink(missing_ok=True)

    def _mark(self) -> tuple[str | None, bool | None]:
        """The file's writer, and whether it is finished."""
        try:
            header = read_tree(self.path, deep=False)
        except InputError:
            return NO_MARK
        return header.get("writer"), header.get("finished")
