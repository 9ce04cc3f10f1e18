"""Queries: functions whose reads are recorded as they run, and which are redone when one of those has changed.

An *input* is a lookup in what the jobs have found, such as "the bindings named `size`". A *query* reads inputs and
other queries. If it is redone and comes out the same, the queries that read it are left alone. This is the design of
salsa, the database of rust-analyzer and ty.

A read is also where a question stops: if the input's job is behind, or if a more urgent question is waiting.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import wraps
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar, cast

from ..limits import QUERY_RESULTS
from .jobs.job import Job

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Any])

OUTDATED = -1  # as the revision at which a result was verified
_FLAT_READS = 8  # a result that rests on no more inputs lists them itself, and not the queries between


class NotReady(Exception):
    """The answer needs a job that is not up to date. Ask again when it is."""

    def __init__(self, job: Job, db: "Database") -> None:
        self.job, self.db = job, db


class Index(Enum):
    """What is gathered from all files, and changes as a whole."""

    PATHS = auto()
    NATIVE_FACTS = auto()
    PYTHON_FACTS = auto()
    DEFINED_NAMES = auto()
    CALLED_NAMES = auto()
    WORDS = auto()
    CLASSES = auto()

    __hash__ = object.__hash__  # that of Enum is written in Python, and slow


Source = Index | str  # an index, or a file by its path


@dataclass(frozen=True, eq=False)
class Input:
    """A kind of lookup. Its arguments are strings and numbers.

    One that has neither `shows` nor `shows_all` gives only positions. It outdates queries, and no stored result.
    """

    name: str
    job: Job  # which must be up to date for it
    index: Index | None = None  # what it looks in; without one, that is the file which its first argument names
    shows: Callable[..., object] | None = None  # the method that gives all it can show, apart from positions
    shows_all: bool = False  # in place of such a method: it shows all of its index or file

    by_name: ClassVar[dict[str, "Input"]] = {}

    def __post_init__(self) -> None:
        Input.by_name[self.name] = self


InputRead = tuple[Any, ...]  # an input, and its arguments
Read: TypeAlias = "InputRead | Result[Any]"


def source_of(read: InputRead) -> Source:
    return read[0].index or read[1]


def without_covered(reads: Collection[InputRead]) -> list[InputRead]:
    """Where all of a file or an index was read, it does not matter which parts were."""
    whole = {source_of(read): read for read in reads if read[0].shows_all}
    return [read for read in reads if whole.get(source_of(read), read) is read]


class Result(Generic[T]):
    """A value, and what was read for it. Nothing of that had changed at the revision `verified_at`."""

    __slots__ = ("reads", "value", "verified_at")

    changed_at = 0  # the revision at which it last came out differently
    is_flat = False  # its reads are few, and are inputs or stored results
    is_stored = False

    value: T
    reads: Collection[Read]
    verified_at: int

    def refresh(self, db: "Database") -> bool:
        """Brings it up to date, and returns whether that could be done."""
        return db.holds(self)


class _QueryResult(Result[T]):
    __slots__ = ("call", "changed_at", "is_flat")

    def __init__(self, call: tuple[Callable[..., T], tuple[Any, ...]]) -> None:
        self.call, self.verified_at, self.changed_at = call, OUTDATED, OUTDATED

    def refresh(self, db: "Database") -> bool:
        if not db.holds(self):
            value, reads = db.run(*self.call)
            if self.changed_at == OUTDATED or value != self.value:
                self.value, self.changed_at = value, db.revision
            self.reads, self.is_flat = _flattened(reads)
            self.verified_at = db.revision
        return True


def _flattened(reads: list[Read]) -> tuple[tuple[Read, ...], bool]:
    """Thousands of small queries rest on the same few inputs. To list those is quicker to verify, and smaller."""
    distinct = dict.fromkeys(reads)
    inputs: dict[Read, None] = {}
    for read in distinct:
        if isinstance(read, tuple) or read.is_stored:
            inputs[read] = None
        elif read.is_flat:
            inputs |= dict.fromkeys(read.reads)
        else:
            return tuple(distinct), False
    if len(inputs) > _FLAT_READS:  # where all of an index was read, its parts need no mention
        whole = {read[0].index for read in inputs if isinstance(read, tuple) and read[0].shows_all} - {None}
        inputs = {
            read: None
            for read in inputs
            if not isinstance(read, tuple) or read[0].shows_all or read[0].index not in whole
        }
    return (tuple(inputs), True) if len(inputs) <= _FLAT_READS else (tuple(distinct), False)


class Database:
    """One thread owns it. While another keeps `is_contested` set, each read calls `give_way`, which may raise."""

    def __init__(self) -> None:
        self.revision = 0  # counts the changes
        self.ready: frozenset[Job] = frozenset()  # the jobs that are up to date
        self.ever_ready: set[Job] = set()
        self.reads: list[Read] = deque(maxlen=0)  # pyright: ignore[reportAttributeAccessIssue]  # of the running query
        self.is_contested = False
        self.give_way: Callable[[], None] = lambda: None
        self.parts: dict[str, Queries] = {}  # by the names of their classes
        self.results: dict[object, Result[Any]] = {}
        self.reset_at = 0
        self._older_results: dict[object, Result[Any]] = {}
        self._changed_at: dict[Source, int] = {}

    # Changes

    def set_ready(self, jobs: Iterable[Job]) -> None:
        jobs = frozenset(jobs)
        if not jobs >= self.ready:
            self.revision += 1
        self.ready = jobs
        self.ever_ready |= jobs

    def changed(self, job: Job, sources: Iterable[Source]) -> None:
        """Until a job is first done, nothing can have read what it finds."""
        if job in self.ever_ready:
            self.revision += 1
            self._changed_at.update(dict.fromkeys(sources, self.revision))

    def reset(self) -> None:
        """Outdates every result. So the layout of the workspace, which all of them rest on, is no input."""
        self.revision += 1
        self.reset_at = self.revision
        self.results, self._older_results = {}, {}

    def changed_since(self, revision: int) -> list[Source]:
        return [source for source, changed_at in self._changed_at.items() if changed_at > revision]

    def free_unused(self) -> None:
        """Call this between questions. It drops the results that have not been asked for while many others were."""
        if len(self.results) > QUERY_RESULTS:
            self.results, self._older_results = {}, self.results

    # Reads

    def require(self, job: Job) -> None:
        if self.is_contested:
            self.give_way()
        if job not in self.ready:
            raise NotReady(job, self)

    def read(self, *read: Any) -> None:
        """Records an input with its arguments."""
        self.require(read[0].job)
        self.reads.append(read)

    def part_with(self, name: str) -> "Queries | None":
        """The object that has this input or query, such as `Facts.unscanned`, if it has been made."""
        return self.parts.get(name.partition(".")[0])

    def result(self, key: Any, make: Callable[[Any], Result[Any]]) -> Any:
        """The one that is kept under this key, or else a new one. It may be outdated."""
        if (result := self.results.get(key)) is None:
            result = self.results[key] = self._older_results.pop(key, None) or make(key)
        return result

    def run(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> tuple[T, list[Read]]:
        """What the function gives, and what it reads."""
        if self.is_contested:
            self.give_way()
        outer, self.reads = self.reads, []
        try:
            return function(*arguments), self.reads
        finally:
            self.reads = outer

    def holds(self, result: Result[Any]) -> bool:
        """Whether nothing that was read for it has changed.

        The reads are verified in their order, so a query is redone only with arguments that it would be given again.
        """
        since = result.verified_at
        if since == self.revision:
            return True
        if since < self.reset_at:
            return False
        for read in result.reads:
            if isinstance(read, tuple):
                is_same = self._changed_at.get(read[0].index or read[1], 0) <= since
                if is_same:
                    self.require(read[0].job)
            else:
                is_same = read.refresh(self) and read.changed_at <= since
            if not is_same:
                result.verified_at = OUTDATED
                return False
        result.verified_at = self.revision
        return True


class Queries:
    """The base of a class that has inputs or queries. It lives as long as its database.

    Only those in `inputs/` keep other memory: the indexes behind their lookups, which they update as files change.
    """

    def __init__(self, db: Database) -> None:
        self.db = db
        db.parts[type(self).__name__] = self


def query(method: Method) -> Method:
    """Makes a method of `Queries` a query. Its arguments are hashable, and nobody changes its result."""

    @wraps(method)
    def remembered(*arguments: Any) -> Any:
        db: Database = arguments[0].db
        result = db.results.get((method, arguments))
        if result is None or result.verified_at != db.revision:
            result = db.result((method, arguments), _QueryResult)
            result.refresh(db)
        db.reads.append(result)
        return result.value

    return cast(Method, remembered)


def shown_by(job: Job, index: Index | None = None) -> Callable[[Callable[..., object]], Input]:
    """Replaces the method that gives what an input shows by that input. It is not called, but given to `db.read`."""
    return lambda method: Input(method.__qualname__, job, index, method)


def lookup(job: Job, index: Index | None = None) -> Callable[[Method], Method]:
    """Makes a method of `Queries` an input that shows just what it returns."""

    def decorate(method: Method) -> Method:
        input_ = shown_by(job, index)(method)

        @wraps(method)
        def recorded(self: Queries, *arguments: Any) -> Any:
            self.db.read(input_, *arguments)
            return method(self, *arguments)

        return cast(Method, recorded)

    return decorate


def file_query(method: Method) -> Method:
    """A query that reads nothing but the file which its first argument names, and gives no position.

    It serves as an input, so a stored result that has read it outlasts every edit that leaves its answer the same.
    """
    remembered = query(method)
    input_ = Input(method.__qualname__, Job.LISTING, None, remembered)

    @wraps(method)
    def recorded(self: Queries, *arguments: Any) -> Any:
        self.db.read(input_, *arguments)
        return self.db.run(remembered, (self, *arguments))[0]

    return cast(Method, recorded)
