"""For each name, the files that have something of that name."""

from collections.abc import Collection, Hashable, Iterable

_BUCKETS = 2**14


class Postings:
    def __init__(self) -> None:
        self._paths: dict[str, tuple[str, ...]] = {}

    def __getitem__(self, name: str) -> list[str]:
        return sorted(self._paths.get(name, ()))

    def replace(self, path: str, old: Collection[str], new: Collection[str]) -> None:
        """The file had the `old` names, and has the `new` ones."""
        for name in old:
            if rest := tuple(other for other in self._paths.pop(name) if other != path):
                self._paths[name] = rest
        alone = (path,)  # one tuple serves all the names that no other file has
        for name in new:
            self._paths[name] = self._paths.get(name, ()) + alone


class RoughPostings:
    """A tenth of the memory. It also gives files that have another name of the same hash, or once had this one."""

    def __init__(self) -> None:
        self._buckets: list[list[str]] = [[] for _ in range(_BUCKETS)]

    def __getitem__(self, name: Hashable) -> set[str]:
        return set(self._buckets[hash(name) % _BUCKETS])

    def add(self, path: str, names: Iterable[Hashable]) -> None:
        for name in names:
            self._buckets[hash(name) % _BUCKETS].append(path)
