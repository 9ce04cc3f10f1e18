"""The full name of an extension module, which as a rule only a build file knows."""

import os
from fnmatch import fnmatch

from ...providers.facts import Target
from ..paths import is_within, nearness
from ..ranking import best
from ..store.facts import Facts
from .owners import Dotted, Unplaced


class Extensions:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._modules: dict[tuple[str, str], Dotted | Unplaced] = {}

    def module(self, name: str, path: str) -> Dotted | Unplaced:
        """The module that the file `path` defines as `name`, which is empty if the build gives it."""
        if (name, path) not in self._modules:
            full = name if "." in name else self._built_as(name, path)
            self._modules[name, path] = Dotted(full) if "." in full else Unplaced(full, path)
        return self._modules[name, path]

    def _built_as(self, name: str, path: str) -> str:
        def likelihood(found: tuple[str, Target]) -> tuple[bool, int]:
            build_file, target = found
            is_listed = any(_matches(source, build_file, path) for source in target.sources)
            return is_listed, nearness(os.path.join(os.path.dirname(build_file), *target.name.split(".")), path)

        targets = [
            (build_file, target)
            for build_file, target in self._facts.find(Target)
            if name in ("", target.name.rpartition(".")[2]) and is_within(path, os.path.dirname(build_file))
        ]
        names = {target.name for _, target in best(targets, likelihood)}
        return names.pop() if len(names) == 1 else name


def _matches(source: str, build_file: str, path: str) -> bool:
    below = path[len(os.path.dirname(build_file)) :].replace(os.sep, "/")
    return fnmatch(below, f"*/{source.removeprefix('./')}")
