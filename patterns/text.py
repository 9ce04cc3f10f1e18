"""From bytes to text, and from offsets in that text to lines and columns.

Every line of a text ends in a bare line feed, and every offset in the project counts characters of such a text.
"""

import codecs
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, repeat
from operator import add

import webencodings

from .expression import pattern
from .limits import UnusableFile

Span = tuple[int, int]

# `# -*- coding: shift_jis -*-` in the first or second line, which is Python's way to name a file's encoding
_CODING_LINE = pattern(r"(?: [^\r\n]*+ \r?\n? )?? [ \t\f]*+ \# [^\r\n]*? coding[:=] [ \t]*+ ([-\w.]+)")
# `<<<<<<< HEAD`
_CONFLICT_MARK = pattern(r"(?m) ^ (?: <{7} | ={7} | >{7} | \|{7} ) (?: [ ][^\n]*+ )? $")
_NOT_ASCII = pattern(r"[^\x00-\x7f]")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_AS_LATIN_1 = "bindnav-latin-1"


def _as_latin_1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error(_AS_LATIN_1, _as_latin_1)


def decode(data: bytes) -> str:
    """As a byte order mark or a coding line says, or else UTF-8. A byte that does not decode is Latin-1."""
    text, _ = webencodings.decode(data, _declared_encoding(data), errors=_AS_LATIN_1)
    if "\0" in text[:8192]:
        raise UnusableFile("it is a binary file, or in UTF-32, or in UTF-16 without a byte order mark")
    return normalise(text)


def codec_of(data: bytes) -> codecs.CodecInfo:
    """The one by which `decode` reads it."""
    _, encoding = webencodings.decode(data, _declared_encoding(data), errors="ignore")
    return encoding.codec_info


def _declared_encoding(data: bytes) -> webencodings.Encoding:
    declared = _CODING_LINE.match(data[:256].decode("latin-1")) if b"coding" in data[:256] else None
    return (declared and webencodings.lookup(declared[1])) or webencodings.UTF8


def normalise(text: str) -> str:
    """An editor's text may hold half of a surrogate pair, which no library takes. What replaces it is as wide."""
    text = text.removeprefix("\ufeff")
    if not text.isascii():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def one_byte_each(text: str) -> bytes:
    """For tree-sitter, whose offsets are then ours. What is not ASCII becomes `_`."""
    return (text if text.isascii() else _NOT_ASCII.sub("_", text)).encode()


def without_conflict_marks(text: str) -> str:
    return _CONFLICT_MARK.sub(lambda mark: " " * len(mark[0]), text) if "<<<<<<<" in text else text


class Lines:
    """Lines and columns count from 0, columns in the code units of `encoding`: utf-8, utf-16 or utf-32."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        lengths = map(len, self.text.split("\n"))
        return list(accumulate(map(add, lengths, repeat(1)), initial=0))

    def line(self, number: int) -> str:
        return self.text[self._starts[number] : self._starts[number + 1] - 1]

    def position(self, offset: int, encoding: str = "utf-32") -> tuple[int, int]:
        offset = min(offset, len(self.text))
        line = bisect_right(self._starts, offset) - 1
        if self.text.isascii():
            return line, offset - self._starts[line]
        codec, width = _UNITS[encoding]
        return line, len(self.text[self._starts[line] : offset].encode(codec)) // width

    def offset(self, line: int, column: int, encoding: str = "utf-32") -> int:
        """A position past the end of its line, or of the text, is that end."""
        if line >= len(self._starts) - 1:
            return len(self.text)
        codec, width = _UNITS[encoding]
        return self._starts[line] + len(self.line(line).encode(codec)[: column * width].decode(codec, "ignore"))
