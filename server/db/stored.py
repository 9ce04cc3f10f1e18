"""Stored queries: those whose results last across processes, each with the digests of what it read.

A row's key is made of the query, its arguments, the content of the files among those, and the workspace's layout. A
stored query also stands between its own reads and its readers: those rest on its result alone.
"""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, ClassVar, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar, cast

import msgspec

from ..workspace.digests import text_digest
from .cache import Cache, Row, decoded
from .dependencies import Dependencies, Digests
from .inputs.files import Files
from .jobs.job import STORE_JOBS
from .queries import OUTDATED, Database, InputRead, Queries, Read, Result, source_of, without_covered

T = TypeVar("T")
P = ParamSpec("P")

_ROWS_AT_ONCE = 500  # that are written in one transaction


class _Saved(msgspec.Struct, Generic[T], array_like=True, gc=False):
    """A row's data."""

    value: T
    digest: int
    dependencies: Dependencies


class News(NamedTuple):
    """What a worker has worked out, for the process that started it."""

    rows: list[Row]
    digests: bytes


class StoredQueries(Queries):
    """The base of a class that has stored queries."""

    def __init__(self, storage: "Storage") -> None:
        super().__init__(storage.db)
        self.storage = storage


class _StoredQuery(Generic[P, T]):
    by_name: ClassVar[dict[str, "_StoredQuery[..., Any]"]] = {}

    def __init__(self, method: Callable[Concatenate[Any, P], T], kind: Any, is_saved: bool, is_costly: bool) -> None:
        self.name, self.method, self.is_saved, self.is_costly = method.__qualname__, method, is_saved, is_costly
        self.decoder: msgspec.msgpack.Decoder[_Saved[T]] = msgspec.msgpack.Decoder(cast(Any, _Saved)[kind])
        _StoredQuery.by_name[self.name] = self

    def __get__(self, part: StoredQueries, _: object) -> "BoundQuery[P, T]":
        return BoundQuery(self, part)


class BoundQuery(Generic[P, T]):
    """A stored query as a method of one object."""

    __slots__ = ("_part", "_query")

    def __init__(self, query: _StoredQuery[P, T], part: StoredQueries) -> None:
        self._query, self._part = query, part

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> T:
        result, db = self._result(arguments), self._part.db
        result.refresh(db)
        db.reads.append(result)
        return result.value

    def if_stored(self, *arguments: P.args, **_: P.kwargs) -> T | None:
        """The result if it is in memory or in the cache, and still holds. It never runs the query."""
        result = self._result(arguments)
        if not result.recall():
            return None
        self._part.db.reads.append(result)
        return result.value

    def if_verified(self, *arguments: P.args, **_: P.kwargs) -> T | None:
        """The result if it has been verified since the last change. It neither looks in the cache nor verifies."""
        is_verified = self._result(arguments).verified_at == self._part.db.revision
        return self.if_stored(*arguments, **_) if is_verified else None

    def _result(self, arguments: tuple[Any, ...]) -> "_StoredResult[T]":
        return self._part.db.result((self._query, self._part, arguments), _StoredResult)


def stored(
    kind: Any, is_saved: bool = True, is_costly: bool = False
) -> Callable[[Callable[Concatenate[Any, P], T]], _StoredQuery[P, T]]:
    """Makes a method of `StoredQueries` a stored query. Its arguments are strings and numbers.

    Its result is of this `kind`, and holds no absolute path. Unless it `is_saved`, it lasts only across edits. One
    that `is_costly` is not redone just to see whether its readers still hold.
    """
    return lambda method: _StoredQuery(method, kind, is_saved, is_costly)


class _StoredResult(Result[T]):
    __slots__ = ("arguments", "changed_at", "dependencies", "digest", "missed_at", "part", "query")

    is_stored = True

    def __init__(self, key: tuple[_StoredQuery[..., T], StoredQueries, tuple[Any, ...]]) -> None:
        self.query, self.part, self.arguments = key
        self.verified_at = self.changed_at = self.digest = OUTDATED
        self.dependencies: Dependencies | None = None
        self.missed_at = OUTDATED, 0  # the revision and the storage's arrivals, when no row was found to hold

    def refresh(self, db: Database) -> bool:
        if not self.recall():
            value, reads = db.run(self.query.method, (self.part, *self.arguments))
            storage = self.part.storage
            dependencies = storage.dependencies_in(reads)
            digest = text_digest(repr(value))
            self._take(value, digest, dependencies)
            if dependencies and self.query.is_saved:
                storage.save(self._key(), _Saved(value, digest, dependencies))
        return True

    def recall(self) -> bool:
        """Verifies it, or else takes a row that holds, and returns whether it is now up to date."""
        storage, db = self.part.storage, self.part.db
        if self.verified_at == db.revision:
            return True
        now = db.revision, storage.arrivals
        if self.missed_at == now:
            return False
        if self.dependencies and self.verified_at >= db.reset_at and storage.are_unchanged(self.dependencies):
            self.verified_at = db.revision
            return True
        for row in storage.cache.variants(self._key()) if self.query.is_saved else ():
            if (saved := decoded(self.query.decoder, row.data)) and storage.are_unchanged(saved.dependencies):
                self._take(saved.value, saved.digest, saved.dependencies)
                return True
        self.missed_at = now
        return False

    def _take(self, value: T, digest: int, dependencies: Dependencies | None) -> None:
        self.verified_at = self.part.db.revision
        if digest != self.digest:
            self.changed_at = self.verified_at
        if dependencies and self.query.is_saved:  # the spellings are seldom needed, and the row has them
            dependencies = msgspec.structs.replace(dependencies, spellings=b"")
        self.value, self.digest, self.dependencies = value, digest, dependencies

    def _key(self) -> int:
        return self.part.storage.key_of(self.query.name, self.arguments)


