"""The bounds on inference. Its steps are queries too, whose results hold only as far as those bounds allow."""

import threading
from collections.abc import Callable, Hashable

from ...db.queries import OUTDATED, Database, Result
from ...limits import INFERENCE_STEPS
from .values import UNKNOWN, Values

DEPTH = 70  # an alias through a package's imports takes about 15 steps, and each `x = x.f()` before it 3 more
LEAPS = 3

# Each step is about ten calls of Python's, and a thread's own stack may be too small for those.
threading.stack_size(32 * 2**20)


class _Step(Result[Values]):
    """`height` is how many steps deep it went, itself included."""

    __slots__ = ("guessed", "height")

    height: int
    guessed: bool


class Inference:
    """Runs the steps of an evaluation, at most `DEPTH` inside one another.

    A *leap* leaves the code at hand: into a function's returns, to a field's assignments, to a parameter's callers.
    At most `LEAPS` of them nest. A cycle just runs into one of the bounds. A result is reused only where computing it
    afresh would give the same, so no answer depends on what was asked or edited before.

    `guessed` is set by a guess, and by every step that rests on one. Clear it before an evaluation to learn of that.
    """

    def __init__(self, db: Database) -> None:
        self.guessed: bool = False
        self._db = db
        self._depth = 0
        self._deepest = 0
        self._leaps = LEAPS
        self._whole: dict[Hashable, _Step] = {}
        self._older: dict[Hashable, _Step] = {}  # those of them that are used again are kept on
        self._cut: dict[Hashable, _Step] = {}  # these ran into the bound, and hold only at the same depth

    def step(
        self, key: Hashable, compute: Callable[[], Values], leap: bool = False, past_bound: Values = UNKNOWN
    ) -> Values:
        depth, db = self._depth, self._db
        if leap and not self._leaps:
            return past_bound
        key = key, self._leaps
        step = self._whole.get(key)
        if step is None and (step := self._older.get(key)):
            self._whole[key] = step
        if step is None or depth + step.height > DEPTH or step.verified_at == OUTDATED:
            if depth >= DEPTH:
                self._deepest = DEPTH + 1
                return past_bound
            step = self._cut.get((key, depth)) if self._cut else None
        if step is None or (step.verified_at != db.revision and not db.holds(step)):
            step = self._take(key, compute, leap)
        db.reads.append(step)
        if depth + step.height > self._deepest:
            self._deepest = depth + step.height
        if step.guessed:
            self.guessed = True
        return step.value

    def _take(self, key: Hashable, compute: Callable[[], Values], leap: bool) -> _Step:
        db, depth = self._db, self._depth
        outer = self._deepest, self._leaps, self.guessed, db.reads
        self._depth = self._deepest = depth + 1
        self.guessed, db.reads = False, []
        if leap:
            self._leaps -= 1
        try:
            step = _Step()
            step.value = compute()
            step.reads, step.verified_at = db.reads, db.revision
            step.height, step.guessed = self._deepest - depth, self.guessed
        finally:
            self._depth = depth
            self._deepest, self._leaps, self.guessed, db.reads = outer
        if not depth and len(self._whole) + len(self._cut) > INFERENCE_STEPS:
            self._older, self._whole, self._cut = self._whole, {}, {}
        if depth + step.height <= DEPTH:
            self._whole[key] = step
        else:
            self._cut[key, depth] = step
        return step
