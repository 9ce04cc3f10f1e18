"""Positions are kept beside the facts, so that typing above a binding moves it and changes no fact."""

from ..patterns.text import Span
from .facts import Mark, Text


class Marks:
    """Numbers the spans of one file in the order in which they are first asked for."""

    def __init__(self) -> None:
        self._marks: dict[Span, Mark] = {}

    @property
    def spans(self) -> list[Span]:
        return list(self._marks)

    def at(self, span: Span) -> Mark:
        if span not in self._marks:
            self._marks[span] = Mark(len(self._marks))
        return self._marks[span]

    def word(self, word: str, start: int) -> Text:
        """A name that the file spells from `start` on."""
        return Text(word, self.at((start, start + len(word))))