class Storage:
    """The rows of the stored queries of one database."""

    def __init__(self, files: Files, cache: Cache) -> None:
        self.db, self.cache, self._files = files.db, cache, files
        self.arrivals = 0  # counts the times that rows have come from a worker
        self.is_writing = True  # a worker hands its rows over instead
        self._digests = Digests(files, self._digest_of_stored)
        self._unwritten: list[Row] = []
        self._loaded_layout: int | None = None

    def key_of(self, name: str, arguments: tuple[Any, ...]) -> int:
        files = self._files
        contents = [files.digest_of(each) for each in arguments if isinstance(each, str)]
        return text_digest(repr((files.layout_digest, name, list(map(files.portable, arguments)), contents)))

    def are_unchanged(self, dependencies: Dependencies) -> bool:
        for job in STORE_JOBS:
            self.db.require(job)
        self._load_digests()
        return self._digests.are_unchanged(dependencies)

    def dependencies_in(self, reads: list[Read]) -> Dependencies | None:
        """None if a file that was read has changed on disk, unknown to the snapshot."""
        inputs, results = _leaves(reads)
        inputs = without_covered([read for read in inputs if read[0].shows or read[0].shows_all])
        if self.db.ready.issuperset(STORE_JOBS):
            self._load_digests()
        found = self._digests.record(inputs, ((each.query.name, each.arguments) for each in results))
        drifted = self._files.drifted
        return None if drifted and not drifted.isdisjoint(map(source_of, inputs)) else found

    def save(self, key: int, saved: _Saved[Any]) -> None:
        try:
            self._unwritten.append(Row(key, saved.dependencies.variant, msgspec.msgpack.encode(saved)))
        except UnicodeEncodeError:  # it quotes a file's name that is not Unicode
            return
        if len(self._unwritten) >= _ROWS_AT_ONCE:
            self.write_rows()

    def write_rows(self) -> None:
        if self.is_writing and self._unwritten:
            rows, self._unwritten = self._unwritten, []
            self.cache.put(rows)

    def write_all(self) -> None:
        """Also the digests that are known. Each checkout keeps its own, and a new one starts from the newest."""
        self.write_rows()
        if self.db.ready.issuperset(STORE_JOBS) and self._digests.has_news:
            self._load_digests()
            self.cache.put([Row(*self._key_of_digests(), self._digests.export(only_news=False))])

    def take_news(self) -> News:
        rows, self._unwritten = self._unwritten, []
        return News(rows, self._digests.export(only_news=True))

    def take_in(self, news: News) -> None:
        self._digests.take_in(news.digests, are_news=True)
        self.cache.put(news.rows)
        self.arrivals += 1

    def _load_digests(self) -> None:
        if self._loaded_layout != self._files.layout_digest:
            key, own = self._key_of_digests()
            for row in sorted(self.cache.variants(key), key=lambda each: each.variant != own)[:1]:
                self._digests.take_in(row.data, are_news=False)
            self._loaded_layout = self._files.layout_digest

    def _key_of_digests(self) -> tuple[int, int]:
        return self.key_of("digests", ()), text_digest(self._files.listing.main_root)

    def _digest_of_stored(self, name: str, arguments: list[Any]) -> int | None:
        query, part = _StoredQuery.by_name.get(name), self.db.part_with(name)
        if query is None or part is None:
            return None
        result: _StoredResult[Any] = self.db.result((query, part, tuple(arguments)), _StoredResult)
        is_known = result.recall() if query.is_costly else result.refresh(self.db)
        return result.digest if is_known else None


def _leaves(reads: Iterable[Read]) -> tuple[list[InputRead], list[_StoredResult[Any]]]:
    """The inputs and the stored results that were read, also by way of other queries."""
    seen: set[Read] = set()
    pending: list[Iterable[Read]] = [reads]
    while pending:
        fresh = set(chain.from_iterable(pending)) - seen
        seen |= fresh
        pending = [read.reads for read in fresh if not isinstance(read, tuple) and not read.is_stored]
    return [read for read in seen if isinstance(read, tuple)], [
        each for each in seen if isinstance(each, _StoredResult)
    ]
