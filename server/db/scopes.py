"""The roots that a question sees: the project alone, or the project with some installed packages.

A library is listed and scanned once, when a question first needs it. A *scope* links the project's scans with those of
the libraries in it. So what is loaded for one question never changes the answer to another.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..limits import SCOPES_KEPT
from ..workspace.listing import Library, Listing
from ..workspace.settings import Settings
from ..workspace.snapshot import Snapshot
from ..workspace.workspace import Workspace
from .cache import Cache
from .inputs.store import Store
from .jobs.indexer import Progress
from .jobs.indexing import Indexing
from .jobs.job import Job
from .jobs.updates import Finished, Found, Update
from .queries import NotReady

Deliver = Callable[["Roots", Update | Exception], None]


class Roots:
    """Some roots with their jobs, and a store that has all that those have found."""

    def __init__(self, workspace: Workspace, store: Store, deliver: Deliver, progress: Progress) -> None:
        self.workspace, self.store = workspace, store
        self.indexing = Indexing(workspace, store.storage.cache, lambda update: deliver(self, update), progress)

    @property
    def version(self) -> int:
        return self.store.files.snapshot.version


class Need(NamedTuple):
    """A job that a question waits for."""

    roots: Roots
    job: Job


class Scopes:
    """The thread of the questions owns the stores."""

    def __init__(self, workspace: Workspace, cache: Cache, deliver: Deliver, progress: Progress) -> None:
        self.project = Roots(workspace, Store(cache, warns=True), deliver, progress)
        self.libraries = Roots(Workspace([], Settings(), is_of_libraries=True), Store(cache), deliver, progress)
        self._cache = cache
        self._scopes: dict[tuple[Library, ...], _Scope] = {}  # the most recently used last

    @property
    def stores(self) -> list[Store]:
        """Those that questions are asked of."""
        return [self.project.store, *(scope.store for scope in list(self._scopes.values()))]

    def with_libraries(self, libraries: tuple[Library, ...]) -> Store:
        """Raises `NotReady` until they are listed."""
        self._load(libraries)
        if not self.is_met(Need(self.libraries, Job.LISTING)):
            raise NotReady(Job.LISTING, self.libraries.store.db)
        scope = self._scopes.pop(libraries, None) or _Scope(
            libraries, self.project.store, self.libraries.store, self._cache
        )
        self._scopes[libraries] = scope
        scope.store.db.give_way, scope.store.db.is_contested = self.project.store.db.give_way, True
        return scope.store

    def apply(self, roots: Roots, update: Update) -> None:
        roots.store.apply(update)
        for scope in self._scopes.values():
            scope.apply(roots.store, update)

    def report_drift(self) -> bool:
        """Tells the workspaces of the files that have proved newer than their snapshots. Returns whether any has."""
        paths = {path for store in self.stores for path in store.files.newly_drifted}
        for store in self.stores:
            store.files.newly_drifted.clear()
        for path in paths:
            self.project.workspace.disk_changed(path)
            self.libraries.workspace.disk_changed(path)
        return bool(paths)

    def needs(self, missing: NotReady) -> list[Need]:
        is_of_project = missing.db is self.project.store.db
        return [
            Need(roots, missing.job) for roots in ([self.project] if is_of_project else [self.libraries, self.project])
        ]

    def is_met(self, need: Need) -> bool:
        """A question sees the changes to the project up to when it was asked, and those to the libraries up to now."""
        is_current = need.roots is self.project or need.roots.version >= need.roots.workspace.version
        return is_current and need.job in need.roots.store.db.ready

    def _load(self, libraries: tuple[Library, ...]) -> None:
        """A package that has been fetched or upgraded takes the place of what it was."""
        if libraries not in self._scopes:
            wanted = {(each.name, each.site): each for each in libraries}
            agreeing = [
                old for old in self._scopes if all(wanted.get((each.name, each.site), each) == each for each in old)
            ]
            self._scopes = {old: self._scopes[old] for old in agreeing[1 - SCOPES_KEPT :]}
            loaded = {(each.name, each.site): each for each in self.libraries.workspace.installed}
            self.libraries.workspace.set_installed(tuple(sorted((loaded | wanted).values())))
        self.libraries.workspace.configure([], Settings(patterns=self.project.store.listing.patterns))


class _Scope:
    """A file that both the project and a library have, as while it is open in the editor, is the library's."""

    def __init__(self, libraries: tuple[Library, ...], project: Store, installed: Store, cache: Cache) -> None:
        self.store = Store(cache)
        self._libraries, self._project, self._installed = libraries, project, installed
        self._listings: tuple[Listing, Listing] = Listing(), Listing()  # as they were last joined
        self._listing = self._of_libraries = Listing()
        for origin in (project, installed):
            for update in origin.as_updates():
                self.apply(origin, update)

    def apply(self, origin: Store, update: Update) -> None:
        match update:
            case Snapshot():
                self.store.apply(self._snapshot(update.changed))
            case Found(job, scans):
                self.store.apply(
                    Found(job, {path: scan for path, scan in scans.items() if self._is_from(origin, path)})
                )
            case Finished():
                self.store.apply(Finished(self._project.db.ready & self._installed.db.ready))

    def _is_from(self, origin: Store, path: str) -> bool:
        if path not in self.store.files.snapshot.stamps:
            return path not in origin.files.snapshot.stamps  # it is gone
        return (path in self._of_libraries.files) == (origin is self._installed)

    def _snapshot(self, changed: frozenset[str]) -> Snapshot:
        project, installed = self._project.files.snapshot, self._installed.files.snapshot
        if installed.listing is not self._listings[1]:
            self._of_libraries = installed.listing.only(self._libraries)
        if project.listing is not self._listings[0] or installed.listing is not self._listings[1]:
            self._listings = project.listing, installed.listing
            self._listing = project.listing.joined(self._of_libraries)
        stamps = {**project.stamps, **{path: installed.stamps[path] for path in self._of_libraries.files}}
        unsaved = {path: text for path, text in project.unsaved.items() if path not in self._of_libraries.files}
        unsaved |= {path: text for path, text in installed.unsaved.items() if path in self._of_libraries.files}
        before = self.store.files.snapshot.stamps
        own = frozenset(path for path in changed if path in stamps or path in before)
        return Snapshot(project.version, self._listing, stamps, unsaved, own)
