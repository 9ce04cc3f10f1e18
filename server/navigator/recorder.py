"""Doing a task for all files ahead of the questions, in worker processes if there are many."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError, Future
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..db.cache import Cache
from ..db.inputs.store import Store
from ..db.jobs.indexer import NOTICEABLE, Progress
from ..db.jobs.job import STORE_JOBS
from ..db.jobs.updates import Update
from ..db.jobs.workers import Workers
from ..db.stored import News
from ..project import Project
from ..workspace.reading import size_in
from .tasks import FindUses, Task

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


class _Done(NamedTuple):
    """A worker's answer for some files."""

    news: News
    problems: dict[str, str]


class _Replica:
    """Does a task in a worker, with a store of its own."""

    def __init__(self, task: Task, updates: list[Update]) -> None:
        self._task, self._updates = task, updates

    def __call__(self, paths: list[str]) -> _Done:
        problems = {path: _do(self._task, self._project, path) for path in paths}
        return _Done(self._project.store.storage.take_news(), problems)

    @cached_property
    def _project(self) -> Project:
        store = Store(Cache())
        store.storage.is_writing = False
        for update in self._updates:
            store.apply(update)
        return Project(store)


class Recorder:
    """`ask` puts a question in the background. `on_idle` is called whenever nothing is left to do."""

    def __init__(self, ask: Ask, progress: Progress, on_idle: Callable[[], None]) -> None:
        self._ask, self._progress, self._on_idle = ask, progress, on_idle
        self._workers = Workers(_MOST_WORKERS, __name__)
        self._changed = threading.Condition()
        self._is_stopped = self._has_run = False
        self._due_at: float | None = None
        self._waiting: list[tuple[Task, Callable[[], object]]] = []
        self._saved: object = None  # the saved files, as of the last run in the background
        self._unsaved: Collection[str] = ()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def schedule(self) -> None:
        """The store has changed. Once it is quiet, the uses are brought up to date."""
        with self._changed:
            self._due_at = time.monotonic() + (_QUIET if self._has_run else 0)
            self._changed.notify()

    def then(self, task: Task, callback: Callable[[], object]) -> None:
        """Do it at once, and call back. Stopping calls back too."""
        with self._changed:
            if not self._is_stopped:
                self._waiting.append((task, callback))
                self._changed.notify()
                return
        callback()

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()
        self._workers.abort()
        self._thread.join()
        for _, callback in self._waiting:
            callback()

    def _run(self) -> None:
        while self._await_turn():
            with self._changed:
                task, callback = self._waiting.pop(0) if self._waiting else (None, None)
            try:
                if task:
                    self._record(task, self._ask(partial(_plan, task)).result())
                elif plan := self._ask(self._plan_for_background).result():
                    self._record(FindUses(), plan)
                    self._ask(_tidy_up).result()
            except CancelledError:
                pass
            except Exception:
                log.exception("storing the results for all files failed")
            self._workers.stop()
            if callback:
                callback()
            self._on_idle()

    def _await_turn(self) -> bool:
        """Until a task is waited for, or the background's is due and it has been quiet. Returns False to stop."""
        with self._changed:
            self._changed.wait_for(lambda: self._due_at is not None or self._waiting or self._is_stopped)
            latest = time.monotonic() + _LONGEST_DELAY
            while self._due_at is not None and not (self._waiting or self._is_stopped):
                if (pause := min(self._due_at, latest) - time.monotonic()) > 0:
                    self._changed.wait(pause)
                else:
                    self._due_at, self._has_run = None, True
            return not self._is_stopped

    def _plan_for_background(self, project: Project) -> _Plan | None:
        """Typing gives it no work: what that outdates would soon be outdated again."""
        store = project.store
        store.require(*STORE_JOBS)
        saved, unsaved = (store.listing.files, store.listing.layout, store.problems()), store.files.snapshot.unsaved
        has_news = saved != self._saved or not all(path in unsaved for path in self._unsaved)
        plan = _plan(FindUses(), project) if has_news else None
        self._saved, self._unsaved = saved, unsaved.keys()
        return plan

    def _record(self, task: Task, plan: _Plan) -> None:
        if sum(plan.sizes.values()) < _WORTH_WORKERS:
            for path in plan.sizes:
                if error := self._ask(partial(_do_here, task, path)).exception():
                    log.error("%s: %s failed", path, task.activity, exc_info=error)
            return
        replica, count = _Replica(task, self._ask(_whole_store).result()), 0
        with contextlib.closing(self._workers.run(replica, [[each] for each in _batches(plan.sizes)])) as batches:
            for paths, done in (pair for batch in batches for pair in batch):
                if done and not self._ask(partial(_take_in, done, plan)).result():
                    self._saved = None
                    return
                count += len(paths)
                self._progress(task.activity, count, len(plan.sizes))


def _plan(task: Task, project: Project) -> _Plan:
    """It leaves out the unsaved files."""
    project.store.require(*STORE_JOBS)
    snapshot = project.store.files.snapshot
    sizes = {path: size_in(snapshot.stamps[path]) for path in task.missing(project) if path not in snapshot.unsaved}
    return _Plan(sizes, project.store.db.revision)


def _whole_store(project: Project) -> list[Update]:
    project.store.require(*STORE_JOBS)
    project.store.storage.write_all()
    return project.store.as_updates()


def _do(task: Task, project: Project, path: str) -> str:
    """Returns what was left out of the file. One beyond the interpreter's limits fails only when it is asked for."""
    with contextlib.suppress(RecursionError, MemoryError):
        task.run(project, path)
    problem = project.sources.summary(path).problem
    project.sources.release(path)
    project.store.db.free_unused()
    return problem


def _do_here(task: Task, path: str, project: Project) -> None:
    if path in project.store.files:
        _report(project, {path: _do(task, project, path)})


def _take_in(done: _Done, plan: _Plan, project: Project) -> bool:
    """Returns whether to go on. After a switch of branches, the workers' store is of little use."""
    project.store.storage.take_in(done.news)
    _report(project, done.problems)
    return len(project.store.db.changed_since(plan.revision)) < NOTICEABLE


def _report(project: Project, problems: dict[str, str]) -> None:
    for path, problem in problems.items():
        if problem and problem != project.store.problem(path):
            log.warning("%s: %s", path, problem)


def _tidy_up(project: Project) -> None:
    """To verify the new rows spares the next search that work."""
    FindUses().missing(project)
    project.store.storage.write_all()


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
