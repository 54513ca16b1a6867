"""Trees in HDF5: numbers and text are attributes, arrays are datasets, and trees are groups."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import h5py
import numpy as np

from slob.arrays import Tree
from slob.errors import InputError

FORMAT_VERSION = 1
MAPPED_FROM = 2**26  # bytes; a larger dataset stays on disk until it is used
DRAWS = ("posterior", "prior")  # groups laid out for ArviZ
SIGNATURE = b"\x89HDF\r\n\x1a\n"


@dataclass(frozen=True)
class Reserved:
    """In a tree, stands for a float64 dataset that workers fill in at its offset in the file."""

    shape: tuple[int, ...]


@contextmanager
def _opened(path: Path, mode: str) -> Iterator[tuple[IO[bytes], h5py.File]]:
    # Python opens the file, so a full disk is a plain OSError, and HDF5 takes none of its locks,
    # which fail on NFS and Lustre. Files are replaced whole, so none is needed.
    modes = {"r": "rb", "w": "w+b"}
    with path.open(modes[mode]) as raw, h5py.File(raw, mode, track_order=True) as file:
        yield raw, file


def write_tree(path: Path, tree: Tree) -> dict[str, int]:
    """Returns the offset of each reserved dataset."""
    with _opened(path, "w") as (_, file):
        _write_group(file, {"format_version": FORMAT_VERSION, **tree})
        for name in tree.keys() & DRAWS:
            _name_dimensions(file[name])
        reserved = [name for name, value in tree.items() if isinstance(value, Reserved)]
        return {name: file[name].id.get_offset() for name in reserved}


def _write_group(group: h5py.Group, tree: Tree) -> None:
    for name, value in tree.items():
        if isinstance(value, dict):
            _write_group(group.create_group(name, track_order=True), value)
        elif isinstance(value, Reserved):
            early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
            group.create_dataset(name, value.shape, "<f8", dcpl=early, fill_time="never")
        elif isinstance(value, np.ndarray):
            group.create_dataset(name, data=value)
        elif isinstance(value, list):
            group.attrs.create(name, value, dtype=h5py.string_dtype())
        elif value is not None:
            group.attrs[name] = np.int8(value) if isinstance(value, bool) else value


def _name_dimensions(group: h5py.Group) -> None:
    datasets = list(group.values())
    for axis, name in enumerate(("chain", "draw")):
        scale = group.create_dataset(name, data=np.arange(datasets[0].shape[axis]))
        scale.make_scale(name)
        for dataset in datasets:
            dataset.dims[axis].attach_scale(scale)


def is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE


def read_tree(path: Path, *, deep: bool = True, without: Collection[str] = ()) -> Tree:
    """A result file's tree; only the root's attributes unless `deep`."""
    try:
        if not is_hdf5(path):
            raise InputError(f"{path} is not a slob result: it is not an HDF5 file.")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        with _opened(path, "r") as (raw, file):
            _require_readable(path, _attributes(file))
            return _read_group(raw, file, without) if deep else _attributes(file)
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{path} is truncated or damaged ({error}). Copy it again, or repeat the run."
        ) from None


def _require_readable(path: Path, header: Tree) -> None:
    if not header.keys() >= {"format_version", "kind"}:
        raise InputError(f"{path} is an HDF5 file, but not a slob result.")
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has a newer format (version {header['format_version']}) than this slob reads "
            f"({FORMAT_VERSION}). Upgrade slob."
        )


def _attributes(group: h5py.Group) -> Tree:
    return {
        name: bool(value) if isinstance(value, np.int8) else np.asarray(value).tolist()
        for name, value in group.attrs.items()
    }


def _read_group(raw: IO[bytes], group: h5py.Group, without: Collection[str]) -> Tree:
    tree = _attributes(group)
    for name in group:
        if name in without:
            continue
        item = group[name]
        if isinstance(item, h5py.Group):
            tree[name] = _read_group(raw, item, without)
        elif item.nbytes >= MAPPED_FROM and (offset := item.id.get_offset()):
            # Of the open file, since a running job may have replaced the one of that name.
            tree[name] = np.memmap(raw, item.dtype, "c", offset, item.shape)
        elif not item.is_scale:
            tree[name] = item[...]
    return tree
