"""The one queue of questions, and the thread that answers them. That thread alone touches the store.

A question is a plain function that may be stopped at any lookup, and is then run again from its start. It is stopped
when it needs a job that is behind, and when a more urgent question comes. What it had worked out is remembered below,
so little is lost.

An edit can undo that work, and a stream of edits could do so for ever. So with each change that a question has had to
let pass, it gets a longer turn before it gives way to the next.

A question may read a file that has changed on disk since the snapshot. What is remembered does not fit that text, so
the outcome is dropped, and the question is asked again of a newer snapshot.
"""

import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any

from ..workspace.snapshot import Snapshot
from .jobs.indexing import Demand
from .jobs.updates import Finished, Update
from .queries import NotReady
from .scopes import Need, Roots, Scopes

log = logging.getLogger(__name__)

_QUICK = 0.05  # seconds that a user does not notice
_LONG = 0.5  # seconds that a user does
_MOST_DRIFTS = 3  # outcomes of one question that are dropped; a file that is written without pause must not hold it up
_BETWEEN_LOOKS = 50  # reads, in which a running question does not look at the clock and the queue again


class Priority(IntEnum):
    ASKED = auto()  # by the user
    SLOW = auto()  # the same, once it has proved not to be quick
    DECORATION = auto()  # the diagnostics and lenses of open files
    BACKGROUND = auto()


class Outdated(Exception):
    """The document that a question was about has changed since it was asked."""


class _GivenWay(Exception):
    """Stops the question at hand."""


@dataclass(eq=False)
class Question:
    """It is answered from a snapshot of at least `version`, and not at all if its `document` changes first.

    One that `is_optional` gets None instead of a long wait, because it would hold up other servers' answers.
    """

    answer: Callable[[], Any]
    priority: Priority
    version: int
    document: str | None = None
    is_optional: bool = False
    needs: tuple[Need, ...] = ()  # what it has had to wait for, the latest first
    setbacks: int = 0  # the changes that were taken in while it waited or worked
    drifts: int = 0  # its attempts that met a file newer than the snapshot
    spent: float = 0.0  # seconds, in the attempts that have ended
    asked_at: float = field(default_factory=time.monotonic)
    future: Future[Any] = field(default_factory=Future[Any])

    @property
    def turn(self) -> float:
        """Seconds of work for it that no further change interrupts."""
        return _QUICK * self.setbacks

    @property
    def rank(self) -> tuple[Priority, float]:
        """Of slow questions, the one that has had the least time goes first, so that a jump passes a long search.

        Long ones go in order, since taking turns would make each of them as slow as all together.
        """
        return self.priority, min(self.spent, _LONG) if self.priority is Priority.SLOW else 0.0

    def settle(self, result: Any = None, error: BaseException | None = None) -> None:
        with contextlib.suppress(InvalidStateError):  # it was cancelled or outdated meanwhile
            if error:
                self.future.set_exception(error)
            else:
                self.future.set_result(result)


