"""Bringing a job up to date: from the cache where that holds, and otherwise by scanning."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

import msgspec

from ....patterns.languages import only_uses_bindings
from ....providers.helpers import Helper
from ....providers.macros import Macro, MacroTable
from ...workspace.digests import digest, text_digest
from ...workspace.listing import Listing
from ...workspace.snapshot import Snapshot
from ..cache import Caches, Row
from . import jobs
from .jobs import Findings, Job, Request, Result, Scanner, concerns, skipped
from .retries import Retries
from .setup_helpers import setup_helpers
from .updates import Found
from .workers import Workers

T = TypeVar("T")
Progress = Callable[[Job, int, int], None]

NOTICEABLE = 60  # files: a job on fewer gets neither workers nor a progress bar
_MOST_WORKERS = 8  # each takes about 40 MB, and more could not be fed by one process
_BATCH = 40  # files that a worker is given at once
_HANDED_OVER_AT_ONCE = 200  # files, which the store takes in within about 20 ms
_FINDINGS = msgspec.msgpack.Decoder(Findings)
_DIED = skipped("the process that was reading it died", is_mishap=True)
_TABLES = "macro tables"


class Indexer:
    def __init__(self, caches: Caches, progress: Progress) -> None:
        self.workers = Workers(_MOST_WORKERS, jobs.__name__)
        self.retries = Retries()
        self._caches, self._progress = caches, progress
        self._snapshot = Snapshot(0, Listing(), {}, {})
        self._pending: dict[Job, set[str]] = {
            job: set() for job in (Job.MACROS, Job.BINDINGS, Job.HELPERS, Job.PYTHON, Job.OUTLINES)
        }
        self._macros: dict[str, list[Macro]] = {}
        self._unread_headers: set[str] = set()
        self._tables: dict[str, MacroTable] = {}  # for each root
        self._tables_are_due = True
        self._helpers_by_file: dict[str, list[Helper]] = {}
        self._helpers: dict[str, list[Helper]] | None = None  # as the Python files were scanned with them
        self._helpers_are_due = True
        self._setup_imports: dict[str, list[str]] = {}  # what each setup script imports, and each of its helpers
        self._imported_by_setup: set[str] = set()

    def follow(self, snapshot: Snapshot) -> None:
        earlier, self._snapshot = self._snapshot.listing, snapshot
        listing = snapshot.listing
        same_context = (listing.patterns, listing.libraries) == (earlier.patterns, earlier.libraries)
        paths = snapshot.changed if same_context else snapshot.changed.union(snapshot.stamps)
        for job, pending in self._pending.items():
            pending.update(path for path in paths if concerns(job, path))
        self._tables_are_due |= listing.roots.keys() != earlier.roots.keys() or any(
            concerns(Job.MACROS, path) for path in paths
        )
        self._helpers_are_due |= bool(self._pending[Job.HELPERS])
        self._pending[Job.BINDINGS] |= self._imported_by_setup & paths
        self._follow_setup_imports()

    def is_done(self, job: Job) -> bool:
        if job is Job.PYTHON:
            return not (self._helpers_are_due or self._pending[job])
        return not (self._tables_are_due or self._pending[Job.BINDINGS] or self._pending[job])

    def run(self, job: Job) -> Generator[Found]:
        """It may be closed after any step, and goes on from there the next time."""
        if job is Job.PYTHON:
            yield from self._collect_helpers()
        else:
            yield from self._collect_macros()
            while self._pending[Job.BINDINGS]:  # a setup script brings its helpers
                yield from self._update(Job.BINDINGS)
        yield from self._update(job)

    def _collect_macros(self) -> Generator[Found]:
        if not self._tables_are_due:
            return
        snapshot, listing = self._snapshot, self._snapshot.listing
        cache = self._caches[listing.main_root]
        headers = sorted(item for item in snapshot.stamps.items() if concerns(Job.MACROS, item[0]))
        sights = {root: listing.seen_from(root) for root in ("", *listing.roots)}
        stamp, key = str(text_digest(repr((headers, sights)))), "installed" if listing.installed else ""
        if (row := cache.get(_TABLES, key)) and row.stamp == stamp:
            shared = msgspec.msgpack.decode(row.data, type=list[MacroTable])
        else:
            for found in self._update(Job.MACROS):
                self._macros |= {path: findings.macros for path, findings in found.findings.items()}
                yield Found(Job.MACROS, {})
            shared = [MacroTable.of(self._within(seen, self._macros)) for seen in dict.fromkeys(sights.values())]
            if not snapshot.unsaved and self._unread_headers.isdisjoint(snapshot.stamps):
                cache.put(_TABLES, [(key, Row(stamp, 0, 0, msgspec.msgpack.encode(shared)))])
        by_sight = dict(zip(dict.fromkeys(sights.values()), shared, strict=True))
        tables = {root: by_sight[seen] for root, seen in sights.items()}
        if changed := {root for root, table in self._tables.items() if tables.get(root) != table}:
            outdated = [path for path in snapshot.stamps if (listing.root_of(path) or "") in changed]
            for job in (Job.BINDINGS, Job.OUTLINES):
                self._pending[job].update(path for path in outdated if concerns(job, path))
        self._tables, self._tables_are_due = tables, False

    def _collect_helpers(self) -> Generator[Found]:
        for found in self._update(Job.HELPERS):
            self._helpers_by_file |= {path: findings.helpers for path, findings in found.findings.items()}
            yield Found(Job.HELPERS, {})
        helpers = self._helpers_by_file = {path: own for path, own in sorted(self._helpers_by_file.items()) if own}
        if self._helpers is not None and helpers != self._helpers:
            self._pending[Job.PYTHON].update(path for path in self._snapshot.stamps if concerns(Job.PYTHON, path))
        self._helpers, self._helpers_are_due = dict(helpers), False

    def _follow_setup_imports(self) -> None:
        helpers = setup_helpers(self._setup_imports, self._snapshot.stamps)
        self._pending[Job.BINDINGS] |= helpers ^ self._imported_by_setup
        self._imported_by_setup = helpers

    def _is_to_be_read(self, job: Job, path: str) -> bool:
        return path in self._snapshot.stamps and (concerns(job, path) or path in self._imported_by_setup)

    def _update(self, job: Job) -> Generator[Found]:
        by_root: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._pending[job]):
            by_root[self._snapshot.listing.root_of(path) or ""].append(path)
        for root, paths in by_root.items():
            yield from self._update_root(job, root, paths)

    def _update_root(self, job: Job, root: str, paths: list[str]) -> Generator[Found]:
        stamps, unsaved = self._snapshot.stamps, self._snapshot.unsaved
        scanner = self._scanner(job, root)
        context = digest((scanner.macros, scanner.patterns, scanner.helpers))
        cached = self._cached(job, root, paths)
        if gone := [path for path in paths if not self._is_to_be_read(job, path)]:
            self._caches[root].forget(job.name, gone)
            yield self._accept(job, {path: Findings() for path in gone})
        valid = [path for path, row in cached.items() if row.context == context and path in self._pending[job]]
        for first in range(0, len(valid), _HANDED_OVER_AT_ONCE):
            yield self._decoded(job, [(path, cached[path]) for path in valid[first : first + _HANDED_OVER_AT_ONCE]])
        requests = [
            Request(path, unsaved.get(path), cached[path].context_used if path in cached else None)
            for path in paths
            if path in self._pending[job]
        ]
        with contextlib.closing(self._scan(scanner, requests)) as batches:
            for batch in batches:
                rows = {
                    path: Row(stamps[path], context, result.context_used, result.data or cached[path].data)
                    for path, result in batch.items()
                }
                self._note_mishaps(job, batch)
                lasting = (path for path in rows if path not in unsaved and not batch[path].is_mishap)
                self._caches[root].put(job.name, [(path, rows[path]) for path in lasting])
                yield self._decoded(job, rows.items())

    def _note_mishaps(self, job: Job, batch: dict[str, Result]) -> None:
        failed = {path for path, result in batch.items() if result.is_mishap}
        for path in failed:
            self.retries.add(path, self._snapshot.stamps[path])
        if job is Job.MACROS:
            self._unread_headers = self._unread_headers.difference(batch) | failed

    def _scanner(self, job: Job, root: str) -> Scanner:
        listing = self._snapshot.listing
        if job is Job.PYTHON:
            seen = self._within(listing.seen_from(root), self._helpers_by_file).values()
            return Scanner(job, MacroTable(), listing.patterns, tuple(helper for own in seen for helper in own))
        if job in (Job.MACROS, Job.HELPERS):
            return Scanner(job, MacroTable())
        return Scanner(job, self._tables[root], listing.patterns)

    def _cached(self, job: Job, root: str, paths: list[str]) -> dict[str, Row]:
        """The rows that were made from these files as they are now."""
        cache, stamps = self._caches[root], self._snapshot.stamps
        if len(paths) < NOTICEABLE:
            rows = {path: row for path in paths if (row := cache.get(job.name, path))}
        else:
            rows = cache.all(job.name)
            # Another workspace may read more of this root.
            cache.forget(job.name, [path for path in rows.keys() - stamps.keys() if not os.path.exists(path)])
        return {path: rows[path] for path in paths if path in rows and rows[path].stamp == stamps.get(path)}

    def _scan(self, scanner: Scanner, requests: list[Request]) -> Generator[dict[str, Result]]:
        if len(requests) < NOTICEABLE:
            yield from ({request.path: scanner(request)} for request in requests)
            return
        # Neighbouring files cost alike, so each batch takes from all over the list.
        count, done = -(-len(requests) // _BATCH), 0
        with contextlib.closing(
            self.workers.run(scanner, [requests[first::count] for first in range(count)])
        ) as batches:
            for batch in batches:
                done += len(batch)
                self._progress(scanner.job, done, len(requests))
                yield {request.path: result or _DIED for request, result in batch}

    def _decoded(self, job: Job, rows: Iterable[tuple[str, Row]]) -> Found:
        return self._accept(job, {path: _FINDINGS.decode(row.data) for path, row in rows})

    def _accept(self, job: Job, findings: dict[str, Findings]) -> Found:
        self._pending[job].difference_update(findings)
        if job is Job.BINDINGS and (scripts := list(filter(only_uses_bindings, findings))):
            self._setup_imports |= {path: findings[path].imports for path in scripts}
            self._follow_setup_imports()
        return Found(job, findings)

    def _within(self, roots: tuple[str, ...], by_file: dict[str, list[T]]) -> dict[str, list[T]]:
        root_of = self._snapshot.listing.root_of
        return {path: own for path, own in by_file.items() if own and (root_of(path) or "") in roots}
