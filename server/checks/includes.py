"""All that a native file includes, directly or not."""

import os
from typing import NamedTuple

from ...patterns.expression import pattern
from ..db.queries import Queries, query
from ..paths import nearness
from ..project import Project
from ..ranking import best

_COMPUTED = pattern(r"""(?m) ^ [ \t]*+ \# [ \t]*+ include [ \t]++ [^<"\s]""")


class Included(NamedTuple):
    files: list[str]  # of the project, the file itself first
    written: set[str]  # every name that any of those includes
    unseen: set[str]  # those among them that are not in the project; an empty one is named by a macro


class Includes(Queries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.db)
        self._store, self._sources = project.store, project.sources

    @query
    def of(self, path: str) -> Included:
        found, seen = Included([path], set(), set()), {path}
        for file in found.files:
            if _COMPUTED.search(self._sources.text(file)):
                found.unseen.add("")
            for name in self._store.outlines.of(file).includes:
                found.written.add(name)
                headers = self.meant_by(file, name)
                found.unseen.update([] if headers else [name])
                found.files.extend(each for each in headers if each not in seen)
                seen.update(headers)
        return found

    def meant_by(self, path: str, name: str) -> list[str]:
        """Several, if they are equally near."""
        ending = os.sep + os.path.normpath(name).lstrip(f".{os.sep}")
        return best(self._store.files.ending_with(ending), lambda file: nearness(file, path))

    def is_included(self, path: str) -> bool:
        name, outlines = os.path.basename(path), self._store.outlines
        return any(
            os.path.basename(each) == name for file in outlines.paths() for each in outlines.in_passing(file).includes
        )
