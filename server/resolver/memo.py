"""The bounds on inference, and its memory."""

from collections.abc import Callable, Hashable

from .values import UNKNOWN, Values

DEPTH = 70
LEAPS = 3
_MOST_ENTRIES = 50_000


class Memo:
    """Runs the steps of an evaluation, at most `DEPTH` inside one another.

    A *leap* leaves the code at hand: into a function's returns, to a field's assignments, to a parameter's callers.
    At most `LEAPS` of them nest. A cycle just runs into one of the bounds. A result is reused only where computing it
    afresh would give the same, so no answer depends on what was asked before.
    """

    def __init__(self) -> None:
        self._depth: int = 0
        self._deepest: int = 0
        self._leaps = LEAPS
        self._whole: dict[Hashable, tuple[Values, int]] = {}
        self._cut: dict[Hashable, Values] = {}

    def step(
        self, key: Hashable, compute: Callable[[], Values], leap: bool = False, past_bound: Values = UNKNOWN
    ) -> Values:
        depth, leaps = self._depth, self._leaps
        if leap and not leaps:
            return past_bound
        key = key, leaps
        whole = self._whole.get(key)
        if whole and depth + whole[1] <= DEPTH:
            self._deepest = max(self._deepest, depth + whole[1])
            return whole[0]
        if depth >= DEPTH or (key, depth) in self._cut:
            self._deepest = DEPTH + 1
            return self._cut.get((key, depth), past_bound)
        outer = self._deepest
        self._depth = self._deepest = depth + 1
        self._leaps -= leap
        try:
            values = compute()
        finally:
            deepest = self._deepest
            self._depth, self._leaps, self._deepest = depth, leaps, max(outer, deepest)
        if not depth and len(self._whole) + len(self._cut) > _MOST_ENTRIES:
            self._whole.clear()
            self._cut.clear()
        if deepest <= DEPTH:
            self._whole[key] = values, deepest - depth
        else:
            self._cut[key, depth] = values
        return values
