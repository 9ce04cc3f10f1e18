"""Bringing a job up to date: from the cache where that holds, and otherwise by scanning."""

import contextlib
import zlib
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TypeVar

import msgspec

from ....patterns.languages import only_uses_bindings
from ....providers.helpers import Helper
from ....providers.macros import MacroTable
from ...workspace.digests import digest, text_digest
from ...workspace.listing import Listing
from ...workspace.snapshot import Snapshot
from ..cache import Cache, Row, decoded
from .content_keys import ContentKeys
from .job import ENDINGS, Job, Scan, concerns
from .retries import Retries
from .scanner import Reply, Request, Scanner, skipped
from .setup_helpers import setup_helpers
from .updates import Found
from .workers import Workers

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # an activity, and how many of its files are done, out of how many

NOTICEABLE = 60  # files: a job on fewer gets neither workers nor a progress bar
_MOST_WORKERS = 8  # each takes about 40 MB, and more could not be fed by one process
_BATCH = 40  # files that a worker is given at once
_HANDED_OVER_AT_ONCE = 500  # files, which the store takes in within about 20 ms
_SCAN = msgspec.msgpack.Decoder(Scan)
_MACRO_TABLE = msgspec.msgpack.Decoder(MacroTable)
_NO_MACROS = MacroTable()
_DIED = skipped("the process that was reading it died", is_transient=True)
_SALTS = {job: text_digest(job) for job in Job}  # a row's key is its file's, mixed with its job's


