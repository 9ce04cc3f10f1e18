"""A workspace with its index, and the queue of questions to it."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from ..db.cache import Cache
from ..db.inputs.store import Store
from ..db.jobs.indexer import Progress
from ..db.jobs.indexing import Indexing
from ..db.jobs.updates import Update
from ..db.queue import Priority, Question, Queue
from ..paths import under_root
from ..project import Project
from ..workspace.workspace import Workspace

T = TypeVar("T")


class Engine:
    """It does nothing until it is asked, or told to keep up. `applied` is told of each update once the store has it."""

    def __init__(
        self, workspace: Workspace, cache: Cache, progress: Progress, applied: Callable[[Update], None]
    ) -> None:
        self.workspace, self.project = workspace, Project(Store(cache))
        self.indexing = Indexing(workspace, cache, lambda update: self.queue.deliver(update), progress)
        self.queue = Queue(self.project.store, self.indexing.demand, applied)

    def question(
        self,
        answer: Callable[[Project], object],
        priority: Priority = Priority.ASKED,
        document: str | None = None,
        is_optional: bool = False,
    ) -> Question:
        """One that sees every change which has been reported by now."""
        return Question(partial(answer, self.project), priority, self.workspace.version, document, is_optional)

    def ask(
        self,
        answer: Callable[[Project], T],
        priority: Priority = Priority.ASKED,
        document: str | None = None,
        is_optional: bool = False,
    ) -> Future[T]:
        return self.queue.ask(self.question(answer, priority, document, is_optional))

    def listed_path(self, path: str) -> str:
        """The path that a file is known by, whichever links it was reached through."""
        listing = self.workspace.listing
        return listing.through_link(path) or under_root(path, [*self.workspace.folders, *listing.roots])
