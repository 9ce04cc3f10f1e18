"""Searching a text for many fixed strings in one pass."""

from collections.abc import Iterable

try:
    from ahocorasick_rs import AhoCorasick
except ImportError:  # it has no wheels for the newest Python, where it would need a Rust compiler
    AhoCorasick = None


class Needles:
    def __init__(self, needles: Iterable[str]) -> None:
        self._needles = list(dict.fromkeys(needles))
        self._automaton = AhoCorasick(self._needles) if AhoCorasick and len(self._needles) > 1 else None

    def found_in(self, text: str) -> set[str]:
        try:
            if self._automaton:
                return set(self._automaton.find_matches_as_strings(text, overlapping=True))
        except UnicodeEncodeError:  # a lone surrogate, from an editor or in a file's name
            pass
        return {needle for needle in self._needles if needle in text}
