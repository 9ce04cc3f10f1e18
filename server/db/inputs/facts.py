"""The providers' facts, kept by file and found by kind and name."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any, TypeVar

from ....patterns.names import last_part
from ....patterns.text import Span
from ....providers.facts import (
    Binding,
    Body,
    Export,
    Fact,
    Fetch,
    GlobalValue,
    Handover,
    Implementation,
    Lookup,
    Mark,
    Routine,
    Takes,
    Text,
    Unread,
)
from ..jobs.jobs import Findings, Job, concerns
from ..tracking import Source, Tracker

F = TypeVar("F", bound=Fact)
_Heading = tuple[type, str]

COMPUTED = ""  # the name under which bindings without a literal one are filed
WITH_VALUE = "="  # ... and those that stand for a module or a class
_NO_FACTS: list[Fact] = []
FACT_JOBS = (Job.BINDINGS, Job.PYTHON)


class Facts:
    """Lookups note no topic: the linker, which is their reader, notes what its own answers rest on."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._of_files: dict[Job, dict[str, list[Fact]]] = {job: {} for job in FACT_JOBS}
        self._filed: dict[Job, dict[_Heading, list[tuple[str, Any]]]] = {job: {} for job in FACT_JOBS}
        self._spans: dict[Job, dict[str, list[Span]]] = {job: {} for job in FACT_JOBS}

    def record(self, job: Job, path: str, findings: Findings) -> None:
        """If only the positions differ, nothing has changed for the linker."""
        old, new = self._of_files[job].get(path, []), findings.facts
        if new:
            self._spans[job][path] = findings.spans
        if old == new:
            return
        filed = self._filed[job]
        for heading in {heading for fact in old for heading in _headings(fact)}:
            filed[heading] = [entry for entry in filed[heading] if entry[0] != path]
            if not filed[heading]:
                del filed[heading]
        for fact in new:
            for heading in _headings(fact):
                filed.setdefault(heading, []).append((path, fact))
        if new:
            self._of_files[job][path] = new
        else:
            del self._of_files[job][path], self._spans[job][path]
        if job in self._tracker.ever_ready:
            self._tracker.changed([Source.FACTS])

    def find(self, kind: type[F], name: str = "", job: Job = Job.BINDINGS) -> list[tuple[str, F]]:
        """The facts of one kind and name that `job` found, each with its file, in the order of the files."""
        return self._find((kind, name), job)

    def find_anywhere(self, kind: type[F], name: str = "") -> list[tuple[str, F]]:
        return self.find(kind, name) + self.find(kind, name, Job.PYTHON)

    def implemented_by(self, symbol: str, job: Job = Job.BINDINGS) -> list[tuple[str, Binding | Implementation]]:
        return self._find((Body, symbol), job)

    def names(self, kind: type, job: Job = Job.BINDINGS) -> list[str]:
        self._tracker.require(job)
        return sorted(name for filed_kind, name in self._filed[job] if filed_kind is kind)

    def by_file(self, job: Job) -> dict[str, list[Fact]]:
        self._tracker.require(job)
        return self._of_files[job]

    def of_file(self, path: str) -> list[Fact]:
        """An empty path is no file, and waits for no job."""
        return self.by_file(job_for(path)).get(path, _NO_FACTS) if path else _NO_FACTS

    def spans(self, path: str) -> list[Span]:
        self._tracker.require(job := job_for(path))
        return self._spans[job].get(path, [])

    def span(self, path: str, mark: Mark) -> Span:
        return self.spans(path)[mark.number]

    def _find(self, heading: _Heading, job: Job) -> list[tuple[str, Any]]:
        self._tracker.require(job)
        return sorted(self._filed[job].get(heading, ()), key=itemgetter(0))


def job_for(path: str) -> Job:
    """The job that finds this file's facts. A generator of native code may be in Python, and is read with that code."""
    return Job.BINDINGS if concerns(Job.BINDINGS, path) else Job.PYTHON


def _headings(fact: Fact) -> Iterator[_Heading]:
    match fact:
        case Binding(name):
            yield Binding, name.value if isinstance(name, Text) else COMPUTED
            if fact.value:
                yield Binding, WITH_VALUE
            yield from {(Body, last_part(body.symbol)) for body in fact.bodies if not body.mark or body.is_reference}
        case Implementation(_, name, _, body):
            yield Implementation, name
            yield Body, last_part(body.symbol)
        case Fetch(_, name):
            yield Fetch, name.value
        case Export():
            yield Export, ""
        case Routine(name) | Handover(name) | GlobalValue(name) | Lookup(_, name) | Unread(name) | Takes(name):
            yield type(fact), last_part(name)
        case _:
            yield type(fact), ""
