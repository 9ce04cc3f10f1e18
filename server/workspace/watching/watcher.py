"""Telling the workspace about changes on disk: by watching the listed folders, and by polling what lies outside."""

import logging
import os
import sys
import time

from .. import settings
from ..files.folders import DECIDING_NAMES
from ..kinds import is_read
from ..reading import fingerprint_of
from ..workspace import Workspace

if sys.platform == "linux":
    from .inotify import FolderWatches as Watches
else:
    from .recursive import TreeWatches as Watches

log = logging.getLogger(__name__)

_BETWEEN_POLLS = 1.0  # seconds
_POLLING_SHARE = 0.01  # of the time at most, as in a tree with thousands of links to outside


class Watcher:
    """Its methods are for the thread that takes the snapshots. `unwatched` has the folders that got no watch."""

    def __init__(self, workspace: Workspace) -> None:
        self.unwatched: frozenset[str] = frozenset()
        self._workspace = workspace
        self._watches = Watches(self._report, workspace.disk_changed)
        self._folders: dict[str, int] = {}
        self._next_poll = 0.0
        self._has_warned = False

    def follow(self) -> None:
        """Watch the folders of the latest listing, and no others."""
        earlier, folders = self._folders, self._workspace.listing.folders
        if folders is earlier:
            return
        self._folders = folders
        gone = {folder for folder, _ in earlier.items() - folders.items()}
        new = sorted(folder for folder, _ in folders.items() - earlier.items())
        for folder in gone:
            self._watches.remove(folder)
        self.unwatched = (self.unwatched - gone) | {folder for folder in new if not self._watch(folder)}
        if new:
            self._workspace.folders_changed(new)  # for whatever happened between the listing and the watch

    def poll(self) -> float:
        """Looks at the listing's polled paths, if it is time. Returns the seconds until it is time again."""
        if (begun := time.monotonic()) >= self._next_poll:
            for path, fingerprint in self._workspace.listing.polled:
                if fingerprint_of(path) != fingerprint:
                    self._workspace.disk_changed(path)
            self._next_poll = begun + max(_BETWEEN_POLLS, (time.monotonic() - begun) / _POLLING_SHARE)
        return self._next_poll - begun

    def stop(self) -> None:
        self._watches.stop()

    def _watch(self, folder: str) -> bool:
        try:
            self._watches.add(folder)
        except (FileNotFoundError, NotADirectoryError):
            pass  # the listing will learn that it is gone
        except OSError as error:
            if not self._has_warned:
                self._has_warned = True
                log.error("%s cannot be watched (%s); changes on disk are noticed when a file is saved", folder, error)
            return False
        return True

    def _report(self, path: str, is_folder: bool) -> None:
        """On the watches' thread. A log or a build's output goes no further than this."""
        name = os.path.basename(path)
        may_be_listed = is_folder or is_read(path) or path in self._folders or os.path.islink(path)
        if may_be_listed or name in DECIDING_NAMES or name in settings.FILES:
            self._workspace.disk_changed(path)
