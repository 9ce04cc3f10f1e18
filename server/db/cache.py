"""The results of jobs, kept in the user's cache folder. It is disposable: nothing here ever raises."""

import contextlib
import hashlib
import logging
import os
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from ... import patterns, providers, server

log = logging.getLogger(__name__)

_KEPT_DAYS = 30
_KEPT_CACHES = 30
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS results (
        job TEXT, path BLOB, stamp TEXT, context INTEGER, context_used INTEGER, data BLOB, checksum INTEGER,
        PRIMARY KEY (job, path))
"""


class Row(NamedTuple):
    """`data` holds while the file has this `stamp` and the job's other input is `context`."""

    stamp: str
    context: int
    context_used: int
    data: bytes


class Cache:
    """One database for each root and version of the code. Threads, processes and workspaces may share it."""

    def __init__(self, root: str) -> None:
        self.folder = Path(platformdirs.user_cache_dir("bindnav", appauthor=False))
        key = hashlib.sha256(repr((root, _code_version(), sys.version)).encode(errors="replace")).hexdigest()
        self.path = self.folder / f"{key[:24]}.sqlite"
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._rebuilt = False
        self._warned = False

    def get(self, job: str, path: str) -> Row | None:
        return self._rows("job = ? AND path = ?", job, os.fsencode(path)).get(path)

    def all(self, job: str) -> dict[str, Row]:
        return self._rows("job = ?", job)

    def paths(self, job: str) -> set[str]:
        return {os.fsdecode(path) for (path,) in self._execute("SELECT path FROM results WHERE job = ?", [(job,)])}

    def put(self, job: str, rows: Iterable[tuple[str, Row]]) -> None:
        values = [(job, os.fsencode(path), *row, zlib.crc32(row.data)) for path, row in rows]
        self._execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def forget(self, job: str, paths: Iterable[str]) -> None:
        self._execute("DELETE FROM results WHERE job = ? AND path = ?", [(job, os.fsencode(path)) for path in paths])

    def prune(self) -> None:
        """Remove the caches of other roots that have not been used for long."""
        with contextlib.suppress(OSError):
            os.utime(self.path)
            dated = sorted(((path.stat().st_mtime, path) for path in self.folder.glob("*.sqlite")), reverse=True)
            for number, (used, path) in enumerate(dated):
                if number >= _KEPT_CACHES or used < time.time() - _KEPT_DAYS * 86400:
                    _remove(path)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _rows(self, condition: str, *values: object) -> dict[str, Row]:
        rows = self._execute(
            f"SELECT path, stamp, context, context_used, data, checksum FROM results WHERE {condition}", [values]
        )
        return {
            os.fsdecode(path): Row(stamp, context, context_used, data)
            for path, stamp, context, context_used, data, checksum in rows
            if isinstance(data, bytes) and zlib.crc32(data) == checksum
        }

    def _execute(self, statement: str, rows: Sequence[tuple[object, ...]]) -> list[Any]:
        if not rows:
            return []
        with self._lock:
            try:
                with self._connection() as database:
                    if len(rows) == 1:
                        return database.execute(statement, rows[0]).fetchall()
                    return database.executemany(statement, rows).fetchall()
            except (sqlite3.Error, OSError, UnicodeError) as error:
                self._recover(error)
                return []

    def _connection(self) -> sqlite3.Connection:
        if self._database is None:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=1, check_same_thread=False)
            self._database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {_SCHEMA}")
        return self._database

    def _recover(self, error: Exception) -> None:
        self._disconnect()
        cause = getattr(error, "sqlite_errorname", "")
        if cause.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return
        if cause.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")) and not self._rebuilt:
            self._rebuilt = True
            with contextlib.suppress(OSError):
                _remove(self.path)
        elif not self._warned:
            self._warned = True
            log.warning("%s: the cache cannot be used (%s), so every start reads all files", self.path, error)

    def _disconnect(self) -> None:
        if self._database:
            with contextlib.suppress(sqlite3.Error):
                self._database.close()
        self._database = None


class Caches(dict[str, Cache]):
    """The cache of each root, opened when it is first asked for."""

    def __missing__(self, root: str) -> Cache:
        return self.setdefault(root, Cache(root))


def _remove(database: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{database}{suffix}").unlink(missing_ok=True)


@cache
def _code_version() -> int:
    """A checksum of the code that makes the results, so that no change to it can meet a stale cache."""
    folders = (Path(package.__path__[0]) for package in (patterns, providers, server))
    return zlib.crc32(b"".join(path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))))
