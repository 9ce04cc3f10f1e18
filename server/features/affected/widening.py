"""From a file to the modules that it is part of, and from those to the tests that import them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ....patterns.expression import WORD, pattern
from ....patterns.languages import HEADERS, STUBS, uses_bindings
from ....patterns.python import skim
from ....providers.facts import Binding, Extension, Registry
from ....providers.scanning import SETUP_SCRIPT
from ...bindings.builds import Builds
from ...bindings.owners import Owner
from ...calls.definitions import is_file_of_tests
from ...db.jobs.job import Job
from ...paths import is_within, upwards
from ...project import Project
from ...python.resolver import imports
from ...python.resolver.values import Module
from .includes import Includes
from .kinds import PACKAGE_FILE, FileKind, kind_of_file

_ENDS_A_FOLDER = pattern(r""" /? ["'*{%] """)  # after `cases` in `"tests/cases"`, `"cases/*.txt"` and `f"cases/{name}"`


class _Import(NamedTuple):
    importer: str
    dotted: str  # up to the part by which it is filed


class Widening:
    """Finds the tests that may run a file, where the calls do not lead to them."""

    def __init__(self, project: Project, includes: Includes, builds: Builds) -> None:
        self._project, self._store, self._includes, self._builds = project, project.store, includes, builds
        self._importers: dict[str, list[str]] = {}
        self._distances: dict[frozenset[str], dict[str, int]] = {}

    def tests_of(self, path: str) -> dict[str, int]:
        """The files of tests that may run a file, each with the number of imports between the two."""
        match kind_of_file(self._project, path):
            case FileKind.PYTHON:
                return self._tests_of_python(path)
            case FileKind.NATIVE:
                users = [*self._naming(path), *self._users_of_native(path)]
                return self._tests_importing(users) or self._tests_below(self._store.listing.main_root)
            case FileKind.TEST_DATA:
                return self._tests_of_data(path)
            case FileKind.PROSE:
                return self._tests_importing(self._naming(path))
            case FileKind.BUILD | FileKind.OTHER:
                naming = self._tests_importing(self._naming(path))
                return dict.fromkeys(self._files_of_tests, max(naming.values(), default=-1) + 1) | naming

    def needs_no_test(self, path: str) -> bool:
        is_deleted_test = is_file_of_tests(path) and not os.path.lexists(path)
        return is_deleted_test or kind_of_file(self._project, path) is FileKind.PROSE

    def _tests_of_python(self, path: str) -> dict[str, int]:
        """A module that no test is seen to import may be part of the build, or be loaded by its package."""
        files = [path, *self._project.linker.structure.included_files.hosts(path)]
        if found := self._tests_importing(files):
            return found
        scripts = [file for file in self._importing_at_all(files) if os.path.basename(file) == SETUP_SCRIPT]
        if scripts:
            return self.tests_of(scripts[0])
        package = os.path.join(os.path.dirname(path), PACKAGE_FILE)
        return self._tests_importing([package]) if package in self._store.files else {}

    def _tests_of_data(self, path: str) -> dict[str, int]:
        """Those that name the file or its folder, or else all in the nearest folder that has tests."""
        readers = [*self._naming(path), *self._naming_folder(os.path.dirname(path))]
        if self._includes.of(path)[1:]:
            readers += self._users_of_native(path)
        nearest = next((folder for folder in upwards(path) if self._tests_below(folder)), path)
        return self._tests_importing(readers) or self._tests_below(nearest)

    def _tests_below(self, folder: str) -> dict[str, int]:
        return {path: 0 for path in self._files_of_tests if is_within(path, folder)}

    def _tests_importing(self, files: Iterable[str]) -> dict[str, int]:
        distances = self._importing_at_all(files)
        return {path: distances[path] for path in self._files_of_tests if path in distances}

    def _importing_at_all(self, files: Iterable[str]) -> dict[str, int]:
        """The files and those that import them, however indirectly, each with the number of imports between."""
        starts = frozenset(files)
        if starts not in self._distances:
            distances = self._distances[starts] = dict.fromkeys(sorted(starts), 0)
            for file in (pending := list(distances)):
                new = [importer for importer in self._importers_of(file) if importer not in distances]
                distances |= dict.fromkeys(new, distances[file] + 1)
                pending += new
        return self._distances[starts]

    def _importers_of(self, path: str) -> list[str]:
        """Pytest imports a `conftest.py` for all the tests below it."""
        if path not in self._importers:
            folder, name = os.path.split(path)
            below = self._tests_below(folder) if name == "conftest.py" else ()
            self._importers[path] = [*self._importing(self._project.modules.last_name(path), path), *below]
        return self._importers[path]

    def _importing(self, name: str, source: str = "") -> Iterator[str]:
        """The files that import a module of this last name, unless that is seen to have another source."""
        for importer, dotted in self._imports.get(name, ()):
            values = imports.import_module(self._project.resolver, importer, dotted) if source else ()
            others = {value.source for value in values if isinstance(value, Module) and value.source}
            if not others or source in others:
                yield importer

    def _naming(self, path: str) -> list[str]:
        """The Python files that spell a file's name, as a test does that of its data."""
        name = os.path.basename(path)
        return [each for each in self._with_first_word_of(name) if name in self._project.sources.text(each)]

    def _naming_folder(self, folder: str) -> Iterator[str]:
        """The Python files in which a path ends with a folder's name, or goes on with a wildcard or a variable."""
        name = os.path.basename(folder)
        for path in self._with_first_word_of(name):
            if any(map(_ENDS_A_FOLDER.match, self._project.sources.text(path).split(name)[1:])):
                yield path

    def _with_first_word_of(self, name: str) -> list[str]:
        word = WORD.search(name)
        return self._store.python_index.mentioners(word[0]) if word else []

    def _users_of_native(self, path: str) -> Iterator[str]:
        """The Python files that use what a file is built into, also by way of the files that include it."""
        files = self._includes.of(path)
        yield from filter(uses_bindings, files)
        compiled = [file for file in files if not (uses_bindings(file) or file.endswith(HEADERS))]
        builds = {build for file in compiled for build in self._builds.with_source(file)}
        for build in builds:
            yield from self._importing(build.name.rpartition(".")[2])
        if compiled and all(file in self._modules or self._builds.with_source(file) for file in compiled):
            built_with = (file for file in self._modules if not builds.isdisjoint(self._builds.with_source(file)))
            yield from self._users_of_modules_in([*(self._modules.keys() & compiled), *built_with])
        else:  # it may be part of a library that any module links, or that Python loads by itself
            yield from self._users_of_modules_in(self._modules)
            yield from self._project.linker.exports().all_files

    def _users_of_modules_in(self, files: Iterable[str]) -> Iterator[str]:
        for module in {module for file in files for module in self._modules[file]}:
            yield from self._users_of(module)

    def _users_of(self, module: Owner) -> Iterable[str]:
        """A namespace of ops is not imported, only spelled."""
        last_names = {name.rpartition(".")[2] for name in (module.name, *self._project.linker.structure.names(module))}
        find = self._store.python_index.mentioners if isinstance(module, Registry) else self._importing
        return (path for name in last_names - {""} for path in find(name))

    def _modules_in(self, path: str, binding: Binding) -> list[Owner]:
        if isinstance(binding.value, Extension):
            return self._project.linker.structure.terms.owners(binding.value, path, ())
        return [owner for owner in binding.owners if isinstance(owner, Registry) and not owner.family]

    @cached_property
    def _modules(self) -> dict[str, set[Owner]]:
        """The extension modules and registries, by the files that make or fill them."""
        found: dict[str, set[Owner]] = defaultdict(set)
        for path, facts in self._store.facts.by_file(Job.BINDINGS).items():
            for fact in facts:
                if isinstance(fact, Binding):
                    for module in self._modules_in(path, fact):
                        found[path].add(module)
        return dict(found)

    @cached_property
    def _imports(self) -> dict[str, list[_Import]]:
        """By each part of the dotted name, since an import runs the packages on its way too."""
        found: dict[str, dict[_Import, None]] = defaultdict(dict)
        for path in sorted(self._store.files):
            if uses_bindings(path) and not path.endswith(STUBS):
                for dotted in skim.dotted_imports(self._project.sources.text(path)):
                    for part in WORD.finditer(dotted):
                        found[part[0]][_Import(path, dotted[: part.end()])] = None
        return {name: list(own) for name, own in found.items()}

    @cached_property
    def _files_of_tests(self) -> list[str]:
        listing = self._store.listing
        own = (path for path in self._store.files if is_within(path, listing.main_root) and is_file_of_tests(path))
        return sorted(path for path in own if not listing.vendored_folder(path))
