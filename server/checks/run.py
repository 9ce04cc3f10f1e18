"""Running the selected rules. Each is a function of one file: the command loops over files, and an editor asks one."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ...patterns.languages import STUBS, only_uses_bindings, uses_bindings
from ...patterns.python.scopes import Scope
from ..db.stored import StoredQueries, stored
from ..features.dump import Dump
from ..project import Project
from ..rules import RULES
from . import bound_functions, history, registration, stubs
from .arguments import MismatchedCalls
from .casters import missing_casters
from .certainty import Certainty
from .coverage import Coverage, coverage, doubts_by_module, is_checked
from .findings import Finding
from .flaws import flaws_in
from .function_attributes import FunctionAttributes
from .function_declarations import FunctionDeclarations
from .includes import Includes
from .instances import MissingAttributes
from .kernel_parameters import mismatched_kernels
from .launches import mismatched_launches
from .missing import MissingBindings
from .missing_kernels import MissingImplementations
from .overloads import Overloads
from .receivers import Receivers
from .reexports import through_reexports
from .shared_libraries import SharedLibraries
from .silencing import is_silenced
from .structs import mismatched_structs
from .stub_parameters import mismatched_stubs
from .undefined import undefined_functions
from .unused import unused_bindings

_CODE = "code"
_RULES_OF_CODE = (
    *("missing-binding", "missing-attribute", "call-mismatch", "launch-mismatch"),
    *("misspelt-attribute", "missing-restype", "undeclared-function"),
)


class _Pass(NamedTuple):
    """Rules that look at the same parts of a file, and whose findings are stored together."""

    rules: Collection[str]
    concerns: Callable[[str], bool]
    run: Callable[[str], Iterable[Finding]]


class Checker(StoredQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.storage)
        self._project, self._files = project, project.store.files
        certainty = Certainty(project)
        self._receivers, overloads = Receivers(project, certainty), Overloads(project, certainty)
        self._missing_bindings = MissingBindings(project, certainty, self._receivers)
        self._missing_attributes = MissingAttributes(project, certainty)
        self._missing_implementations = MissingImplementations(project, certainty)
        self._mismatched_calls = MismatchedCalls(project, overloads, certainty)
        self._includes = Includes(project)
        libraries = SharedLibraries(project)
        self._attributes = FunctionAttributes(project, libraries)
        self._declarations = FunctionDeclarations(project, self._includes, libraries)
        self._passes = {
            _CODE: _Pass(_RULES_OF_CODE, _is_code, self._of_code),
            "facts": _Pass(RULES, self._has_facts, self._of_facts),
            "stale": _Pass(["stale-stub"], _is_stub, partial(stubs.stale_declarations, project, certainty)),
            "missing": _Pass(["missing-stub"], _is_stub, partial(stubs.undeclared_bindings, project, certainty)),
            "mismatch": _Pass(["stub-mismatch"], _is_stub, partial(mismatched_stubs, project, overloads)),
        }

    def everything(self, rules: Collection[str], earlier: Dump | None = None) -> list[Finding]:
        found = [finding for path in self._own_files() for finding in self.stored_for(path, rules)]
        if "unused-binding" in rules:
            found += map(self._unpacked, self._unused())
        found = [finding for finding in found if is_checked(self._files.listing, finding.path)]
        return self._selected([*found, *(history.changes(self._project, earlier, rules) if earlier else ())], rules)

    def stored_for(self, path: str, rules: Collection[str]) -> list[Finding]:
        """It may have findings of other rules too, and silenced ones."""
        return [self._unpacked(each) for name in self._passes_for(path, rules) for each in self._found_by(path, name)]

    def unchecked(self, rules: Collection[str]) -> list[str]:
        """The files whose findings are not stored."""

        def is_stored(path: str) -> bool:
            return all(self._found_by.if_stored(path, name) is not None for name in self._passes_for(path, rules))

        return [path for path in self._own_files() if not is_stored(path)]

    def in_open_file(self, path: str, rules: Collection[str]) -> list[Finding]:
        """What `everything` has for it, by the rules that can tell from the file, and the uses behind a re-export.

        Code is checked function by function, so that a key costs only the one that it is in.
        """
        if self._files.listing.vendored_folder(path):
            return []
        found: list[Finding] = []
        for name in self._passes_for(path, rules):
            if name == _CODE:
                parts = (part for part in self._project.sources.parts(path) if self._has_findings(path, part))
                found += (finding for part in parts for finding in self._in_part_of_open_file(path, part))
            else:
                found += map(self._unpacked, self._found_by(path, name))
        return self._selected([finding for finding in found if finding.path == path], rules)

    def coverage(self) -> Coverage:
        return coverage(self._project, self._doubts())

    def _own_files(self) -> list[str]:
        return sorted(path for path in self._files if is_checked(self._files.listing, path))

    def _has_facts(self, path: str) -> bool:
        return bool(self._project.store.facts.of_file(path))

    def _passes_for(self, path: str, rules: Collection[str]) -> list[str]:
        passes = self._passes.items()
        return [name for name, each in passes if each.concerns(path) and any(rule in rules for rule in each.rules)]

    @stored(list[Finding])
    def _found_by(self, path: str, name_of_pass: str) -> list[Finding]:
        return list(map(self._packed, self._passes[name_of_pass].run(path)))

    @stored(list[Finding])
    def _unused(self) -> list[Finding]:
        return list(map(self._packed, unused_bindings(self._project)))

    @stored(dict[str, str])
    def _doubts(self) -> dict[str, str]:
        return doubts_by_module(self._project, self._receivers)

    @stored(bool, is_saved=False)
    def _has_findings(self, path: str, part: int) -> bool:
        """Unlike the findings, this holds no position, and so outlasts an edit to another part."""
        return any(self._in_part_of_open_file(path, part))

    def _in_part_of_open_file(self, path: str, part: int) -> Iterator[Finding]:
        for scope in self._project.sources.scopes_in(path, part):
            yield from self._in_scope(path, scope)
            yield from through_reexports(self._project, self._missing_bindings, path, scope)

    def _of_code(self, path: str) -> Iterator[Finding]:
        for scope in self._project.sources.summary(path).module.descendants():
            yield from self._in_scope(path, scope)

    def _in_scope(self, path: str, scope: Scope) -> Iterator[Finding]:
        for rule in (self._missing_bindings, self._missing_attributes, self._mismatched_calls):
            yield from rule.in_scope(path, scope)
        yield from self._attributes.in_scope(path, scope)
        yield from self._declarations.in_scope(path, scope)
        yield from mismatched_launches(self._project, path, scope)

    def _of_facts(self, path: str) -> Iterator[Finding]:
        yield from self._missing_implementations.in_file(path)
        yield from mismatched_kernels(self._project, path)
        yield from bound_functions.swapped_names(self._project, path)
        yield from bound_functions.underfed_functions(self._project, path)
        yield from flaws_in(self._project, self._includes, path)
        yield from self._declarations.mismatched(path)
        if only_uses_bindings(path):
            yield from mismatched_structs(self._project, path)
        elif not self._files.listing.is_test(path):  # tests of a library make these faults on purpose
            links = [link for link in self._project.linker.in_file(path) if link.file == path]
            yield from missing_casters(self._project, self._includes, path, links)
            yield from registration.bound_too_early(self._project, links)
            yield from registration.duplicate_bindings(self._project, links)
            yield from undefined_functions(self._project, self._includes, path)

    def _packed(self, finding: Finding) -> Finding:
        """Its positions hold only with the texts of their files, so those are read."""

        def pack(path: str) -> str:
            self._project.sources.text(path)
            return self._files.packed(path)

        return finding.with_paths(pack)

    def _unpacked(self, finding: Finding) -> Finding:
        return finding.with_paths(self._files.unpacked)

    def _selected(self, findings: list[Finding], rules: Collection[str]) -> list[Finding]:
        """In order, and each once."""
        kept = (each for each in findings if each.rule in rules and not is_silenced(self._project, each))
        by_key = {(each.path, each.span, each.rule, each.message): each for each in kept}
        return [by_key[key] for key in sorted(by_key)]


def _is_code(path: str) -> bool:
    return uses_bindings(path) and not _is_stub(path)


def _is_stub(path: str) -> bool:
    return path.endswith(STUBS)
