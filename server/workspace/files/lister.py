"""Keeping the listing up to date by reading again only the folders in which something has changed."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from ...paths import upwards
from ..listing import Listing
from ..settings import Settings
from .folders import Contents, Folder, read_folder
from .roots import Roots, read_roots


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
    def __init__(self) -> None:
        self._listing = Listing()
        self._roots = Roots(Listing(), [], {})
        self._asked: tuple[list[str], Settings] | None = None
        self._visits: dict[str, _Visit] = {}
        self._by_real_path: dict[str, str] = {}
        self._numbers = count()

    def update(self, folders: list[str], editor: Settings, changes: Changes) -> Listing:
        """The same listing as before if nothing has changed. One that was returned is never altered."""
        if (folders, editor) == self._asked and changes == Changes():
            return self._listing
        links = None if changes.anywhere or self._asked is None else self._visits_of_links()
        for path in list(self._visits) if changes.anywhere else changes.paths:
            self._forget(path)
        due = self._folders_to_read(changes)
        if (folders, editor) != self._asked or changes.anywhere or not changes.paths.isdisjoint(self._roots.polled):
            self._follow_roots(read_roots(folders, editor))
        self._asked = folders, editor
        self._walk([root for root in self._roots.folders if self._is_new(root)])
        for path in sorted(due):
            if path in self._visits:
                self._walk([self._visits[path].folder])
        self._listing = self._assembled()
        if links is not None and links != self._visits_of_links():
            # Of two links to one folder the first counts, and only a walk of everything knows which that is.
            return self.update(folders, editor, Changes(anywhere=True))
        return self._listing

    def _visits_of_links(self) -> dict[str, int | None]:
        return {link: self._listing.folders.get(link) for link in self._listing.links}

    def _folders_to_read(self, changes: Changes) -> set[str]:
        polling = [path for path, visit in self._visits.items() if changes.paths & visit.contents.polled.keys()]
        nearest = (next((folder for folder in upwards(path) if folder in self._visits), "") for path in changes.paths)
        return {*changes.folders, *polling, *nearest}

    def _follow_roots(self, roots: Roots) -> None:
        for old in self._roots.folders:
            if not any((old.path, old.real) == (new.path, new.real) for new in roots.folders):
                self._forget(old.path)
        self._roots = roots

    def _is_new(self, folder: Folder) -> bool:
        return folder.path not in self._visits or self._visits[folder.path].folder != folder

    def _walk(self, folders: list[Folder]) -> None:
        """Reads these folders, and those below them that are new or now under other rules."""
        pending = folders[::-1]
        while pending:
            folder = pending.pop()
            if self._by_real_path.setdefault(folder.real, folder.path) != folder.path:
                continue
            earlier, contents = self._visits.get(folder.path), read_folder(folder)
            self._visits[folder.path] = _Visit(folder, contents, earlier.number if earlier else next(self._numbers))
            kept = {(subfolder.path, subfolder.real) for subfolder in contents.subfolders}
            for subfolder in earlier.contents.subfolders if earlier else ():
                if (subfolder.path, subfolder.real) not in kept:
                    self._forget(subfolder.path)
            pending += filter(self._is_new, contents.subfolders)

    def _forget(self, path: str) -> None:
        """The folder at this path, if there is one, with all below it."""
        pending = [path]
        while pending:
            if visit := self._visits.pop(pending.pop(), None):
                del self._by_real_path[visit.folder.real]
                pending += (subfolder.path for subfolder in visit.contents.subfolders)

    def _assembled(self) -> Listing:
        everything = [visit.contents for visit in self._visits.values()]
        return replace(
            self._roots.listing,
            files=dict(sorted(file for contents in everything for file in contents.files.items())),
            folders={path: visit.number for path, visit in self._visits.items()},
            links=sorted(link for contents in everything for link in contents.links),
            polled={polled for each in (*everything, self._roots) for polled in each.polled.items()},
        )
