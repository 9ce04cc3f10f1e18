"""The questions that a front end can ask, and the changes that it can report."""

import logging
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from ...patterns.languages import only_uses_bindings, uses_bindings
from ..bindings.links import Key
from ..checks.coverage import Coverage
from ..checks.run import Checker
from ..db.cache import Cache
from ..db.jobs.indexer import NOTICEABLE
from ..db.jobs.job import STORE_JOBS
from ..db.jobs.updates import Finished, Update
from ..db.queue import Priority, Question, Queue
from ..db.scopes import Roots, Scopes
from ..features import jumps, packages, references, symbol_search, symbols
from ..features.affected import affected
from ..features.callers import callers
from ..features.cursor import Subject
from ..features.dump import Dump, dump
from ..features.editing.completion import Completion
from ..features.editing.signature_help import SignatureHelp
from ..features.hover import Description
from ..features.packages import Package
from ..features.renaming.plan import plan, renameable
from ..features.status import Status, status
from ..features.steps import named_functions
from ..features.trace import Way, trace
from ..packages.environment.installed import Installed
from ..project import Project
from ..stubs import files as stub_files
from ..stubs.files import Stubs
from ..workspace.files.changes import changes_since
from ..workspace.files.left_out import is_left_out
from ..workspace.listing import Library
from ..workspace.settings import Settings, rules_in_force
from ..workspace.snapshot import Snapshot
from ..workspace.workspace import Workspace
from .answers import Affected, Explanation, Hover, Lens, Location, Problem, Renaming, Symbol, TraceStep
from .counting import BindingCount
from .editing import Editing
from .libraries import Asking, Libraries
from .presenter import Presenter
from .recorder import Recorder
from .targets import Position, Target
from .tasks import Check, FindUses, Task

log = logging.getLogger(__name__)

T = TypeVar("T")


class Listener:
    """What a front end may want to show. Its methods are called on the Navigator's threads, and must not block."""

    def progress(self, activity: str, done: int, total: int) -> None:
        """Of a job that is long enough to notice."""

    def indexed(self) -> None:
        """Every change has been taken in."""

    def counted(self, bindings: int, packages: list[str]) -> None:
        """Follows `indexed`. A project with no bindings has the native `packages` that it imports."""

    def idle(self) -> None:
        """The uses have been found too."""

    def bad_settings(self, message: str) -> None:
        log.error("%s", message)


