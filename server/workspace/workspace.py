"""The folders, the open documents, and the index that follows them.

Two threads may meet here. One asks questions and reports changes; it alone touches the index. The other calls `work`,
and hands over what it finds through a queue. The command line does both on one thread.
"""

import contextlib
import logging
import os
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from ...patterns.limits import UnusableFile
from ...patterns.text import normalise
from ..index.store import Index
from ..paths import Language, language
from .cache import Cache
from .indexer import Indexer, Progress, Snapshot
from .listing import PROJECT_FILES, Listing, list_files
from .macros import MacroTable
from .reading import read_text, stamp_of
from .scan import Findings, Job
from .settings import Settings
from .sources import Sources

log = logging.getLogger(__name__)

JOBS = (Job.BINDINGS, Job.PYTHON, Job.DEFINITIONS, Job.SUMMARIES)
_PROJECT_MARKS = (".git", "bindnav.toml", "pyproject.toml", "setup.py")


class Workspace:
    def __init__(self, folders: Iterable[str], progress: Progress = lambda job, done, total: None) -> None:
        self.folders = list(folders)
        self.editor_settings = Settings()
        self.cache = Cache(self.folders)
        self.sources = Sources(self.cache)
        self.index = Index()
        self.on_change: Callable[[], None] = lambda: None
        self.on_settings_error: Callable[[str], None] = partial(log.error, "%s")
        self._documents: dict[str, str] = {}
        self._lock = threading.Lock()
        self._version = 1
        self._relist = True
        self._is_listing = False
        self._touched: set[str] = set()
        self._handed_over: deque[Callable[[], None]] = deque()
        self._reached: dict[Job | None, int] = {}
        # The working thread's own:
        self._indexer = Indexer(self.cache, progress)
        self._listing = Listing()
        self._snapshot = Snapshot({}, {})
        self._finished: dict[Job | None, int] = {}

    @property
    def listing(self) -> Listing:
        """The latest listing, which the index may not have caught up with. Any thread may read it."""
        return self._listing

    @property
    def is_listed(self) -> bool:
        """False while a listing is due or under way, when `listing` cannot say which paths matter."""
        return not self._relist and not self._is_listing

    def configure(self, folders: Iterable[str], settings: Settings) -> None:
        if (folders := list(folders), settings) != (self.folders, self.editor_settings):
            self.folders, self.editor_settings = folders, settings
            self.disk_changed()

    def disk_changed(self, path: str | None = None) -> None:
        """The text of a known file may have changed or, with no path, anything at all."""
        with self._lock:
            self._relist |= path is None or os.path.basename(path) in PROJECT_FILES
            self._touched.update([path] if path else [])
            self._version += 1
        self.on_change()

    def set_document(self, path: str, text: str | None) -> None:
        """The editor's text of a file, or None once it is closed."""
        if not language(path):
            return
        text = None if text is None else normalise(text)
        listed = path in self._listing.files
        # Opening or closing a file that is as it was saved changes nothing.
        unchanged = (
            listed and path not in self._snapshot.unsaved and _is_saved(path, self._documents.get(path, text) or "")
        )
        unchanged = unchanged and (text is None or path not in self._documents)
        with self._lock:
            if text is None:
                self._documents.pop(path, None)
            else:
                self._documents[path] = text
        if not unchanged:
            self.disk_changed(path if self.folders or listed else None)

    def catch_up(self) -> None:
        """Take over what the working thread has found."""
        while self._handed_over:
            self._handed_over.popleft()()
        version = self._version
        self.index.set_ready({job for job, reached in self._reached.items() if reached == version})

    def has_reached(self, job: Job | None) -> bool:
        """Whether the job has ever been finished, so that bringing it up to date is a small matter."""
        return job in self._reached

    def jobs_left(self, wanted: Iterable[Job | None] = ()) -> list[Job | None]:
        """What is left to do, with the `wanted` jobs first. None stands for listing the files."""
        order = dict.fromkeys((None, *wanted, *JOBS))
        return [job for job in order if self._finished.get(job) != self._version]

    def work(self, job: Job | None, interrupted: Callable[[], bool] = lambda: False) -> bool:
        """Run one job to its end, unless something changes meanwhile or the caller has a better use for the time.

        Returns whether the job was finished.
        """
        if self._finished.get(None) != self._version:
            self._list()
        version = self._finished[None]
        if job:
            with contextlib.closing(self._indexer.run(job, self._snapshot)) as changes:
                for change in changes:
                    if change.findings:
                        self._handed_over.append(partial(self._record, *change))
                    if self._version != version or interrupted():
                        return False
            self._finished[job] = version
        self._handed_over.append(partial(self._reach, job, version, self._indexer.table))
        return True

    def rest(self) -> None:
        """There is nothing left to do for now."""
        self._indexer.workers.stop()
        self.cache.prune()

    def _list(self) -> None:
        with self._lock:
            version, relist, touched, documents = self._version, self._relist, self._touched, dict(self._documents)
            self._is_listing, self._relist, self._touched = relist, False, set()
        for path in touched & self._listing.files.keys():
            try:
                self._listing.files[path] = stamp_of(os.stat(path))
            except OSError:
                relist = True
        if relist:
            folders = self.folders or sorted({_project_of(path) for path in documents} - {""})
            listing = list_files(folders, self.editor_settings)
            for error in listing.errors:
                if error not in self._listing.errors:
                    self.on_settings_error(error)
            self._listing = listing
        self._is_listing = False
        files = self._listing.files
        unsaved = {
            path: text
            for path, text in documents.items()
            if (not _is_saved(path, text) if path in files else not self._is_left_out(path))
        }
        stamps = files | {
            path: f"unsaved:{len(text)}:{zlib.crc32(text.encode(errors='replace'))}" for path, text in unsaved.items()
        }
        self._snapshot = Snapshot(stamps, unsaved, self._listing.conventions)
        self._finished[None] = version
        self._handed_over.append(partial(self._listed, self._listing, self._snapshot, version))

    def _is_left_out(self, path: str) -> bool:
        """Opening an ignored copy of a native source must not add its bindings. Python gets answers anywhere."""
        return language(path) is not Language.PYTHON and bool(self._listing.root_of(path)) and os.path.exists(path)

    def _listed(self, listing: Listing, snapshot: Snapshot, version: int) -> None:
        self.index.set_files(listing, snapshot.stamps)
        self.sources.stamps, self.sources.unsaved = snapshot.stamps, snapshot.unsaved
        self._reached[None] = version

    def _record(self, job: Job, findings: dict[str, Findings]) -> None:
        for path, found in findings.items():
            if found.problem and found.problem != self.index.problem(path):
                log.warning("%s: %s", path, found.problem)
            self.index.record(job, path, found)

    def _reach(self, job: Job | None, version: int, table: MacroTable) -> None:
        self._reached[job] = version
        self.sources.table = table


def _is_saved(path: str, text: str) -> bool:
    try:
        return read_text(path) == text
    except UnusableFile:
        return False


def _project_of(path: str) -> str:
    """The nearest folder above a file that looks like a project's top. A stray file has none, and stands alone."""
    folder = os.path.dirname(path)
    while folder not in (os.path.dirname(folder), os.path.expanduser("~")):
        if any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKS):
            return folder
        folder = os.path.dirname(folder)
    return ""
