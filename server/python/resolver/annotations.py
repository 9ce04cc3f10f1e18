"""The values that a type annotation describes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ....patterns.languages import STUBS
from ....patterns.python import nodes
from . import natives
from .values import (
    MISSING,
    NONE,
    UNKNOWN,
    Builtin,
    External,
    Instance,
    Module,
    Namespace,
    Native,
    NativeObject,
    PythonClass,
    PythonFunction,
    Unsure,
    Value,
    Values,
    known,
    union,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_CONTAINERS = {
    **dict.fromkeys(
        ("list", "sequence", "mutablesequence", "iterable", "iterator", "generator", "collection", "deque"), "list"
    ),
    **dict.fromkeys(("asynciterator", "asyncgenerator", "contextmanager", "abstractcontextmanager"), "list"),
    **dict.fromkeys(("set", "frozenset", "abstractset"), "set"),
    **dict.fromkeys(("dict", "mapping", "mutablemapping", "defaultdict", "ordereddict"), "dict"),
    "tuple": "tuple",
}
_WRAPPERS = frozenset(("Optional", "ClassVar", "Final", "Annotated", "Required", "Awaitable"))
_SCALARS = frozenset(("str", "bytes", "int", "float", "bool", "complex", "bytearray", "slice"))
_ANYTHING = (
    "builtins.object",
    "builtins.type",
    "typing.",
    "_typeshed.",
    "typing_extensions.",
    "collections.abc.",
    "types.ModuleType",
)


def declared(resolver: Resolver, path: str, annotation: nodes.Expression, value: nodes.Expression | None) -> Values:
    """`x: annotation = value`. The value counts where it is a thing with a name, or the annotation says nothing."""
    given = resolver.evaluate(path, value) if value else ()
    if any(isinstance(v, Module | PythonClass | PythonFunction | Native | Namespace) for v in given):
        return given
    described = instances(resolver, path, annotation)
    return described if known(described) else known(given) or described


def instances(resolver: Resolver, path: str, annotation: nodes.Expression, receiver: Value | None = None) -> Values:
    match annotation:
        case nodes.Either(options) | nodes.Operation("|", options):
            return union(instances(resolver, path, option, receiver) for option in options)
        case nodes.Constant("None"):
            return (NONE,)
        case nodes.Subscript(generic, index):
            arguments = index.items if isinstance(index, nodes.Collection) else (index,)
            return _generic(resolver, path, generic, arguments, receiver)
        case nodes.Name("Self") | nodes.Attribute(_, "Self") if isinstance(
            receiver, Instance | PythonClass | NativeObject
        ):
            return (receiver if isinstance(receiver, Instance) else Instance(receiver),)
        case nodes.Name(_, at) | nodes.Attribute(_, _, at) if exports := resolver.exports(path, at):
            return tuple(Namespace(export.registry, export.prefix) for export in exports)
        case nodes.Name(name, at):
            return resolver.inference.step(
                (path, at, name, instances),
                lambda: _aliased(resolver, path, annotation) or _named(resolver, path, annotation),
            )
        case nodes.Attribute():
            return _named(resolver, path, annotation)
        case _:
            return UNKNOWN


def is_variable(resolver: Resolver, path: str, name: nodes.Name) -> bool:
    """`T = TypeVar("T")`"""
    values = (definition.value for definition in resolver.definitions(path, name.name, name.at).definitions)
    return any(isinstance(value, nodes.Call) and nodes.last_name(value.function) == "TypeVar" for value in values)


def _aliased(resolver: Resolver, path: str, name: nodes.Name) -> Values:
    """`Clay = Union[Stoneware, Porcelain]`, in this file or in the one that it is imported from."""
    for definition in resolver.definitions(path, name.name, name.at).definitions[:1]:
        match definition.value:
            case nodes.Typed(_, nodes.Subscript() | nodes.Operation() as alias):
                return instances(resolver, path, alias)
            case nodes.Subscript() | nodes.Operation() | nodes.Either() as alias:
                return instances(resolver, path, alias)
            case nodes.Attribute(nodes.Import() as origin, imported):
                return _imported_alias(resolver, path, origin, imported)
            case nodes.Call(nodes.Name("TypeVar")) as variable if path.endswith(STUBS):
                # A stub has no code to say more than the bound does.
                return instances(resolver, path, variable.argument(-1, "bound") or nodes.UNKNOWN)
            case _:
                pass
    return ()


def _imported_alias(resolver: Resolver, path: str, origin: nodes.Import, name: str) -> Values:
    for module in resolver.evaluate(path, origin):
        if isinstance(module, Module) and (file := module.source or module.stub) not in ("", path):
            inside = nodes.Name(name, resolver.sources.module(file).end)
            find = partial(_aliased, resolver, file, inside)
            return resolver.inference.step((module, name, _aliased), find, past_bound=())
    return ()


def _named(resolver: Resolver, path: str, annotation: nodes.Expression) -> Values:
    def instance(class_: Value) -> Values:
        match class_:
            case PythonClass() | NativeObject():
                return (Instance(class_),)
            case External(name):
                last = name.rpartition(".")[2]
                if last in _SCALARS or last.lower() in _CONTAINERS:
                    return (Builtin(last) if last in _SCALARS else _container(last, ()),)
                return UNKNOWN if name.startswith(_ANYTHING) else (External(f"{name}()"),)
            case _:
                return MISSING if class_ is Unsure.MISSING else UNKNOWN

    return union(map(instance, natives.opened(resolver, resolver.evaluate(path, annotation)))) or UNKNOWN


def _generic(
    resolver: Resolver,
    path: str,
    generic: nodes.Expression,
    arguments: tuple[nodes.Expression, ...],
    receiver: Value | None,
) -> Values:
    name = nodes.last_name(generic).lstrip("_")
    if not arguments:
        return UNKNOWN
    if name == "Union":
        return instances(resolver, path, nodes.Either(arguments), receiver)
    if name in _WRAPPERS:
        return instances(resolver, path, arguments[0], receiver)
    if name in ("Type", "type"):
        described = instances(resolver, path, arguments[0])
        return tuple(value.of for value in described if isinstance(value, Instance)) or UNKNOWN
    if container := _CONTAINERS.get(name.lower()):
        listed = [argument for argument in arguments if not isinstance(argument, nodes.Constant)]
        count = {"dict": 2, "tuple": len(listed)}.get(container, 1)
        return (_container(name, tuple(instances(resolver, path, item, receiver) for item in listed[:count])),)
    return instances(resolver, path, generic, receiver)


def _container(name: str, items: tuple[Values, ...]) -> Builtin:
    """A `Sequence` behaves like a list, and need not be one."""
    type_ = _CONTAINERS[name.lower()]
    return Builtin(type_, items, None if type_ == name.lower() else "")
