"""What `setup.py`, the modules that it imports, and `pyproject.toml` tell setuptools."""

import posixpath
from collections.abc import Iterator

import msgspec

from ....patterns.expression import occurrences, pattern
from ....patterns.python.nodes import (
    Attribute,
    Call,
    Dictionary,
    Expression,
    Formatted,
    Name,
    String,
    Subscript,
    Typed,
    walk,
)
from ....patterns.python.scopes import Definition, Scope, reaching
from ....patterns.python.summary import Summary
from ...facts import Target, Unread
from .sources import sources_in, target_of
from .tables import table_in

_MODULE_NAME = pattern(r"[\w.]++")  # kiln._core
# A class, the variable that holds one of several, or mypyc's function
_MAKER = pattern(r"\b (?: \w* Extension | extension | mypycify ) \b")
_PACKAGE_DIR = "package_dir"


def targets(text: str) -> Iterator[Target | Unread]:
    """One for each call of `Extension`, `CUDAExtension` and their like that spells out the module's name."""
    module = Summary(text).module
    offsets = (found.start() for found in _MAKER.finditer(text))
    for call in filter(None, (module.chain(at)[-1].body.calls.get(at) for at in offsets)):
        match call.function, call.argument(0, "name"):
            case Name("mypycify") | Attribute(_, "mypycify"), _:
                files = (posixpath.basename(each) for each in _strings_in(module, call) if each.endswith(".py"))
                yield from (Unread(file.removesuffix(".py"), "mypyc") for file in files)
            case _, String(name) if _MODULE_NAME.fullmatch(name):
                yield target_of(name, " ".join(_strings_in(module, call)))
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
    module = Summary(text).module
    scopes = {module.chain(at)[-1] for at in occurrences(text, _PACKAGE_DIR)}
    for scope in sorted(scopes, key=lambda each: each.start):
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


def _strings_in(module: Scope, call: Call) -> list[str]:
    """Those anywhere in `Extension(name, sorted(glob("src/*.cu")) + more)`, and in what its variables hold."""
    parts: list[Expression] = walk([call])
    followed: set[int] = set()
    for part in parts:
        for definition in _definitions(module, part) if isinstance(part, Name) else ():
            if definition.start not in followed:
                followed.add(definition.start)
                parts += walk([definition.value])
    pieces = (piece for part in parts for piece in (part.parts if isinstance(part, Formatted) else (part,)))
    return [piece.value for piece in pieces if isinstance(piece, String)]


def _definitions(module: Scope, name: Name) -> list[Definition]:
    histories = (scope.body.definitions.get(name.name) for scope in reversed(module.chain(name.at)))
    history = next(filter(None, histories), list[Definition]())
    return reaching(history, name.at)[0] or history
