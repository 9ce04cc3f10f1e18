"""Imports, and the attributes of modules."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....patterns.languages import INTERFACES
from ....patterns.names import ends_with
from ....patterns.python import nodes
from ....patterns.python.scopes import STAR, Definition, reaching
from ....providers.facts import Export
from ...bindings.library import built_library
from ...bindings.links import Link
from ...bindings.owners import Dotted, Owner, Unplaced
from . import attributes, natives, standard, two_sided
from .values import MISSING, UNKNOWN, External, Module, Namespace, NativeObject, Unsure, Value, Values, known, union

if TYPE_CHECKING:
    from .resolver import Resolver

# Nothing in a workspace is taken for one of these, so their names need no index.
WELL_KNOWN = sys.stdlib_module_names | {"numpy", "pandas", "pytest", "scipy", "sympy", "typing_extensions"}
_MOST_FILES = 8  # that are searched for an assignment from outside; a name that more files hold is an everyday one
_LONGEST_IMPORT = 20  # parts of a name that is given as a string


def imported(resolver: Resolver, path: str, node: nodes.Import) -> Values:
    package, name = node.package, node.name
    if isinstance(package, nodes.Import):
        parents = imported(resolver, path, package)
    elif package:
        parents = (resolver.modules.package_above(path, package),)
    else:
        return top_level(resolver, path, name)
    return union(submodule(resolver, parent, name) for parent in parents) if name else parents


def top_level(resolver: Resolver, path: str, name: str) -> Values:
    module = resolver.modules.top_level(name, path)
    if two_sided.sees_internals(path):  # which also finds declarations beside it, as through an include path
        beside = resolver.modules.child(resolver.modules.package_above(path, 1), name)
        module = module or (
            beside if beside and two_sided.sees_internals(beside.source) and name not in WELL_KNOWN else None
        )
    elif module and module.source.endswith(INTERFACES) and (name in WELL_KNOWN or not module.folder):
        module = None
    if module and (module.source or name not in WELL_KNOWN):
        return (module,)
    if name not in WELL_KNOWN and resolver.linker.structure.modules(name, path, exact=False):
        return (Module(name, home=os.path.dirname(path)),)
    return (External(name),)


def import_module(resolver: Resolver, path: str, dotted: str) -> Values:
    """A relative name is taken to be relative to the importing package."""
    names = dotted.lstrip(".").split(".")[:_LONGEST_IMPORT]
    node = nodes.Import(len(dotted) - len(dotted.lstrip(".")), names[0], -1)
    for name in names[1:]:
        node = nodes.Import(node, name, -1)
    return imported(resolver, path, node)


def by_name(resolver: Resolver, path: str, dotted: str) -> Values:
    """What a dotted name such as `torch.nn.functional.gelu` is, seen from `path`."""
    first, *rest = dotted.split(".")
    return attributes.along(resolver, top_level(resolver, path, first), rest)


def submodule(resolver: Resolver, parent: Value, name: str) -> Values:
    if not isinstance(parent, Module):
        return MISSING if isinstance(parent, Unsure) else attributes.attribute(resolver, parent, name)
    if namespace := attributes.namespace(f"{parent.name}.{name}"):
        return namespace
    child = resolver.modules.child(parent, name)
    if child and child.source:
        return (child,)
    return (
        _native(resolver, parent, name)
        or _unwritten(resolver, parent, name, child)
        or in_file(resolver, parent.source, name)
        or MISSING
    )


def imported_name(resolver: Resolver, path: str, module: nodes.Import, name: str, offset: int) -> Values:
    if exports := resolver.exports(path, offset):
        return tuple(Namespace(export.registry, export.prefix) for export in exports)

    def of(origin: Value) -> Values:
        if isinstance(origin, Module) and origin.source == path:
            # A package that imports from itself sees only what it has defined so far.
            history = resolver.sources.module(path).body.definitions.get(name, [])
            earlier = [definition for definition in reaching(history, offset)[0] if definition.start < offset]
            return resolver.values_of(path, earlier) or submodule(resolver, origin, name)
        if isinstance(origin, Unsure):
            if library := built_library(resolver.store, name):
                return (Namespace(library),)
            return natives.native(resolver.linker.ownerless(name, path)) or MISSING
        return attributes.attribute(resolver, origin, name)

    return union(map(of, imported(resolver, path, module))) or MISSING


def module_attribute(resolver: Resolver, module: Module, name: str) -> Values:
    if found := member(resolver, module, name) or _computed(resolver, module, name):
        return found
    if not module.source and resolver.linker.structure.unread(module.name, module.home):
        return (External(f"{module.name}.{name}"),)
    return natives.native(resolver.linker.ownerless(name, module.source or module.folder or module.home)) or MISSING


def member(resolver: Resolver, module: Module, name: str) -> Values:
    """What the module is seen to have under this name, if anything."""

    def find() -> Values:
        shadowed = (_may_be_fallback(module) or module.source.endswith(INTERFACES)) and not module.folder
        if found := attributes.namespace(f"{module.name}.{name}") or (shadowed and _native(resolver, module, name)):
            return found
        if found := exported(resolver, module.source, name):  # filling a module replaces its fallbacks too
            return found
        child = resolver.modules.child(module, name)
        if found := in_file(resolver, module.source, name):
            # `import kiln.fire` sets the name too, and then its definition is what a failed import leaves.
            is_imported = _imports_own_submodule(resolver, module, name)
            return union([_unwritten(resolver, module, name, child), found]) if is_imported else found
        if child and child.source:
            return (child,)
        return (
            _native(resolver, module, name)
            or _unwritten(resolver, module, name, child)
            or _of_replacement(resolver, module, name)
            or _of_generated(resolver, module, name)
            or in_file(resolver, module.stub, name)
        )

    return resolver.inference.step((module, name), find, past_bound=())


def _imports_own_submodule(resolver: Resolver, module: Module, name: str) -> bool:
    return resolver.sources.spells(module.source, f"import {module.name}.{name}\n")


def extensions(resolver: Resolver, module: Module) -> list[list[Owner]]:
    """The extension modules that it may be. `kiln/tools/glaze.py` is not just any `glaze` whose package is unknown."""
    groups = resolver.linker.structure.modules(module.name, module.home, exact=bool(module.source))
    if module.is_native or _may_be_fallback(module) or "." not in module.name:
        return groups
    return [group for group in groups if not any(isinstance(owner, Unplaced) for owner in group)]


def _may_be_fallback(module: Module) -> bool:
    """Whether it is a private Python module, in place of which an extension module of its name would be loaded."""
    return module.name.rpartition(".")[2].startswith("_") and not module.is_native


def likeliest_extensions(resolver: Resolver, module: Module) -> list[Owner]:
    return [owner for group in extensions(resolver, module)[:1] for owner in group]


def in_file(resolver: Resolver, path: str, name: str) -> Values:
    return (_at_end(resolver, path, name) or in_files_with(resolver, path, name)) if path else ()


def in_files_with(resolver: Resolver, path: str, name: str) -> Values:
    """What the files that a two-sided one includes, or is included with, have under the name."""
    others = resolver.linker.structure.files_with(path) if two_sided.sees_internals(path) else []
    found = (_at_end(resolver, file, name) for file in others)
    return (
        resolver.inference.step((path, name, in_files_with), lambda: next(filter(None, found), ()), past_bound=())
        if others
        else ()
    )


def _at_end(resolver: Resolver, path: str, name: str) -> Values:
    scope = resolver.sources.module(path)
    found, _ = reaching(scope.body.definitions.get(name, []), scope.end)
    return with_stars(resolver, path, name, found, scope.end)


def with_stars(resolver: Resolver, path: str, name: str, found: list[Definition], offset: int) -> Values:
    """The values of a module's definitions of `name`, or of a later star import that brings that name."""
    stars = resolver.sources.module(path).body.definitions.get(STAR)
    if not stars:
        return resolver.values_of(path, found)
    last = max((definition.start for definition in found), default=-1)
    values: list[Values] = []
    for star in reversed(stars):
        if last < star.start <= offset and (brought := _brought(resolver, path, star, name)):
            values.append(brought)
            if offset <= star.end:
                return union(values)
    return union([*values, resolver.values_of(path, found)])


