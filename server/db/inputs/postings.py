"""For each name, the files that have something of that name. Each index is built when it is first needed."""

from collections.abc import Callable, Collection, Mapping

from ..jobs.job import Scan

_BUCKETS = 2**14
_SEARCHES = 12  # through the words of all files, which together take half as long as to index them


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
    """For the `words` of the scans, which are too many to list by name. Words of one hash share a list of files."""

    def __init__(self, scans: Mapping[str, Scan]) -> None:
        self._scans = scans
        self._searches = 0
        self._buckets: list[list[str]] = []

    def __getitem__(self, word: str) -> list[str]:
        self._searches += 1
        if self._searches == _SEARCHES:
            self.build()
        scans = self._scans
        candidates = scans.keys() & self._buckets[hash(word) % _BUCKETS] if self._buckets else scans
        # A search skips ahead by its last character, so it is quicker without the final space.
        begun, whole = f" {word}", f" {word} "
        return sorted(path for path in candidates if begun in scans[path].words and whole in scans[path].words)

    def build(self) -> None:
        if not self._buckets:
            self._buckets = [[] for _ in range(_BUCKETS)]
            for path, scan in self._scans.items():
                self._add(path, scan.words.split())

    def replace(self, path: str, old: Scan, new: Scan) -> None:
        if self._buckets:
            self._add(path, set(new.words.split()).difference(old.words.split()))

    def _add(self, path: str, words: Collection[str]) -> None:
        buckets = self._buckets
        for word in words:
            buckets[hash(word) % _BUCKETS].append(path)
