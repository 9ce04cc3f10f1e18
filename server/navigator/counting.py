"""The number of bindings, kept current for a listener."""

from collections.abc import Callable
from concurrent.futures import Future

from ..db.queue import Priority
from ..db.tracking import Source
from ..features.census import all_bindings
from ..project import Project

_Ask = Callable[[Callable[[Project], None], Priority], Future[None]]
_MOST_PUT_OFF = 3


class BindingCount:
    """`ask` puts a question in the queue, and `tell` gets the number.

    Counting reads all Python, to see which functions of shared libraries it calls. That is too much for each key, so
    an edit that changes no fact is counted only once the work has come to rest.
    """

    def __init__(self, ask: _Ask, tell: Callable[[int], None]) -> None:
        self._ask, self._tell = ask, tell
        self._count, self._counted_at = 0, -1
        self._asked: Future[None] | None = None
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
        self._asked = self._ask(self._after_change, priority)

    def rested(self) -> None:
        self._ask(self._at_rest, Priority.BACKGROUND)

    def _after_change(self, project: Project) -> None:
        if project.store.tracker.changed_at(Source.FACTS) > self._counted_at:
            self._recount(project)
        self._tell(self._count)

    def _at_rest(self, project: Project) -> None:
        if project.store.tracker.revision > self._counted_at:
            before = self._count
            self._recount(project)
            if self._count != before:
                self._tell(self._count)

    def _recount(self, project: Project) -> None:
        self._count, self._counted_at = len(all_bindings(project, project.uses)), project.store.tracker.revision
