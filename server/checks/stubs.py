"""The rules `stale-stub` and `missing-stub`."""

from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import STAR, Definition, Scope
from ..project import Project
from ..python.resolver import imports, natives
from ..python.resolver.two_sided import seen_by_python
from .certainty import Certainty
from .findings import Finding, did_you_mean
from .sections import Section, bindings_in, scope_of, sections_of

_FOR_TYPING_ONLY = frozenset(("Protocol", "TypedDict", "NamedTuple", "Generic", "type_check_only"))


def stale_declarations(project: Project, certainty: Certainty, stub: str) -> Iterator[Finding]:
    for section in sections_of(project, stub):
        if not all(map(certainty.knows, section.owners)) or bindings_in(project, section, "__getattr__"):
            continue
        owner = section.owners[0]
        for name, (definition, *_) in section.scope.body.definitions.items():
            if section.scope.kind == "class" and certainty.members.is_built_in(owner, name):
                continue
            if _is_unbound(project, section, name, definition) and not certainty.additions.may_add(name, owner):
                nearest = certainty.members.nearest(owner, name)
                message = f"`{section.title}` has no binding `{name}`{did_you_mean(nearest)}"
                span = definition.at, definition.at + len(name)
                yield Finding(stub, span, "stale-stub", message, replacement=nearest)


def undeclared_bindings(project: Project, certainty: Certainty, stub: str) -> Iterator[Finding]:
    linker = project.linker
    for section in sections_of(project, stub):
        if _may_declare_more(section.scope):
            continue
        bound = {name for owner in section.owners for name in linker.names_in(owner)}
        for name in sorted(bound.difference(section.scope.body.definitions)):
            links = linker.preferred(link for owner in section.owners for link in linker.members(owner, name))
            if links and not name.startswith("_") and linker.kind(links[0]) != "module":
                message = f"the stub of `{section.title}` does not declare `{name}`"
                yield Finding(links[0].path, linker.span(links[0]), "missing-stub", message)


def is_for_typing(project: Project, stub: str, name: str) -> bool:
    """Whether the stub has the name as an alias, a protocol or the like, which no binding is expected for."""
    definitions = project.sources.module(stub).body.definitions.get(name)
    if not definitions:
        return False
    return not _claims_binding(project, stub, name, definitions[0])


def _is_unbound(project: Project, section: Section, name: str, definition: Definition) -> bool:
    if bindings_in(project, section, name) or project.linker.ownerless(name):
        return False
    source = project.modules.of_file(section.stub).source
    if section.scope.kind == "module" and seen_by_python(imports.in_file(project.resolver, source, name)):
        return False
    return _claims_binding(project, section.stub, name, definition) and not _has_unknown_base(project, section)


def _has_unknown_base(project: Project, section: Section) -> bool:
    resolver = project.resolver
    bases = (natives.opened(resolver, resolver.evaluate(section.stub, base)) for base in section.scope.bases)
    return not all(bases)


def _may_declare_more(scope: Scope) -> bool:
    """`from .more import *`, `def __getattr__(name): ...` or `class Shelf(Base):`"""
    return STAR in scope.body.definitions or "__getattr__" in scope.body.definitions or bool(scope.bases)


def _claims_binding(project: Project, stub: str, name: str, definition: Definition) -> bool:
    """`def fire(): ...` and `LIMIT: int` do. `Clay = int | str`, `class _Base:` and `class Hook(Protocol):` do not."""
    if name.startswith("__") or definition.at < 0:
        return False
    scope = scope_of(project, stub, definition)
    if scope is None:
        is_bare_annotation = isinstance(definition.value, nodes.Typed) and definition.value.value is None
        return is_bare_annotation and not name.startswith("_")
    if scope.kind == "class" and name.startswith("_"):
        return False
    bases = {nodes.last_name(base.value if isinstance(base, nodes.Subscript) else base) for base in scope.bases}
    return _FOR_TYPING_ONLY.isdisjoint(bases | scope.decorator_names)
