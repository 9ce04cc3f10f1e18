"""The parts of a stub, each with the native module or class that it describes."""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.python import nodes
from ...patterns.python.scopes import Definition, Scope
from ..bindings.links import Link
from ..bindings.owners import Owner
from ..project import Project
from ..python.resolver import natives


class Section(NamedTuple):
    """A stub's module or one of its classes, with the native owners that it describes."""

    stub: str
    scope: Scope
    owners: list[Owner]
    title: str


def sections_of(project: Project, stub: str) -> Iterator[Section]:
    """Nothing for a stub that describes Python source."""
    module = project.modules.of_file(stub)
    if stub.endswith(".pyi") and module.is_native:
        owners = natives.behind_module(project.resolver, module)
        yield from _sections_from(project, stub, project.sources.module(stub), owners)


def _sections_from(project: Project, stub: str, scope: Scope, owners: list[Owner]) -> Iterator[Section]:
    if not owners:
        return
    linker = project.linker
    title = next((name for owner in owners for name in linker.structure.names(owner)), scope.name)
    section = Section(stub, scope, owners, title)
    yield section
    for name, (definition, *_) in scope.body.definitions.items():
        inner = scope_of(project, stub, definition)
        if inner and inner.kind == "class":
            classes = [value for link in bindings_in(project, section, name) for value in linker.structure.values(link)]
            yield from _sections_from(project, stub, inner, classes)


def bindings_in(project: Project, section: Section, name: str) -> list[Link]:
    return [link for owner in section.owners for link in project.linker.inherited(owner, name)]


def scope_of(project: Project, stub: str, definition: Definition) -> Scope | None:
    is_statement = isinstance(definition.value, nodes.Defined)
    return project.sources.chain_to(stub, definition.at)[-1] if is_statement else None
