"""The thread that indexes, and the waiting of requests for it."""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from ..index.store import NotReady
from ..navigator import Navigator
from ..project import Project
from ..workspace.scan import Job
from ..workspace.workspace import Workspace

log = logging.getLogger(__name__)

T = TypeVar("T")

_PAUSE = 0.2  # seconds that changes are left to gather, unless a request is waiting
_PATIENCE = 0.5  # seconds that a hover or a lens waits for the index to take in an edit


class Background:
    """Everything but `_run` and what it calls happens on the event loop's thread."""

    def __init__(self, workspace: Workspace, on_job_done: Callable[[Job | None], None]) -> None:
        self.workspace = workspace
        self.navigator = Navigator(workspace)
        self._on_job_done = on_job_done
        self._loop = asyncio.get_running_loop()
        self._advanced = asyncio.Event()
        self._changed, self._urgent = threading.Event(), threading.Event()
        self._waiting: Counter[Job | None] = Counter()
        self._wanted: tuple[Job | None, ...] = ()
        self._failure: Exception | None = None
        self._watcher = None
        workspace.on_change = self._changed.set
        self._changed.set()
        self._urgent.set()
        threading.Thread(target=self._run, name="indexer", daemon=True).start()

    async def ask(self, question: Callable[[Project], T]) -> T:
        while True:
            try:
                return self.navigator.attempt(question)
            except NotReady as missing:
                await self._wait_for(missing.job)

    async def ask_if_ready(self, question: Callable[[Project], T]) -> T | None:
        """For the answers that the user did not ask for, and that must not hold up other servers' answers."""
        try:
            async with asyncio.timeout(_PATIENCE):
                while True:
                    try:
                        return self.navigator.attempt(question)
                    except NotReady as missing:
                        if not self.workspace.has_reached(missing.job):
                            return None
                        await self._wait_for(missing.job)
        except TimeoutError:
            return None

    def saved(self) -> None:
        if self._watcher and self._watcher.is_blind():
            self.workspace.disk_changed()

    async def _wait_for(self, job: Job | None) -> None:
        self._waiting[job] += 1
        self._wanted = tuple(+self._waiting)
        self._urgent.set()
        self._changed.set()
        try:
            await self._advanced.wait()
        finally:
            self._waiting[job] -= 1
            self._wanted = tuple(+self._waiting)
        if self._failure:
            raise self._failure

    def _advance(self, job: Job | None, failure: Exception | None = None) -> None:
        self.workspace.catch_up()
        self._failure = failure
        self._advanced.set()
        self._advanced = asyncio.Event()
        if not failure:
            self._on_job_done(job)

    async def _hand_over(self, job: Job | None) -> None:
        """Returns once the waiting requests have had their turn, which the next job would slow down."""
        self._advance(job)
        await asyncio.sleep(0.001)

    def _run(self) -> None:
        while self._changed.wait():
            self._urgent.wait(_PAUSE)
            self._urgent.clear()
            self._changed.clear()
            try:
                self._work()
            except Exception as error:
                log.exception("indexing failed")
                self._loop.call_soon_threadsafe(self._advance, None, error)
            self.workspace.rest()

    def _work(self) -> None:
        workspace = self.workspace
        while jobs := workspace.jobs_left(self._wanted):
            job = jobs[0]
            if job is Job.SUMMARIES or (job is Job.PYTHON and not self._wanted):
                self._watch()
            if workspace.work(job, lambda: bool(self._wanted) and workspace.jobs_left(self._wanted)[:1] != [job]):  # noqa: B023
                asyncio.run_coroutine_threadsafe(self._hand_over(job), self._loop).result()

    def _watch(self) -> None:
        if self._watcher is None:
            from ..workspace.watcher import Watcher  # not before the first answer: the import takes a while

            self._watcher = Watcher(self.workspace)
        self._watcher.follow_roots()
