"""The questions that a front end can ask, and the changes that it can report."""

import logging
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TypeVar

from ...patterns.languages import uses_bindings
from ..checks.run import Checker
from ..features import jumps, references, symbol_search, symbols
from ..features.cursor import Subject
from ..features.dump import Dump, dump
from ..features.explain import explain
from ..features.status import Status, status
from ..features.trace import trace
from ..linker.links import Key
from ..paths import under_root
from ..project import Project
from ..store.store import Store
from ..workspace.cache import Caches
from ..workspace.indexer import NOTICEABLE
from ..workspace.indexing import STORE_JOBS, Indexing
from ..workspace.jobs import Job
from ..workspace.settings import Settings
from ..workspace.updates import Finished, Snapshot, Update
from ..workspace.workspace import Workspace
from .answers import Explanation, Hover, Lens, Location, Problem, Symbol, TraceStep
from .presenter import Presenter
from .queue import Priority, Question, Queue
from .recorder import Recorder
from .targets import Position, Target

log = logging.getLogger(__name__)

T = TypeVar("T")


class Listener:
    """What a front end may want to show. Its methods are called on the Navigator's threads, and must not block."""

    def progress(self, activity: str, done: int, total: int) -> None:
        """Of a job that is long enough to notice."""

    def indexed(self, bindings: int) -> None:
        """Every change has been taken in."""

    def idle(self) -> None:
        """The uses have been found too."""

    def bad_settings(self, message: str) -> None:
        log.error("%s", message)