class Queue:
    """`applied` is told of each update once the stores have it."""

    def __init__(self, scopes: Scopes, applied: Callable[[Roots, Update], None]) -> None:
        self._scopes, self._project, self._applied = scopes, scopes.project, applied
        self._changed = threading.Condition()
        self._questions: list[Question] = []
        self._updates: deque[tuple[Roots, Update | Exception]] = deque()
        self._running: Question | None = None
        self._running_since = 0.0
        self._updates_go_first = False
        self._reads_until_look = 0  # when `_give_way` next looks for a reason, unless there is news
        self._holds: set[object] = set()
        self._is_stopped = False
        self._project.store.db.give_way = self._give_way
        self._thread = threading.Thread(target=self._run, name="questions", daemon=True)
        self._thread.start()

    def ask(self, question: Question) -> Future[Any]:
        question.future.add_done_callback(lambda _: self._notify())
        with self._changed:
            if self._is_stopped:
                question.future.cancel()
            self._questions.append(question)
            self._notify()
        return question.future

    def deliver(self, roots: Roots, update: Update | Exception) -> None:
        """An exception is a failure of the indexing, and fails the questions that wait for it."""
        with self._changed:
            self._updates.append((roots, update))
            self._notify()

    def outdate(self, document: str) -> None:
        with self._changed:
            for question in self._questions:
                if question.document == document:
                    question.settle(error=Outdated())

    def hold(self, reason: object) -> None:
        """No question is begun until `release` is called with the same reason."""
        with self._changed:
            self._holds.add(reason)

    def release(self, reason: object, version: int) -> None:
        """The questions that have waited are answered from a snapshot of at least this version."""
        with self._changed:
            if reason in self._holds:
                self._holds.remove(reason)
                for question in self._questions:
                    question.version = max(question.version, version)
                self._notify()

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            for question in self._questions:
                question.future.cancel()
            self._notify()
        self._thread.join()

    def _notify(self) -> None:
        with self._changed:
            self._set_contested(True)
            self._reads_until_look = 0
            self._changed.notify()

    def _set_contested(self, is_contested: bool) -> None:
        for store in self._scopes.stores:
            store.db.is_contested = is_contested

    def _run(self) -> None:
        while step := self._next():
            if isinstance(step, Question):
                self._attempt(step)
                continue
            try:
                self._scopes.apply(*step)
                self._applied(*step)
            except Exception:
                log.exception("indexing failed")

    def _next(self) -> Question | tuple[Roots, Update] | None:
        """The user's quick questions come before updates, slow ones alternate with them, and all others come after."""
        with self._changed:
            while not self._is_stopped:
                self._drop_settled()
                self._announce_demand()
                question = min(filter(self._can_run, self._questions), key=lambda each: each.rank, default=None)
                pause = self._pause_before(question)
                if question and not pause and self._goes_before_updates(question):
                    self._running, self._running_since = question, time.monotonic()
                    self._notify()
                    return question
                if not self._updates:
                    self._changed.wait(pause)
                    continue
                roots, update = self._updates.popleft()
                if not isinstance(update, Exception):
                    self._before_applying(update)
                    return roots, update
                for waiting in self._questions:
                    if roots is self._project or any(need.roots is roots for need in waiting.needs):
                        waiting.settle(error=update)
        return None

    def _goes_before_updates(self, question: Question) -> bool:
        if question.priority is Priority.ASKED or not self._updates:
            return True
        return question.priority is Priority.SLOW and not self._updates_go_first

    def _before_applying(self, update: Update) -> None:
        if isinstance(update, Finished):
            self._updates_go_first = False
        elif isinstance(update, Snapshot) and update.changed:
            for question in self._questions:
                if question.priority <= Priority.SLOW and question.version <= self._project.version:
                    question.setbacks += 1

    def _pause_before(self, question: Question | None) -> float | None:
        """An editor asks for all the lenses of a file at once. Work on them would slow down the reading of the rest."""
        if question is None:
            return _QUICK if any(each.is_optional for each in self._questions) else None
        if question.priority is not Priority.DECORATION:
            return 0
        return max(0, self._questions[-1].asked_at + _QUICK - time.monotonic())

    def _attempt(self, question: Question) -> None:
        try:
            self._conclude(question, question.answer())
        except NotReady as missing:
            question.needs = tuple(dict.fromkeys((*self._scopes.needs(missing), *question.needs)))
        except _GivenWay:
            pass
        except Exception as error:
            self._conclude(question, error=error)
        finally:
            self._running = None
            for store in self._scopes.stores:
                store.storage.write_rows()
                store.db.free_unused()
            question.spent += time.monotonic() - self._running_since
            self._updates_go_first |= question.priority is Priority.SLOW

    def _conclude(self, question: Question, result: Any = None, error: Exception | None = None) -> None:
        if self._scopes.report_drift():
            question.drifts += 1
            with self._changed:
                for waiting in self._questions:
                    waiting.version = self._project.workspace.version
            if question.drifts <= _MOST_DRIFTS:
                return
        question.settle(result, error)

    def _can_run(self, question: Question) -> bool:
        is_current = not self._holds and self._project.version >= question.version
        return is_current and all(map(self._scopes.is_met, question.needs))

    def _drop_settled(self) -> None:
        for question in self._questions:
            if question.is_optional and not self._can_run(question):
                is_first_indexing = not self._project.version or any(
                    job not in roots.store.db.ever_ready for roots, job in question.needs
                )
                if is_first_indexing or time.monotonic() > question.asked_at + _LONG:
                    question.settle(None)
        self._questions = [question for question in self._questions if not question.future.done()]

    def _announce_demand(self) -> None:
        by_urgency = sorted(self._questions, key=lambda question: question.rank)
        is_waiting = any(question.priority <= Priority.SLOW for question in by_urgency)
        turn = max((question.turn for question in by_urgency), default=0)
        needs = dict.fromkeys(need for question in by_urgency for need in question.needs)
        version = max((question.version for question in by_urgency), default=0)
        for roots in (self._project, self._scopes.libraries):
            jobs = tuple(need.job for need in needs if need.roots is roots)
            if roots is not self._project:
                version = roots.workspace.version if jobs else 0
            roots.indexing.demand(Demand(version, jobs, is_waiting, turn))

    def _give_way(self) -> None:
        """Called from within the running question, at each lookup for as long as there may be a reason to stop."""
        self._reads_until_look -= 1
        if self._reads_until_look > 0 or (running := self._running) is None:
            return
        now = time.monotonic()
        with self._changed:
            if running.priority is Priority.ASKED and now > self._running_since + _QUICK:
                running.priority = Priority.SLOW
            others = [each for each in self._questions if each is not running and not each.future.done()]
            # Halved, so that two slow questions change places ever less often.
            own_time = (running.spent + now - self._running_since) / 2 if running.priority is Priority.SLOW else 0.0
            urgent = [each for each in others if each.rank < (running.priority, min(own_time, _LONG))]
            is_overtaken = any(map(self._can_run, urgent))
            delays_updates = bool(urgent and self._updates) and now >= self._running_since + running.turn
            if running.future.done() or is_overtaken or delays_updates:
                raise _GivenWay
            self._announce_demand()
            # While another of the user's questions waits, this one may yet prove slow, or come to the end of its turn.
            self._set_contested(any(each.priority <= Priority.SLOW for each in others))
            self._reads_until_look = _BETWEEN_LOOKS
