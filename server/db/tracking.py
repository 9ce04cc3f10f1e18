"""What a computation has read, so that its result can be kept until one of those things changes.

Every lookup in the store notes a *topic*, such as "the bindings named `size`" or "the third function of `kiln.py`".
A lookup is also where a question stops: if its job is behind, or if a more urgent question is waiting.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, MutableMapping
from contextlib import contextmanager
from enum import IntEnum, auto
from itertools import chain
from typing import Any, Generic, TypeVar

from .jobs.jobs import Job

T = TypeVar("T")


class NotReady(Exception):
    """The answer needs a job that is not up to date. Ask again when it is."""

    def __init__(self, job: Job) -> None:
        self.job = job


class Aspect(IntEnum):
    """The kinds of topic. Each comment says what the topic's subject is, and its detail if it has one."""

    TEXT = auto()  # a file
    SKELETON = auto()  # a Python file without its functions' bodies, and its own facts
    BLOCK = auto()  # a Python file, and the number of one of those functions
    OCCURRENCES = auto()  # a Python file, and a word: the functions that hold it
    SPELLS = auto()  # a Python file, and a phrase: whether it holds it
    WORDS = auto()  # a Python file, and some words: which of them it holds
    DECLARATIONS = auto()  # a native file
    LAYOUT = auto()  # the roots, the settings, and which folders are packages
    MODULE = auto()  # a name: the Python files and folders that have it
    STRUCTURE = auto()  # every fact that says which modules and classes there are, and what belongs to which
    BOUND = auto()  # a name: its bindings in native code
    BOUND_IN_PYTHON = auto()  # a name: its bindings in Python code
    EXPORTS = auto()  # which Python modules and classes are filled from registries
    DEFINERS = auto()  # a name: the native files that define it
    MENTIONERS = auto()  # a word: the Python files that hold it
    CLASS = auto()  # a name: the Python classes that have it
    MEMBER = auto()  # a name: the Python classes that declare it


class Source(IntEnum):
    """What changes as a whole. A file's path is a source too."""

    PATHS = auto()
    FACTS = auto()
    NAMES = auto()
    WORDS = auto()
    CLASSES = auto()


Topic = tuple[Aspect, str, str | int]

LAYOUT: Topic = Aspect.LAYOUT, "", ""
STRUCTURE: Topic = Aspect.STRUCTURE, "", ""

# For each aspect, its source unless that is the file, and the job that must be done to know it.
_ORIGINS: dict[Aspect, tuple[Source | None, Job]] = {
    Aspect.TEXT: (None, Job.LISTING),
    Aspect.SKELETON: (None, Job.LISTING),
    Aspect.BLOCK: (None, Job.LISTING),
    Aspect.OCCURRENCES: (None, Job.LISTING),
    Aspect.SPELLS: (None, Job.LISTING),
    Aspect.WORDS: (None, Job.PYTHON),
    Aspect.DECLARATIONS: (None, Job.OUTLINES),
    Aspect.LAYOUT: (Source.PATHS, Job.LISTING),
    Aspect.MODULE: (Source.PATHS, Job.LISTING),
    Aspect.STRUCTURE: (Source.FACTS, Job.BINDINGS),
    Aspect.BOUND: (Source.FACTS, Job.BINDINGS),
    Aspect.BOUND_IN_PYTHON: (Source.FACTS, Job.PYTHON),
    Aspect.EXPORTS: (Source.FACTS, Job.PYTHON),
    Aspect.DEFINERS: (Source.NAMES, Job.OUTLINES),
    Aspect.MENTIONERS: (Source.WORDS, Job.PYTHON),
    Aspect.CLASS: (Source.CLASSES, Job.PYTHON),
    Aspect.MEMBER: (Source.CLASSES, Job.PYTHON),
}


def source_of(topic: Topic) -> Source | str:
    return _ORIGINS[topic[0]][0] or topic[1]


class Remembered(Generic[T]):
    """A result with what was read for it, which was last seen to be unchanged at the revision `checked`."""

    __slots__ = ("checked", "reads", "value")

    def __init__(self, value: T, reads: "Reads", checked: int) -> None:
        self.value, self.reads, self.checked = value, reads, checked


Reads = list[Topic | Remembered[Any]]


class Tracker:
    """`reads` is the list of the computation at hand. `revision` counts the changes of the store.

    While another thread keeps `is_contested` set, each lookup calls `give_way`, which may raise.
    """

    def __init__(self) -> None:
        self.ready: frozenset[Job] = frozenset()
        self.ever_ready: set[Job] = set()
        self.revision = 0
        self.reads: Reads = deque(maxlen=0)  # pyright: ignore[reportAttributeAccessIssue]  # outside any computation
        self.is_contested = False
        self.give_way: Callable[[], None] = lambda: None
        self._changed_at: dict[Source | str, int] = {}

    def require(self, job: Job) -> None:
        if self.is_contested:
            self.give_way()
        if job not in self.ready:
            raise NotReady(job)

    def read(self, aspect: Aspect, subject: str = "", detail: str | int = "") -> None:
        self.require(_ORIGINS[aspect][1])
        self.reads.append((aspect, subject, detail))

    def set_ready(self, jobs: Iterable[Job]) -> None:
        jobs = frozenset(jobs)
        if not jobs >= self.ready:
            self.revision += 1
        self.ready = jobs
        self.ever_ready |= jobs

    def changed(self, sources: Iterable[Source | str]) -> None:
        self.revision += 1
        self._changed_at.update(dict.fromkeys(sources, self.revision))

    def changed_at(self, source: Source | str) -> int:
        return self._changed_at.get(source, 0)

    def changed_since(self, revision: int) -> list[Source | str]:
        return [source for source, changed_at in self._changed_at.items() if changed_at > revision]

    def holds(self, result: Remembered[Any]) -> bool:
        """Whether nothing that was read for the result has changed. Raises `NotReady` if that is not known yet."""
        if result.checked == self.revision:
            return True
        if result.checked < 0:
            return False
        for read in result.reads:
            if not (self.holds(read) if isinstance(read, Remembered) else self._is_unchanged(read, result.checked)):
                result.checked = -1
                return False
        result.checked = self.revision
        return True

    def remember(self, results: MutableMapping[object, Remembered[T]], key: object, compute: Callable[[], T]) -> T:
        """`compute()`, or what it gave before if that still holds."""
        result = results.get(key)
        if result is None or not self.holds(result):
            with self.recording() as reads:
                result = results[key] = Remembered(compute(), reads, self.revision)
        self.reads.append(result)
        return result.value

    @contextmanager
    def recording(self) -> Generator[Reads]:
        outer, self.reads = self.reads, []
        try:
            yield self.reads
        finally:
            self.reads = outer

    def _is_unchanged(self, topic: Topic, since: int) -> bool:
        source, job = _ORIGINS[topic[0]]
        if self._changed_at.get(source or topic[1], 0) > since:
            return False
        self.require(job)
        return True


def topics_in(reads: Reads) -> set[Topic]:
    """All that was read, also by way of remembered results."""
    seen: set[Topic | Remembered[Any]] = set()
    pending = [reads]
    while pending:
        fresh = set(chain.from_iterable(pending)) - seen
        seen |= fresh
        pending = [read.reads for read in fresh if not isinstance(read, tuple)]
    return {read for read in seen if isinstance(read, tuple)}
