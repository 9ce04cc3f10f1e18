"""What stubs say about native modules and classes, and which bindings their declarations stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...patterns.languages import STUBS
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ..linker.links import Link
from ..linker.owners import Dotted, Owner, home_of, importable_name
from ..paths import nearness
from ..ranking import best
from . import calls, imports, natives
from .values import Native, PythonClass, PythonFunction, Value, Values, union

if TYPE_CHECKING:
    from .resolver import Resolver


def declared(resolver: Resolver, stub: str, names: list[str]) -> Values:
    """The binding that a stub declares under this path of names, such as `["Shelf", "size"]`."""
    linker, (first, *rest) = resolver.linker, names
    links = _at_top(resolver, stub, first)
    for name in rest:
        links = [inner for link in links for owner in linker.values(link) for inner in linker.inherited(owner, name)]
    return natives.native(links)


def stood_for(resolver: Resolver, class_: PythonClass, name: str) -> Values:
    """A class in a native module's stub that no binding is named after stands for the native classes most like it."""
    if not class_.path.endswith(STUBS):
        return ()
    linker = resolver.linker
    prefixes = tuple(f"{home.name}." for home in natives.behind_module(resolver, resolver.modules.of_file(class_.path)))
    members = resolver.scope(class_).body.definitions

    def is_in_module(link: Link) -> bool:
        is_nameless = link.owner is not None and not link.owner.name
        return is_nameless and all(full.startswith(prefixes) for full in linker.full_names(link))

    def likeness(link: Link) -> int:
        wholes = linker.wholes(link.owner) if link.owner else []
        return max(sum(1 for member in members if linker.inherited(whole, member)) for whole in wholes)

    links = linker.named(name)
    return natives.native(best(filter(is_in_module, links), likeness)) if prefixes else ()


def results(resolver: Resolver, link: Link, receiver: Value | None) -> Values:
    """What the stubs say that calling or reading a binding gives."""
    wholes = resolver.linker.wholes(link.owner) if link.owner else []
    found: list[Values] = []
    for member in union([members(resolver, whole, link.name) for whole in wholes]):
        if isinstance(member, PythonFunction):
            found.append(calls.returned(resolver, PythonFunction(member.path, member.at, receiver)))
        else:
            found.append((member,))
    return union(found)


def members(resolver: Resolver, owner: Owner, name: str) -> Values:
    """The stubs' declarations of a member, as Python values."""
    found: list[Values] = []
    for path, scope in _scopes_for(resolver, owner):
        for definition in scope.body.definitions.get(name, ())[: natives.MOST_OVERLOADS]:
            is_statement = isinstance(definition.value, nodes.Defined)
            found.append(
                (PythonFunction(path, definition.at),) if is_statement else resolver.value_of(path, definition)
            )
    return union(found)


def _at_top(resolver: Resolver, stub: str, name: str) -> list[Link]:
    linker, module = resolver.linker, resolver.modules.of_file(stub)
    if not imports.extensions(resolver, module) and (in_source := imports.in_file(resolver, module.source, name)):
        return [link for value in in_source if isinstance(value, Native) for link in value.links]
    owners = natives.behind_module(resolver, module)
    links = [link for owner in (*owners, Dotted(module.name)) for link in linker.inherited(owner, name)]
    if links or not (owners or module.source):
        return links
    classes = (link for link in linker.orphans(name) if link.binding.kind == "class")
    return best(classes, lambda link: nearness(link.path, stub))


def _scopes_for(resolver: Resolver, owner: Owner) -> list[tuple[str, Scope]]:
    """The classes and the module that describe an owner, each with its stub."""
    scopes: list[tuple[str, Scope]] = []
    if owner in resolver.linker.classes:
        for title in resolver.linker.titles(owner):
            for found in best(
                resolver.store.sketches.named(title).in_stubs, lambda found: nearness(found.path, home_of(owner))
            ):
                scopes.append(
                    (found.path, resolver.scope(PythonClass(found.path, resolver.store.sketches.offset(found))))
                )
    if (name := importable_name(owner)) and (module := resolver.modules.stub_named(name)):
        scopes.append((module.stub, resolver.sources.module(module.stub)))
    return scopes
