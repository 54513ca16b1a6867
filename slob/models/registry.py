"""Finds a model by the name that the user gives it."""

import copy
import runpy
import sys
from importlib import import_module
from pathlib import Path

from slob.errors import InputError, require_known
from slob.models.book import BookModel
from slob.models.builtin import BUILT_IN
from slob.models.driven import DrivenModel
from slob.models.fingerprint import digest
from slob.models.protocol import Model


def find_model(model: str | Model) -> Model:
    """Find a model from a built-in name, `module:name` or `file.py:name`, or pass one through."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str):
        raise InputError(f"{model!r} is not a model. Decorate the function with @slob.model(...).")
    source, colon, name = model.rpartition(":")
    if not colon:
        require_known("model", model, [*BUILT_IN, "FILE.py:NAME", "MODULE:NAME"])
        return BUILT_IN[model]
    names = _run_file(Path(source).resolve()) if source.endswith(".py") else _import(source)
    models = {label: each for label, each in names.items() if isinstance(each, Model)}
    if not models:
        raise InputError(f"{source} has no model. Decorate the function with @slob.model(...).")
    require_known(f"model in {source}", name, models)
    found = copy.copy(models[name])
    found.name = f"{names['__file__'] if source.endswith('.py') else source}:{name}"
    file = Path(str(names["__file__"]))
    found.files += (file,)
    found.fingerprint = found.fingerprint or digest([str(file)])  # a class, not a function
    return found


def find_book_model(model: str | Model) -> BookModel:
    """Find a model whose prices come from its order book, so that the book can be studied."""
    found = find_model(model)
    if isinstance(found, DrivenModel):
        raise InputError(
            f"{found.name}'s book moves with the price and is driven by the data's flow, so there "
            "is no trace or density of one path. `slob report RUN.h5` draws it at rest, and "
            "`slob impact RUN.h5` sends a flow into it. To follow a book, use lob, slob or svlob."
        )
    if not (isinstance(found, BookModel) and _book_makes_its_prices(type(found))):
        raise InputError(
            f"{found.name} has no order book to show or to trade in. Use a book model: lob, slob "
            "or svlob."
        )
    return found


def _book_makes_its_prices(model: type) -> bool:
    """Tell whether `exact_path` was written for the `simulate` that the class uses.

    A subclass that replaces only `simulate` would otherwise be shown its parent's book.
    """
    methods = (vars(each).keys() & {"simulate", "exact_path"} for each in model.__mro__)
    return "exact_path" in next(filter(None, methods))


def _run_file(path: Path) -> dict[str, object]:
    if not path.is_file():
        raise InputError(f"There is no model file {path}. Check the path given to --model.")
    sys.path.append(str(path.parent))  # it may import its neighbours, as a script can
    return runpy.run_path(str(path))


def _import(module: str) -> dict[str, object]:
    sys.path.append(str(Path.cwd()))
    try:
        return vars(import_module(module))
    except ModuleNotFoundError as error:
        raise InputError(f"Cannot import {module}: {error}. Give --model FILE.py:NAME.") from None
