"""The attributes of values, and the order in which a class's bases are asked for them."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING

from ....patterns.languages import STUBS
from ....patterns.python import nodes
from ....patterns.python.scopes import Definition, Scope, reaching
from ....patterns.python.specials import is_special
from ....providers import TRAITS
from ....providers.facts import Registry
from ...bindings.links import Link
from . import calls, imports, natives, standard, stubs, two_sided
from .values import (
    CAUGHT,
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
    Super,
    Unsure,
    Value,
    Values,
    known,
    union,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_NAMESPACES = dict(TRAITS.namespaces)
_PROPERTIES = frozenset(
    ("property", "cached_property", "lazy_property", "classproperty", "setter", "deleter", "getter")
)
_OF_BUILTINS = frozenset(
    name for type_ in (list, deque, OrderedDict, set, str, bytes, int, float) for name in dir(type_)
)
_MOST_ASSIGNMENTS = 6  # of one field that are evaluated: the first, as in `__init__`, tell its type
_REMEMBERED_NAMES = 8192  # dotted ones, each of which is otherwise matched at every use
_LONGEST_NAME = 200  # of something external, which a loop such as `x = x.next` would make ever longer


def attribute(resolver: Resolver, value: Value, name: str) -> Values:
    match value:
        case Module():
            return imports.module_attribute(resolver, value, name)
        case Instance() | PythonClass() | NativeObject() | Super():
            return resolver.inference.step((value, name), lambda: _member(resolver, value, name))
        case External(origin):
            dotted = f"{origin}.{name}"
            return (
                namespace(dotted)
                or natives.of_absent_module(resolver, origin, name)
                or (External(dotted[:_LONGEST_NAME]),)
            )
        case Builtin(type_, (errors,)) if type_ == CAUGHT:
            return errors if name in ("value", "exception") else ()
        case Builtin(type_, items, real):
            return (Builtin(f"{type_}.{name}"[:_LONGEST_NAME], items, real),) if name in _OF_BUILTINS else ()
        case Native(links):
            if overloads := [link for link in links if link.binding.overload == name]:
                return (Native(tuple(overloads), value.named),)
            objects = known(natives.opened(resolver, (value,))) or natives.as_object(resolver, value)
            found = (attribute(resolver, inner, name) for inner in objects)
            may_lead_back = Native in map(type, objects)  # as after `a = b; b = a`, which a step's bound ends
            return resolver.inference.step((value, name), lambda: union(found)) if may_lead_back else union(found)
        case Namespace(registry) if registry in _NAMESPACES.values():
            return (Namespace(Registry(f"{registry.name}.{name}")),)
        case Namespace(registry, prefix):
            return natives.native(resolver.linker.inherited(registry, prefix + name)) or UNKNOWN
        case _:
            return UNKNOWN


def special(resolver: Resolver, instance: Instance, name: str) -> Values:
    """A special method, which Python looks for in the class and its bases, and nowhere else."""

    def find() -> Values:
        for entry in lineage(resolver, instance.of):
            if links := _bound_in(resolver, entry, name):
                return (Native(tuple(links), receiver=instance),)
            if isinstance(entry, PythonClass) and (found := _definitions(resolver, entry, name)):
                return resolver.values_of(entry.path, found) or UNKNOWN
            if isinstance(entry, Unsure | External):
                return UNKNOWN
        return ()

    return resolver.inference.step((instance, name, special), find)


@lru_cache(_REMEMBERED_NAMES)
def namespace(dotted: str) -> Values:
    """The object of this name, if a convention declares that its attributes are registries, or the members of one."""
    registries = (registry for name, registry in TRAITS.registry_objects if name.fullmatch(dotted))
    registry = _NAMESPACES.get(dotted) or next(registries, None)
    return (Namespace(registry),) if registry else ()


def along(resolver: Resolver, values: Values, names: Iterable[str]) -> Values:
    """What `values.a.b` is."""
    for name in names:
        values = union(attribute(resolver, value, name) for value in known(values))
    return values


def lineage(resolver: Resolver, class_: Value) -> Values:
    """The class and its bases in the order of lookup. A base that cannot be followed stands there as `Unsure`."""

    def find() -> Values:
        if not isinstance(class_, PythonClass):
            statements = two_sided.statements(resolver, class_.owner) if isinstance(class_, NativeObject) else []
            return union([(class_, *statements), *(lineage(resolver, each) for each in statements)])
        scope = resolver.scope(class_)
        bases = [base.value if isinstance(base, nodes.Subscript) else base for base in scope.bases]
        values = [value for base in bases for value in natives.opened(resolver, resolver.evaluate(class_.path, base))]
        values += _extended(resolver, class_.path, scope)
        exported = [Namespace(export.registry, export.prefix) for export in resolver.exports(class_.path, class_.at)]
        order = [
            class_,
            *exported,
            *(entry for value in values if value != class_ for entry in lineage(resolver, value)),
        ]
        return tuple(dict.fromkeys(reversed(order)))[::-1]

    return resolver.inference.step((class_, lineage), find)


def _extended(resolver: Resolver, path: str, class_: Scope) -> Iterator[NativeObject]:
    """A decorator that is given a native class, as in `@extends(Pot)`, copies the methods into it."""
    for decorator in class_.decorators:
        match decorator:
            case nodes.Call(_, (argument,)) if nodes.dotted(argument):
                given = natives.opened(resolver, resolver.evaluate(path, argument))
                yield from (value for value in given if isinstance(value, NativeObject))
            case _:
                pass


def registry_of(resolver: Resolver, value: Value) -> Registry | None:
    """The registry that fills an instance's class.

    Such an object comes out of native code as whichever subclass it really is, whatever it is declared as.
    """
    if isinstance(value, Instance):
        for entry in lineage(resolver, value.of):
            if isinstance(entry, Namespace):
                return entry.registry
    return None


def _member(resolver: Resolver, value: PythonClass | NativeObject | Instance | Super, name: str) -> Values:
    order = lineage(resolver, value if isinstance(value, PythonClass | NativeObject) else value.of)
    receiver = value
    if isinstance(value, Super):
        receiver, order = Instance(value.of), order[1:]
    if name == "__class__" and isinstance(receiver, Instance):
        return (receiver.of,)
    # A field or a bare annotation of a subclass does not hide a native property.
    declared: Values = ()
    for entry in order:
        if links := _bound_in(resolver, entry, name):
            return (Native(tuple(links), receiver=receiver),)
        if not isinstance(entry, PythonClass):
            continue
        if stood_for := stubs.stood_for(resolver, entry, name):
            return stood_for
        found = _definitions(resolver, entry, name)
        if not all(map(_is_bare, found)):
            values = union(bound(resolver, member, receiver) for member in resolver.values_of(entry.path, found))
            if values != (NONE,) or not isinstance(receiver, Instance):
                return values
        elif found:
            declared = declared or resolver.values_of(entry.path, found)
    if known(declared):
        return declared
    return _assigned(resolver, order, receiver, name) or declared or _undeclared(resolver, order, receiver, name)


def _bound_in(resolver: Resolver, class_: Value, name: str) -> list[Link]:
    if isinstance(class_, NativeObject):
        return resolver.linker.inherited(class_.owner, name)
    if isinstance(class_, Namespace):
        return resolver.linker.inherited(class_.registry, class_.prefix + name)
    return stubs.bound_in(resolver, class_, name) if isinstance(class_, PythonClass) else []


def _definitions(resolver: Resolver, class_: PythonClass, name: str) -> list[Definition]:
    scope = resolver.scope(class_)
    history = scope.body.definitions.get(name, [])
    # The first `def` of a property is its getter, and a stub's are its overloads.
    if len(history) > 1 and all(isinstance(definition.value, nodes.Defined) for definition in history):
        last = PythonFunction(class_.path, history[-1].at)
        if class_.path.endswith(STUBS) or not _PROPERTIES.isdisjoint(resolver.scope(last).decorator_names):
            return history[:1]
    return reaching(history, scope.end)[0]


def _is_bare(definition: Definition) -> bool:
    return isinstance(definition.value, nodes.Typed) and definition.value.value is None


def bound(resolver: Resolver, member: Value, receiver: Value) -> Values:
    """A class's member as `receiver` gives it out."""
    if not isinstance(member, PythonFunction) or member.receiver:
        return (member,)
    decorators = resolver.scope(member).decorator_names
    method = PythonFunction(member.path, member.at, receiver)
    if isinstance(receiver, Instance) and not _PROPERTIES.isdisjoint(decorators):
        return calls.returned(resolver, method)
    takes_receiver = "classmethod" in decorators or (
        isinstance(receiver, Instance) and "staticmethod" not in decorators
    )
    return (method if takes_receiver else member,)


