"""Which native modules there are, by the names that Python imports them by."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..bindings.links import Link
from ..bindings.owners import Dotted, Owner, Unplaced
from ..checks.coverage import is_checked
from ..project import Project
from ..python.resolver import imports, natives, sites
from ..python.resolver.values import Module, NativeObject

_MOST_IMPORTERS = 20  # files that are searched for the package of a module that no build file places


class NativeModule(NamedTuple):
    name: str
    owners: tuple[Owner, ...]  # several where each platform has its own


def of_project(project: Project) -> list[NativeModule]:
    """Without those of its tests, and of vendored code."""
    found: dict[str, list[Owner]] = {}
    listing = project.store.listing
    for owner, links in project.linker.structure.standing_for.items():
        own = (link for link in links if is_checked(listing, link.file) and not listing.is_test(link.file))
        if any(map(_makes_extension, own)) and not project.linker.structure.is_submodule(owner):
            found.setdefault(imported_name(project, owner), []).append(owner)
    for package in sorted({name.rpartition(".")[0] for name in found}):
        if _is_filled_by_native_code(project, package):
            found[package] = [Dotted(package)]
    return [NativeModule(name, tuple(owners)) for name, owners in sorted(found.items()) if _is_dotted_name(name)]


def named(project: Project, name: str) -> NativeModule | None:
    if not _is_dotted_name(name):
        return None
    if _is_filled_by_native_code(project, name) and not project.linker.structure.modules(name, "", exact=True):
        return NativeModule(name, (Dotted(name),))
    for value in natives.opened(project.resolver, imports.import_module(project.resolver, project.anchor, name)):
        if isinstance(value, NativeObject) and value.owner not in project.linker.structure.classes:
            return NativeModule(name, (value.owner,))
        if isinstance(value, Module) and value.folder and not value.is_native:
            return None
        if isinstance(value, Module) and (owners := natives.behind_module(project.resolver, value)):
            return NativeModule(name, tuple(owners))
    exact = project.linker.structure.modules(name, project.anchor, exact=True)
    return NativeModule(name, tuple(exact[0])) if exact else None


def imported(project: Project, name: str) -> Module:
    values = imports.import_module(project.resolver, project.anchor, name)
    return next((each for each in values if isinstance(each, Module)), Module(name))


def _is_filled_by_native_code(project: Project, name: str) -> bool:
    """A module that an extension imports and adds to. A stub would hide any function or class that it has in Python."""
    if not (_is_dotted_name(name) and project.linker.names_in(Dotted(name))):
        return False
    source = imported(project, name).source
    return not (source and project.sources.module(source).body.children)


def imported_name(project: Project, module: Owner) -> str:
    """Where no build file gives it a package, the one that most imports do."""
    if not isinstance(module, Unplaced) or "." in module.name:
        return module.name
    names = Counter(_imports_of(project, module))
    return max(sorted(names), key=lambda name: ("." in name, names[name]), default=module.name)


def _imports_of(project: Project, module: Unplaced) -> Iterator[str]:
    for path in project.store.python_index.mentioners(module.name)[:_MOST_IMPORTERS]:
        for at in project.sources.occurrences(path, module.name)[:2]:
            for value in sites.values_at(project.resolver, path, at, module.name):
                if isinstance(value, Module) and module in imports.likeliest_extensions(project.resolver, value):
                    yield value.name


def _makes_extension(link: Link) -> bool:
    return link.binding.kind == "module" and not link.binding.owners


def _is_dotted_name(name: str) -> bool:
    return all(part.isidentifier() for part in name.split("."))
