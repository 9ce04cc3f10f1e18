"""Where Python values meet bindings: native classes, what native calls give, and what stubs say about them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...patterns.python import nodes
from ...patterns.python.scopes import Definition
from ...patterns.types import Derivation
from ...providers.facts import SELF, Export
from ..index.linker import Link, is_registry
from ..index.results import Shape
from ..index.terms import Owner
from ..paths import STUBS, best, nearness
from ..workspace.scan import Job
from . import attributes, calls, imports
from .values import (
    UNKNOWN,
    Builtin,
    Class,
    External,
    Function,
    Instance,
    Module,
    Native,
    NativeObject,
    Value,
    Values,
    known,
    union,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_MOST_OVERLOADS = 8


def native(links: Iterable[Link]) -> Values:
    found = tuple(links)
    return (Native(found),) if found else ()


def opened(resolver: Resolver, values: Values) -> Values:
    """Each bound name replaced by the module, class or constant that it stands for."""

    def inside(value: Value) -> Values:
        if not isinstance(value, Native):
            return (value,)
        objects = [NativeObject(owner) for link in value.links for owner in resolver.linker.values(link)]
        return tuple(objects) or (_constant(resolver, value) if value.links[0].binding.kind == "constant" else ())

    return union(map(inside, values))


def read(resolver: Resolver, values: Values) -> Values:
    """Each native property replaced by what it holds."""
    return union(
        result(resolver, value) if isinstance(value, Native) and _is_property(value) else (value,) for value in values
    )


def contents(resolver: Resolver, values: Values) -> Values:
    """A variable that is given a native constant holds its value, and is no second name for it."""
    return union(
        _constant(resolver, value)
        if isinstance(value, Native) and resolver.linker.kind(value.links[0]) == "constant"
        else (value,)
        for value in values
    )


def settled(resolver: Resolver, local: Definition, values: Values) -> Values:
    is_import = isinstance(local.value, nodes.Attribute) and isinstance(local.value.value, nodes.Import)
    return values if is_import else contents(resolver, values)


def result(resolver: Resolver, value: Native) -> Values:
    """What calling or reading a bound name gives: what a stub says, or else what the C++ does."""

    def find() -> Values:
        links = value.links[:_MOST_OVERLOADS]
        schemas = [link for link in value.links if link.binding.kind == "op"]
        stubbed = () if schemas else known(_stubbed(resolver, links[0], value.receiver))
        if any(
            not (isinstance(v, Instance) and isinstance(v.of, Class) and v.of.path.endswith(STUBS)) for v in stubbed
        ):
            return stubbed
        if links[0].binding.returns == Derivation(SELF) and (receiver := value.receiver):
            return (Instance(receiver) if isinstance(receiver, Class | NativeObject) else receiver,)
        shapes = [(shape, link.file) for link in schemas or links for shape in resolver.results.of(link)]
        return union(_from_shape(resolver, *found) for found in shapes) or stubbed or UNKNOWN

    return resolver.memo.step((value.links, value.receiver, result), find)


def instance_of(resolver: Resolver, class_: Owner, near: str) -> Values:
    """A convention may name a Python class as the one that a C++ type comes out as."""
    if is_registry(class_.name):
        exports = resolver.index.find(Export, class_.name, Job.PYTHON)
        if classes := tuple(Instance(Class(path, export.at)) for path, export in exports if export.at is not None):
            return classes
    elif class_.name:
        key = class_, os.path.dirname(near), instance_of
        classes = resolver.memo.step(key, lambda: opened(resolver, imports.by_name(resolver, near, class_.name)))
        return tuple(Instance(value) for value in classes if isinstance(value, Class | NativeObject))
    return (Instance(NativeObject(class_)),)


def declared_by_stub(resolver: Resolver, stub: str, names: list[str]) -> Values:
    """The binding that a stub declares under this path of names."""
    module = resolver.modules.of_file(stub)
    linker, (first, *rest) = resolver.linker, names
    in_source = () if imports.extensions(resolver, module) else imports.in_file(resolver, module.source, first)
    links = [link for value in in_source if isinstance(value, Native) for link in value.links]
    if not in_source:
        owners = behind_module(resolver, module)
        links = [link for owner in (*owners, Owner(module.name)) for link in linker.inherited(owner, first)]
        classes = (link for link in linker.orphans(first) if link.binding.kind == "class" and (owners or module.source))
        links = links or best(classes, lambda link: nearness(link.path, stub))
    for name in rest:
        links = [inner for link in links for owner in linker.values(link) for inner in linker.inherited(owner, name)]
    return native(links)


def undeclared(resolver: Resolver, owner: Owner, receiver: Value, name: str) -> Values:
    """A member that a native class is not seen to bind: a subclass's, one with no known owner, or one in its stub."""
    linker = resolver.linker
    if isinstance(receiver, Instance) and isinstance(receiver.of, NativeObject):
        derived = [
            link
            for link in linker.named(name)
            if link.owner and any(owner in linker.lineage(c) for c in linker.wholes(link.owner))
        ]
        if derived:
            return (Native(tuple(derived), receiver=receiver),)
    stubbed = union(attributes.bound(resolver, member, receiver) for member in _in_stub(resolver, owner, name))
    if stubbed or (isinstance(receiver, Instance) and isinstance(receiver.of, Class)):
        return stubbed
    if isinstance(receiver, Instance) and (fallback := linker.inherited(owner, "__getattr__")):
        return result(resolver, Native(tuple(fallback), receiver=receiver))
    if owner in linker.classes and not isinstance(receiver, Instance):
        return ()
    homeless = (
        link
        for link in linker.orphans(name)
        if not link.owner or not any(w in linker.classes for w in linker.wholes(link.owner))
    )
    return native(link for link in homeless if not link.owner or link.file == owner.path or owner.name)


