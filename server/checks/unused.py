"""The rule `unused-binding`."""

from collections import defaultdict
from collections.abc import Iterator

from ..bindings.links import Link
from ..features.jumps import title
from ..project import Project
from ..python.uses.search import Preloaded, lookups_of, uses_of
from .findings import Finding


def unused_bindings(project: Project) -> Iterator[Finding]:
    linker, index = project.linker, Preloaded(project.store, project.uses)
    by_place: dict[object, list[Link]] = defaultdict(list)
    for link in linker.all_links():
        if not link.name.startswith("__"):
            by_place[link.place].append(link)

    def is_used(links: list[Link]) -> bool:
        found = uses_of(index, linker, links)
        return any(use.kind != "stub" for each in found for use in each.uses) or any(lookups_of(linker, links))

    # One overload in use speaks for the others.
    in_use = {(link.owner, link.name) for links in by_place.values() if is_used(links) for link in links}
    for links in by_place.values():
        first = links[0]
        if linker.kind(first) != "module" and in_use.isdisjoint((link.owner, link.name) for link in links):
            message = f"no Python code uses `{title(project, first)}`"
            yield Finding(first.path, linker.span(first), "unused-binding", message)
