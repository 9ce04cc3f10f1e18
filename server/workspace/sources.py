"""The text, summary and outline of any file, made on demand. The most recently used are kept."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from ...patterns.cpp.source import NativeSource
from ...patterns.limits import UnusableFile
from ...patterns.outline import Outline
from ...patterns.python.scopes import Scope
from ...patterns.python.summary import Summary
from ...patterns.text import Lines
from .cache import Cache
from .macros import MacroTable
from .reading import check_size, read_text

log = logging.getLogger(__name__)

T = TypeVar("T")


class _Recent(Generic[T]):
    """Holds values up to a total weight, which is the size of their files."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[str, tuple[object, int, T]] = OrderedDict()

    def get(self, path: str, version: object, make: Callable[[], tuple[T, int]]) -> T:
        entry = self._entries.get(path)
        if entry and entry[0] == version:
            self._entries.move_to_end(path)
            return entry[2]
        value, weight = make()
        self._room += self._entries.pop(path)[1] if entry else 0
        self._entries[path] = version, weight + 1000, value
        self._room -= weight + 1000
        while self._room < 0 and len(self._entries) > 1:
            self._room += self._entries.popitem(last=False)[1][1]
        return value


class Sources:
    """A file that cannot be used reads as an empty one."""

    def __init__(self, cache: Cache) -> None:
        self.stamps: Mapping[str, str] = {}
        self.unsaved: Mapping[str, str] = {}
        self.table = MacroTable()
        self.problems: dict[str, str] = {}
        self._cache = cache
        self._lines = _Recent[Lines](6_000_000)
        self._summaries = _Recent[Summary](11_000_000)
        self._natives = _Recent[NativeSource](1_500_000)
        self._outlines = _Recent[Outline](15_000_000)

    def text(self, path: str) -> str:
        return self.lines(path).text

    def lines(self, path: str) -> Lines:
        def read() -> tuple[Lines, int]:
            try:
                text = self.unsaved[path] if path in self.unsaved else read_text(path)
                check_size(len(text))
            except UnusableFile:
                text = ""
            return Lines(text), len(text)

        return self._lines.get(path, self.stamps.get(path), read)

    def summary(self, path: str) -> Scope:
        return self.whole(path).module

    def native(self, path: str) -> NativeSource:
        def read() -> tuple[NativeSource, int]:
            try:
                source = self.table.source(path, self.text(path))
                source.brackets  # noqa: B018 - nesting past the limit shows here
            except UnusableFile:
                source = self.table.source(path, "")
            return source, len(source.code)

        return self._natives.get(path, (self.stamps.get(path), self.table.digest), read)

    def outline(self, path: str) -> Outline:
        version = self.stamps.get(path), self.table.digest
        return self._outlines.get(path, version, lambda: ((source := self.native(path)).outline, len(source.code)))

    def whole(self, path: str) -> Summary:
        return self._summaries.get(path, self.stamps.get(path), lambda: (Summary(t := self.text(path)), len(t)))
