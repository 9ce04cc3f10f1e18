"""The providers' facts, kept by file and found by kind and name."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeVar

from msgspec.structs import replace

from ....patterns.names import last_part
from ....patterns.text import Span
from ....providers.facts import (
    Binding,
    Body,
    Fact,
    Fetch,
    Flaw,
    Gives,
    GlobalValue,
    Implementation,
    Lookup,
    Mark,
    PassingCall,
    Registry,
    Routine,
    Takes,
    Text,
    Unread,
)
from ..jobs.job import Job, Scan, concerns
from ..queries import Index, Input, Queries, lookup, shown_by
from .files import Files

F = TypeVar("F", bound=Fact)
_Heading = tuple[str, str]  # the name of a kind of fact, and what it is filed under
_Filed = dict[_Heading, list[tuple[str, Any]]]

COMPUTED = ""  # the name under which bindings without a literal one are filed
WITH_VALUE = "="  # ... and those that stand for a module or a class
FACT_JOBS = (Job.BINDINGS, Job.PYTHON)

_INDEXES = {Job.BINDINGS: Index.NATIVE_FACTS, Job.PYTHON: Index.PYTHON_FACTS}
_ALL_FACTS = {job: Input(f"all {index.name}", job, index, shows_all=True) for job, index in _INDEXES.items()}
_POSITIONS = Input("positions", Job.LISTING)
_BODY = Body.__name__  # as a kind of heading, with the function that a fact names
_FORMULA = "formula"  # as a kind of heading, with a name that one calls
_OF_ONE_NAME = {
    _FORMULA,
    *(kind.__name__ for kind in (Binding, Body, Fetch, Flaw, Gives, Implementation, Lookup, Takes)),
}
_NO_SCAN = Scan()


class StructuralFacts:
    """The facts that say which modules and classes there are, and what belongs to which, at one moment."""

    def __init__(self, filed: _Filed, registries: set[Registry], facts: "Facts") -> None:
        self.filed, self.registries = filed, registries  # the latter are those that anything is bound in
        self._db = facts.db

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StructuralFacts) and (self.filed, self.registries) == (other.filed, other.registries)

    def find(self, kind: type[F], name: str = "") -> list[tuple[str, F]]:
        """A binding is found under its own name only if some fact asks for a member of that name."""
        self._db.require(Job.BINDINGS)
        return self.filed.get((kind.__name__, name), [])

    def names(self, kind: type) -> list[str]:
        return sorted(name for filed_kind, name in self.filed if filed_kind == kind.__name__)

    def in_file(self, kind: type[F], path: str) -> list[F]:
        return self._by_file.get((kind.__name__, path), [])

    @cached_property
    def _by_file(self) -> dict[_Heading, list[Any]]:
        found: dict[_Heading, list[Any]] = {}
        for (kind, _), entries in self.filed.items():
            for path, fact in entries:
                found.setdefault((kind, path), []).append(fact)
        return found


class Facts(Queries):
    def __init__(self, files: Files) -> None:
        super().__init__(files.db)
        self._scans = files.scans
        self._filed: dict[Job, _Filed] = {}  # made when it is first needed
        self._structural: StructuralFacts | None = None

    def record(self, job: Job, path: str, old: Scan, new: Scan) -> None:
        """If only the positions differ, nothing has changed for the linker."""
        if old.facts_digest == new.facts_digest and old.problem == new.problem:
            if old.spans != new.spans:
                self.db.changed(job, [path])
            return
        if (filed := self._filed.get(job)) is not None:
            for heading in {heading for fact in old.facts for heading in _headings(fact)}:
                filed[heading] = [entry for entry in filed[heading] if entry[0] != path]
                if not filed[heading]:
                    del filed[heading]
            for heading, entries in _by_heading([(path, new.facts)]).items():
                filed[heading] = sorted((*filed.get(heading, ()), *entries), key=itemgetter(0))
        if job is Job.BINDINGS:
            self._structural = None
        self.db.changed(job, [path, _INDEXES[job]])

    def structural(self) -> StructuralFacts:
        self.db.read(self._structure)
        if self._structural is None:
            self._structural = self._gather_structural()
        return self._structural

    def find(self, kind: type[F], name: str = "", job: Job = Job.BINDINGS) -> list[tuple[str, F]]:
        """The facts of one kind and name that `job` found, each with its file, in the order of the files."""
        return self._find(kind.__name__, name, job)

    def find_anywhere(self, kind: type[F], name: str = "") -> list[tuple[str, F]]:
        return self.find(kind, name) + self.find(kind, name, Job.PYTHON)

    def implemented_by(self, symbol: str, job: Job = Job.BINDINGS) -> list[tuple[str, Binding | Implementation]]:
        return self._find(_BODY, symbol, job)

    def formulas_calling(self, name: str) -> list[tuple[str, Implementation]]:
        return self._find(_FORMULA, name, Job.BINDINGS)

    def names(self, kind: type, job: Job = Job.BINDINGS) -> list[str]:
        self.db.read(_ALL_FACTS[job])
        return sorted(name for filed_kind, name in self._filed_by(job) if filed_kind == kind.__name__)

    def by_file(self, job: Job) -> dict[str, Sequence[Fact]]:
        self.db.read(_ALL_FACTS[job])
        return {path: scan.facts for path, scan in sorted(self._scans[job].items(), key=itemgetter(0)) if scan.facts}

    def of_file(self, path: str) -> Sequence[Fact]:
        """An empty path is no file, and waits for no job."""
        if not path:
            return []
        job = job_for(path)
        self.db.read(self._of_native_file if job is Job.BINDINGS else self._of_python_file, path)
        return self._scans[job].get(path, _NO_SCAN).facts

    def spans(self, path: str) -> Sequence[Span]:
        self.db.require(job := job_for(path))
        self.db.read(_POSITIONS, path)
        return self._scans[job].get(path, _NO_SCAN).spans

    def span(self, path: str, mark: Mark) -> Span:
        return self.spans(path)[mark.number]

    @lookup(Job.BINDINGS, Index.NATIVE_FACTS)
    def unscanned(self) -> list[str]:
        """The files of which some bindings may be missing, or all."""
        return sorted(path for path, scan in self._scans[Job.BINDINGS].items() if scan.problem)

    def _find(self, kind: str, name: str, job: Job) -> list[tuple[str, Any]]:
        self.db.read(self._native_facts if job is Job.BINDINGS else self._python_facts, kind, name)
        return self._filed_by(job).get((kind, name), [])

    def _filed_by(self, job: Job) -> _Filed:
        if job not in self._filed:
            scans = sorted(self._scans[job].items(), key=itemgetter(0))
            self._filed[job] = _by_heading((path, scan.facts) for path, scan in scans)
        return self._filed[job]

    def _gather_structural(self) -> StructuralFacts:
        scans, filed = self._scans[Job.BINDINGS].values(), self._filed_by(Job.BINDINGS)
        names = {COMPUTED, WITH_VALUE}.union(*(scan.member_names for scan in scans))
        bindings = {(Binding.__name__, name) for name in names}
        structural = {each: filed[each] for each in filed if each[0] not in _OF_ONE_NAME or each in bindings}
        owners = {owner for scan in scans for fact in scan.facts if type(fact) is Binding for owner in fact.owners}
        return StructuralFacts(structural, {owner for owner in owners if isinstance(owner, Registry)}, self)

    # What the lookups show

    @shown_by(Job.BINDINGS, Index.NATIVE_FACTS)
    def _structure(self) -> object:
        found = self.structural()
        return [_without_docs(found.filed[each]) for each in sorted(found.filed)], sorted(map(repr, found.registries))

    @shown_by(Job.BINDINGS, Index.NATIVE_FACTS)
    def _native_facts(self, kind: str, name: str) -> object:
        return self._in_order(self._filed_by(Job.BINDINGS).get((kind, name), []), Job.BINDINGS)

    @shown_by(Job.PYTHON, Index.PYTHON_FACTS)
    def _python_facts(self, kind: str, name: str) -> object:
        return self._in_order(self._filed_by(Job.PYTHON).get((kind, name), []), Job.PYTHON)

    @shown_by(Job.BINDINGS, Index.NATIVE_FACTS)
    def _of_native_file(self, path: str) -> object:
        return self._scans[Job.BINDINGS].get(path, _NO_SCAN).facts_digest

    @shown_by(Job.PYTHON, Index.PYTHON_FACTS)
    def _of_python_file(self, path: str) -> object:
        return self._scans[Job.PYTHON].get(path, _NO_SCAN).facts_digest

    def _in_order(self, found: list[tuple[str, Any]], job: Job) -> object:
        """With each binding's rank among their places, which decides the order in which they are shown."""
        names = ((path, fact.name) for path, fact in found if isinstance(fact, Binding))
        places = [(path, self._scans[job][path].spans[name.mark.number]) for path, name in names if type(name) is Text]
        ranks = {place: rank for rank, place in enumerate(sorted(set(places)))}
        return _without_docs(found), [ranks[place] for place in places]


