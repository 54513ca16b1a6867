"""Typed records to and from result files. No other module sees a file's nested dicts.

A record is a dataclass, and its fields' names are the names in the file. Numbers and text become
attributes, arrays become datasets, and records, dicts and lists of records become groups.
A field that may be one of several records is read as the first that the file has the fields of.
"""

import inspect
from collections.abc import Collection, Iterator
from dataclasses import MISSING, Field, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from slob.errors import InputError
from slob.results.hdf5 import Reserved, Tree, read_tree, write_tree

Record = TypeVar("Record")

TYPE_TAG = "record"  # names the class, where a field's declared type does not settle it


def stored(
    name: str = "", *, layout: Literal["inline", "draws", "omitted"] | None = None, **options: Any
) -> Any:
    """Declare a field that is not simply stored under its own name.

    Parameters
    ----------
    name
        Its name in the file.
    layout
        "inline" puts a record's fields beside its parent's. "draws" gives each array of a dict a
        leading axis of one chain, as ArviZ expects. "omitted" is not stored at all.
    options
        Those of `dataclasses.field`.
    """
    return field(metadata={"name": name, "layout": layout}, **options)


def write_records(path: Path, *records: object) -> dict[str, int]:
    """Write the records' fields to the root of a new file, later ones over earlier ones.

    Returns the offset in the file of each `Reserved` dataset.
    """
    tree: Tree = {}
    for record in records:
        tree |= _encode(record, type(record))
    return write_tree(path, tree)


class StoredFile:
    """A result file that has been read, from which records can be taken.

    Parameters
    ----------
    deep
        If False, only the root's attributes are read.
    without
        Names of groups and arrays to leave unread. A record has None in their place.
    """

    def __init__(self, path: Path, *, deep: bool = True, without: Collection[str] = ()) -> None:
        self.path, self._without = path, without
        self._tree = read_tree(path, deep=deep, without=without)

    def holds(self, kind: type) -> bool:
        """Say whether the root has every field that such a record requires."""
        return self._fits(self._tree, kind)

    def _fits(self, tree: Tree, kind: Any) -> bool:
        required = (name for name, each, _ in _layout(kind) if _is_required(each))
        return all(name in tree or name in self._without for name in required if name)

    def record(self, kind: type[Record], group: str = "") -> Record:
        """Make a record of the root, or of one of its groups."""
        try:
            return self._decode(self._tree[group] if group else self._tree, kind)
        except (KeyError, TypeError) as error:
            raise InputError(
                f"{self.path} is damaged: a part of it is missing ({error}). Copy it again, or "
                "repeat the run."
            ) from None

    def _decode(self, value: Any, hint: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if len(records := [each for each in _alternatives(hint) if is_dataclass(each)]) > 1:
            hint = next((each for each in records if self._fits(value, each)), records[-1])
        kind, item = _container(hint)
        if kind is dict:
            return {name: self._decode(each, item) for name, each in value.items()}
        if kind is list:
            return [self._decode(each, item) for each in value.values()]
        if _is_open(hint):
            kind = {each.__name__: each for each in _subclasses(kind)}[value[TYPE_TAG]]
        found = {}
        for name, each, declared in _layout(kind):
            if not name:
                found[each.name] = self._decode(value, declared)
            elif name in value and each.metadata.get("layout") == "draws":
                found[each.name] = {key: np.ravel(draws) for key, draws in value[name].items()}
            elif name in value:
                found[each.name] = self._decode(value[name], declared)
            elif _is_required(each) and (name in self._without or NoneType in get_args(declared)):
                found[each.name] = None
        return kind(**found)


def _encode(value: Any, hint: Any) -> Any:
    if isinstance(value, dict):
        return {name: _encode(each, _container(hint)[1]) for name, each in value.items()}
    if isinstance(value, list) and (item := _container(hint)[1]) is not str:
        return {str(number): _encode(each, item) for number, each in enumerate(value, 1)}
    if not is_dataclass(value) or isinstance(value, Reserved):
        return value
    kind: Any = type(value)
    tree: Tree = {TYPE_TAG: kind.__name__} if _is_open(hint) else {}
    for name, each, declared in _layout(kind):
        encoded = _encode(getattr(value, each.name), declared)
        if each.metadata.get("layout") == "draws":
            encoded = {key: draws[None] for key, draws in encoded.items()}
        tree |= {name: encoded} if name else encoded
    return tree


@cache
def _layout(kind: Any) -> list[tuple[str, Field[Any], Any]]:
    """List each stored field: its name in the file ("" if inline), itself, and its type."""
    hints, layout = get_type_hints(kind), []
    for each in fields(kind):
        if (how := each.metadata.get("layout")) != "omitted":
            name = "" if how == "inline" else each.metadata.get("name") or each.name
            layout.append((name, each, hints[each.name]))
    return layout


def _is_required(each: Field[Any]) -> bool:
    return each.default is MISSING and each.default_factory is MISSING


def _alternatives(hint: Any) -> list[Any]:
    """List the types that a declared type allows, other than None."""
    allowed = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    return [each for each in allowed if each is not NoneType]


def _without_none(hint: Any) -> Any:
    return _alternatives(hint)[0]


def _container(hint: Any) -> tuple[Any, Any]:
    """Give the class that a declared type stands for, and the type of its items if it has any."""
    hint = _without_none(hint)
    if isinstance(hint, TypeVar):
        return hint.__bound__, None
    return get_origin(hint) or hint, (get_args(hint) or [None])[-1]


def _is_open(hint: Any) -> bool:
    """Say whether a field may hold any subclass of its declared type."""
    return isinstance(_without_none(hint), TypeVar) or inspect.isabstract(_without_none(hint))


def _subclasses(kind: Any) -> Iterator[type]:
    for each in kind.__subclasses__():
        yield each
        yield from _subclasses(each)
