"""Positions are kept beside the facts, so that typing above a binding moves it and changes no fact."""

from ..patterns.text import Span
from ..patterns.written import Written
from .facts import Mark, Text


class Marks:
    """Numbers the spans of one file in the order in which they are first asked for.

    With `written`, they are asked for as spans of that text.
    """

    def __init__(self, written: Written | None = None) -> None:
        self._written = written
        self._marks: dict[tuple[Span, str], Mark] = {}
        self.spelled_at: dict[Mark, str] = {}  # those of the words that another file's macro has written

    @property
    def spans(self) -> list[Span]:
        return [span for span, _ in self._marks]

    def at(self, span: Span) -> Mark:
        written = self._written
        return self.in_file(written.span(*span), written.spelled_at(span[0])) if written else self.in_file(span)

    def in_file(self, span: Span, spelled_at: str = "") -> Mark:
        mark = self._marks.setdefault((span, spelled_at), Mark(len(self._marks)))
        if spelled_at:
            self.spelled_at[mark] = spelled_at
        return mark

    def word(self, word: str, start: int) -> Text:
        """A name that the file spells from `start` on."""
        return Text(word, self.at((start, start + len(word))))