class Navigator:
    """Every question returns at once, with a future that can be cancelled. Any thread may ask.

    A question sees every change that was reported before it. One about a position fails with `Outdated` if that
    document changes before it is answered, and one about a pasted text with `BadTarget` if that fits nothing.
    Columns count in the units of `encoding`: utf-8, utf-16 or utf-32. With `quotes`, each location has the text of
    its line.
    """

    def __init__(self, folders: Iterable[str], settings: Settings | None = None, quotes: bool = False) -> None:
        self.encoding, self.quotes, self.listener = "utf-32", quotes, Listener()
        self._cache = Cache()
        self._keeps_up = False
        self._errors: list[str] = []
        self._announced: int | None = None  # the revision that the listener was last told of
        self._announced_libraries: tuple[Library, ...] = ()
        self._workspace = Workspace(folders, settings or Settings())
        self._scopes = Scopes(self._workspace, self._cache, self._deliver, self._progress)
        self._roots = self._scopes.project, self._scopes.libraries
        self._project = Project(self._scopes.project.store)
        self._libraries = Libraries(self._scopes, self._project, self._presenter)
        self._queue = Queue(self._scopes, self._applied)
        self._recorder = Recorder(partial(self.ask, priority=Priority.BACKGROUND), self._progress, self._rested)
        self._count = BindingCount(self.ask, lambda count, names: self.listener.counted(count, names))

    def prepare(self) -> Future[list[str]]:
        """Begin on what a first jump needs. The future is done once the files are listed."""
        self.ask(lambda project: project.linker.prepare(), Priority.BACKGROUND)
        return self.settings_errors()

    def keep_up(self) -> None:
        """From now on, watch the disk and index ahead of the questions."""
        self._keeps_up = True
        self._scopes.project.indexing.keep_up()

    def close(self) -> None:
        self._queue.stop()
        self._recorder.stop()
        for roots in self._roots:
            roots.indexing.stop()
        self._project.store.storage.write_all()
        self._cache.prune()
        self._cache.close()

    # Changes

    @property
    def folders(self) -> list[str]:
        return self._workspace.folders

    def configure(self, folders: Iterable[str] | None = None, settings: Settings | None = None) -> None:
        folders = self.folders if folders is None else list(folders)
        self._workspace.configure(folders, settings or self._workspace.editor_settings)

    def hold_questions(self) -> Callable[[], None]:
        """While a change is known to be on its way. Returns what ends the hold; the questions then see that change."""
        reason = object()
        self._queue.hold(reason)
        return lambda: self._queue.release(reason, self._workspace.version)

    def set_document(self, path: str, text: str | None) -> None:
        """The editor's text of a file, or None once it is closed."""
        changed = [roots.workspace.set_document(roots.workspace.listed_path(path), text) for roots in self._roots]
        if any(changed):
            self._queue.outdate(self._workspace.listed_path(path))

    def known_path(self, path: str) -> str:
        """The path by which answers name this file, whichever links it was reached through."""
        return self._workspace.listed_path(path)

    def document_saved(self) -> None:
        for roots in self._roots:
            if unwatched := roots.indexing.unwatched:
                roots.workspace.folders_changed(unwatched)

    def disk_changed(self, path: str | None = None) -> None:
        """For a change that no watcher reports: at this path or, with none, anywhere."""
        for roots in self._roots:
            roots.workspace.disk_changed(path)

    # Questions about a name

    def definition(self, target: Target) -> Future[list[Location]]:
        def answer(subject: Subject, show: Presenter) -> list[Location]:
            return show.locations(jumps.definition(show.project, subject))

        return self._about(target, Asking(answer))

    def implementation(self, target: Target, with_bodies: bool = False) -> Future[list[Location]]:
        """With bodies, a native function or a kernel stands for itself."""

        def answer(subject: Subject, show: Presenter) -> list[Location]:
            named = named_functions(show.project, subject) if with_bodies else []
            places = named or jumps.implementation(show.project, subject)
            return list(map(show.with_body if with_bodies else show.location, places))

        return self._about(target, Asking(answer, reads_below="if nothing is found"))

    def references(self, target: Target, with_declarations: bool = False) -> Future[list[Location]]:
        def answer(subject: Subject, show: Presenter) -> list[Location]:
            return show.references(references.references(show.project, subject, with_declarations))

        return self._about(target, Asking(answer, needs_all_imported=True))

    def trace(
        self,
        target: Target,
        depth: int | None = None,
        backend: str = "",
        backward: bool = False,
        with_bodies: bool = False,
    ) -> Future[list[TraceStep]]:
        """Without a `depth`, as much as is readable."""

        def answer(subject: Subject, show: Presenter) -> list[TraceStep]:
            return show.steps(trace(show.project, subject, Way(depth, backend, backward)), with_bodies)

        return self._about(target, Asking(answer, reads_below="always"))

    def callers(self, target: Target, depth: int | None = None) -> Future[list[TraceStep]]:
        def answer(subject: Subject, show: Presenter) -> list[TraceStep]:
            return show.steps(callers(show.project, subject, target if isinstance(target, str) else "", depth))

        return self._about(target, Asking(answer, needs_all_imported=True))

    def explain(self, target: Target) -> Future[Explanation]:
        def answer(subject: Subject, show: Presenter) -> Explanation:
            return show.explanation(subject, target)

        return self._about(target, Asking(answer, attrgetter("is_bound"), reads_below="if nothing is found"))

    def hover(self, position: Position) -> Future[Hover | None]:
        """None also while the index is being built."""

        def answer(subject: Subject, show: Presenter) -> Hover | None:
            return show.hover(subject)

        def is_found(found: Hover | None) -> bool:
            return found is not None and not isinstance(found.about, Package)  # its wheel may say more

        return self._about(position, Asking(answer, is_found, cannot_wait=True), is_optional=True)

    def completions(self, position: Position) -> Future[list[Completion] | None]:
        """These three give None also while the index is being built."""
        return self._while_typing(position, Editing.completions)

    def describe_completion(self, position: Position, name: str) -> Future[Description | None]:
        return self._while_typing(position, lambda editing: editing.description(name), outlasts_edits=True)

    def signature_help(self, position: Position) -> Future[SignatureHelp | None]:
        return self._while_typing(position, Editing.signature_help)

    def name_to_rename(self, target: Target) -> Future[str]:
        """The binding's name in Python. The future fails with `Refused`."""

        def answer(subject: Subject, show: Presenter) -> str:
            return renameable(show.project, subject)[0].name.rpartition(".")[2]

        return self._about(target, Asking(answer))

    def rename(self, target: Target, name: str) -> Future[Renaming]:
        """It changes no file. The future fails with `Refused`."""

        def answer(subject: Subject, show: Presenter) -> Renaming:
            return show.renaming(plan(show.project, subject, name))

        return self._about(target, Asking(answer))

    # Questions about a file

    def lenses(self, path: str) -> Future[list[Lens] | None]:
        """None while the index is being built."""

        def answer(path: str, show: Presenter) -> list[Lens]:
            found = symbols.binding_places(show.project, path)
            return [Lens(show.location(place), keys) for place, keys in found.items()]

        return self._in_file(path, answer, Priority.DECORATION, is_optional=True)

    def python_uses(self, path: str, keys: list[Key]) -> Future[list[Location]]:
        """What a lens in this file shows."""

        def answer(_: str, show: Presenter) -> list[Location]:
            links = [link for key in keys if (link := show.project.linker.with_key(key))]
            found = show.references(references.of_bindings(show.project, links))
            return [location for location in found if uses_bindings(location.path)]

        return self._in_file(path, answer, Priority.DECORATION, outlasts_edits=True)

    def symbols_in(self, path: str) -> Future[list[Symbol]]:
        return self._in_file(path, lambda path, show: show.symbols(symbols.in_document(show.project, path)))

    def problems_in(self, path: str) -> Future[list[Problem]]:
        """By the rules that the settings select, or else the recommended ones. A file that is left out has none."""
        path = self._workspace.listed_path(path)

        def answer(project: Project) -> list[Problem]:
            listing = project.store.listing
            if path not in project.store.files or is_left_out(listing, path):
                return []
            settings = listing.roots.get(listing.root_of(path) or "", Settings())
            rules = rules_in_force(settings, "recommended")
            return self._presenter(project).problems(project.part(Checker).in_open_file(path, rules))

        return self.ask(answer, Priority.DECORATION, path)

    # Questions about the workspace

    def symbols(self, query: str, with_functions: bool = False) -> Future[list[Symbol]]:
        """Bindings. An editor has other servers for the kernels and native functions."""

        def answer(project: Project) -> list[Symbol]:
            return self._presenter(project).symbols(symbol_search.search(project, query, with_functions))

        return self.ask(answer)

    def check(self, rules: Collection[str], earlier: Dump | None = None) -> Future[list[Problem]]:
        def answer(project: Project) -> list[Problem]:
            return self._presenter(project).problems(project.part(Checker).everything(rules, earlier))

        return self._after(Check(rules), answer)

    def coverage(self) -> Future[Coverage]:
        return self.ask(lambda project: project.part(Checker).coverage())

    def dump(self, brief: bool = False) -> Future[Dump]:
        """A `brief` one has no implementations and no uses."""
        return self.ask(partial(dump, brief=True)) if brief else self._after(FindUses(), dump)

    def stubs(self, names: Collection[str] = (), folder: str = "") -> Future[Stubs]:
        """Of the modules that are named, or else of the project's. It writes nothing."""

        def answer(project: Project) -> Stubs:
            found = Stubs([], {}, []) if names else stub_files.of_project(project, folder)
            for name in dict.fromkeys(names):
                files = stub_files.of_module(project, name, folder)
                if files is None and (wider := self._libraries.having((name,))):
                    files = stub_files.of_module(wider, name, folder)
                found.files.extend(files or ())
                found.unknown.extend([] if files else [name])
            return found

        return self.ask(answer)

    def affected(self, since: str = "HEAD") -> Future[Affected]:
        """By what differs from that revision in the first folder. It blocks on git, and raises `NoChanges`."""
        changes = changes_since(self.folders[0], since)
        return self.ask(lambda project: self._presenter(project).affected(affected(project, changes)))

    def status(self) -> Future[Status]:
        return self.ask(status)

    def installed(self, path: str = "") -> Future[Installed | None]:
        """The environment of this file or else of the project, for `fetch`."""
        return self.ask(partial(packages.installed_for, path=self._workspace.listed_path(path) if path else ""))

    def imported_packages(self, installed: Installed) -> Future[list[Package]]:
        """The native ones."""
        return self.ask(lambda project: packages.imported(project, installed))

    def settings(self) -> Future[Settings]:
        """Those in force in the first folder."""
        return self.ask(lambda project: project.store.listing.roots.get(project.store.listing.main_root, Settings()))

    def settings_errors(self) -> Future[list[str]]:
        return self.ask(lambda project: project.store.listing.errors)

    @property
    def cache_file(self) -> Path:
        return self._cache.path

    def ask(
        self, question: Callable[[Project], T], priority: Priority = Priority.ASKED, document: str | None = None
    ) -> Future[T]:
        """Any function of the project. It is for this package and for tests; a front end has the methods above."""
        return self._queue.ask(self._question(question, priority, document))

    def _question(
        self,
        answer: Callable[[Project], object],
        priority: Priority = Priority.ASKED,
        document: str | None = None,
        is_optional: bool = False,
    ) -> Question:
        """One that sees every change which has been reported by now."""
        listed = document and self._workspace.listed_path(document)
        return Question(partial(answer, self._project), priority, self._workspace.version, listed, is_optional)

    def _about(self, target: Target, asking: Asking[T], is_optional: bool = False) -> Future[T]:
        def answer(_: Project) -> T:
            return self._libraries.about(target, asking)

        document = target.path if isinstance(target, Position) else None
        return self._queue.ask(self._question(answer, Priority.ASKED, document, is_optional))

    def _while_typing(self, at: Position, answer: Callable[[Editing], T], outlasts_edits: bool = False) -> Future[T]:
        def question(project: Project) -> T:
            position = at._replace(path=self._workspace.listed_path(at.path))
            return answer(Editing(project, self._libraries, position.path, self._presenter(project).offset(position)))

        document = None if outlasts_edits else at.path
        return self._queue.ask(self._question(question, Priority.ASKED, document, is_optional=True))

    def _in_file(
        self,
        path: str,
        answer: Callable[[str, Presenter], T],
        priority: Priority = Priority.ASKED,
        is_optional: bool = False,
        outlasts_edits: bool = False,
    ) -> Future[T]:
        def question(own: Project) -> T:
            project = (not only_uses_bindings(path) and self._libraries.around(path)) or own
            return answer(project.store.listing.listed_path(path, self.folders), self._presenter(project))

        return self._queue.ask(self._question(question, priority, None if outlasts_edits else path, is_optional))

    def _after(self, task: Task, question: Callable[[Project], T]) -> Future[T]:
        """Asked once the workers have done the files, which the question would do one by one."""
        later = self._question(question)
        self._recorder.then(task, partial(self._queue.ask, later))
        return later.future

    def _presenter(self, project: Project) -> Presenter:
        return Presenter(project, self.encoding, self.quotes)

    def _progress(self, activity: str, done: int, total: int) -> None:
        if total >= NOTICEABLE:
            self.listener.progress(activity, done, total)

    def _deliver(self, roots: Roots, update: Update | Exception) -> None:
        self._queue.deliver(roots, update)

    def _applied(self, roots: Roots, update: Update) -> None:
        if roots is self._scopes.libraries:
            if self._keeps_up:
                roots.indexing.keep_up()
            if _ends_indexing(update) and self._announced_libraries != roots.workspace.installed:
                self._announced_libraries = roots.workspace.installed
                self.listener.indexed()
                self._count.indexed()
                self.listener.idle()
        elif isinstance(update, Snapshot):
            for error in update.listing.errors:
                if error not in self._errors:
                    self.listener.bad_settings(error)
            self._errors = update.listing.errors
        elif _ends_indexing(update) and self._keeps_up:
            self._announce()

    def _announce(self) -> None:
        store = self._project.store
        if self._announced != store.db.revision:
            self._announced = store.db.revision
            self.listener.indexed()
            self._count.indexed()
            self._recorder.schedule()

    def _rested(self) -> None:
        self._cache.prune()
        self.listener.idle()


def _ends_indexing(update: Update) -> bool:
    return isinstance(update, Finished) and update.jobs.issuperset(STORE_JOBS)
