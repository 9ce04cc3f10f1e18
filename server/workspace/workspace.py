"""The folders and the open documents, and the snapshots that are taken of them.

Any thread may report a change. Only one takes snapshots.
"""

import os
import threading
from collections.abc import Callable, Iterable

from ...patterns.languages import uses_bindings
from ...patterns.limits import UnusableFile
from ...patterns.text import normalise
from .digests import text_digest
from .jobs import is_read
from .listing import PROJECT_FILES, Listing, list_files
from .reading import read_text, stamp_of
from .settings import Settings
from .updates import Snapshot

_PROJECT_MARKS = (".git", "bindnav.toml", "pyproject.toml", "setup.py")


class Workspace:
    """`version` counts the changes that have been reported. `latest` may be behind it."""

    def __init__(self, folders: Iterable[str], editor_settings: Settings) -> None:
        self.folders, self.editor_settings = list(folders), editor_settings
        self.version = 1
        self.latest = Snapshot(0, Listing(), {}, {})
        self.on_change: Callable[[], None] = lambda: None
        self._lock = threading.Lock()
        self._documents: dict[str, str] = {}
        self._touched: set[str] = set()
        self._relist = True
        self._is_listing = False

    @property
    def listing(self) -> Listing:
        return self.latest.listing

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
            self.version += 1
        self.on_change()

    def set_document(self, path: str, text: str | None) -> bool:
        """The editor's text of a file, or None once it is closed. Returns whether the file now reads differently."""
        if not is_read(path):
            return False
        text = None if text is None else normalise(text)
        with self._lock:
            earlier = self._documents.pop(path, None)
            if text is not None:
                self._documents[path] = text
        is_listed = path in self.listing.files
        if earlier is None or text is None:  # opened or closed
            differs = not _is_saved(path, text or earlier or "")
        else:
            differs = text != earlier
        if differs or not is_listed or path in self.latest.unsaved:
            self.disk_changed(path if self.folders or is_listed else None)
        return differs

    def take_snapshot(self) -> Snapshot:
        with self._lock:
            version, relist, touched, documents = self.version, self._relist, self._touched, dict(self._documents)
            self._is_listing, self._relist, self._touched = relist, False, set()
        earlier = self.latest
        listing = earlier.listing
        if relist or not _restamp(listing, touched):
            folders = self.folders or sorted({_project_of(path) for path in documents} - {""})
            listing = list_files(folders, self.editor_settings)
        unsaved = {path: text for path, text in documents.items() if _is_unsaved(listing, path, text)}
        stamps = listing.files | {path: f"unsaved:{text_digest(text)}" for path, text in unsaved.items()}
        suspects = {*touched, *unsaved, *earlier.unsaved} if listing is earlier.listing else {*stamps, *earlier.stamps}
        changed = frozenset(path for path in suspects if stamps.get(path) != earlier.stamps.get(path))
        self.latest = Snapshot(version, listing, stamps, unsaved, changed)
        self._is_listing = False
        return self.latest


def _restamp(listing: Listing, paths: set[str]) -> bool:
    """Returns False if one of the files is gone."""
    try:
        listing.files |= {path: stamp_of(os.stat(path)) for path in paths if path in listing.files}
    except OSError:
        return False
    return True


def _is_unsaved(listing: Listing, path: str, text: str) -> bool:
    if path in listing.files:
        return not _is_saved(path, text)
    # Opening an ignored copy of a native source must not add its bindings. Python gets answers anywhere.
    is_ignored = listing.root_of(path) is not None and os.path.exists(path)
    return uses_bindings(path) or not is_ignored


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
