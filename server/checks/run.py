"""Running the selected rules."""

from collections.abc import Collection, Iterator

from ...patterns.languages import STUBS, uses_bindings
from ...providers.facts import Flaw
from ..db.inputs.facts import FACT_JOBS
from ..db.jobs.jobs import Job
from ..features.dump import Dump
from ..paths import is_within
from ..project import Place, Project
from . import bound_functions, history, last_run, stubs
from .additions import Additions
from .arguments import MismatchedCalls
from .certainty import Certainty
from .coverage import Coverage, coverage
from .findings import Finding
from .holders import Holders
from .instances import MissingAttributes
from .kernel_parameters import mismatched_kernels
from .missing import MissingBindings
from .missing_kernels import MissingImplementations
from .overloads import Overloads
from .reexports import through_reexports
from .silencing import is_silenced
from .stub_parameters import mismatched_stubs
from .unused import unused_bindings

_NEED_ALL_USES = frozenset(("unused-binding", "call-mismatch", "missing-attribute"))


class _Linked:
    """The parts of a checker that are valid as long as one linker is."""

    def __init__(self, project: Project, additions: Additions) -> None:
        self.linker = project.linker
        self.certainty = Certainty(project, additions)
        self.holders, self.overloads = Holders(project, self.certainty), Overloads(project, self.certainty)
        self.missing_bindings = MissingBindings(project, self.certainty, self.holders)
        self.missing_attributes = MissingAttributes(project, self.certainty)
        self.missing_implementations = MissingImplementations(project, self.certainty)
        self.mismatched_calls = MismatchedCalls(project, self.overloads, self.certainty)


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
        found = last_run.recall(self._project.store, rules)
        if found is None:
            found = self._selected(self._in_own_files(rules), rules)
            last_run.keep(self._project.store, rules, found)
        return self._selected([*found, *history.changes(self._project, earlier, rules)], rules) if earlier else found

    def needs_all_uses(self, rules: Collection[str]) -> bool:
        return not _NEED_ALL_USES.isdisjoint(rules) and last_run.recall(self._project.store, rules) is None

    def in_file(self, path: str, rules: Collection[str]) -> list[Finding]:
        """What `everything` has for it, by the rules that can tell from the file, and the uses behind a re-export."""
        if self._project.store.listing.vendored_folder(path):
            return []
        self._refresh()
        linked, found = self._linked, list(self._of_declarations(path, rules))
        if "missing-binding" in rules and _is_code(path):
            found += linked.missing_bindings.in_file(path)
            found += through_reexports(self._project, linked.missing_bindings, path)
        if "missing-attribute" in rules and _is_code(path):
            found += linked.missing_attributes.in_file(path)
        if "call-mismatch" in rules and _is_code(path):
            found += linked.mismatched_calls.in_file(path)
        return self._selected([finding for finding in found if finding.path == path], rules)

    def coverage(self) -> Coverage:
        found = last_run.recall_coverage(self._project.store)
        if found is None:
            self._refresh()
            found = coverage(self._project, self._linked.holders, self._own_files())
            last_run.keep_coverage(self._project.store, found)
        return found

    def _refresh(self) -> None:
        # While a job is behind, the linker is still the old one, and what is kept with it may be out of date.
        self._project.store.require(*FACT_JOBS)
        if self._linked.linker is not self._project.linker:
            self._linked = _Linked(self._project, self._additions)

    def _in_own_files(self, rules: Collection[str]) -> list[Finding]:
        self._refresh()
        linked, judged = self._linked, self._own_files()
        code = sorted(filter(_is_code, judged))
        found = [finding for path in sorted(judged) for finding in self._of_declarations(path, rules)]
        if "missing-binding" in rules:
            found += linked.missing_bindings.everywhere(judged)
        if "missing-attribute" in rules:
            found += linked.missing_attributes.everywhere(code)
        if "call-mismatch" in rules:
            found += linked.mismatched_calls.everywhere(code)
        if "unused-binding" in rules:
            found += unused_bindings(self._project)
        return [finding for finding in found if finding.path in judged]

    def _own_files(self) -> set[str]:
        store = self._project.store
        found = set[str]()
        for path in store.stamps:
            store.require(Job.LISTING)
            if is_within(path, store.listing.main_root) and not store.listing.vendored_folder(path):
                found.add(path)
        return found

    def _of_declarations(self, path: str, rules: Collection[str]) -> Iterator[Finding]:
        self._project.store.require(Job.BINDINGS)
        if path.endswith(STUBS) and "stale-stub" in rules:
            yield from stubs.stale_declarations(self._project, self._linked.certainty, path)
        if path.endswith(STUBS) and "missing-stub" in rules:
            yield from stubs.undeclared_bindings(self._project, self._linked.certainty, path)
        if path.endswith(STUBS) and "stub-mismatch" in rules:
            yield from mismatched_stubs(self._project, self._linked.overloads, path)
        if "missing-implementation" in rules:
            yield from self._linked.missing_implementations.in_file(path)
        if "kernel-mismatch" in rules or "swapped-names" in rules:
            yield from mismatched_kernels(self._project, path)
        if "swapped-names" in rules:
            yield from bound_functions.swapped_names(self._project, path)
        if "flags-mismatch" in rules:
            yield from bound_functions.underfed_functions(self._project, path)
        yield from self._flaws(path)

    def _flaws(self, path: str) -> Iterator[Finding]:
        facts = self._project.store.facts
        for flaw in facts.of_file(path):
            if isinstance(flaw, Flaw):
                other = flaw.other_side and Place(path, facts.span(path, flaw.other_side.mark), flaw.other_side.value)
                yield Finding(path, facts.span(path, flaw.mark), flaw.rule, flaw.message, other)

    def _selected(self, findings: list[Finding], rules: Collection[str]) -> list[Finding]:
        """In order, and each once."""
        kept = (each for each in findings if each.rule in rules and not is_silenced(self._project, each))
        by_key = {(each.path, each.span, each.rule, each.message): each for each in kept}
        return [by_key[key] for key in sorted(by_key)]


def _is_code(path: str) -> bool:
    return uses_bindings(path) and not path.endswith(STUBS)
