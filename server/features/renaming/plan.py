"""The changes that rename a binding, and the places that are left to review."""

from collections.abc import Iterator
from typing import NamedTuple

from ....providers import TRAITS
from ....providers.facts import Extension
from ...bindings.links import Link
from ...project import Place, Project
from ..cursor import Subject
from ..jumps import title
from ..overrides import python_overrides
from . import collisions, native, native_collisions, registrations, spelling, twins
from .changes import Change, Names, Plan, Refused, where_bound
from .protected import why_protected
from .python import PythonSide
from .rename import Rename
from .search import IN_SENTENCE, Search


class _ReviewOrder(NamedTuple):
    """The least comes first, and is the likeliest to mean the binding."""

    is_in_sentence: bool
    is_outside_roots: bool  # elsewhere in the repository
    place: Place


def plan(project: Project, subject: Subject, new: str) -> Plan:
    """Raises `Refused`."""
    links = twins.chosen(project, subject)
    rename = Rename(project, links, Names(links[0].name.rpartition(".")[2], new))
    spelling.require_valid(rename.names)
    for link in links:
        _require_renameable(project, link)
    collisions.require_free_in_owners(rename)

    parts = registrations.plan(project, links, rename.names), native.plan(rename), PythonSide(rename).plan()
    changes, withheld = _without_protected(rename, sorted({change for part in parts for change in part.changes}))
    spelling.require_unmangled(rename, changes)
    spelling.require_no_keyword(rename, changes)
    if rename.is_of_symbol:
        native_collisions.require_free(rename, changes)

    doubts = [*(place for part in parts for place in part.to_review), *_related(rename), *withheld]
    return _closed_by_search(rename, changes, doubts)


def _require_renameable(project: Project, link: Link) -> None:
    name = title(project, link)
    if cause := why_protected(project.store.listing, link.path):
        raise Refused(f"`{name}` is bound at {where_bound(project, link)}, and {cause}")
    if link.binding.convention in TRAITS.generated_from_name:
        raise Refused(f"`{name}` has other names too, which a generator makes of this one")
    if link.is_internal:
        raise Refused(f"Python does not see `{link.name}`")
    if link.binding.kind == "module" and (link.owner is None or isinstance(link.binding.value, Extension)):
        raise Refused(f"`{name}` is an extension module, which the build names too")


def _without_protected(rename: Rename, changes: list[Change]) -> tuple[list[Change], list[Place]]:
    """The changes that may be made, and the places of the others."""
    causes = {path: why_protected(rename.project.store.listing, path) for path in {each.path for each in changes}}
    withheld = [rename.names.place_at(path, at, causes[path]) for path, (at, _), _ in changes if causes[path]]
    return [change for change in changes if not causes[change.path]], withheld


def _related(rename: Rename) -> Iterator[Place]:
    """What is not the binding, and may have to change with it."""
    project, links = rename.project, rename.links
    yield from (place._replace(label="it overrides the method") for place in python_overrides(project, links))
    for other in project.linker.ownerless(links[0].name, links[0].path):
        if other not in links:
            yield project.place(other, "it binds the name, and in which module or class is not known")
    for other in twins.with_same_full_name(project, links):
        yield project.place(other, "it binds the same dotted name")
    yield from collisions.uses_of_new_name(rename)


def _closed_by_search(rename: Rename, changes: list[Change], doubts: list[Place]) -> Plan:
    """Of several doubts about one place, the last stands."""
    changed = {(change.path, change.span[0]) for change in changes}
    by_start = {(place.path, place.span[0]): place for place in doubts if (place.path, place.span[0]) not in changed}
    search = Search(rename)
    to_review = [*by_start.values(), *search.places(settled=changed | by_start.keys())]

    def likeliest_first(place: Place) -> _ReviewOrder:
        is_outside = rename.project.store.listing.root_of(place.path) is None
        return _ReviewOrder(is_in_sentence=place.label == IN_SENTENCE, is_outside_roots=is_outside, place=place)

    return Plan(changes, sorted(to_review, key=likeliest_first), search.unread)
