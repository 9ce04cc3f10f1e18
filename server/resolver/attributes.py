"""The attributes of values, and the order in which a class's bases are asked for them."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from ...patterns.python import nodes
from ...patterns.python.scopes import Definition, reaching
from ...providers import NAMESPACES
from ..paths import STUBS
from . import calls, imports, natives
from .values import (
    MISSING,
    NONE,
    UNKNOWN,
    Builtin,
    Class,
    External,
    Function,
    Instance,
    Module,
    Namespace,
    Native,
    NativeObject,
    Super,
    Unsure,
    Value,
    Values,
    known,
    union,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_PROPERTIES = frozenset(
    ("property", "cached_property", "lazy_property", "classproperty", "setter", "deleter", "getter")
)
_OF_BUILTINS = frozenset(
    name for type_ in (list, deque, OrderedDict, set, str, bytes, int, float) for name in dir(type_)
)
_MOST_ASSIGNMENTS = 6


def attribute(resolver: Resolver, value: Value, name: str) -> Values:
    match value:
        case Module():
            return imports.module_attribute(resolver, value, name)
        case Native(links):
            if overloads := [link for link in links if link.binding.overload == name]:
                return (Native(tuple(overloads), value.named),)
            return union(attribute(resolver, inner, name) for inner in known(natives.opened(resolver, (value,))))
        case Namespace(registry) if registry in NAMESPACES.values():
            return (Namespace(f"{registry}.{name}"),)
        case Namespace(registry, prefix):
            return natives.native(resolver.registered(registry, prefix + name)) or UNKNOWN
        case Class() | NativeObject() | Instance() | Super():
            return resolver.memo.step((value, name), lambda: _member(resolver, value, name))
        case External(origin):
            if registry := NAMESPACES.get(f"{origin}.{name}"):
                return (Namespace(registry),)
            return natives.of_absent_module(resolver, origin, name) or (External(f"{origin}.{name}"[:200]),)
        case Builtin(type_, items):
            return (Builtin(f"{type_}.{name}"[:40], items),) if name in _OF_BUILTINS else ()
        case _:
            return UNKNOWN


def along(resolver: Resolver, values: Values, names: Iterable[str]) -> Values:
    """What `values.a.b` is."""
    for name in names:
        values = union(attribute(resolver, value, name) for value in known(values))
    return values


def lineage(resolver: Resolver, class_: Value) -> Values:
    """The class and its bases in the order of lookup. A base that cannot be followed stands there as `Unsure`."""

    def find() -> Values:
        if not isinstance(class_, Class):
            return (class_,)
        scope = resolver.scope(class_)
        bases = [base.value if isinstance(base, nodes.Subscript) else base for base in scope.bases]
        values = [value for base in bases for value in natives.opened(resolver, resolver.evaluate(class_.path, base))]
        for decorator in scope.decorators:
            # `@augments(Pdf)` copies the methods into a native class, which is then their `self`.
            if (
                isinstance(decorator, nodes.Call)
                and len(decorator.arguments) == 1
                and nodes.dotted(decorator.arguments[0])
            ):
                extended = natives.opened(resolver, resolver.evaluate(class_.path, decorator.arguments[0]))
                values += (value for value in extended if isinstance(value, NativeObject))
        exported = [Namespace(export.registry, export.prefix) for export in resolver.exports(class_.path, class_.at)]
        order = [
            class_,
            *exported,
            *(entry for value in values if value != class_ for entry in lineage(resolver, value)),
        ]
        return tuple(dict.fromkeys(reversed(order)))[::-1]

    return resolver.memo.step((class_, lineage), find)


def is_reflected(resolver: Resolver, value: Value) -> bool:
    """Such an object comes out of native code as whichever subclass it really is, whatever it is declared as."""
    return isinstance(value, Instance) and any(isinstance(entry, Namespace) for entry in lineage(resolver, value.of))


def _member(resolver: Resolver, value: Class | NativeObject | Instance | Super, name: str) -> Values:
    order = lineage(resolver, value if isinstance(value, Class | NativeObject) else value.of)
    receiver = Instance(value.of) if isinstance(value, Super) else value
    order = order[isinstance(value, Super) :]
    if name == "__class__" and isinstance(receiver, Instance):
        return (receiver.of,)
    # A field or a bare annotation of a subclass does not hide a native property.
    declared: Values = ()
    for entry in order:
        if isinstance(entry, NativeObject) and (links := resolver.linker.inherited(entry.owner, name)):
            return (Native(tuple(links), receiver=receiver),)
        if isinstance(entry, Namespace) and (links := resolver.registered(entry.registry, entry.prefix + name)):
            return (Native(tuple(links), receiver=receiver),)
        if isinstance(entry, Class):
            if stood_for := natives.behind_stub(resolver, entry, name):
                return stood_for
            found = _definitions(resolver, entry, name)
            if any(not _is_bare(definition) for definition in found):
                values = union(bound(resolver, member, receiver) for member in resolver.values_of(entry.path, found))
                if values != (NONE,) or not isinstance(receiver, Instance):
                    return values
            elif found:
                declared = declared or resolver.values_of(entry.path, found)
    if known(declared):
        return declared
    return _assigned(resolver, order, receiver, name) or declared or _undeclared(resolver, order, receiver, name)


def _definitions(resolver: Resolver, class_: Class, name: str) -> list[Definition]:
    scope = resolver.scope(class_)
    history = scope.body.definitions.get(name, [])
    # The first `def` of a property is its getter, and a stub's are its overloads.
    if len(history) > 1 and all(isinstance(definition.value, nodes.Defined) for definition in history):
        last = Function(class_.path, history[-1].at)
        if class_.path.endswith(STUBS) or not _PROPERTIES.isdisjoint(resolver.scope(last).decorator_names):
            return history[:1]
    return reaching(history, scope.end)[0]


def _is_bare(definition: Definition) -> bool:
    return isinstance(definition.value, nodes.Typed) and definition.value.value is None


def bound(resolver: Resolver, member: Value, receiver: Value) -> Values:
    """A class's member as `receiver` gives it out."""
    if not isinstance(member, Function) or member.receiver:
        return (member,)
    decorators = resolver.scope(member).decorator_names
    method = Function(member.path, member.at, receiver)
    if isinstance(receiver, Instance) and not _PROPERTIES.isdisjoint(decorators):
        return calls.returned(resolver, method)
    takes_receiver = "classmethod" in decorators or (
        isinstance(receiver, Instance) and "staticmethod" not in decorators
    )
    return (method if takes_receiver else member,)


