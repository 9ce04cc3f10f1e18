"""Which file an import loads, going by the layout of the workspace."""

import os
import sys
from collections import defaultdict
from functools import cached_property

from ....patterns.expression import pattern
from ....patterns.languages import MODULES, STUBS
from ....patterns.names import ends_with
from ...db.inputs.store import Store
from ...db.tracking import LAYOUT, Aspect
from ...paths import is_package_file, is_test, is_vendored, is_within, nearness
from .values import Module

_SUFFIXES = (*MODULES, *STUBS)
_SUFFIX = pattern(r"\. \w++ (?: \. (?: in | tp ) )? \Z")  # .py, .pyi.in
_STANDARD_FOLDER = f"{os.sep}Lib"
_SOURCE_FOLDERS = ("src", "python", "lib", "py")


class Modules:
    """Valid until Python files come or go. Each answer rests on the layout, and on the files of one name."""

    def __init__(self, store: Store) -> None:
        self._listing, self._files, self._tracker = store.listing, store.stamps, store.tracker
        self._top: dict[tuple[str, str], Module | None] = {}
        self._children: dict[tuple[Module, str], Module | None] = {}
        self._of_files: dict[str, Module] = {}
        self._last_names: dict[str, str] = {}
        self._names = dict(store.listing.packages)

    def top_level(self, name: str, importer: str) -> Module | None:
        self._note(name)
        key = name, importer.rpartition(os.sep)[0]
        if key not in self._top:
            self._top[key] = self._search(*key)
        return self._top[key]

    def child(self, package: Module, name: str) -> Module | None:
        if not package.folder:
            return None
        self._note(name)
        if (package, name) not in self._children:
            self._children[package, name] = self._at(os.path.join(package.folder, name), f"{package.name}.{name}")
        return self._children[package, name]

    def package_above(self, path: str, level: int) -> Module:
        for _ in range(level):
            path = os.path.dirname(path)
        self._note(os.path.basename(path))
        if path not in self._folders and (standing_in := self._in_source(self._listing.installed_name(path))):
            return standing_in
        return self._at(path, self._name(path)) or Module(self._name(path), folder=path)

    def standard(self, name: str) -> Module | None:
        """A top-level module of the standard library, in the interpreter's own tree."""
        self._note(name)
        folders = (
            folder for folder in map(os.path.dirname, self.paths_named(name)) if folder.endswith(_STANDARD_FOLDER)
        )
        return next((self._at(os.path.join(folder, name), name) for folder in folders), None)

    def may_define_standard(self) -> bool:
        self._tracker.reads.append(LAYOUT)
        return self._listing.may_define_standard

    def of_file(self, path: str) -> Module:
        if path not in self._of_files:
            self._of_files[path] = self._module_of(path)
        module = self._of_files[path]
        self._note(module.name.rpartition(".")[2])
        return module

    def last_name(self, path: str) -> str:
        """`fire` for `kiln/fire.py` and for `kiln/fire/__init__.py`."""
        self._tracker.reads.append(LAYOUT)
        if path not in self._last_names:
            stem = _stem(path)
            self._last_names[path] = self._listing.packages.get(stem) or os.path.basename(stem).rpartition(".")[2]
        return self._last_names[path]

    def stub_named(self, name: str) -> Module | None:
        """The stub of a native module, whose name may lack its package."""
        last = name.rpartition(".")[2]
        self._note(last)
        return next((stub for stub in self._stubs.get(last, ()) if ends_with(stub.name, name, ".")), None)

    def has_file(self, path: str) -> bool:
        self._note(os.path.basename(_stem(path)))
        return path in self._files

    def paths_named(self, name: str) -> list[str]:
        """The files and folders that a module of this name, in any package, may be made of."""
        return self._paths_by_name.get(name, [])

    def package_files(self) -> list[str]:
        return [path for path in self._python_files if is_package_file(path)]

    def package_stubs(self) -> list[str]:
        """Each `__init__.pyi` that stands beside an `__init__.py`, outermost first."""
        self._tracker.reads.append(LAYOUT)
        return self._package_stubs

    def _note(self, name: str) -> None:
        self._tracker.read(Aspect.MODULE, name)
        self._tracker.reads.append(LAYOUT)

    def _in_source(self, name: str) -> Module | None:
        """An installed package's module, whose file is not read because its source is."""
        first, *rest = name.split(".")
        module = self.top_level(first, "") if first else None
        for part in rest:
            module = module and self.child(module, part)
        return module

    def _module_of(self, path: str) -> Module:
        stem = _stem(path)
        return self._at(stem, self._name(stem)) or Module(os.path.basename(stem), path)

    def _search(self, name: str, folder: str) -> Module | None:
        def likelihood(parent: str) -> tuple[bool, bool, bool, bool, int]:
            stem = os.path.join(parent, name)
            relative = self._listing.relative(stem)
            is_whole = self._is_package(stem) or bool(self._first(stem, MODULES))
            is_configured, is_around = parent in self._listing.python_paths, is_within(folder, parent)
            is_aside = is_test(relative) or is_vendored(relative)
            return is_whole, is_configured, is_around, not is_aside, nearness(parent, folder)

        def may_hold(parent: str) -> bool:
            is_outermost = self._is_package(os.path.join(parent, name)) and not self._inside_package(parent)
            is_of_its_package = self._listing.may_define(os.path.join(parent, name), name, folder)
            return is_of_its_package and (is_outermost or self._on_path(parent, folder))

        for stem, package in self._listing.packages.items():
            if package == name and self._is_package(stem):
                return self._at(stem, name)
        if name in sys.stdlib_module_names:
            return None
        parents = list(filter(may_hold, map(os.path.dirname, self.paths_named(name))))
        return self._at(os.path.join(max(parents, key=likelihood), name), name) if parents else None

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
            source, stub = self._first(base, MODULES), self._first(base, STUBS)
            if source or stub:
                return Module(name, source, stub, folder, home)
        return Module(name, folder=folder, home=home) if folder else None

    def _first(self, stem: str, suffixes: tuple[str, ...]) -> str:
        return next((stem + suffix for suffix in suffixes if stem + suffix in self._files), "")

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
        return {path.rpartition(os.sep)[0] for path in self.package_files()}

    @cached_property
    def _package_stubs(self) -> list[str]:
        stubs = (path for path in self.package_files() if path.endswith(STUBS) and self._module_of(path).source)
        return sorted(stubs, key=lambda path: path.count(os.sep))

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self._python_files:
            while (path := path.rpartition(os.sep)[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = defaultdict(list)
        for path in (*self._python_files, *sorted(self._folders)):
            name = path.rpartition(os.sep)[2]
            paths[name if path in self._folders else name.partition(".")[0]].append(path)
        return dict(paths)

    @cached_property
    def _stubs(self) -> dict[str, list[Module]]:
        stubs: dict[str, list[Module]] = defaultdict(list)
        for path in self._python_files:
            if path.endswith(STUBS):
                module = self._module_of(path)
                stubs[module.name.rpartition(".")[2]].append(module)
        return stubs


def _stem(path: str) -> str:
    folder, name = os.path.split(path)
    name = _SUFFIX.sub("", name)
    return folder if name == "__init__" else os.path.join(folder, name)