def set_from_outside(resolver: Resolver, path: str, name: nodes.Name) -> Values:
    """What other modules put in place of a module's `name = None`, to get round an import cycle."""

    def find() -> Values:
        found: list[Values] = []
        for file in resolver.store.python_index.mentioners(name.name)[:_MOST_FILES]:
            if file != path:
                found += (resolver.evaluate(file, value) for value in _assigned_in(resolver, file, path, name.name))
        return union(found)

    if resolver.definitions(path, name.name, name.at).scope.kind != "module":
        return UNKNOWN
    return resolver.inference.step((path, name.name, set_from_outside), find, leap=True) or UNKNOWN


def _assigned_in(resolver: Resolver, file: str, source: str, name: str) -> Iterator[nodes.Expression]:
    """Each `value` of a `module.name = value` in `file`, for the module whose source is given."""
    for at in resolver.sources.occurrences(file, name):
        for receivers, value in resolver.assignments_at(file, at):
            if any(isinstance(receiver, Module) and receiver.source == source for receiver in receivers):
                yield value


def _brought(resolver: Resolver, path: str, star: Definition, name: str) -> Values:
    def find() -> Values:
        values: list[Values] = []
        for origin in natives.opened(resolver, resolver.evaluate(path, star.value)):
            if isinstance(star.value, nodes.Import) and not _is_public(resolver, origin, name):
                continue
            if isinstance(origin, Module):
                if path not in (origin.source, origin.stub) and not _takes_from(resolver, origin, name, path):
                    values.append(_without_guessed_submodule(resolver, origin, name))
            elif isinstance(origin, NativeObject):
                values.append(natives.native(resolver.linker.inherited(origin.owner, name)))
            elif isinstance(origin, External):
                values.append(standard.defined_as(resolver, External(f"{origin.name}.{name}")))
            elif not isinstance(origin, Unsure):
                values.append(known(attributes.attribute(resolver, origin, name)))
        return union(values)

    return resolver.inference.step((path, star.start, STAR, name), find, past_bound=())