class Navigator:
    """Every question returns at once, with a future that can be cancelled. Any thread may ask.

    A question sees every change that was reported before it. One about a position fails with `Outdated` if that
    document changes before it is answered. Columns count in the units of `encoding`: utf-8, utf-16 or utf-32. With
    `quotes`, each location has the text of its line.
    """

    def __init__(self, folders: Iterable[str], settings: Settings | None = None, quotes: bool = False) -> None:
        self.encoding, self.quotes, self.listener = "utf-32", quotes, Listener()
        self._workspace = Workspace(folders, settings or Settings())
        self._caches = Caches()
        self._store = Store(self._caches)
        self._project = Project(self._store)
        self._checker = Checker(self._project)
        self._keeps_up = False
        self._errors: list[str] = []
        self._announced: int | None = None  # the revision that the listener was last told of
        self._indexing = Indexing(
            self._workspace, self._caches, lambda update: self._queue.deliver(update), self._progress
        )
        self._queue = Queue(self._store, self._indexing.demand, self._applied)
        self._recorder = Recorder(partial(self.ask, priority=Priority.BACKGROUND), self._progress, self._rested)

    def prepare(self) -> Future[list[str]]:
        """Begin on what a first jump needs. The future is done once the files are listed."""
        if not all(self._caches[folder].path.exists() for folder in self._workspace.folders):
            self._indexing.start_workers()
        self.ask(lambda project: project.linker.prepare(), Priority.BACKGROUND)
        return self.settings_errors()

    def keep_up(self) -> None:
        """From now on, watch the disk and index ahead of the questions."""
        self._keeps_up = True
        self._indexing.keep_up()

    def close(self) -> None:
        self._queue.stop()
        self._recorder.stop()
        self._indexing.stop()
        for cache in list(self._caches.values()):
            cache.prune()
            cache.close()

    # Changes

    @property
    def folders(self) -> list[str]:
        return self._workspace.folders

    def configure(self, folders: Iterable[str] | None = None, settings: Settings | None = None) -> None:
        workspace = self._workspace
        workspace.configure(workspace.folders if folders is None else folders, settings or workspace.editor_settings)

    def hold_questions(self) -> Callable[[], None]:
        """While a change is known to be on its way. Returns what ends the hold; the questions then see that change."""
        reason = object()
        self._queue.hold(reason)
        return lambda: self._queue.release(reason, self._workspace.version)

    def set_document(self, path: str, text: str | None) -> None:
        """The editor's text of a file, or None once it is closed."""
        path = self._listed_path(path)
        if self._workspace.set_document(path, text):
            self._queue.outdate(path)

    def document_saved(self) -> None:
        if unwatched := self._indexing.unwatched:
            self._workspace.folders_changed(unwatched)

    def disk_changed(self, path: str | None = None) -> None:
        """For a change that no watcher reports: at this path or, with none, anywhere."""
        self._workspace.disk_changed(path)

    # Questions about a name

    def definition(self, target: Target) -> Future[list[Location]]:
        return self._about(target, lambda subject, show: show.locations(jumps.definition(self._project, subject)))

    def implementation(self, target: Target) -> Future[list[Location]]:
        return self._about(target, lambda subject, show: show.locations(jumps.implementation(self._project, subject)))

    def references(self, target: Target, with_declarations: bool = False) -> Future[list[Location]]:
        def answer(subject: Subject, show: Presenter) -> list[Location]:
            return show.references(references.references(self._project, subject, with_declarations))

        return self._about(target, answer)

    def trace(self, target: Target) -> Future[list[TraceStep]]:
        return self._about(target, lambda subject, show: show.trace(trace(self._project, subject)))

    def explain(self, target: Target) -> Future[Explanation]:
        def answer(subject: Subject, _: Presenter) -> Explanation:
            typed = target if isinstance(target, str) else ""
            return Explanation(explain(self._project, subject, typed), bool(subject.links))

        return self._about(target, answer)

    def hover(self, position: Position) -> Future[Hover | None]:
        """None also while the index is being built."""
        return self._about(position, lambda subject, show: show.hover(subject), is_optional=True)

    # Questions about a file

    def lenses(self, path: str) -> Future[list[Lens] | None]:
        """None while the index is being built."""
        path = self._listed_path(path)

        def answer(project: Project) -> list[Lens]:
            found = symbols.binding_places(project, path)
            return [Lens(self._presenter().location(place), keys) for place, keys in found.items()]

        return self.ask(answer, Priority.DECORATION, path, is_optional=True)

    def python_uses(self, keys: list[Key]) -> Future[list[Location]]:
        """What a lens shows."""

        def answer(project: Project) -> list[Location]:
            links = [link for key in keys if (link := project.linker.with_key(key))]
            found = self._presenter().references(references.of_bindings(project, links))
            return [location for location in found if uses_bindings(location.path)]

        return self.ask(answer, Priority.DECORATION)

    def symbols_in(self, path: str) -> Future[list[Symbol]]:
        path = self._listed_path(path)
        return self.ask(lambda project: self._presenter().symbols(symbols.in_document(project, path)), document=path)

    def problems_in(self, path: str) -> Future[list[Problem]]:
        """By the default rules. A file that is not listed has none."""
        path = self._listed_path(path)

        def answer(project: Project) -> list[Problem]:
            is_listed = path in project.store.listing.files
            return self._presenter().problems(self._checker.in_file(path)) if is_listed else []

        return self.ask(answer, Priority.DECORATION, path)

    # Questions about the workspace

    def symbols(self, query: str) -> Future[list[Symbol]]:
        return self.ask(lambda project: self._presenter().symbols(symbol_search.search(project, query)))

    def check(self, rules: Collection[str], earlier: Dump | None = None) -> Future[list[Problem]]:
        def answer(project: Project) -> list[Problem]:
            project.store.require(*STORE_JOBS)
            return self._presenter().problems(self._checker.everything(rules, earlier))

        return self._with_all_uses(answer) if "unused-binding" in rules else self.ask(answer)

    def dump(self, brief: bool = False) -> Future[Dump]:
        """A `brief` one has no implementations and no uses."""
        return self.ask(partial(dump, brief=True)) if brief else self._with_all_uses(dump)

    def status(self) -> Future[Status]:
        return self.ask(status)

    def settings_errors(self) -> Future[list[str]]:
        return self.ask(lambda project: project.store.listing.errors)

    def cache_files(self) -> list[Path]:
        return [self._caches[root].path for root in self._workspace.listing.roots]

    def ask(
        self,
        question: Callable[[Project], T],
        priority: Priority = Priority.ASKED,
        document: str | None = None,
        is_optional: bool = False,
    ) -> Future[T]:
        """Any function of the project. It is for this package and for tests; a front end has the methods above."""
        return self._queue.ask(self._question(question, priority, document, is_optional))

    def _question(
        self, question: Callable[[Project], object], priority: Priority, document: str | None, is_optional: bool
    ) -> Question:
        def answer() -> object:
            self._project.refresh()
            return question(self._project)

        return Question(answer, priority, self._workspace.version, document, is_optional)

    def _about(self, target: Target, answer: Callable[[Subject, Presenter], T], is_optional: bool = False) -> Future[T]:
        def question(_: Project) -> T:
            presenter = self._presenter()
            # Only the listing knows the libraries, one of which the path may lead into through a link.
            listed = target._replace(path=self._listed_path(target.path)) if isinstance(target, Position) else target
            return answer(presenter.subject(listed), presenter)

        document = self._listed_path(target.path) if isinstance(target, Position) else None
        return self.ask(question, document=document, is_optional=is_optional)

    def _with_all_uses(self, question: Callable[[Project], T]) -> Future[T]:
        """Asked once the workers have resolved the files, which the question would do one by one."""
        later = self._question(question, Priority.ASKED, None, False)
        self._recorder.then(partial(self._queue.ask, later))
        return later.future

    def _presenter(self) -> Presenter:
        return Presenter(self._project, self.encoding, self.quotes)

    def _listed_path(self, path: str) -> str:
        listing = self._workspace.listing
        return listing.through_link(path) or under_root(path, [*self._workspace.folders, *listing.roots])

    def _progress(self, job: Job, done: int, total: int) -> None:
        if total >= NOTICEABLE:
            self.listener.progress(job.value, done, total)

    def _applied(self, update: Update) -> None:
        if isinstance(update, Snapshot):
            for error in update.listing.errors:
                if error not in self._errors:
                    self.listener.bad_settings(error)
            self._errors = update.listing.errors
        elif isinstance(update, Finished) and update.jobs.issuperset(STORE_JOBS) and self._keeps_up:
            self._announce()

    def _announce(self) -> None:
        if self._announced != self._store.tracker.revision:
            self._announced = self._store.tracker.revision
            self.listener.indexed(self._store.facts.binding_count)
            self._recorder.schedule()

    def _rested(self) -> None:
        for cache in list(self._caches.values()):
            cache.prune()
        self.listener.idle()
