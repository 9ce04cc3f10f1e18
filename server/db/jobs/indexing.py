"""The thread that takes snapshots and runs the jobs: first what a question waits for, and then the rest."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ...workspace.workspace import Workspace
from ..cache import Cache
from .indexer import Indexer, Progress
from .job import STORE_JOBS, Job
from .updates import Finished, Update

if TYPE_CHECKING:
    from ...workspace.watching.watcher import Watcher

log = logging.getLogger(__name__)

_QUIET = 0.3  # seconds without a change before work that nobody waits for begins: longer than between two keys
_LONGEST_DELAY = 5.0  # seconds that changes can put such work off


class Demand(NamedTuple):
    """What the waiting questions need: a snapshot of at least this version, and these jobs, the most urgent first.

    While the user `is_waiting` for an answer, no other work is begun, since it would share the interpreter. For
    `turn` seconds after a snapshot, the jobs go before the next one.
    """

    version: int = 0
    jobs: tuple[Job, ...] = ()
    is_waiting: bool = False
    turn: float = 0.0


class Indexing:
    """`deliver` gets each update, or the reason for a failure. Until `keep_up`, only what is demanded is done."""

    def __init__(
        self, workspace: Workspace, cache: Cache, deliver: Callable[[Update | Exception], None], progress: Progress
    ) -> None:
        self._workspace, self._deliver = workspace, deliver
        self._indexer = Indexer(cache, progress)
        self._watcher: Watcher | None = None
        self._demand = Demand()
        self._finished: frozenset[Job] = frozenset()
        self._keeps_up = self._is_stopped = False
        self._changed_at = self._put_off_since = self._listed_at = time.monotonic()
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="indexing", daemon=True)
        self._thread.start()
        workspace.on_change = self._changed

    @property
    def unwatched(self) -> frozenset[str]:
        """The folders in which changes go unnoticed, because the system had no watch for them."""
        return self._watcher.unwatched if self._watcher else frozenset()

    def keep_up(self) -> None:
        """From now on, watch the disk and run every job whenever something changes."""
        if not self._keeps_up:
            self._keeps_up = True
            self._changed()

    def demand(self, demand: Demand) -> None:
        if demand != self._demand:
            self._demand = demand
            self._wake.set()

    def stop(self) -> None:
        self._is_stopped = True
        self._indexer.workers.abort()
        self._wake.set()
        self._thread.join()
        if self._watcher:
            self._watcher.stop()

    def _changed(self) -> None:
        now = time.monotonic()
        if now > self._changed_at + _QUIET:
            self._put_off_since = now
        self._changed_at = now
        self._wake.set()

    def _run(self) -> None:
        while not self._is_stopped:
            self._wake.clear()
            try:
                pauses = [self._step(), self._keep_watch()]
            except Exception as error:
                log.exception("indexing failed")
                self._deliver(error)
                pauses = []
            if not self._is_stopped:
                self._wake.wait(min((pause for pause in pauses if pause is not None), default=None))
        self._indexer.workers.stop()

    def _step(self) -> float | None:
        """Does one job, if any is due. Returns the seconds until the next may be, or None if only news can make one."""
        if job := self._demanded():
            self._work(job)
            return 0
        if not self._keeps_up or self._demand.is_waiting:
            return None
        if (delay := min(self._changed_at + _QUIET, self._put_off_since + _LONGEST_DELAY) - time.monotonic()) > 0:
            return delay
        if self._workspace.latest.version < self._workspace.version:
            self._work(Job.LISTING)
        self._keep_watch()
        for job in STORE_JOBS:
            if job not in self._finished and not self._demanded():
                self._work(job)
        if self._demanded() or not self._finished.issuperset(STORE_JOBS):
            return 0
        self._put_off_since = time.monotonic()
        self._indexer.workers.stop()
        return None

    def _demanded(self) -> Job | None:
        demand = self._demand
        job = next((job for job in demand.jobs if job in STORE_JOBS and job not in self._finished), None)
        is_turn_of_job = job is not None and time.monotonic() < self._listed_at + demand.turn
        return Job.LISTING if self._workspace.latest.version < demand.version and not is_turn_of_job else job

    def _work(self, job: Job) -> None:
        """Until the job is done, or another one is demanded."""
        if job is Job.LISTING:
            snapshot = self._workspace.take_snapshot()
            self._indexer.follow(snapshot)
            self._deliver(snapshot)
            self._listed_at = time.monotonic()
        else:
            with contextlib.closing(self._indexer.run(job)) as steps:
                for found in steps:
                    if found.scans:
                        self._deliver(found)
                    if self._is_stopped or self._demanded() not in (None, job):
                        break
        self._finished = frozenset(filter(self._indexer.is_done, STORE_JOBS))
        if not self._is_stopped:
            self._deliver(Finished(self._finished))

    def _keep_watch(self) -> float | None:
        """Starts the watcher, polls, and has files tried again. Returns the seconds until the next poll, if any."""
        if self._watcher is None:
            is_before_first_answer = self._demand.is_waiting and Job.BINDINGS not in self._finished
            if not self._keeps_up or is_before_first_answer:
                return None
            from ...workspace.watching.watcher import Watcher  # the import takes a while

            self._watcher = Watcher(self._workspace)
        if due := self._indexer.retries.take_due():
            self._workspace.read_again(due)
        self._watcher.follow()
        return self._watcher.poll()
