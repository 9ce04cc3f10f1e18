"""Finding a name as a whole word, in a file of any kind, and what stands around it."""

import codecs
import mmap
import os
import re
from collections.abc import Container, Iterator

from ....patterns.expression import Match, Pattern, pattern

# Backwards from `fire` in `they fire pots`, but not in `from kiln import fire`; and forwards, but not in `and fire(`
_BEFORE_IN_SENTENCE = pattern(r"(?r) \p{Ll} (?<! \b (?: c?import | as | return ) ) [ ]")
_AFTER_IN_SENTENCE = pattern(r"""[.,]?+ (?: [ ] [^\W\d] | ["'\n] | \Z )""")
_SUFFIX = pattern(r"(?: \. \w++ )++")
_BY_BYTE_ORDER_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_REACH = 1000  # characters; given all the text, `regex` first searches it for a character that the pattern needs


def before(backwards: Pattern, text: str, at: int) -> Match | None:
    return backwards.match(text, max(at - _REACH, 0), at)


def after(forwards: Pattern, text: str, at: int) -> Match | None:
    return forwards.match(text, at, at + _REACH)


class WholeWord:
    r"""A word also begins after `\n`, as in a notebook. A symbol does after one `_`, as in an export list for macOS.

    One that begins one of the `file_names`, as in `fire.h`, does not count.
    """

    def __init__(self, name: str, is_symbol: bool, file_names: Container[str]) -> None:
        self._name, self._file_names = name, file_names
        word = re.escape(name)
        # The test for the word's start comes last, so that the search can skip ahead to the literal.
        starts = (rf"(?<!\w{word})", rf"(?<=\\[nrt]{word})", *([rf"(?<=\b_{word})"] if is_symbol else []))
        expression = rf"{word}(?!\w)(?:{'|'.join(starts)})"
        self._in_text, self._in_bytes = re.compile(expression), re.compile(expression.encode())

    def offsets(self, text: str) -> Iterator[int]:
        for word in self._in_text.finditer(text):
            suffix = after(_SUFFIX, text, word.end())
            if not (suffix and self._name + suffix[0] in self._file_names):
                yield word.start()

    def may_be_in_file(self, path: str) -> bool:
        """Without decoding it, or holding it in memory. Raises `OSError`."""
        if os.path.getsize(path) == 0:  # which cannot be mapped
            return False
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if wide := _BY_BYTE_ORDER_MARK.get(data[:2]):
                return data.find(self._name.encode(wide)) >= 0
            return self._in_bytes.search(data) is not None

    def is_in_sentence(self, text: str, at: int) -> bool:
        return bool(before(_BEFORE_IN_SENTENCE, text, at) and after(_AFTER_IN_SENTENCE, text, at + len(self._name)))
