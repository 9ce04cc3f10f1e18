"""From bytes to text, and from offsets in that text to lines and columns.

Every line of a text ends in a bare line feed, and every offset in the project counts characters of such a text.
"""

import codecs
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from .expression import pattern
from .limits import UnusableFile

Span = tuple[int, int]

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_LINE = pattern(r"(?: [^\r\n]*+ \r?\n? )?? [ \t\f]*+ \# [^\r\n]*? coding[:=] [ \t]*+ ([-\w.]+)")
_CONFLICT_MARK = pattern(r"(?m) ^ (?: <{7} | ={7} | >{7} | \|{7} ) (?: [ ][^\n]*+ )? $")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def decode(data: bytes) -> str:
    text = _characters(data)
    if "\0" in text[:8192]:
        raise UnusableFile("it is a binary file")
    return normalise(text)


def normalise(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_conflict_marks(text: str) -> str:
    return _CONFLICT_MARK.sub(lambda mark: " " * len(mark[0]), text) if "<<<<<<<" in text else text


def _characters(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    head = data[:256]
    if b"\0" in head:
        for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
            if zeros.count(0) > 0.8 * len(zeros):
                return data.decode(encoding, "replace")
    declared = _CODING_LINE.match(head.decode("latin-1")) if b"coding" in head else None
    try:
        return data.decode(declared[1] if declared else "utf-8")
    except (ValueError, LookupError):
        return data.decode("latin-1")


class Lines:
    """Lines and columns count from 0, columns in the code units of `encoding`: utf-8, utf-16 or utf-32."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def line(self, number: int) -> str:
        return self.text[self._starts[number] : self._starts[number + 1] - 1]

    def position(self, offset: int, encoding: str = "utf-32") -> tuple[int, int]:
        offset = min(offset, len(self.text))
        line = bisect_right(self._starts, offset) - 1
        if self.text.isascii():
            return line, offset - self._starts[line]
        codec, width = _UNITS[encoding]
        return line, len(self.text[self._starts[line] : offset].encode(codec, "surrogatepass")) // width

    def offset(self, line: int, column: int, encoding: str = "utf-32") -> int:
        """A position past the end of its line, or of the text, is that end."""
        if line >= len(self._starts) - 1:
            return len(self.text)
        codec, width = _UNITS[encoding]
        return self._starts[line] + len(
            self.line(line).encode(codec, "replace")[: column * width].decode(codec, "ignore")
        )
