"""Files that say "the declarations of that other file are bound here", as a generator's input does.

%module kiln
%include "shelf.h"

Nothing in `shelf.h` shows that, so it is told before it is scanned, as it is of the macros that it uses.
"""

import posixpath
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

import msgspec

from ..patterns.names import ends_with
from ..patterns.record import Record


class Renaming(Record, frozen=True, tag=False):
    """What is declared as `old` is bound as `new`, or not at all if that is empty. The convention reads all."""

    old: str  # empty for every name
    new: str
    parameters: str | None = None  # of the one overload that it is for
    is_only_for_functions: bool = False


class Interface(Record, frozen=True):
    """One that has no `module` counts for those that include it. `includes` may have wildcards."""

    convention: str
    module: str
    includes: tuple[str, ...]
    renamings: tuple[Renaming, ...] = ()


class Wrapping(Record, frozen=True, tag=False):
    """A module that binds a file's declarations, with the renamings of all its interfaces."""

    convention: str
    module: str
    renamings: tuple[Renaming, ...]


class Wrappings(msgspec.Struct):
    """Both dictionaries hold indexes into `every`. `by_pattern` is for names with wildcards."""

    every: list[Wrapping] = []
    by_path: dict[str, list[int]] = {}
    by_pattern: dict[str, list[int]] = {}

    @classmethod
    def of(cls, interfaces: Mapping[str, Sequence[Interface]]) -> "Wrappings":
        """`interfaces` has every file that may be included by a search path, also if it is none itself."""
        wrappings, interfaces = cls(), {_normalised(path): own for path, own in interfaces.items()}
        mains = [(path, each) for path in sorted(interfaces) for each in interfaces[path] if each.module]
        files = _Files(interfaces if mains else ())
        for number, (path, main) in enumerate(mains):
            reached, renamings = _follow_includes(path, main, interfaces, files)
            wrappings.every.append(Wrapping(main.convention, main.module, tuple(renamings)))
            for file in reached:
                (wrappings.by_pattern if "*" in file else wrappings.by_path).setdefault(file, []).append(number)
        return wrappings

    def of_file(self, path: str) -> tuple[Wrapping, ...]:
        path = _normalised(path)
        matching = (numbers for pattern, numbers in self.by_pattern.items() if fnmatchcase(path, pattern))
        numbers = {*self.by_path.get(path, ()), *(number for own in matching for number in own)}
        return tuple(dict.fromkeys(self.every[number] for number in sorted(numbers)))


class _Files:
    def __init__(self, paths: Collection[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(paths):
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def included(self, includer: str, name: str) -> str:
        """The file beside the includer, or else the nearest whose path ends so, or else where it would be."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
        fitting = list(self._ending_in(name))
        if beside in fitting or not fitting:
            return beside
        return max(fitting, key=lambda path: len(posixpath.commonpath([f"/{path}", f"/{beside}"])))

    def _ending_in(self, name: str) -> Iterator[str]:
        tail = "/".join(part for part in name.split("/") if part not in (".", ".."))
        return (path for path in self._by_name.get(posixpath.basename(name), ()) if ends_with(path, tail, "/"))


def _follow_includes(
    path: str, main: Interface, interfaces: Mapping[str, Sequence[Interface]], files: _Files
) -> tuple[list[str], list[Renaming]]:
    """The files that a module's interface takes in, directly or not, and the renamings of them all."""
    reached, renamings, queue = {path: None}, list[Renaming](), deque([(path, main)])
    while queue:
        includer, interface = queue.popleft()
        renamings += interface.renamings
        for name in interface.includes:
            if (file := files.included(includer, name)) not in reached:
                reached[file] = None
                queue.extend((file, each) for each in interfaces.get(file, ()) if not each.module)
    return list(reached), renamings


def _normalised(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
