"""The number of bindings, or else the native packages that the project imports, kept current for a listener."""

from collections.abc import Callable
from concurrent.futures import Future

from ..db.queue import Priority
from ..features import packages
from ..features.census import Census
from ..project import Project

_Ask = Callable[[Callable[[Project], None], Priority], Future[None]]
_MOST_PUT_OFF = 3


class BindingCount:
    """`ask` puts a question in the queue, and `tell` gets the number and the packages' names."""

    def __init__(self, ask: _Ask, tell: Callable[[int, list[str]], None]) -> None:
        self._ask, self._tell = ask, tell
        self._asked: Future[None] | None = None
        self._in_libraries = 0
        self._counted: object = None  # what that was counted for
        self._put_off = 0  # by so many changes in a row

    def indexed(self) -> None:
        """A stream of changes would starve the background, so it soon takes turns with them as a search does."""
        if self._asked and not self._asked.done():
            self._put_off += 1
            if self._put_off > _MOST_PUT_OFF:
                return
            self._asked.cancel()
        else:
            self._put_off = 0
        priority = Priority.SLOW if self._put_off == _MOST_PUT_OFF else Priority.BACKGROUND
        self._asked = self._ask(self._count, priority)

    def _count(self, project: Project) -> None:
        """Which functions of shared libraries are called rests on all Python. A key counts only if it names another."""
        census, store = project.part(Census), project.store
        state = store.listing.files, store.python_index.library_calls()
        if state != self._counted:
            self._in_libraries, self._counted = census.count_called_in_libraries(), state
        count = census.count_registered() + self._in_libraries
        installed = None if count else packages.installed_for(project)
        self._tell(count, [each.name for each in packages.imported(project, installed)] if installed else [])
