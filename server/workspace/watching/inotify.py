"""On Linux: one watch for each listed folder, since a recursive one would spend the system's watches on ignored ones.

watchdog's `Observer` would take a thread for each, so this uses the layer below it.
"""

import os
from collections.abc import Callable

from watchdog.observers.inotify_c import (
    CallbackId,
    InotifyConstants,
    InotifyEvent,
    InotifyFD,
    Mask,
    WatchDescriptor,
)

# Not what reading a file causes, or indexing would feed itself.
_EVENTS = Mask(
    InotifyConstants.IN_CREATE
    | InotifyConstants.IN_DELETE
    | InotifyConstants.IN_MOVED_FROM
    | InotifyConstants.IN_MOVED_TO
    | InotifyConstants.IN_MODIFY
    | InotifyConstants.IN_ATTRIB
    | InotifyConstants.IN_DELETE_SELF
    | InotifyConstants.IN_MOVE_SELF
    | InotifyConstants.IN_ONLYDIR
)


class FolderWatches:
    """`report` gets the path of each change, and whether it is a folder's. `lost` is called if events were dropped."""

    def __init__(self, report: Callable[[str, bool], None], lost: Callable[[], None]) -> None:
        self._report, self._lost = report, lost
        self._inotify: InotifyFD | None = None
        self._watches: dict[str, tuple[WatchDescriptor, CallbackId]] = {}

    def add(self, folder: str) -> None:
        if self._inotify is None:
            self._inotify = InotifyFD()
            self._inotify.start()
        callback = _Callback(folder, self._report, self._lost)
        number = CallbackId(id(callback))
        self._watches[folder] = self._inotify.add_callback(os.fsencode(folder), _EVENTS, callback, number), number

    def remove(self, folder: str) -> None:
        if self._inotify and (watch := self._watches.pop(folder, None)):
            self._inotify.remove_callbacks([watch])

    def stop(self) -> None:
        if self._inotify:
            self._inotify.stop()


class _Callback:
    def __init__(self, folder: str, report: Callable[[str, bool], None], lost: Callable[[], None]) -> None:
        self._folder, self._report, self._lost = folder, report, lost

    def on_event(self, event: InotifyEvent) -> None:
        if event.is_attrib and event.is_directory:
            return  # a folder's times or mode; one that could not be read is polled
        if event.name:
            self._report(os.path.join(self._folder, os.fsdecode(event.name)), event.is_directory)
        else:
            self._report(self._folder, True)

    def on_events_lost(self) -> None:
        self._lost()

    def on_watch_deleted(self, wd: WatchDescriptor) -> None:
        """An event has said so already."""

    def on_queue_overflow(self) -> None:
        """`on_events_lost` follows."""
