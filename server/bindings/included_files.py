"""Modules that are made of several files, whose names are in one scope: a source, its includes and its declarations."""

import os
from collections import defaultdict
from functools import cached_property

from ...providers.facts import ModuleFile
from ..db.inputs.facts import StructuralFacts
from ..paths import nearness
from ..ranking import best


class IncludedFiles:
    def __init__(self, facts: StructuralFacts) -> None:
        self._facts = facts

    def __getitem__(self, path: str) -> ModuleFile | None:
        return self._by_path.get(path)

    def hosts(self, path: str) -> list[str]:
        """The files that are compiled into a module with this one in them. One that is included is not itself."""
        return self._hosts.get(path, [])

    def with_file(self, path: str) -> list[str]:
        """The other files of the modules that this one is part of."""
        files = (file for host in self.hosts(path) or [path] for file in self._reached_from(host))
        return [file for file in dict.fromkeys(files) if file != path]

    def included(self, path: str, name: str) -> list[str]:
        """The file that `path` includes under this name: one beside it, or else the nearest on some search path."""
        wanted = os.path.normpath(os.path.join(os.path.dirname(path), name))
        candidates = [each for each in self._by_name.get(os.path.basename(wanted), ()) if each != path]
        beside = best(candidates, lambda each: os.path.dirname(each) == os.path.dirname(wanted))
        return best(beside, lambda each: nearness(each, path))[:1]

    def lacking_an_include(self) -> list[str]:
        return [
            path
            for path, module_file in self._by_path.items()
            if not all(self.included(path, name.value) for name in module_file.includes)
        ]

    def _reached_from(self, start: str) -> list[str]:
        files = [start]
        for file in files:
            files += (each for each in self._takes.get(file, ()) if each not in files)
        return files

    @cached_property
    def _by_path(self) -> dict[str, ModuleFile]:
        return dict(self._facts.find(ModuleFile))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path, module_file in self._by_path.items():
            found[module_file.name].append(path)
        return dict(found)

    @cached_property
    def _takes(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, module_file in self._by_path.items():
            beside = [each for each in self._by_name.get(module_file.companion, ()) if _are_neighbours(each, path)]
            found[path] = [file for name in module_file.includes for file in self.included(path, name.value)] + beside
        return found

    @cached_property
    def _hosts(self) -> dict[str, list[str]]:
        taken = {file for files in self._takes.values() for file in files}
        found: dict[str, list[str]] = defaultdict(list)
        for path, module_file in self._by_path.items():
            if module_file.module and path not in taken:
                for file in self._reached_from(path):
                    found[file].append(path)
        return dict(found)


def _are_neighbours(one: str, other: str) -> bool:
    return os.path.dirname(one) == os.path.dirname(other)
