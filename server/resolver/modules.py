"""Which file an import loads, going by the layout of the workspace."""

import os
import sys
from collections import defaultdict
from functools import cached_property

from ..index.store import Index
from ..paths import STUBS, is_test, is_vendored, is_within, nearness
from .values import Module

_SUFFIXES = (".py", *STUBS)
_SOURCE_FOLDERS = ("src", "python", "lib", "py")


class Modules:
    """Valid until files come or go."""

    def __init__(self, index: Index) -> None:
        self._listing, self._files = index.listing, index.stamps
        self._top: dict[tuple[str, str], Module | None] = {}
        self._of_files: dict[str, Module] = {}
        self._names = dict(index.listing.packages)

    def top_level(self, name: str, importer: str) -> Module | None:
        key = name, os.path.dirname(importer)
        if key not in self._top:
            self._top[key] = self._search(*key)
        return self._top[key]

    def child(self, package: Module, name: str) -> Module | None:
        return self._at(os.path.join(package.folder, name), f"{package.name}.{name}") if package.folder else None

    def package_above(self, path: str, level: int) -> Module:
        for _ in range(level):
            path = os.path.dirname(path)
        return self._at(path, self._name(path)) or Module(self._name(path), folder=path)

    def of_file(self, path: str) -> Module:
        if path not in self._of_files:
            stem = _stem(path)
            self._of_files[path] = self._at(stem, self._name(stem)) or Module(os.path.basename(stem), path)
        return self._of_files[path]

    def stub_named(self, name: str) -> Module | None:
        """The stub of a native module, whose name may lack its package."""
        stubs = self._stubs.get(name.rpartition(".")[2], ())
        return next((stub for stub in stubs if f".{stub.name}".endswith(f".{name}")), None)

    def _search(self, name: str, folder: str) -> Module | None:
        def merit(parent: str) -> tuple[bool, bool, bool, bool, int]:
            stem = os.path.join(parent, name)
            relative = self._listing.relative(stem)
            whole = self._is_package(stem) or f"{stem}.py" in self._files
            own = is_within(folder, parent)
            return (
                whole,
                parent in self._listing.python_paths,
                own,
                not (is_test(relative) or is_vendored(relative)),
                nearness(parent, folder),
            )

        for stem, package in self._listing.packages.items():
            if package == name and self._is_package(stem):
                return self._at(stem, name)
        standard = name in sys.stdlib_module_names
        parents = [
            parent
            for parent in self._parents.get(name, ())
            if not standard
            and (
                self._on_path(parent, folder)
                or (self._is_package(os.path.join(parent, name)) and not self._inside_package(parent))
            )
        ]
        return self._at(os.path.join(max(parents, key=merit), name), name) if parents else None

    def _on_path(self, parent: str, folder: str) -> bool:
        if parent in self._listing.python_paths or parent in self._listing.roots:
            return True
        if self._is_package(parent):
            return False
        return is_within(folder, parent) or (
            os.path.basename(parent) in _SOURCE_FOLDERS and not self._inside_package(parent)
        )

    def _at(self, stem: str, name: str) -> Module | None:
        home = os.path.dirname(stem)
        folder = stem if stem in self._folders else ""
        for base in (os.path.join(stem, "__init__"), stem):
            source, *stubs = (base + suffix if base + suffix in self._files else "" for suffix in _SUFFIXES)
            if source or any(stubs):
                return Module(name, source, next(filter(None, stubs), ""), folder, home)
        return Module(name, folder=folder, home=home) if folder else None

    def _name(self, stem: str) -> str:
        if stem not in self._names:
            parent, name = os.path.split(stem)
            nested = self._inside_package(parent) or (
                os.path.basename(os.path.dirname(parent)) == "src" and stem in self._folders
            )
            self._names[stem] = (
                f"{self._name(parent)}.{name}" if nested and parent not in self._listing.python_paths else name
            )
        return self._names[stem]

    def _is_package(self, folder: str) -> bool:
        return folder in self._packages

    def _inside_package(self, folder: str) -> bool:
        while not self._is_package(folder):
            if (
                folder in self._listing.roots
                or folder == os.path.dirname(folder)
                or os.path.basename(folder) in _SOURCE_FOLDERS
            ):
                return False
            folder = os.path.dirname(folder)
        return True

    @cached_property
    def _python_files(self) -> list[str]:
        return sorted(path for path in self._files if path.endswith(_SUFFIXES))

    @cached_property
    def _packages(self) -> set[str]:
        return {path.rpartition(os.sep)[0] for path in self._python_files if f"{os.sep}__init__.py" in path}

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self._python_files:
            while (path := path.rpartition(os.sep)[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = defaultdict(list)
        for path in (*self._python_files, *sorted(self._folders)):
            parent, _, name = path.rpartition(os.sep)
            parents[name if path in self._folders else name.partition(".")[0]].append(parent)
        return parents

    @cached_property
    def _stubs(self) -> dict[str, list[Module]]:
        stubs: dict[str, list[Module]] = defaultdict(list)
        for path in self._python_files:
            if path.endswith(STUBS):
                module = self.of_file(path)
                stubs[module.name.rpartition(".")[2]].append(module)
        return stubs


def _stem(path: str) -> str:
    folder, name = os.path.split(path)
    name = name.partition(".py")[0]
    return folder if name == "__init__" else os.path.join(folder, name)
