"""What one native file can see of another, and be linked with."""

import os
from collections import defaultdict
from functools import lru_cache

from ...patterns.languages import HEADERS, OUTLINED, language_of
from ...patterns.names import last_part
from ..bindings.symbols import NativeFunction
from ..db.inputs.store import Store
from ..db.queries import Queries, query
from ..paths import nearness
from ..ranking import best

FEW_FILES = 12  # that define a name, and are all looked into; of more, only those that the caller includes are
_REMEMBERED_PATHS = 8192


class Visibility(Queries):
    def __init__(self, store: Store) -> None:
        super().__init__(store.db)
        self._store, self._outlines = store, store.outlines

    def definers(self, name: str, near: str) -> list[str]:
        """The files that are worth looking into for an unqualified name."""
        paths = self._outlines.definers_for(near, name)
        return paths if len(paths) <= FEW_FILES else [path for path in paths if self.sees(near, path)]

    def may_link(self, path: str, callee: NativeFunction) -> bool:
        """A private function is its own file's, and that of those which include it. A test's is only the tests'."""
        listing = self._store.listing
        if callee.path == path:
            return True
        if listing.is_test(callee.path) and not listing.is_test(path):
            return False
        if has_modules(path):
            return has_modules(callee.path)
        return not callee.function.private or callee.path.endswith(HEADERS) or callee.path in self._includes(path)

    def is_declared_for(self, path: str, callee: NativeFunction) -> bool:
        return self.sees(path, callee.path) or callee.function.is_kernel or has_modules(path)

    def sees(self, path: str, other: str) -> bool:
        """Whether the file is the other, includes it, or includes a header of its name."""
        included = self._includes(path)
        return path == other or other in included or (not other.endswith(HEADERS) and _name_of(other) in included)

    @query
    def _includes(self, path: str) -> set[str]:
        """The files that it includes, and that those do: each by its path, and by its name without the suffix."""
        direct = self._headers(path)
        files = {*direct, *(inner for header in direct for inner in self._headers(header))}
        return files | set(map(_name_of, files))

    @query
    def _headers(self, path: str) -> list[str]:
        found: list[str] = []
        for written in self._outlines.of(path).includes:
            ending = os.sep + os.path.normpath(written).lstrip(f".{os.sep}")
            namesakes = self._store.files.ending_with(ending) if ending.endswith(OUTLINED) else []
            found += best(namesakes, lambda file: nearness(file, path))[:1]
        return found

    def in_file(self, path: str, name: str) -> list[NativeFunction]:
        return self._by_name(path).get(name, [])

    @query
    def _by_name(self, path: str) -> dict[str, list[NativeFunction]]:
        outline, found = self._outlines.of(path), defaultdict[str, list[NativeFunction]](list)
        for function in (*outline.functions, *outline.forwarders):
            found[last_part(function.name)].append(NativeFunction(path, function))
        return dict(found)


def has_modules(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.has_modules


def stem(path: str) -> str:
    return path.rpartition(".")[0]


@lru_cache(_REMEMBERED_PATHS)
def _name_of(path: str) -> str:
    return stem(os.path.basename(path))
