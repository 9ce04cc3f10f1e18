"""For each name, the files that have something of that name. Each index is built when it is first needed."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping

from ..jobs.job import Scan
from ..jobs.word_filter import FILTER_BYTES, place_in_filter

_STRETCH = 1024  # characters, which are searched about as quickly as one step of bisection is taken


class Postings:
    """`names_in` gives a file's names."""

    def __init__(self, scans: Mapping[str, Scan], names_in: Callable[[Scan], Collection[str]]) -> None:
        self._scans, self._names_in = scans, names_in
        self._paths: dict[str, tuple[str, ...]] | None = None

    def __getitem__(self, name: str) -> list[str]:
        return sorted(self._built().get(name, ()))

    def names(self) -> list[str]:
        return list(self._built())

    def _built(self) -> dict[str, tuple[str, ...]]:
        if self._paths is None:
            self._paths = {}
            for path, scan in self._scans.items():
                self.replace(path, Scan(), scan)
        return self._paths

    def replace(self, path: str, old: Scan, new: Scan) -> None:
        if (paths := self._paths) is None:
            return
        for name in self._names_in(old):
            if rest := tuple(other for other in paths.pop(name) if other != path):
                paths[name] = rest
        alone = (path,)  # one tuple serves all the names that no other file has
        for name in self._names_in(new):
            paths[name] = paths.get(name, ()) + alone


class WordPostings:
    """For the `words` of the scans, which are too many to list by name. Their filters are searched instead."""

    def __init__(self, scans: Mapping[str, Scan]) -> None:
        self._scans = scans
        self._paths: list[str] | None = None
        self._filters = b""  # of those files, one after another

    def __getitem__(self, word: str) -> list[str]:
        scans = self._scans
        if self._paths is None:
            self._paths = sorted(path for path, scan in scans.items() if len(scan.word_filter) == FILTER_BYTES)
            self._filters = b"".join(scans[path].word_filter for path in self._paths)
        index, bits = place_in_filter(word)
        bytes_by_path = zip(self._paths, self._filters[index::FILTER_BYTES], strict=True)
        candidates = [path for path, byte in bytes_by_path if byte & bits == bits]
        return [path for path in candidates if _holds(scans[path].words, word)]

    def outdate(self) -> None:
        self._paths = None


def _holds(words: str, word: str) -> bool:
    """A large file passes the filter for any word. Its words are sorted, so only one stretch of them is searched."""

    def first_word_from(offset: int) -> str:
        start = words.find(" ", offset) + 1
        return words[start : words.find(" ", start)]

    later_stretches = range(_STRETCH, words.rfind(" ", 0, -1) + 1, _STRETCH)
    start = _STRETCH * bisect_right(later_stretches, word, key=first_word_from)
    return words.find(f" {word} ", start, start + _STRETCH + len(word) + 2) >= 0
