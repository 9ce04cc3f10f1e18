"""The stored queries that are worked out for all files at once."""

from collections.abc import Collection
from typing import Protocol

from ...patterns.languages import uses_bindings
from ..checks.coverage import is_checked
from ..checks.run import Checker
from ..project import Project


class Task(Protocol):
    activity: str  # as the user is shown it

    def missing(self, project: Project) -> list[str]:
        """The files for which it is not stored."""
        ...

    def run(self, project: Project, path: str) -> None: ...


class FindUses:
    activity = "finding uses"

    def missing(self, project: Project) -> list[str]:
        paths = sorted(filter(uses_bindings, project.store.files))
        return [path for path in paths if not project.uses.in_file.if_stored(path)]

    def run(self, project: Project, path: str) -> None:
        project.uses.in_file(path)


class Check:
    activity = "checking"

    def __init__(self, rules: Collection[str]) -> None:
        self._rules, self._needs_uses = rules, "unused-binding" in rules

    def missing(self, project: Project) -> list[str]:
        unchecked = project.part(Checker).unchecked(self._rules)
        return sorted({*unchecked, *FindUses().missing(project)}) if self._needs_uses else unchecked

    def run(self, project: Project, path: str) -> None:
        """The uses are found in the same pass, while the file is parsed."""
        if self._needs_uses and uses_bindings(path):
            FindUses().run(project, path)
        if is_checked(project.store.listing, path):
            project.part(Checker).stored_for(path, self._rules)
