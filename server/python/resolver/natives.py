"""Where Python values meet bindings: native classes, and what native calls give."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ....patterns.languages import STUBS
from ....patterns.names import ends_with
from ....patterns.python import nodes
from ....patterns.python.scopes import Definition
from ....patterns.python.specials import is_special
from ....patterns.python.types import UNION
from ....patterns.types import Type
from ....providers import TRAITS
from ....providers.facts import SELF, Registry
from ...bindings.conversion import Conversion
from ...bindings.frames import type_in
from ...bindings.links import Link
from ...bindings.owners import Dotted, Owner, Unplaced, home_of
from ...bindings.parameters import signatures_of
from ...bindings.python_types import ITERATOR, NONE, ONE_OF, PythonType
from ...bindings.python_types import SELF as OWN_CLASS
from . import attributes, imports, stubs, two_sided
from .values import (
    UNKNOWN,
    Builtin,
    External,
    Instance,
    Module,
    Native,
    NativeObject,
    PythonClass,
    Value,
    Values,
    known,
    union,
)

if TYPE_CHECKING:
    from .resolver import Resolver

MOST_OVERLOADS = 8  # whose results are asked for; an op has no such limit, since its schemas cost nothing to read


def native(links: Iterable[Link]) -> Values:
    found = tuple(links)
    return (Native(found),) if found else ()


def opened(resolver: Resolver, values: Values) -> Values:
    """Each bound name replaced by the module, class or constant that it stands for."""

    def inside(value: Value) -> Values:
        if not isinstance(value, Native):
            return (value,)
        objects = [NativeObject(owner) for link in value.links for owner in resolver.linker.structure.values(link)]
        holds_value = value.links[0].binding.kind == "constant" or two_sided.holds_value(value.links[0])
        return tuple(objects) or (_constant(resolver, value) if holds_value else ())

    return union(map(inside, values)) if Native in map(type, values) else values


def as_object(resolver: Resolver, function: Native) -> Values:
    """A function as an instance of a native class, if it is one."""
    link = function.links[0]
    classes = resolver.linker.structure.classes_of(Type(link.binding.object_type), link.file)
    return tuple(Instance(NativeObject(class_)) for class_ in classes)


def read(resolver: Resolver, values: Values) -> Values:
    """Each native property replaced by what it holds."""
    if Native not in map(type, values):
        return values
    return union([result(resolver, v) if isinstance(v, Native) and _is_property(v) else (v,) for v in values])


def contents(resolver: Resolver, values: Values) -> Values:
    """A variable that is given a native constant holds its value, and is no second name for it."""

    def held(value: Value) -> Values:
        if isinstance(value, Native) and resolver.linker.kind(value.links[0]) == "constant":
            return _constant(resolver, value)
        return (value,)

    return union(map(held, values)) if Native in map(type, values) else values


def settled(resolver: Resolver, local: Definition, values: Values) -> Values:
    is_import = isinstance(local.value, nodes.Attribute) and isinstance(local.value.value, nodes.Import)
    return values if is_import else contents(resolver, values)


def result(resolver: Resolver, value: Native) -> Values:
    """What calling or reading a bound name gives: what a stub says, or else what the native code does."""

    def find() -> Values:
        first, receiver = value.links[0], value.receiver
        schemas = [link for link in value.links if link.binding.kind == "op"]
        stubbed = () if schemas else known(stubs.results(resolver, first, receiver))
        if not all(map(_is_of_stub_class, stubbed)):
            return stubbed
        if first.binding.returns and first.binding.returns.type == SELF and receiver:
            return (Instance(receiver) if isinstance(receiver, PythonClass | NativeObject) else receiver,)
        derived = [_derived(resolver, link, receiver) for link in schemas or value.links[:MOST_OVERLOADS]]
        return union(derived) or stubbed or UNKNOWN

    return resolver.inference.step((value.links, value.receiver, result), find)


def result_for(resolver: Resolver, value: Native, first_argument: Callable[[], Values]) -> Values:
    """If overloads give different results, one that takes the argument's class rules out those for other classes."""
    results = result(resolver, value)
    if len(results) < 2 or not 1 < len(value.links) <= MOST_OVERLOADS:
        return results
    match contents(resolver, first_argument()):
        case (Instance(NativeObject() as given),):
            taken = {link: _class_taken_first(resolver, link) for link in value.links}
            lineage = attributes.lineage(resolver, given)
            fitting = tuple(link for link, own in taken.items() if own is None or NativeObject(own) in lineage)
            chosen = Native(fitting, value.named, value.receiver)
            return result(resolver, chosen) if any(taken[link] is not None for link in fitting) else results
        case _:
            return results


def _class_taken_first(resolver: Resolver, link: Link) -> Owner | None:
    """None unless it is a bound one."""
    signatures = signatures_of(resolver.linker, resolver.symbols, link)
    types = {each.type for signature in signatures for each in signature.parameters[:1]}
    if len(types) != 1:
        return None
    class_ = Conversion(resolver.linker, resolver.symbols, link.file).of_native(type_in(types.pop(), link.frame)).of
    return None if isinstance(class_, str) else class_


def instance_of(resolver: Resolver, class_: Owner, near: str) -> Values:
    """A convention may name a Python class as the one that a native type comes out as."""
    if isinstance(class_, Registry):
        if classes := _filled_from(resolver, class_):
            return tuple(map(Instance, classes))
    elif class_.name:
        key = class_, near.rpartition(os.sep)[0], instance_of
        named = resolver.inference.step(key, lambda: opened(resolver, imports.by_name(resolver, near, class_.name)))
        return tuple([Instance(value) for value in named if isinstance(value, PythonClass | NativeObject)])
    return (Instance(NativeObject(class_)),)


