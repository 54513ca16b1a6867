"""Writing files so that a kill or a full disk never leaves half of one."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from slob.errors import InputError

PathLike = str | os.PathLike[str]


def require_writable(path: Path, *, force: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --out the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write to. Create it first.")
    with writing(path):
        tempfile.TemporaryFile(dir=path.parent).close()
        if path.exists() and not force:
            raise InputError(f"{path} exists already. Choose another --out, or add --force.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Any earlier version of it is whole. "
            "Check the folder's permissions and free space, or choose another --out."
        ) from None


def beside(path: Path, ending: str) -> Path:
    """A hidden name in the same folder, from which a rename is atomic."""
    return path.with_name(f".{path.name}.{ending}")


def move_into_place(temporary: Path, path: Path) -> None:
    with temporary.open("rb+") as file:
        os.fsync(file.fileno())
    temporary.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to, which takes the place of `path` once it is whole."""
    temporary = beside(path, f"{secrets.token_hex(4)}.tmp")
    try:
        with writing(path):
            yield temporary
            move_into_place(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
