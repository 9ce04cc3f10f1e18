"""Searching a text for many fixed strings in one pass."""

from collections.abc import Iterable

import re2


class Needles:
    def __init__(self, needles: Iterable[str]) -> None:
        self._needles = list(dict.fromkeys(needles))
        self._expressions = re2.Set.SearchSet()
        for needle in self._needles:
            self._expressions.Add(re2.escape(needle))
        self._expressions.Compile()

    def found_in(self, text: str) -> set[str]:
        matches = self._expressions.Match(text.encode(errors="replace")) or ()
        return {self._needles[number] for number in matches}
