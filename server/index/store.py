"""Facts, kept by file and found by name."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from ...patterns.names import last_part
from ...patterns.needles import Needles
from ...patterns.python.sketch import ClassSketch
from ...providers.facts import (
    Binding,
    Body,
    Export,
    Fact,
    Handover,
    Implementation,
    Registry,
    Routine,
    Text,
    Use,
    Variable,
)
from ..workspace.listing import Listing
from ..workspace.scan import Findings, Job

F = TypeVar("F", bound=Fact)
Key = tuple[type, str]

COMPUTED = ""  # the name under which bindings without a literal one are filed
WITH_VALUE = "="  # ... and those that stand for a module or a class


class NotReady(Exception):
    """The answer needs a job that is not up to date; None is the listing of files. Ask again when it is."""

    def __init__(self, job: Job | None) -> None:
        self.job = job


class Index:
    """Every lookup raises `NotReady` if it would be incomplete, so a question waits only for what it uses."""

    def __init__(self) -> None:
        self.ready: set[Job | None] = set()
        self.listing = Listing()
        self.stamps: Mapping[str, str] = {}
        # Each of these counts up when what it names changes, and tells its readers what to forget.
        self.paths_version = self.facts_version = self.version = 0
        self._findings: dict[Job, dict[str, Findings]] = defaultdict(dict)
        self._filed: dict[Job, dict[Key, list[tuple[str, Any]]]] = defaultdict(dict)
        self._definers: dict[str, tuple[str, ...]] = {}

    def require(self, *jobs: Job | None) -> None:
        for job in jobs:
            if job not in self.ready:
                raise NotReady(job)

    def set_ready(self, jobs: set[Job | None]) -> None:
        self.version += jobs != self.ready
        self.ready = jobs

    def set_files(self, listing: Listing, stamps: Mapping[str, str]) -> None:
        if stamps.keys() != self.stamps.keys() or listing.layout != self.listing.layout:
            self.paths_version += 1
            self.facts_version += 1
        self.version += 1
        self.listing, self.stamps = listing, stamps

    def record(self, job: Job, path: str, new: Findings) -> None:
        old = self._findings[job].pop(path, _NOTHING)
        if new != _NOTHING:
            self._findings[job][path] = new
        self.version += 1
        if old.facts != new.facts:
            self.facts_version += 1
            filed = self._filed[job]
            for key in {key for fact in old.facts for key in _keys(fact)}:
                filed[key] = [entry for entry in filed[key] if entry[0] != path]
                if not filed[key]:
                    del filed[key]
            for fact in new.facts:
                for key in _keys(fact):
                    filed.setdefault(key, []).append((path, fact))
        for name in old.defines:
            if rest := tuple(definer for definer in self._definers.pop(name) if definer != path):
                self._definers[name] = rest
        alone = (path,)
        for name in new.defines:
            self._definers[name] = self._definers.get(name, ()) + alone

    def find(self, kind: type[F], name: str = "", job: Job = Job.BINDINGS) -> list[tuple[str, F]]:
        """The facts of one kind and name that `job` found, each with its file, in the order of the files."""
        return self._find((kind, name), job)

    def find_anywhere(self, kind: type[F], name: str = "") -> list[tuple[str, F]]:
        return self.find(kind, name) + self.find(kind, name, Job.PYTHON)

    def implemented_by(self, symbol: str) -> list[tuple[str, Binding | Implementation]]:
        return self._find((Body, symbol), Job.BINDINGS)

    def names(self, kind: type, job: Job) -> list[str]:
        self.require(job)
        return sorted(name for filed_kind, name in self._filed[job] if filed_kind is kind)

    def registries(self) -> set[str]:
        """The names of the registries that native code adds to."""
        self.require(Job.BINDINGS)
        bindings = (f for found in self._findings[Job.BINDINGS].values() for f in found.facts if isinstance(f, Binding))
        return {owner.name for binding in bindings for owner in binding.owners if isinstance(owner, Registry)}

    def binding_count(self) -> int:
        return sum(
            isinstance(fact, Binding) and isinstance(fact.name, Text)
            for of_job in self._findings.values()
            for found in of_job.values()
            for fact in found.facts
        )

    def facts_of(self, path: str, job: Job = Job.BINDINGS) -> list[Fact]:
        self.require(job)
        return self._findings[job].get(path, _NOTHING).facts

    def definers(self, name: str) -> list[str]:
        """The native files that define a function, a class or a type alias of this unqualified name."""
        self.require(Job.DEFINITIONS)
        return sorted(self._definers.get(name, ()))

    def words_of(self, path: str) -> str:
        self.require(Job.PYTHON)
        return self._findings[Job.PYTHON].get(path, _NOTHING).words

    def mentioners(self, word: str) -> list[str]:
        """The Python files that hold this word."""
        self.require(Job.PYTHON)
        # A search skips ahead by its last character, so it is quicker without the final space.
        begun, whole = f" {word}", f" {word} "
        files = self._findings[Job.PYTHON].items()
        return sorted(path for path, findings in files if begun in findings.words and whole in findings.words)

    def mentions(self, words: Collection[str]) -> dict[str, set[str]]:
        """For each Python file in order, those of the words that it holds, if any."""
        if len(words) < 2:
            return {path: {word} for word in words for path in self.mentioners(word)}
        self.require(Job.PYTHON)
        needles = Needles(f" {word} " for word in words)
        files = self._findings[Job.PYTHON].items()
        found = {path: held for path, findings in files if (held := needles.found_in(findings.words))}
        return {path: {word.strip() for word in found[path]} for path in sorted(found)}

    def python_classes(self) -> Iterator[tuple[str, ClassSketch]]:
        self.require(Job.PYTHON)
        return (
            (path, sketch)
            for path, findings in sorted(self._findings[Job.PYTHON].items())
            for sketch in findings.classes
        )

    def problem(self, path: str) -> str:
        return next(
            (found.problem for of_job in self._findings.values() if (found := of_job.get(path)) and found.problem), ""
        )

    def problems(self) -> dict[str, str]:
        return {
            path: found.problem for of_job in self._findings.values() for path, found in of_job.items() if found.problem
        }

    def _find(self, key: Key, job: Job) -> list[tuple[str, Any]]:
        self.require(job)
        return sorted(self._filed[job].get(key, ()), key=lambda entry: entry[0])


_NOTHING = Findings()


def _keys(fact: Fact) -> Iterator[Key]:
    match fact:
        case Binding(name):
            yield Binding, name.value if isinstance(name, Text) else COMPUTED
            if fact.value:
                yield Binding, WITH_VALUE
            yield from {(Body, last_part(body.symbol)) for body in fact.bodies if not body.span}
        case Implementation(_, name, _, body):
            yield Implementation, name
            yield Body, last_part(body.symbol)
        case Export(registry):
            yield Export, "" if fact.module else registry
        case Routine(name) | Handover(name) | Variable(name) | Use(_, name):
            yield type(fact), last_part(name)
        case _:
            yield type(fact), ""
