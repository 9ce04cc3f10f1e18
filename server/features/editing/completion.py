"""The members of a native module, class, instance or namespace of ops, and the keywords of a call."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.python.scopes import STAR
from ....providers.facts import Kind, Registry
from ...bindings.links import Link
from ...bindings.owners import Dotted, Owner
from ...db.queries import Queries, query
from ...project import Project
from ...python.resolver import attributes, natives
from ...python.resolver.values import Instance, Module, Namespace, NativeObject, PythonClass, Value, Values, known
from ..signatures import signature_of
from .signature_help import callees
from .stubbed import has_stub, module_has_stub
from .unfinished import OpenCall


class Completion(NamedTuple):
    name: str
    kind: Kind | None  # none for a keyword


def members(project: Project, receivers: Values) -> list[Completion]:
    listed = project.part(_Members)
    found = [
        listed.of(owner, prefix) for each in _opened(project, receivers) for owner, prefix in _owners(project, each)
    ]
    return found[0] if len(found) == 1 else list({each.name: each for own in found for each in own}.values())


def links_of_member(project: Project, receivers: Values, name: str) -> list[Link]:
    owners = (each for receiver in _opened(project, receivers) for each in _owners(project, receiver))
    found = (project.linker.members(owner, prefix + name) for owner, prefix in owners)
    return project.linker.preferred(next(filter(None, found), list[Link]()))


def keywords(project: Project, call: OpenCall) -> list[Completion]:
    """Those that the call has not given yet, by name or by place."""
    by_place = call.number - len(call.keywords)
    names = (
        each.name
        for link in (callees(project, call.callee) if call.may_begin_keyword else ())
        for number, (each, _) in enumerate(signature_of(project, link).parameters or ())
        if each.passing == "keyword" or (each.passing == "either" and number >= by_place)
    )
    return [Completion(name, None) for name in dict.fromkeys(names) if name not in call.keywords]


def _opened(project: Project, receivers: Values) -> Values:
    return known(natives.opened(project.resolver, receivers))


def _owners(project: Project, receiver: Value) -> Iterator[tuple[Owner, str]]:
    """What gives it members that no other server sees, each with the prefix that their names have there."""
    match receiver:
        case Namespace(registry, prefix):
            yield registry, prefix
        case Module() if not module_has_stub(project, receiver.name):
            yield from ((owner, "") for owner in _of_module(project, receiver) if not _is_stubbed(project, owner))
        case Instance(class_) | (PythonClass() | NativeObject() as class_):
            bases = (each for each in attributes.lineage(project.resolver, class_) if isinstance(each, NativeObject))
            lineage = (each for base in bases for each in project.linker.structure.lineage(base.owner))
            yield from ((owner, "") for owner in lineage if not has_stub(project, owner))
        case _:
            pass


def _of_module(project: Project, module: Module) -> Iterator[Owner]:
    """A module in Python has what its star imports bring."""
    if module.is_native:
        yield from natives.behind_module(project.resolver, module) or [Dotted(module.name)]
        return
    for star in project.sources.module(module.source).body.definitions.get(STAR, ()):
        for origin in natives.opened(project.resolver, project.resolver.evaluate(module.source, star.value)):
            if isinstance(origin, NativeObject):
                yield origin.owner
            elif isinstance(origin, Module) and origin.is_native:
                yield from natives.behind_module(project.resolver, origin)


def _is_stubbed(project: Project, module: Owner) -> bool:
    return any(module_has_stub(project, name) for name in project.linker.structure.names(module))


class _Members(Queries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.db)
        self._linker = project.linker

    @query
    def of(self, owner: Owner, prefix: str) -> list[Completion]:
        names = sorted(name for name in self._linker.names_in(owner) if name.startswith(prefix))
        kinds = ((name, self._linker.members(owner, name)) for name in names)
        found = [Completion(name.removeprefix(prefix), self._linker.kind(links[0])) for name, links in kinds if links]
        return [each for each in (*found, *self._inner_registries(owner)) if each.name.isidentifier()]

    def _inner_registries(self, outer: Owner) -> Iterator[Completion]:
        """`kiln` in `ops`, where there is an `ops.kiln`."""
        if isinstance(outer, Registry) and outer.name:
            names = (each.name for each in self._linker.names_by_space() if isinstance(each, Registry))
            inner = {name.removeprefix(f"{outer.name}.") for name in names if name.startswith(f"{outer.name}.")}
            yield from (Completion(name, "module") for name in sorted(inner))
