"""What `setup.py` and `pyproject.toml` tell setuptools."""

import posixpath
from collections.abc import Iterator

import msgspec

from ....patterns.expression import pattern
from ....patterns.python.nodes import (
    Attribute,
    Call,
    Collection,
    Dictionary,
    Either,
    Element,
    Expression,
    Formatted,
    Name,
    Operation,
    String,
    Subscript,
    Typed,
)
from ....patterns.python.scopes import Scope
from ....patterns.python.summary import Summary
from ...facts import Target, Unread
from .sources import sources_in, target_of
from .tables import table_in

_MODULE_NAME = pattern(r"[\w.]++")  # kiln._core
_PACKAGE_DIR = "package_dir"


def targets(text: str) -> Iterator[Target | Unread]:
    """One for each call of `Extension`, `CUDAExtension` and their like that spells out the module's name."""
    scopes = _scopes(text)
    calls = {at: call for scope in scopes for at, call in scope.body.calls.items()}
    for _, call in sorted(calls.items()):
        match call.function, call.argument(0, "name"):
            case Name(maker) | Attribute(_, maker), String(name) if maker.endswith("Extension"):
                if _MODULE_NAME.fullmatch(name):
                    yield target_of(name, " ".join(_strings_in(call)))
            case Name("mypycify") | Attribute(_, "mypycify"), _:
                files = (posixpath.basename(string) for string in _strings_in(call) if string.endswith(".py"))
                yield from (Unread(file.removesuffix(".py"), "mypyc") for file in files)
            case _:
                pass


class _ExtensionModule(msgspec.Struct):
    name: str
    sources: list[str]


class _Table(msgspec.Struct, rename="kebab"):
    """What we read of `[tool.setuptools]`."""

    ext_modules: list[_ExtensionModule] = []
    package_dir: dict[str, object] = {}


def declared_targets(text: str) -> Iterator[Target]:
    return (Target(module.name, sources_in(" ".join(module.sources))) for module in _table(text).ext_modules)


def renamed_packages(file_name: str, text: str) -> dict[str, str]:
    """The top-level packages that are given a folder, each with that folder as written.

    That is `{"kiln": "lib"}` for `setup(package_dir={"kiln": "lib"})` in `setup.py`, and for `kiln = "lib"` under
    `[tool.setuptools.package-dir]` in `pyproject.toml`. A file that cannot be parsed has none.
    """
    if file_name == "setup.py" and _PACKAGE_DIR in text:
        folders: dict[str, object] = dict(_folders_in_script(text))
    else:
        folders = _table(text).package_dir if "package-dir" in text and file_name == "pyproject.toml" else {}
    return {name: folder for name, folder in folders.items() if name.isidentifier() and isinstance(folder, str)}


def _table(text: str) -> _Table:
    return table_in(text, "tool.setuptools", _Table)


def _folders_in_script(text: str) -> Iterator[tuple[str, str]]:
    for scope in _scopes(text):
        for name, value in _named_values(scope):
            if name == _PACKAGE_DIR:
                yield from ((package, folder.value) for package, folder in _items(value) if isinstance(folder, String))


def _named_values(scope: Scope) -> Iterator[tuple[str, Expression]]:
    """Each way to name an option: `f(name=value)`, `name = value`, `x = {"name": value}`, `x["name"] = value`."""
    for call in scope.body.calls.values():
        yield from call.keywords
    for name, history in scope.body.definitions.items():
        for definition in history:
            yield name, definition.value
            yield from _items(definition.value)
    for store in scope.body.stores:
        match store.target:
            case Subscript(_, String(name)) | Attribute(_, name):
                yield name, store.value
            case _:
                pass


def _items(node: Expression) -> list[tuple[str, Expression]]:
    """The entries of a dictionary that is written out, as far as their keys are strings."""
    match node:
        case Typed(_, value) if value:
            return _items(value)
        case Dictionary(keys, values):
            return [(key.value, value) for key, value in zip(keys, values, strict=True) if isinstance(key, String)]
        case _:
            return []


def _strings_in(node: Expression) -> Iterator[str]:
    """The strings anywhere in an expression such as `sorted(glob("src/*.cu")) + [join(root, "core.cpp")]`."""
    match node:
        case String(text):
            yield text
            return
        case Call(function, arguments, keywords):
            parts = (function, *arguments, *(value for _, value in keywords))
        case Collection(_, parts) | Formatted(parts) | Operation(_, parts) | Either(parts) | Dictionary(_, parts):
            pass
        case Attribute(value) | Subscript(value) | Element(value):
            parts = (value,)
        case _:
            return
    for part in parts:
        yield from _strings_in(part)


def _scopes(text: str) -> list[Scope]:
    return list(Summary(text).module.descendants())
