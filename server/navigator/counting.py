"""The number of bindings, kept current for a listener."""

from collections.abc import Callable
from concurrent.futures import Future

from ..db.queue import Priority
from ..features.census import Census
from ..project import Project

_Ask = Callable[[Callable[[Project], None], Priority], Future[None]]
_MOST_PUT_OFF = 3


class BindingCount:
    """`ask` puts a question in the queue, and `tell` gets the number."""

    def __init__(self, ask: _Ask, tell: Callable[[int], None]) -> None:
        self._ask, self._tell = ask, tell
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
        self._asked = self._ask(lambda project: self._tell(project.part(Census).count()), priority)
