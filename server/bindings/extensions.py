"""The full name of an extension module, which as a rule only a build file knows."""

import os
from functools import cached_property

from ...patterns.languages import MODULES
from ...providers.facts import Binding, Extension
from ..db.inputs.facts import WITH_VALUE, StructuralFacts
from ..db.inputs.files import Files
from ..paths import is_within, nearness
from ..ranking import best
from .builds import Build, Builds
from .owners import Dotted, Unplaced


class Extensions:
    def __init__(self, facts: StructuralFacts, files: Files, builds: Builds) -> None:
        self._facts = facts
        self._renamed, self._package_files, self._builds = files.listing.packages, files.package_files, builds
        self._modules: dict[tuple[Extension, str], Dotted | Unplaced] = {}

    def module(self, extension: Extension, path: str) -> Dotted | Unplaced:
        """The module that the file `path` defines."""
        if (extension, path) not in self._modules:
            name = extension.name
            if extension.is_at_its_path:
                full = self._at_path(name, path)
            else:
                full = name if "." in name else self._built_as(name, path, self._builds.all)
            self._modules[extension, path] = Dotted(full) if "." in full else Unplaced(full, path)
        return self._modules[extension, path]

    def _at_path(self, name: str, path: str) -> str:
        """The dotted name that a build file gives this very source, or else the one of its place among the packages."""
        listing = self._builds.with_source(path)
        named = best(listing, lambda build: build.name.endswith(f".{name}"))
        given = best(named, lambda build: nearness(build.folder, path))
        if len(given) == 1 and "." in given[0].name:
            return given[0].name
        if packages := self._packages_around(path):
            return ".".join([*packages, name]).removesuffix(".__init__")
        # A build file may compute the sources, or list the C file that is generated from this one.
        unclaimed = [each for each in self._builds.all if all(f"{name}." in source for source in each.sources)]
        return self._built_as(name, path, unclaimed)

    def _packages_around(self, path: str) -> list[str]:
        folder, files = os.path.dirname(path), self._package_files
        if renamed := self._renamed.get(folder):
            return [renamed]
        if folder == path or not any(os.path.join(folder, f"__init__{suffix}") in files for suffix in MODULES):
            return []
        return [*self._packages_around(folder), os.path.basename(folder)]

    def _built_as(self, name: str, path: str, builds: list[Build]) -> str:
        def home(build: Build) -> str:
            return os.path.join(build.folder, *build.name.split("."))

        def may_build_it(build: Build) -> bool:
            """A build that is named as a package makes that package's libraries, and no module."""
            is_package = os.path.join(home(build), "__init__.py") in self._package_files
            return build.lists(path) or (is_within(path, build.folder) and not is_package)

        named = [build for build in builds if name in ("", build.name.rpartition(".")[2]) and may_build_it(build)]
        listing = best(named, lambda build: build.lists(path))
        listing = best(listing, lambda build: build.name.rpartition(".")[2] not in self._spelled_names)
        names = {build.name for build in best(listing, lambda build: nearness(home(build), path))}
        # CMake may call it `_core`, where `setup.py` has `kiln._core`.
        names = {each for each in names if not any(other.endswith(f".{each}") for other in names)}
        return names.pop() if len(names) == 1 else name

    @cached_property
    def _spelled_names(self) -> set[str]:
        """Those that modules give themselves. Their builds are not those of a module that has no name."""
        values = (binding.value for _, binding in self._facts.find(Binding, WITH_VALUE))
        return {value.name for value in values if isinstance(value, Extension)}
