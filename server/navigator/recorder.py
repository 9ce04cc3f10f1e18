"""The last job: resolving every Python file once, at low priority, so that questions about uses become lookups."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..db.cache import Caches
from ..db.inputs.store import Store
from ..db.jobs.indexer import NOTICEABLE, Progress
from ..db.jobs.indexing import STORE_JOBS
from ..db.jobs.jobs import Job
from ..db.jobs.updates import Update
from ..db.jobs.workers import Workers
from ..project import Project
from ..python.uses.records import FileUses
from ..workspace.reading import size_in

log = logging.getLogger(__name__)

_MOST_WORKERS = 4  # each holds a whole store, and takes about 250 MB on PyTorch
_WORTH_WORKERS = 1_000_000  # bytes of Python, which take about as long to resolve as a worker takes to start
_BATCH = 400_000  # bytes
_QUIET = 2.0  # seconds without a change before the files that it outdated are resolved again
_LONGEST_DELAY = 60.0  # seconds that changes can put that off

Ask = Callable[[Callable[[Project], Any]], Future[Any]]


class _Plan(NamedTuple):
    """The files to resolve, with their sizes, as of a revision of the store."""

    sizes: dict[str, int]
    revision: int


class _Replica:
    """Resolves files in a worker, from a store of its own."""

    def __init__(self, updates: list[Update]) -> None:
        self._updates = updates

    def __call__(self, path: str) -> FileUses | None:
        return _resolved(self._project, path)

    @cached_property
    def _project(self) -> Project:
        logging.disable()  # the server has reported each file's problems already
        store = Store(Caches())
        for update in self._updates:
            store.apply(update)
        return Project(store)


class Recorder:
    """`ask` puts a question in the background. `on_idle` is called whenever nothing is left to do."""

    def __init__(self, ask: Ask, progress: Progress, on_idle: Callable[[], None]) -> None:
        self._ask, self._progress, self._on_idle = ask, progress, on_idle
        self._workers = Workers(_MOST_WORKERS, __name__)
        self._changed = threading.Condition()
        self._is_due = self._is_stopped = self._has_run = False
        self._waiting: list[Callable[[], object]] = []
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def schedule(self) -> None:
        """The store has changed."""
        with self._changed:
            self._is_due = True
            self._changed.notify()

    def then(self, callback: Callable[[], object]) -> None:
        """Record what is missing at once, and call back. Stopping calls back too."""
        with self._changed:
            if not self._is_stopped:
                self._waiting.append(callback)
                self._changed.notify()
                return
        callback()

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()
        self._workers.abort()
        self._thread.join()
        for callback in self._waiting:
            callback()

    def _run(self) -> None:
        while (callbacks := self._await_turn()) is not None:
            try:
                self._record()
            except CancelledError:
                pass
            except Exception:
                log.exception("finding uses failed")
            self._workers.stop()
            self._has_run = True
            for callback in (*callbacks, self._on_idle):
                callback()

    def _await_turn(self) -> list[Callable[[], object]] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_due or self._waiting or self._is_stopped)
            latest = time.monotonic() + _LONGEST_DELAY
            while (
                self._is_due and self._has_run and time.monotonic() < latest and not (self._waiting or self._is_stopped)
            ):
                self._is_due = False
                self._changed.wait(_QUIET)
            if self._is_stopped:
                return None
            callbacks, self._waiting, self._is_due = self._waiting, [], False
            return callbacks

    def _record(self) -> None:
        plan: _Plan = self._ask(_plan).result()
        if sum(plan.sizes.values()) < _WORTH_WORKERS:
            for path in plan.sizes:
                if error := self._ask(partial(_resolve_here, path)).exception():
                    log.error("%s: finding its uses failed", path, exc_info=error)
        else:
            self._record_in_workers(plan)
        self._ask(_tidy_up).result()

    def _record_in_workers(self, plan: _Plan) -> None:
        replica, done = _Replica(self._ask(_whole_store).result()), 0
        with contextlib.closing(self._workers.run(replica, _batches(plan.sizes))) as batches:
            for batch in batches:
                found = [(path, uses) for path, uses in batch if uses]
                if not self._ask(partial(_keep, found, plan)).result():
                    return
                done += len(batch)
                self._progress(Job.USES, done, len(plan.sizes))


def _plan(project: Project) -> _Plan:
    sizes = {path: size_in(project.store.stamps[path]) for path in project.uses.missing()}
    return _Plan(sizes, project.store.tracker.revision)


def _whole_store(project: Project) -> list[Update]:
    project.store.require(*STORE_JOBS)
    return project.store.as_updates()


def _resolved(project: Project, path: str) -> FileUses | None:
    """A file that is beyond the interpreter's limits gets no entry, and fails only the questions that need it."""
    try:
        return project.uses.resolve(path)
    except (RecursionError, MemoryError):
        return None


def _resolve_here(path: str, project: Project) -> None:
    if path in project.store.stamps and (found := _resolved(project, path)):
        project.uses.keep([(path, found)])


def _keep(found: list[tuple[str, FileUses]], plan: _Plan, project: Project) -> bool:
    """Returns whether to go on. After a switch of branches, the workers' store is of little use."""
    project.uses.keep(found)
    return len(project.store.tracker.changed_since(plan.revision)) < NOTICEABLE


def _tidy_up(project: Project) -> None:
    project.uses.check_entries()
    project.uses.prune()


def _batches(sizes: dict[str, int]) -> list[list[str]]:
    """Neighbours stay together, since they import the same things. The largest come first, to end at the same time."""

    def runs() -> Iterator[list[str]]:
        batch, room = list[str](), _BATCH
        for path, size in sizes.items():
            batch.append(path)
            if (room := room - size) < 0:
                yield batch
                batch, room = [], _BATCH
        yield batch

    return sorted(runs(), key=lambda batch: -sum(sizes[path] for path in batch) // _BATCH)