def _without_guessed_submodule(resolver: Resolver, package: Module, name: str) -> Values:
    """Its member. An extension module is taken to be in any package that is asked for it, but a star asks for none."""
    found = member(resolver, package, name)
    is_guessed = found == (Module(f"{package.name}.{name}", home=package.folder),)
    return () if is_guessed and not (package.source and resolver.sources.spells(package.source, name)) else found


def _takes_from(resolver: Resolver, module: Module, name: str, source: str) -> bool:
    """Whether the module has the name only by importing it from `source`, to which it would bring nothing new."""
    file = module.source or module.stub
    history = resolver.sources.module(file).body.definitions.get(name, []) if file else []
    match [definition.value for definition in history]:
        case [nodes.Attribute(nodes.Import() as origin)]:
            return any(isinstance(v, Module) and v.source == source for v in imported(resolver, file, origin))
        case _:
            return False


def _is_public(resolver: Resolver, origin: Value, name: str) -> bool:
    if not (isinstance(origin, Module) and origin.source):
        return not name.startswith("_")
    body = resolver.sources.module(origin.source).body
    history = body.definitions.get("__all__", [])
    parts = list(nodes.walk(definition.value for definition in history))
    if any(isinstance(part, nodes.String) and part.value == name for part in parts):
        return True
    computed = any(
        isinstance(part, nodes.Attribute | nodes.Call | nodes.Name) and nodes.dotted(part) != "__all__"
        for part in parts
    )
    is_added_to = resolver.sources.spells(origin.source, "__all__.")  # `__all__.append(…)`, in a function too
    return not name.startswith("_") and (not history or computed or is_added_to)


def _native(resolver: Resolver, module: Module, name: str) -> Values:
    linker = resolver.linker
    for owners in ([Dotted(module.name)], *extensions(resolver, module)):
        if links := [link for owner in owners for link in linker.members(owner, name)]:
            return natives.native(links)
    return ()


def _unwritten(resolver: Resolver, package: Module, name: str, child: Module | None) -> Values:
    """A submodule with no Python source: a stub, a bare folder, or an unbuilt extension module or its package."""
    if child:
        return (child,)
    module = Module(f"{package.name}.{name}", home=package.folder or package.home)
    if resolver.linker.structure.is_on_way_to_module(module.name):
        return (module,)
    if package.folder and resolver.linker.structure.unread(module.name, module.home):
        return (External(module.name),)
    return (module,) if package.folder and extensions(resolver, module) else ()


def exported(resolver: Resolver, path: str, name: str) -> Values:
    return _from_exports(resolver, resolver.exports(path, None) if path else [], name)


def _from_exports(resolver: Resolver, exports: list[Export], name: str) -> Values:
    found = (known(attributes.attribute(resolver, Namespace(e.registry, e.prefix), name)) for e in exports)
    return next(filter(None, found), ())


def _of_replacement(resolver: Resolver, module: Module, name: str) -> Values:
    """What an object has that takes the module's place in `sys.modules`."""
    for store in resolver.sources.module(module.source).body.stores if module.source else ():
        match store.target:
            case nodes.Subscript(nodes.Attribute(_, "modules"), nodes.Name("__name__")):
                replacements = (each for each in known(resolver.evaluate(module.source, store.value)) if each != module)
                return known(union(attributes.attribute(resolver, each, name) for each in replacements))
            case _:
                pass
    return ()


def _of_generated(resolver: Resolver, module: Module, name: str) -> Values:
    """The build writes a module that only a stub shows, from bindings with no owner or in a private neighbour."""
    if module.source or not module.stub or name not in resolver.sources.module(module.stub).body.definitions:
        return ()
    linker = resolver.linker

    def is_of_neighbour(link: Link) -> bool:
        modules = (each.rpartition(".")[0].rpartition(".") for each in linker.full_names(link))
        return link.owner is None or any(own.startswith("_") and module.name.startswith(top) for top, _, own in modules)

    beside = [link for link in linker.named(name) if os.path.dirname(link.file) == module.home]
    found = [] if not beside or natives.behind_module(resolver, module) else list(filter(is_of_neighbour, beside))
    resolver.inference.guessed |= bool(found)
    return natives.native(found)


def _computed(resolver: Resolver, module: Module, name: str) -> Values:
    """What another file fills the module with."""
    exports = resolver.linker.exports().to_modules if module.source else []
    return _from_exports(resolver, [export for export in exports if fills(export, module)], name)


def fills(export: Export, module: Module) -> bool:
    """An export may name its module without the packages."""
    return ends_with(module.name, export.module, ".")
