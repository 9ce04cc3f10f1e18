"""From a file to the modules that it is part of, and from those to the tests that import them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ....patterns.expression import WORD
from ....patterns.languages import HEADERS, STUBS, uses_bindings
from ....patterns.python import sketch
from ....providers.facts import Binding, Extension, Registry
from ....providers.scanning import SETUP_SCRIPT
from ...calls.definitions import is_file_of_tests
from ...linker.builds import Builds
from ...linker.owners import Owner
from ...paths import is_within, nearness
from ...project import Project
from ...ranking import best
from ...resolver import imports
from ...resolver.values import Module
from ...workspace.jobs import Job
from .includes import Includes

_PACKAGE_FILE = "__init__.py"


class _Import(NamedTuple):
    importer: str
    dotted: str  # up to the part by which it is filed


class Widening:
    """Serves one question."""

    def __init__(self, project: Project, includes: Includes) -> None:
        self._project, self._store, self._includes = project, project.store, includes
        self._builds = Builds(project.store)
        self._importers: dict[str, list[str]] = {}
        self._tests: dict[frozenset[str], dict[str, int]] = {}

    def tests_of(self, path: str) -> dict[str, int]:
        """The files of tests that may run a file, each with the number of imports between the two."""
        if uses_bindings(path) and os.path.basename(path) != SETUP_SCRIPT:
            return self._tests_of_python(path)
        naming = self._naming(path)
        if self._store.listing.is_test(path) and (of_data := self._tests_importing(naming)):
            return of_data
        found = self._tests_importing([*naming, *self._users_of_native(path)])
        return found or dict.fromkeys(self._files_of_tests, 0)

    def _tests_of_python(self, path: str) -> dict[str, int]:
        """A module that no test is seen to import may be loaded by its package, as a plug-in is."""
        hosts, package = self._project.linker.portions.hosts(path), os.path.join(os.path.dirname(path), _PACKAGE_FILE)
        found = self._tests_importing([path, *hosts])
        return found or (self._tests_importing([package]) if package in self._store.stamps else {})

    def _tests_importing(self, files: Iterable[str]) -> dict[str, int]:
        starts = frozenset(files)
        if starts not in self._tests:
            distances = dict.fromkeys(sorted(starts), 0)
            for file in (pending := list(distances)):
                new = [importer for importer in self._importers_of(file) if importer not in distances]
                distances |= dict.fromkeys(new, distances[file] + 1)
                pending += new
            self._tests[starts] = {path: distances[path] for path in self._files_of_tests if path in distances}
        return self._tests[starts]

    def _importers_of(self, path: str) -> list[str]:
        """Pytest imports a `conftest.py` for all the tests below it."""
        if path not in self._importers:
            folder, name = os.path.split(path)
            below = [each for each in self._files_of_tests if is_within(each, folder)] if name == "conftest.py" else []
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
        mentioners = (each for word in WORD.findall(name)[:1] for each in self._store.sketches.mentioners(word))
        return [each for each in mentioners if name in self._project.sources.text(each)]

    def _users_of_native(self, path: str) -> Iterator[str]:
        """The Python files that use what a file is built into: as the build lists it, or else the nearest modules."""
        files = self._includes.of(path)
        yield from filter(uses_bindings, files)
        compiled = [file for file in files if not (uses_bindings(file) or file.endswith(HEADERS))]
        builds = {build for file in compiled for build in self._builds.listing(file)}
        homes = {home for home in self._modules if not builds.isdisjoint(self._builds.listing(home))}
        unlisted = [file for file in compiled or files[:1] if not self._builds.listing(file)]
        for file in unlisted:
            homes.update(best(self._modules, lambda home, file=file: nearness(home, file)))
        if unlisted:  # it may be part of a library that Python loads by itself
            yield from self._project.linker.exports().all_files
        for build in builds:
            yield from self._importing(build.name.rpartition(".")[2])
        for module in {module for home in homes for module in self._modules[home]}:
            yield from self._users_of(module)

    def _users_of(self, module: Owner) -> Iterable[str]:
        """A namespace of ops is not imported, only spelled."""
        last_names = {name.rpartition(".")[2] for name in (module.name, *self._project.linker.names(module))}
        find = self._store.sketches.mentioners if isinstance(module, Registry) else self._importing
        return (path for name in last_names - {""} for path in find(name))

    def _modules_in(self, path: str, binding: Binding) -> list[Owner]:
        if isinstance(binding.value, Extension):
            return self._project.linker.terms.owners(binding.value, path, ())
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
        for path in sorted(self._store.stamps):
            if uses_bindings(path) and not path.endswith(STUBS):
                for dotted in sketch.dotted_imports(self._project.sources.text(path)):
                    for part in WORD.finditer(dotted):
                        found[part[0]][_Import(path, dotted[: part.end()])] = None
        return {name: list(own) for name, own in found.items()}

    @cached_property
    def _files_of_tests(self) -> list[str]:
        listing = self._store.listing
        own = (path for path in self._store.stamps if is_within(path, listing.main_root) and is_file_of_tests(path))
        return sorted(path for path in own if not listing.vendored_folder(path))