def _assigned(resolver: Resolver, order: Values, receiver: Value, name: str) -> Values:
    """A field that the class's own methods never set may be set by the subclasses in its file."""
    for entry in chain(order, _subclasses(resolver, order[:1], name)) if isinstance(receiver, Instance) else ():
        if isinstance(entry, Class) and (assigned := resolver.fields(entry, name)):
            annotated = [value for value in assigned if isinstance(value, nodes.Typed)]
            chosen = (annotated or assigned)[:_MOST_ASSIGNMENTS]
            values = resolver.memo.step(
                (entry, name, _assigned), partial(resolver.any_of, entry.path, chosen), leap=not annotated
            )
            return natives.contents(resolver, values) if known(values) else (*values, Unsure.UNKNOWN)
    return ()


def _subclasses(resolver: Resolver, bases: Values, field: str) -> Iterator[Value]:
    for base in bases:
        if isinstance(base, Class):
            setters = (
                scope
                for scope in resolver.sources.summary(base.path).body.children
                if scope.bases and resolver.fields(Class(base.path, scope.at), field)
            )
            yield from (class_ for scope in setters if base in lineage(resolver, class_ := Class(base.path, scope.at)))


def _undeclared(resolver: Resolver, order: Values, receiver: Value, name: str) -> Values:
    for entry in order:
        if isinstance(entry, NativeObject) and (found := natives.undeclared(resolver, entry.owner, receiver, name)):
            return found
        if isinstance(entry, Class) and (found := _delegated(resolver, entry, name)):
            return found
    if Unsure.MISSING in order:
        return natives.native(resolver.linker.orphans(name)) or MISSING
    return UNKNOWN


def _delegated(resolver: Resolver, class_: Class, name: str) -> Values:
    """`def __getattr__(self, name): return getattr(self.inner, name)`"""
    found: list[Values] = []
    for definition in _definitions(resolver, class_, "__getattr__"):
        method = resolver.scope(Function(class_.path, definition.at))
        for returned in method.body.returns if method.kind == "function" else ():
            match returned:
                case nodes.Call(nodes.Name("getattr"), (inner, nodes.Name(asked), *_)) if (
                    asked == method.parameters[-1].name
                ):
                    found += (
                        attribute(resolver, value, name) for value in known(resolver.evaluate(class_.path, inner))
                    )
                case _:
                    pass
    return known(union(found))
