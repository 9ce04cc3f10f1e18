"""Keeping the listing up to date by reading again only the folders in which something has changed."""

import heapq
import os
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from ...paths import upwards
from ..listing import Library, Listing
from ..settings import Settings
from .folders import Contents, Folder, read_folder
from .roots import Roots, packages_named_by_place, read_roots


@dataclass
class Changes:
    """Something came, went or changed at each of the `paths`, somewhere directly in the `folders`, or `anywhere`."""

    paths: set[str] = field(default_factory=set[str])
    folders: set[str] = field(default_factory=set[str])
    anywhere: bool = False


class _Visit(NamedTuple):
    """`number` stays the same until the folder may have been replaced by another of its name."""

    folder: Folder
    contents: Contents
    number: int


class Lister:
    """Of several paths to one folder or file, only one is listed: that without links, or else the first."""

    def __init__(self) -> None:
        self._listing = Listing()
        self._roots = Roots(Listing(), [], {})
        self._configuration: tuple[list[str], Settings, tuple[Library, ...]] | None = None
        self._visits: dict[str, _Visit] = {}
        self._listed_as: dict[str, str] = {}  # each visited folder, by its real path
        self._is_link_in_the_way = False
        self._numbers = count()

    def update(
        self, folders: list[str], editor: Settings, changes: Changes, installed: tuple[Library, ...] = ()
    ) -> Listing:
        """The same listing as before if nothing has changed. One that was returned is never altered."""
        is_configured_anew = (folders, editor, installed) != self._configuration
        if not is_configured_anew and changes == Changes():
            return self._listing
        self._configuration = folders, editor, installed
        if is_configured_anew or changes.anywhere or not changes.paths.isdisjoint(self._roots.polled):
            self._follow_roots(read_roots(folders, editor, installed))
        if changes.anywhere or not self._visits:
            self._read_everything()
        else:
            links_before = self._state_of_links()
            self._read_changes(changes)
            # Which of two paths to a folder counts is decided by the order of a whole walk.
            if self._is_link_in_the_way or self._state_of_links() != links_before:
                self._read_everything()
        self._listing = self._assembled()
        return self._listing

    def _follow_roots(self, roots: Roots) -> None:
        kept = {(root.path, root.real) for root in roots.folders}
        for root in self._roots.folders:
            if (root.path, root.real) not in kept:
                self._forget(root.path)
        self._roots = roots

    def _read_everything(self) -> None:
        self._visits, self._listed_as = {}, {}
        self._walk(self._roots.folders)
        self._is_link_in_the_way = False

    def _read_changes(self, changes: Changes) -> None:
        for path in changes.paths:
            self._forget(path)  # if it was a folder, it may be another one now
        polling = [path for path, visit in self._visits.items() if changes.paths & visit.contents.polled.keys()]
        around = [next((folder for folder in upwards(path) if folder in self._visits), "") for path in changes.paths]
        self._walk([root for root in self._roots.folders if self._is_unread(root)])
        for path in sorted({*changes.folders, *polling, *around}):
            if path in self._visits:
                self._walk([self._visits[path].folder])

    def _state_of_links(self) -> dict[str, tuple[str | None, int | None]]:
        """For each link to a folder: the path under which its target is listed, and its own visit's number."""
        subfolders = (subfolder for visit in self._visits.values() for subfolder in visit.contents.subfolders)
        return {
            link.path: (
                self._listed_as.get(link.real),
                visit.number if (visit := self._visits.get(link.path)) else None,
            )
            for link in subfolders
            if link.is_link
        }

    def _is_unread(self, folder: Folder) -> bool:
        """Also if it was read under other rules."""
        return folder.path not in self._visits or self._visits[folder.path].folder != folder

    def _walk(self, folders: list[Folder]) -> None:
        """Reads these folders and the unread ones below them: first all that no link leads to."""
        pending = sorted((folder.is_behind_link, folder.path, folder) for folder in folders)
        while pending:
            is_behind_link, path, folder = heapq.heappop(pending)
            if self._listed_as.setdefault(folder.real, path) != path:
                self._is_link_in_the_way |= not is_behind_link
                continue
            for subfolder in filter(self._is_unread, self._visit(folder).subfolders):
                heapq.heappush(pending, (subfolder.is_behind_link, subfolder.path, subfolder))

    def _visit(self, folder: Folder) -> Contents:
        earlier, contents = self._visits.get(folder.path), read_folder(folder)
        self._visits[folder.path] = _Visit(folder, contents, earlier.number if earlier else next(self._numbers))
        if earlier:
            kept = {(subfolder.path, subfolder.real) for subfolder in contents.subfolders}
            for subfolder in earlier.contents.subfolders:
                if (subfolder.path, subfolder.real) not in kept:
                    self._forget(subfolder.path)
        return contents

    def _forget(self, path: str) -> None:
        """The folder at this path, if there is one, with all below it."""
        pending = [path]
        while pending:
            if visit := self._visits.pop(pending.pop(), None):
                del self._listed_as[visit.folder.real]
                pending += (subfolder.path for subfolder in visit.contents.subfolders)

    def _assembled(self) -> Listing:
        everything = [visit.contents for visit in self._visits.values()]
        files = {path: stamp for contents in everything for path, stamp in contents.files.items()}
        links = {visit.folder.real: path for path, visit in self._visits.items() if visit.folder.is_link}
        for path, target, stamp in sorted(link for contents in everything for link in contents.linked_files):
            folder, name = os.path.split(target)
            is_listed = folder in self._listed_as and os.path.join(self._listed_as[folder], name) in files
            if not is_listed and links.setdefault(target, path) == path:
                files[path] = stamp
        return replace(
            self._roots.listing,
            files=dict(sorted(files.items())),
            packages=packages_named_by_place(self._visits, files) | self._roots.listing.packages,
            written_stubs=sorted(path for contents in everything for path in contents.written_stubs),
            links=links,
            skipped={path: visit.contents.problem for path, visit in self._visits.items() if visit.contents.problem},
            folders={path: visit.number for path, visit in self._visits.items()},
            polled={polled for each in (*everything, self._roots) for polled in each.polled.items()},
        )
