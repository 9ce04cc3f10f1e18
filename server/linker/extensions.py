"""The full name of an extension module, which as a rule only a build file knows."""

import os
from fnmatch import fnmatch

from ...patterns.languages import MODULES
from ...providers.facts import Extension, Target
from ..paths import is_within, nearness, relative_to
from ..ranking import best
from ..store.store import Store
from .owners import Dotted, Unplaced


class Extensions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._modules: dict[tuple[Extension, str], Dotted | Unplaced] = {}

    def module(self, extension: Extension, path: str) -> Dotted | Unplaced:
        """The module that the file `path` defines."""
        if (extension, path) not in self._modules:
            name = extension.name
            if extension.is_at_its_path:
                full = self._at_path(name, path)
            else:
                full = name if "." in name else self._built_as(name, path, self._store.facts.find(Target))
            self._modules[extension, path] = Dotted(full) if "." in full else Unplaced(full, path)
        return self._modules[extension, path]

    def _at_path(self, name: str, path: str) -> str:
        """The dotted name that a build file gives this very source, or else the one of its place among the packages."""
        targets = self._store.facts.find(Target)
        listing = [(file, target) for file, target in targets if _lists(target, file, path)]
        given = best(listing, lambda found: (found[1].name.endswith(f".{name}"), nearness(found[0], path)))
        if len(given) == 1 and "." in given[0][1].name:
            return given[0][1].name
        if packages := self._packages_around(path):
            return ".".join([*packages, name]).removesuffix(".__init__")
        # A build file may compute the sources, or list the C file that is generated from this one.
        unclaimed = [(file, each) for file, each in targets if all(f"{name}." in source for source in each.sources)]
        return self._built_as(name, path, unclaimed)

    def _packages_around(self, path: str) -> list[str]:
        folder, stamps = os.path.dirname(path), self._store.stamps
        if renamed := self._store.listing.packages.get(folder):
            return [renamed]
        if folder == path or not any(os.path.join(folder, f"__init__{suffix}") in stamps for suffix in MODULES):
            return []
        return [*self._packages_around(folder), os.path.basename(folder)]

    def _built_as(self, name: str, path: str, targets: list[tuple[str, Target]]) -> str:
        def likelihood(found: tuple[str, Target]) -> tuple[bool, int]:
            build_file, target = found
            home = os.path.join(os.path.dirname(build_file), *target.name.split("."))
            return _lists(target, build_file, path), nearness(home, path)

        named = [
            (build_file, target)
            for build_file, target in targets
            if name in ("", target.name.rpartition(".")[2])
            if is_within(path, os.path.dirname(build_file)) or _lists(target, build_file, path)
        ]
        names = {target.name for _, target in best(named, likelihood)}
        return names.pop() if len(names) == 1 else name


def _lists(target: Target, build_file: str, path: str) -> bool:
    """A source may be named without the folders that it is in, unless it lies outside the build file's."""
    folder = os.path.dirname(build_file)
    relative = path[len(folder) + 1 :].replace(os.sep, "/") if is_within(path, folder) else relative_to(path, folder)
    if relative.startswith("../"):
        return any(source.startswith("../") and fnmatch(relative, source) for source in target.sources)
    return any(fnmatch(f"/{relative}", f"*/{source.removeprefix('./')}") for source in target.sources)
