"""Which bindings a rename takes in: the one that is meant, and its twins, which must keep the same name as it."""

from collections.abc import Iterator

from ....patterns.languages import uses_bindings
from ....patterns.outline import LAMBDA
from ...bindings.links import Link
from ...project import Project
from ...python.uses.search import uses_of
from ..cursor import Subject, bindings_meant, implemented_at
from ..jumps import title
from ..overrides import native_overrides
from ..references import with_overloads
from .changes import Refused, where_bound
from .protected import why_protected


def chosen(project: Project, subject: Subject) -> list[Link]:
    """Raises `Refused` if the subject is no binding, or stands for several that have nothing to do with one another."""
    meant = bindings_meant(project, subject) or implemented_at(project, subject.path, subject.span[0])
    if not meant:
        raise Refused("it is no binding of this project, or is one in a library; `explain` says which")
    is_one_use = bool(subject.links and uses_bindings(subject.path))
    if not is_one_use and (other := _unrelated_to_first(project, meant)):
        raise Refused(
            f"it may be {_located(project, meant[0])} or {_located(project, other)}; give one as FILE:LINE:COLUMN"
        )
    return _with_twins(project, meant)


def with_same_full_name(project: Project, links: list[Link]) -> Iterator[Link]:
    """The other bindings that Python would know by the same dotted name, as in each platform's source of one module."""
    linker = project.linker
    full_names = {name for link in links for name in linker.full_names(link)}
    for other in linker.named(links[0].name):
        if other not in links and not full_names.isdisjoint(linker.full_names(other)):
            yield other


def _unrelated_to_first(project: Project, meant: list[Link]) -> Link | None:
    first, *others = meant
    twins = _with_twins(project, [first])
    places = {link.place for link in (*twins, *with_same_full_name(project, twins))}
    unrelated = (link for link in others if link.place not in places and not _is_port(project, link, first))
    return next(unrelated, None)


def _is_port(project: Project, one: Link, other: Link) -> bool:
    """Whether they are one member of two platforms' modules. Such modules bind some native function alike."""
    linker = project.linker

    def is_in_module(link: Link) -> bool:
        return link.owner is not None and not any(
            whole in linker.structure.classes for whole in linker.structure.wholes(link.owner)
        )

    def bound_beside(link: Link) -> set[tuple[str, str]]:
        siblings = (each for each in linker.in_file(link.path) if is_in_module(each))
        bodies = ((each.name, body) for each in siblings for body in each.binding.bodies)
        return {(name, body.symbol) for name, body in bodies if body.symbol not in ("", LAMBDA)}

    are_apart = one.name == other.name and one.path != other.path and is_in_module(one) and is_in_module(other)
    return are_apart and not bound_beside(one).isdisjoint(bound_beside(other))


def _located(project: Project, link: Link) -> str:
    return f"`{title(project, link)}` at {where_bound(project, link)}"


def _with_twins(project: Project, links: list[Link]) -> list[Link]:
    """Overloads, overrides, other platforms' versions, and what one use stands for beside them."""
    found = dict.fromkeys(links)
    while True:
        known = list(found)
        for overload in with_overloads(project, known):
            found |= dict.fromkeys(project.linker.at_place_of(overload))
        found |= dict.fromkeys(native_overrides(project, list(found)))
        found |= dict.fromkeys(_sharing_a_use(project, list(found)))
        found |= dict.fromkeys(_alternatives(project, list(found)))
        if len(found) == len(known):
            return known


def _sharing_a_use(project: Project, links: list[Link]) -> Iterator[Link]:
    """As a rule, the same function in another platform's module."""
    linker, word = project.linker, links[0].name.rpartition(".")[2]
    keys = set(map(linker.key, links))
    for path in {found.path for found in uses_of(project.uses, linker, links)}:
        for group in project.uses.denoting(path, word, keys):
            if not all(use.is_guess for use in group.uses):
                twins = map(linker.with_key, group.keys)
                yield from (twin for twin in twins if twin and twin.name == links[0].name)


def _alternatives(project: Project, links: list[Link]) -> Iterator[Link]:
    """One of the same dotted name is built in their place, unless it has users of its own."""
    for other in with_same_full_name(project, links):
        if not (why_protected(project.store.listing, other.path) or uses_of(project.uses, project.linker, [other])):
            yield other
