"""On macOS and Windows, where one watch covers a whole tree at no cost: one for each root and each linked folder."""

import os
from collections.abc import Callable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Not what reading a file causes, or indexing would feed itself.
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


class TreeWatches:
    """`report` gets the path of each change, and whether it is a folder's. `lost` is called if events were dropped.

    A folder is added after the one above it.
    """

    def __init__(self, report: Callable[[str, bool], None], lost: Callable[[], None]) -> None:
        self._report, self._lost = report, lost
        self._watches: dict[str, ObservedWatch | None] = {}  # None where a watch from above covers the folder
        self._observer = Observer()
        self._observer.start()

    def add(self, folder: str) -> None:
        if os.path.dirname(folder) in self._watches and not os.path.islink(folder):
            self._watches[folder] = None
            return
        real = os.path.realpath(folder)
        handler = _Handler(lambda event: self._pass_on(event, real, folder))
        self._watches[folder] = self._observer.schedule(handler, real, recursive=True, event_filter=_EVENTS)

    def remove(self, folder: str) -> None:
        if watch := self._watches.pop(folder, None):
            self._observer.unschedule(watch)

    def stop(self) -> None:
        self._observer.stop()

    def _pass_on(self, event: events.FileSystemEvent, real: str, folder: str) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._lost()
            return
        for real_path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            path = folder + real_path.removeprefix(real)
            if path in self._watches or os.path.dirname(path) in self._watches:
                self._report(path, event.is_directory)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, handle: Callable[[events.FileSystemEvent], None]) -> None:
        self._handle = handle

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._handle(event)
