"""The one door through which the editor and the command line ask their questions."""

import sys
from collections.abc import Callable
from typing import TypeVar

from .index.store import NotReady
from .project import Project
from .workspace.workspace import Workspace

T = TypeVar("T")

# Inference nests some hundreds of calls deep before its own bounds stop it.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))


class Navigator:
    """A question is a function of the project, as a rule one from `features`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._project: Project | None = None

    def attempt(self, question: Callable[[Project], T]) -> T:
        """Raises `NotReady` if the answer needs a job that another thread has yet to finish."""
        self.workspace.catch_up()
        index = self.workspace.index
        index.require(None)
        if self._project is None or self._project.version != index.version:
            self._project = Project(self.workspace, self._project)
        return question(self._project)

    def ask(self, question: Callable[[Project], T]) -> T:
        """Does on this thread whatever jobs the answer needs."""
        while True:
            try:
                return self.attempt(question)
            except NotReady as missing:
                self.workspace.work(missing.job)
