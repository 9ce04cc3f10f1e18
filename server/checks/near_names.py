"""The name that was most likely meant, among a module's thousands."""

from collections import Counter, defaultdict
from collections.abc import Collection

from .findings import nearest_to

_MOST_COMPARED = 12  # names, for one that is missing; a comparison is slow
_EVERYDAY = 100  # names that share a run of letters, which then tells nothing


class NearNames:
    """Only the names that share the most runs of three letters with a missing one are compared with it."""

    def __init__(self, names: Collection[str]) -> None:
        self._few = names if len(names) <= _MOST_COMPARED else None
        self._by_run: dict[str, list[str]] = defaultdict(list)
        for name in sorted(names):
            for run in _runs(name):
                self._by_run[run].append(name)

    def nearest(self, name: str) -> str:
        """Empty if none is near."""
        if self._few is not None:
            return nearest_to(name, self._few)
        sharing = (self._by_run.get(run, []) for run in _runs(name))
        shared = Counter(each for names in sharing if len(names) <= _EVERYDAY for each in names)
        ranked = sorted(shared, key=lambda each: (-shared[each], abs(len(each) - len(name)), each))
        return nearest_to(name, ranked[:_MOST_COMPARED])


def _runs(name: str) -> set[str]:
    padded = f"  {name.lower()}  "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}
