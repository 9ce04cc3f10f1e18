"""The folders and the open documents, and the snapshots that are taken of them.

Any thread may report a change. Only one takes snapshots.
"""

import os
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager

from ...patterns.languages import only_uses_bindings
from ...patterns.limits import UnusableFile
from ...patterns.text import normalise
from ..paths import is_installed_or_fetched
from .digests import text_digest
from .files.lister import Changes, Lister
from .kinds import is_read
from .listing import Library, Listing
from .reading import fingerprint_of, read_text
from .settings import Settings
from .snapshot import Snapshot

_PROJECT_MARKS = (".git", "bindnav.toml", "pyproject.toml", "setup.py")


class Workspace:
    """`version` counts the changes that have been reported. `latest` may be behind it."""

    def __init__(self, folders: Iterable[str], editor_settings: Settings, is_of_libraries: bool = False) -> None:
        """One that `is_of_libraries` has the installed packages that it is given, and no other file."""
        self.folders, self.editor_settings = list(folders), editor_settings
        self.installed: tuple[Library, ...] = ()
        self._is_of_libraries = is_of_libraries
        self.version = 1
        self.latest = Snapshot(0, Listing(), {}, {})
        self.on_change: Callable[[], None] = lambda: None
        self._lock = threading.Lock()
        self._documents: dict[str, str] = {}
        self._changes = Changes()
        self._to_read_again: set[str] = set()
        self._lister = Lister()

    @property
    def listing(self) -> Listing:
        return self.latest.listing

    def listed_path(self, path: str) -> str:
        """The path that a file is known by, whichever links it was reached through."""
        return self.listing.listed_path(path, self.folders)

    def configure(self, folders: Iterable[str], settings: Settings) -> None:
        if (folders := list(folders), settings) != (self.folders, self.editor_settings):
            with self._changing():
                self.folders, self.editor_settings = folders, settings

    def set_installed(self, libraries: tuple[Library, ...]) -> None:
        """The installed packages that are to be read."""
        if libraries != self.installed:
            with self._changing():
                self.installed = libraries

    def disk_changed(self, path: str | None = None) -> None:
        """Something may have come, gone or changed at this path or, with none, anywhere."""
        with self._changing():
            self._changes.anywhere |= path is None
            self._changes.paths.update([path] if path else [])

    def folders_changed(self, folders: Iterable[str]) -> None:
        """Any of the entries directly in these folders may have."""
        with self._changing():
            self._changes.folders.update(folders)

    def read_again(self, paths: Iterable[str]) -> None:
        """Have these files count as changed, although their stamps are the same."""
        with self._changing():
            self._to_read_again.update(paths)

    def set_document(self, path: str, text: str | None) -> bool:
        """The editor's text of a file, or None once it is closed. Returns whether the file now reads differently."""
        if not is_read(path):
            return False
        text = None if text is None else normalise(text)
        with self._lock:
            earlier = self._documents.pop(path, None)
            if text is not None:
                self._documents[path] = text
        is_opened_or_closed = earlier is None or text is None
        differs = not _is_saved(path, text or earlier or "") if is_opened_or_closed else text != earlier
        is_listed = path in self.listing.files
        if (differs or not is_listed or path in self.latest.unsaved) and (is_listed or not self._is_of_libraries):
            # The editor may know of a new file, or of new text, before the watcher does.
            with self._changing():
                self._changes.paths.update([path] if is_opened_or_closed else [])
        return differs

    def take_snapshot(self) -> Snapshot:
        with self._lock:
            version, changes, documents = self.version, self._changes, dict(self._documents)
            to_read_again, self._to_read_again, self._changes = self._to_read_again, set[str](), Changes()
        earlier = self.latest
        saved = documents.keys() & earlier.listing.files.keys()
        changes.paths.update(path for path in saved if fingerprint_of(path) != earlier.listing.files[path])
        strays = [] if self._is_of_libraries else [path for path in documents if not is_installed_or_fetched(path)]
        folders = self.folders or sorted(set(map(_project_of, strays)) - {""})
        listing = self._lister.update(folders, self.editor_settings, changes, self.installed)
        if self._is_of_libraries:
            documents = {path: text for path, text in documents.items() if path in listing.files}
        unsaved = {path: text for path, text in documents.items() if _is_unsaved(listing, path, text)}
        stamps = listing.files | {path: f"unsaved:{text_digest(text)}" for path, text in unsaved.items()}
        candidates = {*unsaved, *earlier.unsaved} if listing is earlier.listing else {*stamps, *earlier.stamps}
        changed = frozenset(path for path in candidates if stamps.get(path) != earlier.stamps.get(path))
        self.latest = Snapshot(version, listing, stamps, unsaved, changed | to_read_again)
        return self.latest

    @contextmanager
    def _changing(self) -> Generator[None]:
        with self._lock:
            yield
            self.version += 1
        self.on_change()


def _is_unsaved(listing: Listing, path: str, text: str) -> bool:
    if path in listing.files:
        return not _is_saved(path, text)
    # Opening an ignored copy of a native source must not add its bindings. Python gets answers anywhere.
    is_ignored = (listing.root_of(path) is not None or is_installed_or_fetched(path)) and os.path.exists(path)
    return only_uses_bindings(path) or not is_ignored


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
