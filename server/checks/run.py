"""Running the selected rules."""

from collections.abc import Collection, Iterator

from ...patterns.languages import STUBS, uses_bindings
from ..features.dump import Dump
from ..paths import is_vendored, is_within
from ..project import Project
from ..store.facts import FACT_JOBS
from ..workspace.jobs import Job
from . import history, stubs
from .additions import Additions
from .certainty import Certainty
from .findings import DEFAULT_RULES, Finding, is_silenced
from .kernels import MissingImplementations
from .missing import MissingBindings
from .unused import unused_bindings


class _Linked:
    """The parts of a checker that are valid as long as one linker is."""

    def __init__(self, project: Project, additions: Additions) -> None:
        self.linker = project.linker
        self.certainty = Certainty(project.linker, additions)
        self.missing_bindings = MissingBindings(project, self.certainty)
        self.missing_implementations = MissingImplementations(project, self.certainty)


class Checker:
    """Valid as long as the project is, and always answers as a new one would.

    What rests on the facts alone is kept until the project has a new linker. What also rests on a file's text is kept
    by `Tracker.remember`. Only finished results are kept, so a check may be stopped at any lookup.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._additions = Additions(project)
        self._linked = _Linked(project, self._additions)

    def everything(self, rules: Collection[str], earlier: Dump | None = None) -> list[Finding]:
        """Vendored code and libraries are read, and not judged."""
        self._refresh()
        judged = self._own_files()
        found = [finding for path in sorted(judged) for finding in self._of_declarations(path, rules)]
        if "missing-binding" in rules:
            found += self._linked.missing_bindings.everywhere(judged)
        if "unused-binding" in rules:
            found += unused_bindings(self._project)
        found = [finding for finding in found if finding.path in judged]
        if earlier:
            found += history.changes(self._project, earlier)
        return self._selected(found, rules)

    def in_file(self, path: str) -> list[Finding]:
        """By the default rules."""
        if self._is_vendored(path):
            return []
        self._refresh()
        found = list(self._of_declarations(path, DEFAULT_RULES))
        if uses_bindings(path):
            found += self._linked.missing_bindings.in_file(path)
        return self._selected(found, DEFAULT_RULES)

    def _refresh(self) -> None:
        # While a job is behind, the linker is still the old one, and what is kept with it may be out of date.
        self._project.store.require(*FACT_JOBS)
        if self._linked.linker is not self._project.linker:
            self._linked = _Linked(self._project, self._additions)

    def _own_files(self) -> set[str]:
        store = self._project.store
        found = set[str]()
        for path in store.stamps:
            store.require(Job.LISTING)
            if is_within(path, store.listing.main_root) and not self._is_vendored(path):
                found.add(path)
        return found

    def _is_vendored(self, path: str) -> bool:
        return is_vendored(self._project.store.listing.relative(path))

    def _of_declarations(self, path: str, rules: Collection[str]) -> Iterator[Finding]:
        self._project.store.require(Job.BINDINGS)
        if path.endswith(STUBS) and "stale-stub" in rules:
            yield from stubs.stale_declarations(self._project, self._linked.certainty, path)
        if path.endswith(STUBS) and "missing-stub" in rules:
            yield from stubs.undeclared_bindings(self._project, self._linked.certainty, path)
        if "missing-implementation" in rules:
            yield from self._linked.missing_implementations.in_file(path)

    def _selected(self, findings: list[Finding], rules: Collection[str]) -> list[Finding]:
        return sorted({each for each in findings if each.rule in rules and not is_silenced(self._project, each)})