def undeclared(resolver: Resolver, owner: Owner, receiver: Value, name: str) -> Values:
    """A member that a native class is not seen to bind: a subclass's, one in its stub, or one with no known owner."""
    linker = resolver.linker
    of = receiver.of if isinstance(receiver, Instance) else None
    if isinstance(of, NativeObject) and not is_special(name) and (derived := _of_subclasses(resolver, owner, name)):
        return (Native(tuple(derived), receiver=receiver),)
    stubbed = union(attributes.bound(resolver, member, receiver) for member in stubs.members(resolver, owner, name))
    if stubbed or isinstance(of, PythonClass):
        return stubbed
    if of and (fallback := linker.inherited(owner, "__getattr__")):
        return result(resolver, Native(tuple(fallback), receiver=receiver))
    if is_special(name) or (owner in linker.structure.classes and not of):
        return ()

    def may_belong(link: Link) -> bool:
        if link.owner is None:
            return True
        is_in_class = any(whole in linker.structure.classes for whole in linker.structure.wholes(link.owner))
        return not is_in_class and (bool(owner.name) or link.file == home_of(owner))

    return native(filter(may_belong, linker.ownerless(name, _file_of(resolver, owner))))


def of_absent_module(resolver: Resolver, module: str, name: str) -> Values:
    """An import that nothing answers to may be an extension module that only the build names."""
    if module.partition(".")[0] in imports.WELL_KNOWN:
        return ()
    linker = resolver.linker
    if linker.structure.unread(module, ""):
        return ()
    if any(module.endswith(f".{loader.attribute}") for loader in TRAITS.loaders):
        return native(linker.symbols_named(name))

    def is_in_nameless_module(link: Link) -> bool:
        wholes = linker.structure.wholes(link.owner) if link.owner else []
        is_nameless = any(isinstance(whole, Unplaced) and not whole.name for whole in wholes)
        return is_nameless and resolver.store.listing.may_define(link.file, module, "")

    return native(linker.members(Dotted(module), name) or filter(is_in_nameless_module, linker.named(name)))


def behind_module(resolver: Resolver, module: Module) -> list[Owner]:
    """The extension modules or native submodules that a module with no source is."""
    return imports.likeliest_extensions(resolver, module) or _submodules(resolver, module.name)


def _file_of(resolver: Resolver, owner: Owner) -> str:
    return next((link.file for link in resolver.linker.structure.standing_for.get(owner, ())), home_of(owner))


def _submodules(resolver: Resolver, name: str) -> list[Owner]:
    """`_core.shelves`, as the module with the stub `kiln._core.shelves`."""
    links = resolver.linker.named(name.rpartition(".")[2])
    owners = (owner for link in links for owner in resolver.linker.structure.values(link))
    modules = (owner for owner in owners if owner not in resolver.linker.structure.classes or owner.name)
    return [
        owner for owner in modules if any(ends_with(name, own, ".") for own in resolver.linker.structure.names(owner))
    ]


def _of_subclasses(resolver: Resolver, base: Owner, name: str) -> list[Link]:
    linker = resolver.linker
    owned = [(link, link.owner) for link in linker.named(name) if link.owner]
    return [
        link
        for link, owner in owned
        if any(base in linker.structure.lineage(class_) for class_ in linker.structure.wholes(owner))
    ]


def _filled_from(resolver: Resolver, registry: Registry) -> list[PythonClass]:
    return [
        PythonClass(path, at)
        for path in dict.fromkeys(resolver.linker.exports().files.get(registry, ()))
        for at, exports in resolver.sources.own_facts(path).exports.items()
        if at is not None and any(export.registry == registry for export in exports)
    ]


def _is_property(value: Native) -> bool:
    return any(link.binding.kind == "attribute" for link in value.links)


def _is_of_stub_class(value: Value) -> bool:
    """A class that only a stub has says less than the native code does."""
    return isinstance(value, Instance) and isinstance(value.of, PythonClass) and value.of.path.endswith(STUBS)


def _constant(resolver: Resolver, value: Native) -> Values:
    """A member of an enumeration, which has its value for a signature, is an instance of that enumeration."""
    first = value.links[0]
    if first.owner and first.owner in resolver.linker.structure.classes and first.binding.spelling:
        return (Instance(NativeObject(first.owner)),)
    return result(resolver, value)


def _derived(resolver: Resolver, link: Link, receiver: Value | None) -> Values:
    if link.is_read_as_python:
        return two_sided.result(resolver, link, receiver)
    return _instances(resolver, resolver.derived_result(link), link.file)


def _instances(resolver: Resolver, type_: PythonType, near: str) -> Values:
    if not isinstance(type_.of, str):
        return instance_of(resolver, type_.of, near)
    if type_.of in (UNION, ONE_OF):
        return union(_instances(resolver, each, near) for each in type_.arguments if each != NONE)
    if not type_.of or type_ == OWN_CLASS:
        return ()
    if "." in type_.of and type_.of != ITERATOR:
        return (External(type_.of),)
    items = (_instances(resolver, each, near) or UNKNOWN for each in type_.arguments)
    return (Builtin("list" if type_.of == ITERATOR else type_.of, tuple(items)),)
