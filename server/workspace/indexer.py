"""Working out what has changed since the last time, one job at a time."""

import zlib
from collections.abc import Callable, Generator, Mapping
from typing import NamedTuple

import msgspec

from ...patterns.cpp.macros import Macro
from ...providers.custom import Convention
from .cache import Cache, Entry
from .macros import MacroTable, digest
from .scan import Context, Findings, Job, Task, concerns
from .workers import Workers

_FINDINGS = msgspec.msgpack.Decoder(Findings)
_TABLE = "table"
_WRITTEN_AT_ONCE = 200

Progress = Callable[[Job, int, int], None]


class Snapshot(NamedTuple):
    """The files at one moment: each one's stamp, and the text of the unsaved ones."""

    stamps: Mapping[str, str]
    unsaved: Mapping[str, str]
    conventions: tuple[Convention, ...] = ()


class Change(NamedTuple):
    """New findings of one job. A file that is gone has empty ones."""

    job: Job
    findings: dict[str, Findings]


class Indexer:
    def __init__(self, cache: Cache, progress: Progress) -> None:
        self.cache = cache
        self.table = MacroTable()
        self.workers = Workers()
        self._progress = progress
        self._done: dict[Job, dict[str, tuple[str, int, int]]] = {job: {} for job in Job}
        self._macros: dict[str, list[Macro]] = {}
        self._headers_digest: str | None = None

    def run(self, job: Job, snapshot: Snapshot) -> Generator[Change]:
        """Bring `job` up to date. It may be closed after any change, and goes on from there the next time."""
        if job is Job.SUMMARIES:
            yield from self._summarise(snapshot)
            return
        if job is not Job.PYTHON:
            yield from self._collect_macros(snapshot)
        yield from self._update(job, snapshot, digest((job is Job.PYTHON or self.table.digest, snapshot.conventions)))

    def _collect_macros(self, snapshot: Snapshot) -> Generator[Change]:
        headers = sorted((path, stamp) for path, stamp in snapshot.stamps.items() if concerns(Job.MACROS, path))
        stamp = str(zlib.crc32(repr(headers).encode(errors="replace")))
        if stamp == self._headers_digest:
            return
        if (entry := self.cache.get(_TABLE, "")) and entry.stamp == stamp:
            table = msgspec.msgpack.decode(entry.data, type=MacroTable)
        else:
            for change in self._update(Job.MACROS, snapshot, 0):
                self._macros |= {path: findings.macros for path, findings in change.findings.items()}
                yield Change(Job.MACROS, {})
            table = MacroTable.of(self._macros)
            if not snapshot.unsaved:
                self.cache.put(_TABLE, [("", Entry(stamp, 0, 0, msgspec.msgpack.encode(table)))])
        self._headers_digest = stamp
        if table.digest != self.table.digest:
            self.table = table

    def _update(self, job: Job, snapshot: Snapshot, context: int) -> Generator[Change]:
        done, stamps = self._done[job], snapshot.stamps
        if gone := done.keys() - stamps.keys():
            self.cache.forget(job, gone)
            for path in gone:
                del done[path]
            yield Change(job, {path: Findings() for path in gone})
        stale = [
            path for path, stamp in stamps.items() if done.get(path, ())[:2] != (stamp, context) and concerns(job, path)
        ]
        if len(stale) > 50 or not done:
            cached = self.cache.all(job)
            self.cache.forget(job, cached.keys() - stamps.keys())
        else:
            cached = {path: entry for path in stale if (entry := self.cache.get(job, path))}
        cached = {path: cached[path] for path in stale if path in cached and cached[path].stamp == stamps[path]}
        yield self._accept(job, [(path, entry) for path, entry in cached.items() if entry.context == context])
        tasks = [
            Task(path, snapshot.unsaved.get(path), cached[path].macros_used if path in cached else None)
            for path in stale
            if path not in cached or cached[path].context != context
        ]
        for entries in self._compute(job, tasks, snapshot, context, cached):
            yield self._accept(job, entries)

    def _accept(self, job: Job, entries: list[tuple[str, Entry]]) -> Change:
        self._done[job] |= {path: entry[:3] for path, entry in entries}
        return Change(job, {path: _FINDINGS.decode(entry.data) for path, entry in entries})

    def _summarise(self, snapshot: Snapshot) -> Generator[Change]:
        """Summaries go to the cache only. The resolver takes them from there as it needs them."""
        done, stamps = self._done[Job.SUMMARIES], snapshot.stamps
        if not done:
            done |= {path: (stamp, 0, 0) for path, stamp in self.cache.stamps(Job.SUMMARIES).items()}
            self.cache.forget(Job.SUMMARIES, done.keys() - stamps.keys())
        stale = [
            path for path, stamp in stamps.items() if done.get(path) != (stamp, 0, 0) and concerns(Job.SUMMARIES, path)
        ]
        tasks = [Task(path) for path in stale if path not in snapshot.unsaved]
        for entries in self._compute(Job.SUMMARIES, tasks, snapshot, 0, {}):
            done |= {path: entry[:3] for path, entry in entries}
            yield Change(Job.SUMMARIES, {})

    def _compute(
        self, job: Job, tasks: list[Task], snapshot: Snapshot, context: int, earlier: Mapping[str, Entry]
    ) -> Generator[list[tuple[str, Entry]]]:
        unwritten: list[tuple[str, Entry]] = []
        finished = 0
        batches = self.workers.run(job, tasks, Context(self.table, snapshot.conventions))
        try:
            for batch in batches:
                entries = [
                    (path, Entry(snapshot.stamps[path], context, used, earlier[path].data if data is None else data))
                    for path, used, data in batch
                ]
                unwritten += (entry for entry in entries if entry[0] not in snapshot.unsaved)
                if len(unwritten) >= _WRITTEN_AT_ONCE:
                    self.cache.put(job, unwritten)
                    unwritten = []
                finished += len(batch)
                self._progress(job, finished, len(tasks))
                yield entries
        finally:
            batches.close()
            self.cache.put(job, unwritten)