def behind_stub(resolver: Resolver, class_: Class, name: str) -> Values:
    """A class in a native module's stub that no binding is named after stands for the native classes most like it."""
    if not class_.path.endswith(STUBS):
        return ()
    linker, module = resolver.linker, resolver.modules.of_file(class_.path)
    homes = behind_module(resolver, module)
    prefixes = tuple(f"{home.name}." for home in homes)
    links = [link for link in linker.named(name) if homes and link.owner and not link.owner.name]
    links = [link for link in links if all(full.startswith(prefixes) for full in linker.full_names(link))]
    declared = resolver.scope(class_).body.definitions

    def likeness(link: Link) -> int:
        return max(
            sum(bool(linker.inherited(whole, other)) for other in declared)
            for whole in linker.wholes(link.owner or Owner(""))
        )

    return native(best(links, likeness))


def of_absent_module(resolver: Resolver, module: str, name: str) -> Values:
    """An import that nothing answers to may be an extension module that only the build names."""
    if module.partition(".")[0] in imports.WELL_KNOWN:
        return ()
    linker = resolver.linker
    if module.endswith(".lib"):  # as cffi names it in a module that it has built
        return native(resolver.library.functions(name))
    if links := linker.members(Owner(module), name):
        return native(links)
    return native(
        link
        for link in linker.named(name)
        if link.owner and any(not w.name and w.at < 0 and w.path for w in linker.wholes(link.owner))
    )


def _is_property(value: Native) -> bool:
    return any(link.binding.kind == "attribute" for link in value.links)


def _constant(resolver: Resolver, value: Native) -> Values:
    owner = value.links[0].owner
    if owner and owner in resolver.linker.classes and value.links[0].binding.signature:
        return (Instance(NativeObject(owner)),)
    return result(resolver, value)


def _from_shape(resolver: Resolver, shape: Shape, near: str) -> Values:
    if isinstance(shape.of, Owner):
        return instance_of(resolver, shape.of, near)
    if shape.of == "ndarray":
        return (External("numpy.ndarray"),)
    items = tuple(union(_from_shape(resolver, inner, near) for inner in item) or UNKNOWN for item in shape.items)
    return (Builtin(shape.of, items),)


def behind_module(resolver: Resolver, module: Module) -> list[Owner]:
    """The extension modules or native submodules that a module with no source is."""
    return imports.likeliest_extensions(resolver, module) or _submodules(resolver, module.name)


def _submodules(resolver: Resolver, name: str) -> list[Owner]:
    """`_core.shelves`, as the module with the stub `kiln._core.shelves`."""
    links = resolver.linker.named(name.rpartition(".")[2])
    owners = (owner for link in links for owner in resolver.linker.values(link))
    return [owner for owner in owners if owner.name and f".{name}".endswith(f".{owner.name}")]


def _stubbed(resolver: Resolver, link: Link, receiver: Value | None) -> Values:
    wholes = resolver.linker.wholes(link.owner) if link.owner else []
    members = union(_in_stub(resolver, whole, link.name) for whole in wholes)
    functions = (Function(m.path, m.at, receiver) if isinstance(m, Function) else m for m in members)
    return union(calls.returned(resolver, m) if isinstance(m, Function) else (m,) for m in functions)


def _in_stub(resolver: Resolver, owner: Owner, name: str) -> Values:
    """The stub's declarations of a member, as Python values."""
    scopes = [
        (path, resolver.scope(Class(path, sketch.at)))
        for title in resolver.linker.titles(owner)
        if owner in resolver.linker.classes
        for path, sketch in best(
            resolver.rivals.named(title, in_stubs=True), lambda found: nearness(found[0], owner.path)
        )
    ]
    if owner.name and (module := resolver.modules.stub_named(owner.name)):
        scopes.append((module.stub, resolver.sources.summary(module.stub)))
    definitions = [(path, d) for path, scope in scopes for d in scope.body.definitions.get(name, ())[:_MOST_OVERLOADS]]
    return union(
        (Function(path, d.at),) if isinstance(d.value, nodes.Defined) else resolver.value_of(path, d)
        for path, d in definitions
    )
