"""Which file an import loads, going by the layout of the workspace."""

import os
import sys
from typing import NamedTuple

from ....patterns.languages import MODULES, STUBS
from ....patterns.names import ends_with
from ...db.inputs.files import Files
from ...db.queries import Queries, query
from ...paths import SOURCE_FOLDERS, is_package_file, is_test, is_vendored, is_within, module_stem, nearness
from ...workspace.listing import Listing
from .values import Module

_STANDARD_FOLDER = f"{os.sep}Lib"


class _Likelihood(NamedTuple):
    """That an import finds a module in some folder. The first signal weighs most."""

    has_code: bool  # `kiln.py` or `kiln/__init__.py`, and not a mere folder `kiln`
    is_configured: bool  # the folder is in `python-paths`
    holds_importer: bool
    is_projects_own: bool  # it is no test, and not vendored
    nearness: int


class Modules(Queries):
    def __init__(self, files: Files) -> None:
        super().__init__(files.db)
        self._files = files

    def top_level(self, name: str, importer: str) -> Module | None:
        return self._search(name, importer.rpartition(os.sep)[0])

    def child(self, package: Module, name: str) -> Module | None:
        return self._child(package.folder, package.name, name) if package.folder else None

    @query
    def package_above(self, path: str, level: int) -> Module:
        for _ in range(level):
            path = os.path.dirname(path)
        if not self._is_folder(path) and (standing_in := self._in_source(self._listing.installed_name(path))):
            return standing_in
        return self._at(path, self._name(path)) or Module(self._name(path), folder=path)

    def standard(self, name: str) -> Module | None:
        """A top-level module of the standard library, in the interpreter's own tree."""
        parents = map(os.path.dirname, self._files.of_module(name))
        folders = (folder for folder in parents if folder.endswith(_STANDARD_FOLDER))
        return next((self._at(os.path.join(folder, name), name) for folder in folders), None)

    def may_define_standard(self) -> bool:
        return self._listing.may_define_standard

    @query
    def of_file(self, path: str) -> Module:
        stem = module_stem(path)
        return self._at(stem, self._name(stem)) or Module(os.path.basename(stem), path)

    @query
    def last_name(self, path: str) -> str:
        """`fire` for `kiln/fire.py` and for `kiln/fire/__init__.py`."""
        stem = module_stem(path)
        return self._listing.packages.get(stem) or os.path.basename(stem).rpartition(".")[2]

    @query
    def stub_named(self, name: str) -> Module | None:
        """The stub of a native module, whose name may lack its package."""
        stubs = map(self.of_file, self._files.stubs_of(name.rpartition(".")[2]))
        return next((stub for stub in stubs if ends_with(stub.name, name, ".")), None)

    def has_file(self, path: str) -> bool:
        return path in self._files

    @query
    def stubs_beside_sources(self) -> list[str]:
        """Those of packages first, and outermost first."""
        stubs = (path for path in sorted(self._files.stubs_of("")) if self.of_file(path).source)
        return sorted(stubs, key=lambda path: (not is_package_file(path), path.count(os.sep)))

    @property
    def _listing(self) -> Listing:
        return self._files.listing

    @query
    def _child(self, folder: str, package: str, name: str) -> Module | None:
        return self._at(os.path.join(folder, name), f"{package}.{name}")

    def _in_source(self, name: str) -> Module | None:
        """An installed package's module, whose file is not read because its source is."""
        first, *rest = name.split(".")
        module = self.top_level(first, "") if first else None
        for part in rest:
            module = module and self.child(module, part)
        return module

    @query
    def _search(self, name: str, folder: str) -> Module | None:
        def likelihood(parent: str) -> _Likelihood:
            stem = os.path.join(parent, name)
            relative = self._listing.relative(stem)
            return _Likelihood(
                has_code=self._is_package(stem) or bool(self._first(stem, MODULES)),
                is_configured=parent in self._listing.python_paths,
                holds_importer=is_within(folder, parent),
                is_projects_own=not (is_test(relative) or is_vendored(relative)),
                nearness=nearness(parent, folder),
            )

        def may_hold(parent: str) -> bool:
            is_outermost = self._is_package(os.path.join(parent, name)) and not self._inside_package(parent)
            is_of_its_package = self._listing.may_define(os.path.join(parent, name), name, folder)
            return is_of_its_package and (is_outermost or self._on_path(parent, folder))

        for stem, package in self._listing.packages.items():
            if package == name and self._is_package(stem):
                return self._at(stem, name)
        if name in sys.stdlib_module_names:
            return None
        parents = list(filter(may_hold, map(os.path.dirname, self._files.of_module(name))))
        return self._at(os.path.join(max(parents, key=likelihood), name), name) if parents else None

    def _on_path(self, parent: str, folder: str) -> bool:
        if parent in self._listing.python_paths or parent in self._listing.roots:
            return True
        if self._is_package(parent):
            return False
        return is_within(folder, parent) or (
            os.path.basename(parent) in SOURCE_FOLDERS and not self._inside_package(parent)
        )

    def _at(self, stem: str, name: str) -> Module | None:
        home = os.path.dirname(stem)
        folder = stem if self._is_folder(stem) else ""
        for base in (os.path.join(stem, "__init__"), stem):
            source, stub = self._first(base, MODULES), self._first(base, STUBS)
            if source or stub:
                return Module(name, source, stub, folder, home)
        return Module(name, folder=folder, home=home) if folder else None

    def _first(self, stem: str, suffixes: tuple[str, ...]) -> str:
        name = os.path.basename(stem)
        files = self._files.package_files if name == "__init__" else self._files.of_module(name.partition(".")[0])
        return next((stem + suffix for suffix in suffixes if stem + suffix in files), "")

    def _name(self, stem: str) -> str:
        if renamed := self._listing.packages.get(stem):
            return renamed
        parent, name = os.path.split(stem)
        is_below_src = os.path.basename(os.path.dirname(parent)) == "src"
        is_nested = self._inside_package(parent) or (is_below_src and self._is_folder(stem))
        return f"{self._name(parent)}.{name}" if is_nested and parent not in self._listing.python_paths else name

    def _is_folder(self, path: str) -> bool:
        """One with Python files somewhere below it."""
        return self._is_package(path) or path in self._files.of_module(os.path.basename(path))

    def _is_package(self, folder: str) -> bool:
        return folder in self._packages()

    @query
    def _packages(self) -> set[str]:
        return {path.rpartition(os.sep)[0] for path in self._files.package_files}

    def _inside_package(self, folder: str) -> bool:
        while not self._is_package(folder):
            if (
                folder in self._listing.roots
                or folder == os.path.dirname(folder)
                or os.path.basename(folder) in SOURCE_FOLDERS
            ):
                return False
            folder = os.path.dirname(folder)
        return True
