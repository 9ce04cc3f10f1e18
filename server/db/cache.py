"""Rows of bytes in the user's cache folder. It is disposable: nothing here ever raises.

No key holds a root's path or a file's times, so one database serves every project and every checkout of it.
"""

import contextlib
import logging
import os
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import platformdirs

from ... import patterns, providers, server
from ..workspace.digests import bytes_digest

log = logging.getLogger(__name__)

T = TypeVar("T")

_KEPT_DAYS = 30  # without use, of a row and of another version's database
_NOTED_DAYS = 5  # after which a row's use is noted again, so that most reads write nothing
_KEPT_BYTES = 2 * 10**9  # PyTorch takes a twentieth
_KEPT_VARIANTS = 3  # of one key: the branch at hand, and the two before
_KEYS_AT_ONCE = 500  # an old SQLite takes 999 parameters
_MENDED_BY_REBUILDING = "SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_READONLY"
_PARSERS = "tree_sitter", "regex", "google_re2", "pyyaml"  # as the names of their distributions begin
_SETUP = """
    PRAGMA trusted_schema = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS results (
        key INTEGER, variant INTEGER, used INTEGER, checksum INTEGER, data BLOB, PRIMARY KEY (key, variant))
"""
_SELECT = "SELECT key, variant, data, checksum, used, rowid FROM results WHERE "
_DROP_OLD_VARIANTS = f"""
    DELETE FROM results WHERE rowid IN (
        SELECT rowid FROM results WHERE key = ? ORDER BY rowid DESC LIMIT -1 OFFSET {_KEPT_VARIANTS})
"""


class Row(NamedTuple):
    """The `key` says what was worked out. The `variant` tells apart its results for different states of other files."""

    key: int
    variant: int
    data: bytes

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.data) ^ self.key ^ self.variant


def decoded(decoder: msgspec.msgpack.Decoder[T], data: bytes) -> T | None:
    """Only data of the decoder's type is ever made of a row, whoever wrote it."""
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError):
        return None


class Cache:
    """One database for each version of the code. Threads, processes and workspaces share it."""

    def __init__(self) -> None:
        self.path = Path(platformdirs.user_cache_dir("bindnav", appauthor=False), f"{_code_version():014x}.sqlite")
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._was_rebuilt = self._is_in_memory = False

    def variants(self, key: int) -> list[Row]:
        """The newest first."""
        return self._select("key = ?", [key])

    def rows(self, keys: Sequence[int], variant: int | None = None) -> dict[int, Row]:
        """Those that there are, by their keys: of this variant, or else the newest."""
        found: dict[int, Row] = {}
        for first in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[first : first + _KEYS_AT_ONCE]
            condition = f"key IN ({','.join('?' * len(some))})" + (
                "" if variant is None else f" AND variant = {variant}"
            )
            found |= {row.key: row for row in reversed(self._select(condition, some))}
        return found

    def put(self, rows: Iterable[Row]) -> None:
        def write(database: sqlite3.Connection) -> None:
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", values)
            database.executemany(_DROP_OLD_VARIANTS, (value[:1] for value in values))

        today = _today()
        if values := [(row.key, row.variant, today, row.checksum, row.data) for row in rows]:
            self._transaction(write)

    def prune(self) -> None:
        """Once a day, removes what has not been used for long."""
        self._transaction(_prune_rows)
        with contextlib.suppress(OSError):
            os.utime(self.path)
            for other in self.path.parent.glob("*.sqlite"):
                if other != self.path and other.stat().st_mtime < time.time() - _KEPT_DAYS * 86400:
                    _remove(other)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _select(self, condition: str, values: Sequence[int]) -> list[Row]:
        found: list[Any] = self._transaction(lambda each: each.execute(_SELECT + condition, values).fetchall()) or []
        rows: list[Row] = []
        to_note: list[tuple[int, int]] = []
        today = _today()
        for key, variant, data, checksum, used, number in sorted(found, key=lambda each: -each[-1]):
            row = Row(key, variant, data)
            if (type(variant), type(data), type(used)) == (int, bytes, int) and row.checksum == checksum:
                rows.append(row)
                if used < today - _NOTED_DAYS:
                    to_note.append((today, number))
        if to_note:
            self._transaction(lambda each: each.executemany("UPDATE results SET used = ? WHERE rowid = ?", to_note))
        return rows

    def _transaction(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        with self._lock:
            try:
                with self._connection() as database:
                    return work(database)
            except (sqlite3.Error, OSError, UnicodeError) as error:
                self._recover(error)
                return None

    def _connection(self) -> sqlite3.Connection:
        if self._database is None:
            if not self._is_in_memory:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            where = ":memory:" if self._is_in_memory else self.path
            self._database = sqlite3.connect(where, timeout=1, check_same_thread=False)
            self._database.executescript(_SETUP)
        return self._database

    def _recover(self, error: Exception) -> None:
        self._disconnect()
        cause = getattr(error, "sqlite_errorname", "")
        if cause.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return
        if cause.startswith(_MENDED_BY_REBUILDING) and not self._was_rebuilt:
            self._was_rebuilt = True
            with contextlib.suppress(OSError):
                _remove(self.path)
        elif not self._is_in_memory:
            self._is_in_memory = True
            log.warning("%s: the cache cannot be used (%s), so every start reads all files", self.path, error)

    def _disconnect(self) -> None:
        if self._database:
            with contextlib.suppress(sqlite3.Error):
                self._database.close()
        self._database = None


def _prune_rows(database: sqlite3.Connection) -> None:
    def pragma(name: str) -> int:
        return database.execute(f"PRAGMA {name}").fetchone()[0]

    if pragma("user_version") != _today():  # the day on which this was last done
        database.execute("DELETE FROM results WHERE used < ?", [_today() - _KEPT_DAYS])
        if (pragma("page_count") - pragma("freelist_count")) * pragma("page_size") > _KEPT_BYTES:
            older_half = "SELECT rowid FROM results ORDER BY used, rowid LIMIT (SELECT count(*) / 2 FROM results)"
            database.execute(f"DELETE FROM results WHERE rowid IN ({older_half})")
        database.execute(f"PRAGMA user_version = {_today()}")


def _today() -> int:
    return int(time.time() // 86400)


def _remove(database: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{database}{suffix}").unlink(missing_ok=True)


@cache
def _code_version() -> int:
    """Of the code that makes the results, with its parsers, and of the Python whose standard names it knows."""
    folders = (Path(package.__path__[0]) for package in (patterns, providers, server))
    code = b"".join(path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return bytes_digest(code + repr((_parser_releases(), sys.version_info[:2], sys.platform, sys.byteorder)).encode())


def _parser_releases() -> list[str]:
    """As `regex-2026.1.15.dist-info`. To ask `importlib.metadata` would add a tenth to a short command."""
    installed = Path(msgspec.__path__[0]).parent.glob("*.dist-info")
    return sorted(path.name for path in installed if path.name.lower().startswith(_PARSERS))
