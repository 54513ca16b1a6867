"""Tells whether a user's model has been edited since a checkpoint."""

import ast
import hashlib
import inspect
import linecache
import marshal
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import slob

LIBRARIES = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    str(Path(slob.__file__).parent),
)


def source_files(function: Callable[..., Any]) -> list[str]:
    """List the file that defines a function, then the user's own files that it draws on.

    In a notebook each cell counts as a file.
    """
    function = inspect.unwrap(function)
    files = {function.__code__.co_filename: None}
    namespaces, seen = [function.__globals__], {id(function.__globals__)}
    while namespaces:
        for file, names in _users_code(namespaces.pop()):
            files[file] = None
            if id(names) not in seen:
                seen.add(id(names))
                namespaces.append(names)
    return list(files)


def _users_code(namespace: dict[str, object]) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield the file and the globals of each module and function that is not a library's."""
    for each in [*namespace.values(), *_modules_imported_from(namespace)]:
        if isinstance(each, ModuleType):
            file, names = vars(each).get("__file__") or "", vars(each)
        elif isinstance(each, FunctionType):
            file, names = each.__code__.co_filename, each.__globals__
        else:
            continue
        if file and not file.startswith(LIBRARIES):
            yield file, names


def _modules_imported_from(namespace: dict[str, object]) -> Iterator[ModuleType | None]:
    """Yield the module of each `from module import name`, of which a constant leaves no trace."""
    for node in ast.walk(_syntax_tree(str(namespace.get("__file__")))):
        if isinstance(node, ast.ImportFrom):
            name = "." * node.level + (node.module or "")
            with suppress(ImportError):
                yield sys.modules.get(resolve_name(name, str(namespace.get("__package__") or "")))


def _syntax_tree(file: str) -> ast.Module:
    """Parse a file or a notebook's cell. A compiled module gives an empty tree."""
    linecache.checkcache(file)
    try:
        return ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return ast.parse("")


def fingerprint(function: Callable[..., Any], *helpers: Callable[..., Any]) -> str:
    """Digest the files that functions draw on, or their bytecode if they were typed at a prompt."""
    functions = [inspect.unwrap(each) for each in (function, *helpers)]
    return "".join(
        digest(source_files(each), functions[0].__name__) or _hash(marshal.dumps(each.__code__, 2))
        for each in functions
    )


def digest(files: Sequence[str], model: str = "") -> str:
    """Digest the files' code, less its comments and the calls that hand `model` to slob.

    Those calls are left out so that a script may define a model and later raise its budget.
    The digest is empty if there is no code to read.
    """
    texts = [ast.unparse(_WithoutJobs(model).visit(_syntax_tree(file))) for file in files]
    return _hash("\0".join(sorted(texts)).encode()) if any(texts) else ""


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


class _WithoutJobs(ast.NodeTransformer):
    def __init__(self, model: str) -> None:
        self.model = model

    def visit_Call(self, call: ast.Call) -> ast.AST:
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        is_job = ast.unparse(call.func).removeprefix("slob.") in dir(slob)
        if is_job and any(isinstance(each, ast.Name) and each.id == self.model for each in given):
            return ast.Constant(None)
        return self.generic_visit(call)
