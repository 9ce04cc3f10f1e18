"""A text that was written out from a template or from macros, with the way back to the file."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from .limits import FILE_BYTES, UnusableFile
from .text import Span


class Piece(NamedTuple):
    text: str
    origin: Span  # in the file: what is copied, or else the placeholder or the macro that the text stands for
    is_copied: bool = False
    spelled_at: str = ""  # names the place in another file's macro that it is copied from


def copied(text: str, start: int, end: int) -> Piece:
    return Piece(text[start:end], (start, end), is_copied=True)


class Written:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._starts: list[int] = []
        self._pieces: list[Piece] = []
        length = 0
        for count, piece in enumerate(pieces):
            if piece.text:
                self._starts.append(length)
                self._pieces.append(piece)
            # An empty piece counts too, or loops around nothing could go on for ever.
            if (length := length + len(piece.text)) + count > FILE_BYTES:
                raise UnusableFile(f"written out, it is larger than the limit of {FILE_BYTES // 2**20} MB")
        self.text = "".join(piece.text for piece in self._pieces)

    @classmethod
    def unchanged(cls, text: str) -> "Written":
        return cls([copied(text, 0, len(text))])

    def span(self, start: int, end: int) -> Span:
        """Where the file has this part of the text."""
        if not self._pieces:
            return 0, 0
        first, last = self._number_at(start), self._number_at(max(start, end - 1))
        start = self._in_file(first, start) if self._pieces[first].is_copied else self._pieces[first].origin[0]
        end = self._in_file(last, end) if self._pieces[last].is_copied else self._pieces[last].origin[1]
        return start, max(start, end)

    def spelled_at(self, offset: int) -> str:
        return self._pieces[self._number_at(offset)].spelled_at if self._pieces else ""

    def _number_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _in_file(self, number: int, offset: int) -> int:
        return self._pieces[number].origin[0] + offset - self._starts[number]