class Indexer:
    def __init__(self, cache: Cache, progress: Progress) -> None:
        self.workers = Workers(_MOST_WORKERS, Scanner.__module__)
        self.retries = Retries()
        self._cache, self._progress = cache, progress
        self._snapshot = Snapshot(0, Listing(), {}, {})
        self._pending: dict[Job, set[str]] = {job: set() for job in ENDINGS}
        self._keys: dict[tuple[str, bool], ContentKeys] = {}
        self._shared: dict[str, Scan] = {}  # the macros and interfaces of each file
        self._unread_headers: set[str] = set()
        self._tables: dict[str, MacroTable] = {}  # for each unit
        self._tables_are_due = True
        self._helpers_by_file: dict[str, Sequence[Helper]] = {}
        self._helpers: dict[str, Sequence[Helper]] | None = None  # as the Python files were scanned with them
        self._helpers_are_due = True
        self._setup_imports: dict[str, Sequence[str]] = {}  # what each setup script imports, and each of its helpers
        self._imported_by_setup: set[str] = set()

    def follow(self, snapshot: Snapshot) -> None:
        earlier, self._snapshot = self._snapshot.listing, snapshot
        same_context = _context_in(snapshot.listing) == _context_in(earlier)
        paths = snapshot.changed if same_context else snapshot.changed.union(snapshot.stamps)
        for job, pending in self._pending.items():
            endings = ENDINGS[job]
            pending.update([path for path in paths if path.endswith(endings)])
        self._tables_are_due |= not same_context or any(concerns(Job.MACROS, path) for path in paths)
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
        stamps = self._snapshot.stamps
        listing, headers = self._snapshot.listing, self._by_unit(path for path in stamps if concerns(Job.MACROS, path))
        tables: dict[str, MacroTable] = {}
        for unit in headers if listing.installed else listing.roots or [""]:
            seen = {each: headers[each] for each in listing.seen_from(unit) if each in headers}
            tables[unit] = yield from self._macro_table(unit, seen)
        tables[""] = tables.get(listing.main_root, _NO_MACROS)
        if changed := {unit for unit in tables | self._tables if tables.get(unit) != self._tables.get(unit)}:
            outdated = [path for unit, paths in self._by_unit(stamps).items() if unit in changed for path in paths]
            for job in (Job.BINDINGS, Job.OUTLINES):
                self._pending[job].update(path for path in outdated if concerns(job, path))
        self._tables, self._tables_are_due = tables, False

    def _macro_table(self, unit: str, headers: dict[str, list[str]]) -> Generator[Found, None, MacroTable]:
        """Of the headers that the unit sees, which are given by their own units."""
        snapshot, name_of = self._snapshot, self._keys_in(unit).name_of
        contents = [
            (own != unit and name_of(own), [self._keys_in(own).key_of(snapshot, path) for path in paths])
            for own, paths in headers.items()
        ]
        key = text_digest(f"macros {contents}")
        for row in self._cache.variants(key):
            if table := decoded(_MACRO_TABLE, row.data):
                return table
        for found in self._update(Job.MACROS):
            self._shared |= found.scans
            yield Found(Job.MACROS, {})
        scans = {name_of(path): self._shared[path] for paths in headers.values() for path in paths}
        table = MacroTable.of(
            {name: scan.macros for name, scan in scans.items()}, {name: scan.interfaces for name, scan in scans.items()}
        )
        if not snapshot.unsaved and self._unread_headers.isdisjoint(snapshot.stamps):
            self._cache.put([Row(key, 0, msgspec.msgpack.encode(table))])
        return table

    def _collect_helpers(self) -> Generator[Found]:
        for found in self._update(Job.HELPERS):
            self._helpers_by_file |= {path: scan.helpers for path, scan in found.scans.items()}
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
        if gone := [path for path in self._pending[job] if not self._is_to_be_read(job, path)]:
            yield self._accept(job, {path: Scan() for path in gone})
        for unit, paths in self._by_unit(sorted(self._pending[job])).items():
            scanner = self._scanner(job, unit)
            context = digest((scanner.macros, scanner.patterns, scanner.helpers))
            missing: dict[str, int] = {}
            for first in range(0, len(paths), _HANDED_OVER_AT_ONCE):
                yield self._recall(job, unit, paths[first : first + _HANDED_OVER_AT_ONCE], context, missing)
            self._keys_in(unit).save(self._snapshot, self._listed_in(unit))
            yield from self._scan_missing(scanner, unit, context, missing)

    def _recall(self, job: Job, unit: str, paths: list[str], context: int, missing: dict[str, int]) -> Found:
        """What the cache has for these files. The others are added to `missing`, with their content keys."""
        key_of, salt = self._keys_in(unit).key_of, _SALTS[job]
        keys = {path: key_of(self._snapshot, path) for path in paths}
        rows = self._cache.rows([key ^ salt for key in keys.values() if key], context)
        scans: dict[str, Scan] = {}
        for path, key in keys.items():
            if (row := rows.get(key ^ salt)) and (scan := _scan_in(row)):
                scans[path] = scan
            else:
                missing[path] = key
        return self._accept(job, scans)

    def _scan_missing(self, scanner: Scanner, unit: str, context: int, keys: dict[str, int]) -> Generator[Found]:
        """A scan from among other macros or helpers holds too, if the file uses none that differ."""
        job, unsaved, salt = scanner.job, self._snapshot.unsaved, _SALTS[scanner.job]
        earlier = self._cache.rows([key ^ salt for key in keys.values() if key])
        requests: list[Request] = []
        for path, key in keys.items():
            scan = (row := earlier.get(key ^ salt)) and _scan_in(row)
            name = self._keys_in(unit).name_of(path)
            requests.append(Request(path, name, unsaved.get(path), (key, scan.context) if scan else None))
        with contextlib.closing(self._scan(scanner, requests)) as batches:
            for batch in batches:
                rows = {
                    path: Row(reply.key ^ salt, context, reply.data or earlier[reply.key ^ salt].data)
                    for path, reply in batch.items()
                }
                self._note_failures(job, batch, keys)
                self._cache.put(row for path, row in rows.items() if batch[path].key and path not in unsaved)
                yield self._accept(job, {path: _scan_in(row) or Scan() for path, row in rows.items()})

    def _note_failures(self, job: Job, batch: dict[str, Reply], keys: dict[str, int]) -> None:
        for path in (path for path, reply in batch.items() if reply.is_transient):
            self.retries.add(path, self._snapshot.stamps[path])
        if job is Job.MACROS:
            unread = {path for path, reply in batch.items() if reply.is_transient or reply.key != keys[path]}
            self._unread_headers = self._unread_headers.difference(batch) | unread

    def _scanner(self, job: Job, unit: str) -> Scanner:
        listing = self._snapshot.listing
        if job is Job.PYTHON:
            by_unit, seen = self._by_unit(self._helpers_by_file), listing.seen_from(unit)
            files = sorted(path for each in seen for path in by_unit.get(each, ()))
            helpers = tuple(helper for path in files for helper in self._helpers_by_file[path])
            return Scanner(job, _NO_MACROS, listing.patterns, helpers)
        if job in (Job.MACROS, Job.HELPERS):
            return Scanner(job, _NO_MACROS)
        return Scanner(job, self._tables.get(unit, _NO_MACROS), listing.patterns)

    def _scan(self, scanner: Scanner, requests: list[Request]) -> Generator[dict[str, Reply]]:
        if len(requests) < NOTICEABLE:
            yield from ({request.path: scanner(request)} for request in requests)
            return
        # Neighbouring files cost alike, so each batch takes from all over the list.
        count, done = -(-len(requests) // _BATCH), 0
        batches = self.workers.run(scanner, [requests[first::count] for first in range(count)])
        with contextlib.closing(batches):
            for batch in batches:
                done += len(batch)
                self._progress(scanner.job.value, done, len(requests))
                yield {request.path: reply or _DIED for request, reply in batch}

    def _accept(self, job: Job, scans: dict[str, Scan]) -> Found:
        self._pending[job].difference_update(scans)
        if job is Job.BINDINGS and (scripts := list(filter(only_uses_bindings, scans))):
            self._setup_imports |= {path: scans[path].imports for path in scripts}
            self._follow_setup_imports()
        return Found(job, scans)

    def _keys_in(self, unit: str) -> ContentKeys:
        which = unit, self._snapshot.listing.is_package(unit)
        if which not in self._keys:
            self._keys[which] = ContentKeys(self._cache, *which)
            if self._keys[which].are_unknown and len(self._snapshot.changed) >= NOTICEABLE:
                self.workers.start()  # while the files are hashed
        return self._keys[which]

    def _listed_in(self, unit: str) -> Iterable[str]:
        listing = self._snapshot.listing
        return (path for path in listing.files if listing.unit_of(path) == unit)

    def _by_unit(self, paths: Iterable[str]) -> dict[str, list[str]]:
        unit_of, found = self._snapshot.listing.unit_of, defaultdict[str, list[str]](list)
        for path in paths:
            found[unit_of(path)].append(path)
        return dict(found)


def _context_in(listing: Listing) -> object:
    """What a scan rests on besides its file, the macros and the helpers."""
    if listing.installed:  # each stands alone, so that one more changes nothing for the others
        return listing.patterns
    return listing.patterns, listing.libraries, [(root, listing.is_package(root)) for root in listing.roots]


def _scan_in(row: Row) -> Scan | None:
    if scan := decoded(_SCAN, row.data):
        scan.checksum = row.key + zlib.crc32(row.data)
    return scan
