"""Finding a name as a whole word, in a file of any kind."""

import codecs
import mmap
import os
import re
from collections.abc import Container, Iterator

from ...patterns.expression import pattern

# Backwards from `fire` in `they fire pots`, but not in `from kiln import fire`; and forwards, but not in `and fire(`
_BEFORE_IN_SENTENCE = pattern(r"(?r) [^\W\d] (?<! \b c?import ) [ ]")
_AFTER_IN_SENTENCE = pattern(r"""[.,]?+ (?: [ ] [^\W\d] | ["'\n] | \Z )""")
_SUFFIX = pattern(r"(?: \. \w++ )++")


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
            suffix = _SUFFIX.match(text, word.end())
            if not (suffix and self._name + suffix[0] in self._file_names):
                yield word.start()

    def may_be_in_file(self, path: str) -> bool:
        """Without decoding it, or holding it in memory. Raises `OSError`."""
        if os.path.getsize(path) == 0:  # which cannot be mapped
            return False
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            is_utf_16 = data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            return is_utf_16 or self._in_bytes.search(data) is not None

    def is_in_sentence(self, text: str, at: int) -> bool:
        return bool(_BEFORE_IN_SENTENCE.match(text, 0, at) and _AFTER_IN_SENTENCE.match(text, at + len(self._name)))
