"""What counts as one binding, for `dump`, `status` and the editor's status bar alike."""

from collections import defaultdict

from ..bindings.library import apparently_called
from ..bindings.links import Link, Place
from ..db.stored import StoredQueries, stored
from ..project import Project
from ..python.uses.search import WordIndex, uses_of


class Census(StoredQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.storage)
        self._project = project

    @stored(int)
    def count_registered(self) -> int:
        return len({link.place for link in self._project.linker.all_links()})

    @stored(int)
    def count_called_in_libraries(self) -> int:
        return len(_called_in_libraries(self._project, self._project.uses))


def all_bindings(project: Project, uses: WordIndex) -> list[list[Link]]:
    """Each registration once, with its links in all its owners."""
    return registered(project) + _called_in_libraries(project, uses)


def registered(project: Project) -> list[list[Link]]:
    """Without the functions of shared libraries, which only the uses can tell."""
    return _by_place(project, project.linker.all_links())


def _called_in_libraries(project: Project, uses: WordIndex) -> list[list[Link]]:
    """Every function of a shared library could be called. Only those that are count as bindings."""

    def is_used(links: list[Link]) -> bool:
        return any(use.kind != "stub" for found in uses_of(uses, project.linker, links) for use in found.uses)

    return list(filter(is_used, _by_place(project, apparently_called(project.store))))


def _by_place(project: Project, links: list[Link]) -> list[list[Link]]:
    by_place: dict[Place, list[Link]] = defaultdict(list)
    for link in project.linker.in_order(links):
        by_place[link.place].append(link)
    return list(by_place.values())
