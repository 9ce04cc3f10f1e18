"""The rules `stale-stub` and `missing-stub`."""

from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import STAR, Definition, Scope
from ..index.terms import Owner
from ..project import Project
from ..resolver import natives
from .certainty import OF_EVERY_CLASS, Certainty
from .findings import Finding

_FOR_TYPING_ONLY = frozenset(("Protocol", "TypedDict", "NamedTuple", "Generic", "type_check_only"))


def compare(project: Project, certainty: Certainty, stub: str) -> Iterator[Finding]:
    module = project.modules.of_file(stub)
    owners = natives.behind_module(project.resolver, module) if stub.endswith(".pyi") and not module.source else []
    return _compare(project, certainty, stub, project.sources.summary(stub), owners)


def _compare(project: Project, certainty: Certainty, stub: str, scope: Scope, owners: list[Owner]) -> Iterator[Finding]:
    linker, definitions = project.linker, scope.body.definitions if owners else {}
    title = next((name for owner in owners for name in linker.names(owner)), scope.name)
    is_known = all(map(certainty.knows, owners)) and not any(linker.inherited(owner, "__getattr__") for owner in owners)
    for name, (definition, *_) in definitions.items():
        inner = _scope_of(project, stub, definition)
        links = [link for owner in owners for link in linker.inherited(owner, name)]
        if links and inner and inner.kind == "class":
            yield from _compare(
                project, certainty, stub, inner, [value for link in links for value in linker.values(link)]
            )
        elif is_known and not links and _claims_binding(name, definition, inner) and not linker.orphans(name):
            inherits = scope.kind == "class" and any(
                not natives.opened(project.resolver, project.resolver.evaluate(stub, base))[:1] for base in scope.bases
            )
            inherits |= scope.kind == "class" and name in OF_EVERY_CLASS
            if not inherits and not certainty.is_added_in_python(name, owners[0]):
                nearest = certainty.suggestion(owners[0], name)
                yield Finding(
                    stub,
                    (definition.at, definition.at + len(name)),
                    "stale-stub",
                    f"`{title}` has no binding `{name}`{nearest}",
                )
    if STAR in definitions or "__getattr__" in definitions or scope.bases:
        return
    for name in sorted(
        {name for owner in owners for space in linker.spaces(owner) for name in certainty.members.get(space, ())}
    ):
        for link in linker.preferred(link for owner in owners for link in linker.members(owner, name))[:1]:
            if name not in definitions and not name.startswith("_") and linker.kind(link) != "module":
                yield Finding(link.path, link.span, "missing-stub", f"the stub of `{title}` does not declare `{name}`")


def is_for_typing(project: Project, stub: str, name: str) -> bool:
    """Whether the stub has the name as an alias, a protocol or the like, which no binding is expected for."""
    definitions = project.sources.summary(stub).body.definitions.get(name, [])
    return any(not _claims_binding(name, d, _scope_of(project, stub, d)) for d in definitions[:1])


def _scope_of(project: Project, stub: str, definition: Definition) -> Scope | None:
    is_statement = isinstance(definition.value, nodes.Defined)
    return project.sources.summary(stub).chain_to(definition.at)[-1] if is_statement else None


def _claims_binding(name: str, definition: Definition, inner: Scope | None) -> bool:
    if name.startswith("__") or definition.at < 0:
        return False
    if inner is None:
        return isinstance(definition.value, nodes.Typed) and definition.value.value is None and not name.startswith("_")
    marks = {
        nodes.last_name(base.value if isinstance(base, nodes.Subscript) else base) for base in inner.bases
    } | inner.decorator_names
    return _FOR_TYPING_ONLY.isdisjoint(marks) and not (inner.kind == "class" and name.startswith("_"))
