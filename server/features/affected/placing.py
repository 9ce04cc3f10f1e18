"""From changed lines to the functions and the bindings that they are part of, or that use them."""

import os
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice

from ....patterns.comments import code_lines
from ....patterns.expression import WORD, pattern
from ....patterns.languages import STUBS, uses_bindings
from ....patterns.needles import Needles
from ...calls.nodes import Edge, Node
from ...linker.builds import Builds
from ...paths import is_within, relative_to
from ...project import Project
from ...workspace.files.changes import Change
from ...workspace.files.hunks import Hunk
from .gaps import Gap
from .includes import Includes
from .lines import FileLines, macro_defined_in
from .removed import askers_of, removed_names

_DECLARED = pattern(r"\b ( [^\W\d] \w*+ ) \s*+ (?: [=\[(;{] | :(?!:) )")  # `heat` in `const int heat = 900;`
# What no build takes in and no test reads: prose, licences, and all in a hidden folder or one of documentation.
_IS_ASIDE = pattern(r"""(?i)
    (?: ^ | / ) (?: \. [^./] | docs? / | (?: licen[cs]e | copying | readme | authors | change | notice ) [^/]*+ $ )
    | \. (?: md | rst | adoc ) $
""")
_BUILD_SCRIPT = pattern(r"CMakeLists\.txt | meson\.build | setup\.py | build\.rs | .* \.toml")
_MOST_USERS = 500  # lines that use a changed name; past that, the tests of whole modules are as good a list


class Placing:
    """Serves one question. `starts` are where the search for tests begins, and `gaps` what it cannot follow."""

    def __init__(self, project: Project, includes: Includes) -> None:
        self.starts: dict[Node, Edge] = {}
        self.gaps: list[Gap] = []
        self._project, self._includes, self._builds = project, includes, Builds(project.store)
        self._lines = cache(partial(FileLines, project))

    def add(self, change: Change) -> None:
        if not self._may_matter(change):
            return
        for name in removed_names(self._project, change):
            self._start_at(askers_of(self._project, name), is_guess=True)
            self.gaps.append(Gap(change.path, None, "a name is gone from it"))
        if change.status == "removed":
            self.gaps.append(Gap(change.path, None, "it is gone"))
        elif _BUILD_SCRIPT.fullmatch(os.path.basename(change.path)):
            self.gaps.append(Gap(change.path, None, "it is part of the build"))
        elif change.hunks is None or not self._is_read(change.path):
            self.gaps.append(Gap(change.path, None, "it is not read"))
        else:
            self._add_hunks(self._lines(change.path), change.hunks)

    def _may_matter(self, change: Change) -> bool:
        """A new file that is no source matters only once another refers to it, which is a change too."""
        store, path = self._project.store, change.path
        if (change.hunks == () and not store.problem(path)) or path.endswith(STUBS):
            return False
        if path in store.stamps:
            return True
        if not is_within(path, store.listing.main_root):
            return bool(self._builds.listing(path) or self._includes.of(path)[1:])
        is_new_data = change.status == "added" and change.hunks is None and not os.path.isdir(path)
        return not (is_new_data or _IS_ASIDE.search(relative_to(path, store.listing.main_root)))

    def _is_read(self, path: str) -> bool:
        return path in self._project.store.stamps and not self._project.store.problem(path)

    def _add_hunks(self, file: FileLines, hunks: Iterable[Hunk]) -> None:
        macros: dict[str, int] = {}  # each with a line of it
        declared: set[str] = set()
        for hunk in hunks:
            outside = [line for line in hunk.added if not self._place(file, line, macros)]
            declared.update(name for line in outside for name in _DECLARED.findall(file.lines.line(line)))
            if hunk.removed and not self._place_removed(file, hunk, macros):
                outside.append(hunk.place)
            self.gaps += (Gap(file.path, line, "it is outside any function") for line in outside[:1])
        for macro, line in macros.items():
            if not self._start_at_users(file.path, {macro}, is_guess=False):
                self.gaps.append(Gap(file.path, line, f"not all uses of the macro {macro} are in a function"))
        if declared and not uses_bindings(file.path):
            self._start_at_users(file.path, declared, is_guess=True)

    def _place(self, file: FileLines, line: int, macros: dict[str, int]) -> bool:
        """False if the line is part of no function, binding or macro."""
        if macro := file.macro(line):
            macros.setdefault(macro, line)
            return True
        return self._start_at(file.nodes(line))

    def _place_removed(self, file: FileLines, hunk: Hunk, macros: dict[str, int]) -> bool:
        """Removed lines were part of what took their place, or else of what holds the lines on both sides."""
        if uses_bindings(file.path):
            self._start_at(file.continued_by(hunk.above, hunk.removed[:1]))
            return bool(hunk.added or file.continued_by(hunk.above, hunk.removed))
        defined = [name for code in hunk.removed if (name := macro_defined_in(code))]
        macros |= dict.fromkeys(defined, hunk.place)
        if hunk.added or len(defined) == len(hunk.removed):
            return True
        if hunk.above is None or hunk.below is None:
            return False
        if file.macro(hunk.above) and file.lines.line(hunk.above).rstrip().endswith("\\"):
            return self._place(file, hunk.above, macros)
        below = file.nodes(hunk.below)
        return self._start_at(node for node in file.nodes(hunk.above) if node in below)

    def _start_at_users(self, path: str, names: set[str], is_guess: bool) -> bool:
        """At what spells one of a file's names, there or where it is included, or spells a macro that does.

        False if nothing does, or if one of those places is outside any function.
        """
        files = self._includes.of(path)
        users: list[list[Node]] = []
        new, seen = set(names), set(names)
        while 0 < len(new) <= _MOST_USERS:
            places = list(islice(self._lines_with(new, files), _MOST_USERS + 1))
            if len(users) + len(places) > _MOST_USERS:
                return False
            new = {self._lines(file).macro(line) for file, line in places} - seen - {""}
            seen |= new
            users += (self._lines(file).nodes(line) for file, line in places if not self._lines(file).macro(line))
        self._start_at((node for nodes in users for node in nodes), is_guess)
        return bool(users) and all(users) and not new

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