def job_for(path: str) -> Job:
    """The job that finds this file's facts. A generator of native code may be in Python, and is read with that code."""
    return Job.BINDINGS if concerns(Job.BINDINGS, path) else Job.PYTHON


def _without_docs(found: list[tuple[str, Any]]) -> object:
    """Only hover shows them, and no stored query."""
    return [(path, replace(fact, doc="") if isinstance(fact, Binding) else fact) for path, fact in found]


def _by_heading(files: Iterable[tuple[str, Sequence[Fact]]]) -> _Filed:
    filed: _Filed = {}
    for path, facts in files:
        for fact in facts:
            for heading in _headings(fact):
                filed.setdefault(heading, []).append((path, fact))
    return filed


def _headings(fact: Fact) -> list[_Heading]:
    kind = type(fact).__name__
    if isinstance(fact, Binding):
        symbols = {last_part(body.symbol) for body in fact.bodies if not body.mark or body.is_reference}
        own = [(kind, fact.name.value if isinstance(fact.name, Text) else COMPUTED)]
        return own + ([(kind, WITH_VALUE)] if fact.value else []) + [(_BODY, symbol) for symbol in symbols]
    if isinstance(fact, Implementation):
        formulas = ((_FORMULA, called) for called in fact.body.calls)
        return [(kind, fact.name), (_BODY, last_part(fact.body.symbol)), *formulas]
    match fact:
        case Fetch(_, name):
            return [(kind, name.value)]
        case (
            Routine(name)
            | PassingCall(name)
            | GlobalValue(name)
            | Lookup(_, name)
            | Unread(name)
            | Takes(name)
            | Gives(name)
        ):
            return [(kind, last_part(name))]
        case _:
            return [(kind, "")]
