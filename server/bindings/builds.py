"""Which sources the build files give each extension module."""

import os
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import cached_property
from typing import NamedTuple

from ...providers.facts import Target
from ...providers.scanning import SETUP_SCRIPT
from ..db.inputs.facts import StructuralFacts
from ..paths import is_within, relative_to, upwards


class Build(NamedTuple):
    """How one extension module is built."""

    name: str  # dotted, as far as the build file says
    folder: str  # in which the build runs
    sources: tuple[str, ...]  # relative to that; they may have wildcards, and need not be all

    def lists(self, path: str) -> bool:
        """A source may be named without the folders that it is in, unless it lies outside the build's."""
        if is_within(path, self.folder):
            relative = path[len(self.folder) :].replace(os.sep, "/")
            return any(fnmatch(relative, f"*/{source.removeprefix('./')}") for source in self.sources)
        outside = [source for source in self.sources if source.startswith("../")]
        return any(fnmatch(relative_to(path, self.folder), source) for source in outside)


class Builds:
    def __init__(self, facts: StructuralFacts, setup_scripts: frozenset[str]) -> None:
        self._facts, self._setup_scripts = facts, setup_scripts
        self._by_source: dict[str, list[Build]] = {}

    @cached_property
    def all(self) -> list[Build]:
        found = self._facts.find(Target)
        return [Build(target.name, self._folder_of(file), target.sources) for file, target in found]

    def with_source(self, path: str) -> list[Build]:
        """Those that have the file among their sources."""
        if path not in self._by_source:
            self._by_source[path] = [build for build in self.all if build.lists(path)]
        return self._by_source[path]

    def linked_with(self, near: str, paths: Iterable[str]) -> set[str]:
        """Of files that define one name, those that are not seen to belong to another module than `near` does."""
        candidates = set(paths)
        if len(candidates) < 2:
            return candidates
        own = set(self.with_source(near))
        listed = {path for path in candidates if own.intersection(self.with_source(path))}
        unlisted = {path for path in candidates if not self.with_source(path)}
        if listed:
            return listed | {path for path in unlisted if self._folder_around(path) == self._folder_around(near)}
        rest = (unlisted if own else candidates) or candidates
        return {path for path in rest if self._folder_around(path) == self._folder_around(near)} or rest

    def _folder_around(self, path: str) -> str:
        """The innermost in which a build runs."""
        return max((folder for folder in self._folders if is_within(path, folder)), key=len, default="")

    @cached_property
    def _folders(self) -> set[str]:
        """A setup script counts even where its extensions could not be read."""
        return {*(build.folder for build in self.all), *map(os.path.dirname, self._setup_scripts)}

    def _folder_of(self, build_file: str) -> str:
        """A module that `setup.py` imports names its sources from the folder of that script."""
        folder = os.path.dirname(build_file)
        folders = upwards(folder) if build_file.endswith(".py") else ()
        return next((each for each in folders if os.path.join(each, SETUP_SCRIPT) in self._setup_scripts), folder)
