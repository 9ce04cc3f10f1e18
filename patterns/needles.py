"""Searching a text for many fixed strings in one pass."""

from collections.abc import Iterable

import re2

from .expression import is_word


class Needles:
    def __init__(self, needles: Iterable[str], whole_words: bool = False) -> None:
        self._needles = list(dict.fromkeys(needles))
        self._expressions = re2.Set.SearchSet()
        for needle in self._needles:
            self._expressions.Add(_as_word(needle) if whole_words else re2.escape(needle))
        self._expressions.Compile()

    def found_in(self, text: str) -> set[str]:
        matches = self._expressions.Match(text.encode(errors="replace")) or ()
        return {self._needles[number] for number in matches}


def _as_word(needle: str) -> str:
    """RE2 knows the edges of words only beside ASCII letters."""
    before, after = (r"\b" if edge.isascii() and is_word(edge) else "" for edge in (needle[:1], needle[-1:]))
    return before + re2.escape(needle) + after
