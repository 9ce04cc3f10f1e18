"""Telling the workspace about changes on disk."""

import logging
import os

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from . import settings
from .jobs import is_read
from .listing import IGNORE_FILE, Listing
from .workspace import Workspace

log = logging.getLogger(__name__)

# Reading a file makes events too. Without this filter, indexing would feed itself.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileAttribEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]
_DECIDE_THE_LISTING = (IGNORE_FILE, "pyvenv.cfg", *settings.FILES)


class Watcher(events.FileSystemEventHandler):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._watches: dict[str, ObservedWatch | None] = {}
        self._observer = Observer()
        self._observer.start()

    def follow_roots(self) -> None:
        """Watch the roots of the latest listing, and no others."""
        roots = self._workspace.listing.roots.keys()
        for root in self._watches.keys() - roots:
            if watch := self._watches.pop(root):
                self._observer.unschedule(watch)
        new = roots - self._watches.keys()
        for root in new:
            try:
                self._watches[root] = self._observer.schedule(self, root, recursive=True, event_filter=_EVENTS)
            except OSError as error:
                self._watches[root] = None
                log.error("%s cannot be watched (%s); changes on disk are noticed when a file is saved", root, error)
        if new:
            self._workspace.disk_changed()  # for whatever happened between the listing and the watch

    def stop(self) -> None:
        self._observer.stop()

    def is_blind(self) -> bool:
        return None in self._watches.values()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        workspace, listing = self._workspace, self._workspace.listing
        if isinstance(event, events.EventsLostEvent):
            workspace.disk_changed()
            return
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            if path in listing.files and not event.is_directory:
                workspace.disk_changed(path)
            elif not workspace.is_listed or _may_change(listing, path, event.is_directory):
                workspace.disk_changed()


def _may_change(listing: Listing, path: str, is_folder: bool) -> bool:
    """Whether an event on a path that is no listed file may change which files there are."""
    folder, name = os.path.split(path)
    if path in listing.folders:
        return True
    matters = is_folder or is_read(path) or name in _DECIDE_THE_LISTING or os.path.islink(path)
    return matters and folder in listing.folders