def _assigned(resolver: Resolver, order: Values, receiver: Value, name: str) -> Values:
    """A field that the class's own methods never set may be set by the subclasses in its file."""
    if not isinstance(receiver, Instance):
        return ()
    for entry in chain(order, _subclasses(resolver, order[:1], name)):
        if isinstance(entry, PythonClass) and (assigned := resolver.fields(entry, name)):
            annotated = [value for value in assigned if isinstance(value, nodes.Typed)]
            chosen = (annotated or assigned)[:_MOST_ASSIGNMENTS]
            values = resolver.inference.step(
                (entry, name, _assigned), partial(resolver.any_of, entry.path, chosen), leap=not annotated
            )
            return natives.contents(resolver, values) if known(values) else (*values, Unsure.UNKNOWN)
    return ()


def _subclasses(resolver: Resolver, bases: Values, field: str) -> Iterator[Value]:
    for base in bases:
        if not isinstance(base, PythonClass):
            continue
        for scope in resolver.sources.module(base.path).body.children:
            if scope.bases and resolver.sources.fields(base.path, scope, field):
                class_ = PythonClass(base.path, scope.at)
                if base in lineage(resolver, class_):
                    yield class_


def _undeclared(resolver: Resolver, order: Values, receiver: Value, name: str) -> Values:
    for entry in order:
        if isinstance(entry, NativeObject) and (found := natives.undeclared(resolver, entry.owner, receiver, name)):
            return found
        if isinstance(entry, PythonClass) and (found := _delegated(resolver, entry, name)):
            return found
        if isinstance(entry, External) and (found := standard.defined_as(resolver, External(f"{entry.name}().{name}"))):
            return found
    if Unsure.MISSING not in order:
        return UNKNOWN
    # The base that is not found may be a class whose name is not known. Every class has special methods.
    near = next((entry.path for entry in reversed(order) if isinstance(entry, PythonClass)), "")
    guessed = () if is_special(name) else natives.native(resolver.linker.ownerless(name, near))
    resolver.inference.guessed |= bool(guessed)
    return guessed or MISSING


def _delegated(resolver: Resolver, class_: PythonClass, name: str) -> Values:
    """`def __getattr__(self, name): return getattr(self.inner, name)`, with or without a fallback."""
    found: list[Values] = []
    for definition in _definitions(resolver, class_, "__getattr__"):
        method = resolver.scope(PythonFunction(class_.path, definition.at))
        if method.kind != "function" or not method.parameters:
            continue
        for call in method.body.calls.values():
            match call:
                case nodes.Call(nodes.Name("getattr"), (inner, nodes.Name(key), *_)) if (
                    key == method.parameters[-1].name
                ):
                    receivers = known(resolver.evaluate(class_.path, inner))
                    found += (attribute(resolver, receiver, name) for receiver in receivers)
                case _:
                    pass
    return known(union(found))
