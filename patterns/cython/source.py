"""A Cython file, as its provider and the resolver see it."""

from functools import lru_cache, partial

from ..limits import UnusableFile
from ..python.summary import Summary, Translated
from ..text import Span
from .mask import mask
from .reader import TypingReader
from .statements import Translation
from .tempita import written_out


class CythonSource:
    """A template is written out, and offsets count in that text."""

    def __init__(self, template: str) -> None:
        self.written = written_out(template)
        text = self.written.text
        translation = _translation(text)
        self.text, self.summary = text, summary(text)
        self.declarations, self.includes = translation.declarations, translation.includes


def summary(text: str) -> Summary:
    return Summary(text, _as_python)


def strings(text: str) -> list[Span]:
    return mask(text).strings


def _as_python(text: str) -> Translated:
    try:
        python = _translation(text).python
    except UnusableFile:  # the job that finds bindings reports it
        return Translated(" " * len(text))
    return Translated(str(python), partial(TypingReader, python.typings))


@lru_cache(maxsize=1)
def _translation(text: str) -> Translation:
    """After a key, the job that finds bindings and the question that waits for it share one."""
    return Translation(text)
