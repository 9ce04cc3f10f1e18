"""One rename, and whether something in Python code is its binding."""

from ...bindings.links import Link
from ...project import Project
from ...python.resolver import sites
from ...python.resolver.values import Values
from .changes import Names, Refused, where


class Rename:
    """`links` are all the bindings that get the new name."""

    def __init__(self, project: Project, links: list[Link], names: Names) -> None:
        self.project, self.resolver, self.links, self.names = project, project.resolver, links, names
        # A shared library offers a function under its native name, so that name changes too.
        self.is_of_symbol = any(link.is_symbol for link in links)
        wholes = (whole for link in links if link.owner for whole in project.linker.structure.wholes(link.owner))
        self.classes = [
            whole for whole in wholes if whole in project.linker.structure.classes
        ]  # that have it as a member
        self._places = {link.place for link in links}

    def is_among(self, values: Values) -> bool:
        return any(link.place in self._places for link in sites.links_of(self.resolver, values))

    def values_at(self, path: str, at: int) -> tuple[Values, bool]:
        """What the old name is there, and whether that is a guess."""
        self.resolver.inference.guessed = False
        return sites.values_at(self.resolver, path, at, self.names.old), self.resolver.inference.guessed

    def is_surely_at(self, path: str, at: int) -> bool:
        values, is_guess = self.values_at(path, at)
        return self.is_among(values) and not is_guess

    def taken_at(self, path: str, at: int) -> Refused:
        return Refused(f"`{self.names.new}` is taken: it means something else at {where(self.project, path, at)}")
