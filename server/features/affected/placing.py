"""From changed lines to the functions and the bindings that they are part of, or that use them."""

import os
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice

from ....patterns.comments import code_lines
from ....patterns.expression import WORD, pattern
from ....patterns.languages import STUBS, uses_bindings
from ....patterns.needles import Needles
from ...bindings.builds import Builds
from ...calls.nodes import Edge, Node
from ...paths import is_within, upwards
from ...project import Project
from ...workspace.files.changes import Change
from ...workspace.files.hunks import Hunk
from .includes import Includes
from .kinds import PACKAGE_FILE, FileKind, kind_of_file
from .lines import FileLines, macro_defined_in
from .lost import LostChange
from .removed import askers_of, removed_names

_DECLARED = pattern(r"\b ( [^\W\d] \w*+ ) \s*+ (?: [=\[(;{] | :(?!:) )")  # `heat` in `const int heat = 900;`
_MOST_LINES = 500  # that use a changed name; past that, the tests of whole modules are as good a list


class Placing:
    """Gathers the `starts` of the search for tests, and the changes that are `lost` before it begins."""

    def __init__(self, project: Project, includes: Includes, builds: Builds) -> None:
        self.starts: dict[Node, Edge] = {}
        self.lost: list[LostChange] = []
        self._project, self._includes, self._builds = project, includes, builds
        self._lines = cache(partial(FileLines, project))

    def add(self, change: Change) -> None:
        kind = kind_of_file(self._project, change.path)
        if not self._may_matter(change, kind):
            return
        gone = removed_names(self._project, change)
        for name in gone:
            self._start_at(askers_of(self._project, name), is_guess=True)
        if change.status == "removed":
            self.lost.append(LostChange(change.path, None, "it is gone"))
        elif kind is FileKind.BUILD:
            self.lost.append(LostChange(change.path, None, "it is part of the build"))
        elif change.hunks is None or not self._is_read(change.path):
            self.lost.append(LostChange(change.path, None, "it is not read"))
        else:
            self._add_hunks(self._lines(change.path), change.hunks)
            if gone:
                self.lost.append(LostChange(change.path, None, "a name is gone from it"))

    def _may_matter(self, change: Change, kind: FileKind) -> bool:
        """New data outside the tests and the packages, such as a report, is read only by code that changes too."""
        store, path = self._project.store, change.path
        if (change.hunks == () and not store.problem(path)) or path.endswith(STUBS):
            return False
        if not (path in store.files or is_within(path, store.listing.main_root)):
            return bool(self._builds.with_source(path) or self._includes.of(path)[1:])
        if kind is FileKind.OTHER and change.status == "added" and change.hunks is None:
            is_in_package = any(os.path.join(folder, PACKAGE_FILE) in store.files for folder in upwards(path))
            return is_in_package or os.path.isdir(path)
        return True

    def _is_read(self, path: str) -> bool:
        return path in self._project.store.files and not self._project.store.problem(path)

    def _add_hunks(self, file: FileLines, hunks: Iterable[Hunk]) -> None:
        macros: dict[str, int] = {}  # each with a line of it
        declared: set[str] = set()
        for hunk in hunks:
            outside = [line for line in hunk.added if not self._place(file, line, macros)]
            declared.update(name for line in outside for name in _DECLARED.findall(file.lines.line(line)))
            if hunk.removed and not self._place_removed(file, hunk, macros):
                outside.append(hunk.place)
            if outside:
                self.lost.append(LostChange(file.path, outside[0], "it is not within a function"))
        for macro, line in macros.items():
            if not self._start_at_users(file.path, {macro}, is_guess=False):
                self.lost.append(LostChange(file.path, line, f"not all uses of the macro {macro} are in a function"))
        if 0 < len(declared) <= _MOST_LINES and not uses_bindings(file.path):
            self._start_at_users(file.path, declared, is_guess=True)

    def _place(self, file: FileLines, line: int, macros: dict[str, int]) -> bool:
        """False if the line is part of no function, binding or macro."""
        if macro := file.macro(line):
            macros.setdefault(macro, line)
            return True
        return self._start_at(file.nodes(line))

    def _place_removed(self, file: FileLines, hunk: Hunk, macros: dict[str, int]) -> bool:
        """False if the removed lines were part of no function, binding or macro."""
        if uses_bindings(file.path):
            return self._place_removed_python(file, hunk)
        defined = [name for code in hunk.removed if (name := macro_defined_in(code))]
        macros |= dict.fromkeys(defined, hunk.place)
        is_replaced, were_all_macros = bool(hunk.added), len(defined) == len(hunk.removed)
        return is_replaced or were_all_macros or self._place_between_neighbours(file, hunk, macros)

    def _place_removed_python(self, file: FileLines, hunk: Hunk) -> bool:
        """The first of the lines may have ended the function above, even if the others did not belong to it."""
        self._start_at(file.continued_by(hunk.above, hunk.removed[:1]))
        were_all_inside = bool(file.continued_by(hunk.above, hunk.removed))
        return bool(hunk.added) or were_all_inside

    def _place_between_neighbours(self, file: FileLines, hunk: Hunk, macros: dict[str, int]) -> bool:
        """Lines with nothing in their place were part of what holds the lines on both sides."""
        if hunk.above is None or hunk.below is None:
            return False
        if file.macro(hunk.above) and file.lines.line(hunk.above).rstrip().endswith("\\"):
            return self._place(file, hunk.above, macros)
        below = file.nodes(hunk.below)
        return self._start_at(node for node in file.nodes(hunk.above) if node in below)

    def _start_at_users(self, path: str, names: set[str], is_guess: bool) -> bool:
        """False if a file's names have no uses or too many, or if one of those is outside any function."""
        nodes_by_use = [self._lines(file).nodes(line) for file, line in self._uses_of(path, names)]
        self._start_at((node for nodes in nodes_by_use for node in nodes), is_guess)
        return bool(nodes_by_use) and all(nodes_by_use)

    def _uses_of(self, path: str, names: set[str]) -> list[tuple[str, int]]:
        """The lines that spell one of a file's names, or a macro that does, there or where the file is included.

        Empty if they are too many.
        """
        files = self._includes.of(path)
        lines: list[tuple[str, int]] = []
        new, seen = names, set(names)
        while new:
            found = list(islice(self._lines_with(new, files), _MOST_LINES + 1))
            lines += found
            if len(lines) > _MOST_LINES:
                return []
            new = {self._lines(file).macro(line) for file, line in found} - seen - {""}
            seen |= new
        return [(file, line) for file, line in lines if not self._lines(file).macro(line)]

    def _lines_with(self, names: set[str], files: list[str]) -> Iterator[tuple[str, int]]:
        """Each line of code that spells one of the names, with its file."""
        needles = Needles(names)
        for path in files:
            text = self._project.sources.text(path)
            for number, code in enumerate(code_lines(path, text) if needles.found_in(text) else ()):
                if not names.isdisjoint(WORD.findall(code)):
                    yield path, number

    def _start_at(self, nodes: Iterable[Node], is_guess: bool = False) -> bool:
        """False if there are none."""
        found = list(nodes)
        for node in found:
            if not is_guess or node not in self.starts:
                self.starts[node] = Edge(node, is_guess)
        return bool(found)
