"""What stubs say about native modules and classes, and which bindings their declarations stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....patterns.languages import STUBS
from ....patterns.python import nodes
from ....patterns.python.scopes import STAR, Scope
from ...bindings.links import Link
from ...bindings.owners import Dotted, Owner, home_of, importable_name
from ...paths import nearness
from ...ranking import best
from . import attributes, calls, imports, natives
from .values import Instance, Module, Native, PythonClass, PythonFunction, Value, Values, known, union

if TYPE_CHECKING:
    from .resolver import Resolver


def declared(resolver: Resolver, stub: str, names: list[str]) -> Values:
    """The binding that a stub declares under this path of names, such as `["Shelf", "size"]`."""
    linker, (first, *rest) = resolver.linker, names
    links = _at_top(resolver, stub, first)
    for name in rest:
        links = [
            inner
            for link in links
            for owner in linker.structure.values(link)
            for inner in linker.inherited(owner, name)
        ]
    return natives.native(links)


def bound_in(resolver: Resolver, class_: PythonClass, name: str) -> list[Link]:
    """A class that only a stub shows has the members that bindings give to its dotted name."""
    if not class_.path.endswith(STUBS):
        return []
    dotted = f"{resolver.modules.of_file(class_.path).name}.{resolver.scope(class_).name}"
    return resolver.linker.members(Dotted(dotted), name)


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
        wholes = linker.structure.wholes(link.owner) if link.owner else []
        return max(sum(1 for member in members if linker.inherited(whole, member)) for whole in wholes)

    links = linker.named(name)
    return natives.native(best(filter(is_in_module, links), likeness)) if prefixes else ()


def results(resolver: Resolver, link: Link, receiver: Value | None) -> Values:
    """What the stubs say that calling or reading a binding gives."""
    wholes = resolver.linker.structure.wholes(link.owner) if link.owner else []
    declarations = union([members(resolver, whole, link.name) for whole in wholes]) or _in_wrappers(resolver, link)
    is_called = link.binding.kind in ("function", "method")
    return union(_given_by(resolver, each, receiver, is_called) for each in declarations)


def returned(resolver: Resolver, function: PythonFunction) -> Values:
    """What the stub beside a module says that one of its top-level functions returns."""
    _, scope, *inner = resolver.sources.chain_to(function.path, function.at)
    stub = "" if inner or function.path.endswith(STUBS) else resolver.modules.of_file(function.path).stub
    declarations = _in_stub(resolver, stub, scope.name) if stub else ()
    return known(union(_given_by(resolver, each, None, is_called=True) for each in declarations))


def members(resolver: Resolver, owner: Owner, name: str) -> Values:
    """The stubs' declarations of a member, as Python values."""
    return union(_in_scope(resolver, path, scope, name) for path, scope in _scopes_for(resolver, owner))


def _given_by(resolver: Resolver, declaration: Value, receiver: Value | None, is_called: bool) -> Values:
    """A function may be declared as a variable, whose class has a `__call__`."""
    if isinstance(declaration, PythonFunction):
        return calls.returned(resolver, PythonFunction(declaration.path, declaration.at, receiver))
    if is_called and isinstance(declaration, Instance) and isinstance(class_ := declaration.of, PythonClass):
        overloads = _in_scope(resolver, class_.path, resolver.scope(class_), "__call__")
        return union(calls.returned(resolver, each) for each in overloads if isinstance(each, PythonFunction))
    return (declaration,)


def _in_scope(resolver: Resolver, path: str, scope: Scope, name: str) -> Values:
    """A class that lacks the name may have it from a base that only the stubs know."""
    found = [
        (PythonFunction(path, each.at),) if isinstance(each.value, nodes.Defined) else resolver.value_of(path, each)
        for each in scope.body.definitions.get(name, ())[: natives.MOST_OVERLOADS]
    ]
    if found or not scope.bases:
        return union(found)
    for base in attributes.lineage(resolver, PythonClass(path, scope.at))[1:]:
        if isinstance(base, PythonClass) and name in (inherited := resolver.scope(base)).body.definitions:
            return _in_scope(resolver, base.path, inherited, name) if base.path.endswith(STUBS) else ()
    return ()


def _in_wrappers(resolver: Resolver, link: Link) -> Values:
    """A native module with no stub of its own may be described by that of a module which offers its names."""
    for stub in resolver.modules.stubs_beside_sources():
        if resolver.store.python_index.words_among(stub, link.name):
            offered = imports.in_file(resolver, resolver.modules.of_file(stub).source, link.name)
            if any(isinstance(value, Native) and link in value.links for value in offered):
                return _in_stub(resolver, stub, link.name)
    return ()


def _in_stub(resolver: Resolver, stub: str, name: str) -> Values:
    """Unlike an evaluation, this follows an import into the other module's stub, and not into its source."""

    def find() -> Values:
        scope = resolver.sources.module(stub)
        match [definition.value for definition in scope.body.definitions.get(name, ())]:
            case [nodes.Attribute(nodes.Import() as origin, imported)]:
                return _in_stubs_of(resolver, resolver.evaluate(stub, origin), imported)
            case []:
                stars = (star.value for star in scope.body.definitions.get(STAR, ()))
                return _in_stubs_of(resolver, resolver.any_of(stub, stars), name)
            case _:
                return _in_scope(resolver, stub, scope, name)

    return resolver.inference.step((stub, name, _in_stub), find, past_bound=())


def _in_stubs_of(resolver: Resolver, modules: Values, name: str) -> Values:
    return union(_in_stub(resolver, each.stub, name) for each in modules if isinstance(each, Module) and each.stub)


def _at_top(resolver: Resolver, stub: str, name: str) -> list[Link]:
    linker, module = resolver.linker, resolver.modules.of_file(stub)
    if not imports.extensions(resolver, module) and (in_source := imports.in_file(resolver, module.source, name)):
        return [link for value in in_source if isinstance(value, Native) for link in value.links]
    owners = natives.behind_module(resolver, module)
    links = [link for owner in (*owners, Dotted(module.name)) for link in linker.inherited(owner, name)]
    if links or not (owners or module.source):
        return links
    classes = (link for link in linker.ownerless(name, stub) if link.binding.kind == "class")
    return best(classes, lambda link: nearness(link.path, stub))


def _scopes_for(resolver: Resolver, owner: Owner) -> list[tuple[str, Scope]]:
    """The classes and the module that describe an owner, each with its stub."""
    scopes: list[tuple[str, Scope]] = []
    if owner in resolver.linker.structure.classes:
        for title in resolver.linker.structure.titles(owner):
            for found in best(
                resolver.store.python_index.named(title).in_stubs, lambda found: nearness(found.path, home_of(owner))
            ):
                scopes.append(
                    (found.path, resolver.scope(PythonClass(found.path, resolver.store.python_index.offset(found))))
                )
    if (name := importable_name(owner)) and (module := resolver.modules.stub_named(name)):
        scopes.append((module.stub, resolver.sources.module(module.stub)))
    return scopes
