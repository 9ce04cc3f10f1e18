"""The files of a module's stub, and where they go."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..bindings.owners import Owner
from ..checks.certainty import Certainty
from ..project import Project
from ..workspace.stub_files import StubFile
from . import modules
from .contents import Contents, Member
from .declarations import Declarations
from .modules import NativeModule
from .names import Home

TYPINGS = "typings"  # where Pylance looks


class Stubs(NamedTuple):
    files: list[StubFile]
    skipped: dict[str, str]  # the modules that have a stub of their own, each with that
    unknown: list[str]  # the names that were asked for, and are of no native module


def of_project(project: Project, folder: str) -> Stubs:
    found, certainty = Stubs([], {}, []), Certainty(project)
    for module in modules.of_project(project):
        if own := modules.imported(project, module.name).stub:
            found.skipped[module.name] = own
        else:
            found.files.extend(_Writer(project, certainty, module).files(folder))
    return found


def of_module(project: Project, name: str, folder: str) -> list[StubFile] | None:
    module = modules.named(project, name)
    return module and list(_Writer(project, Certainty(project), module).files(folder))


class _Writer:
    def __init__(self, project: Project, certainty: Certainty, module: NativeModule) -> None:
        self._project, self._certainty, self._name = project, certainty, module.name
        self._structure = project.linker.structure
        links = tuple(link for owner in module.owners for link in self._structure.standing_for.get(owner, ()))
        self._top = Member(
            module.name, "module", links, module.owners, Contents(project, certainty).of_module(module.owners)
        )
        self._homes = dict(_homes_in(self._top, Home(module.name, ())))

    def files(self, folder: str) -> Iterator[StubFile]:
        parent, partial = self._destination(folder)
        declarations = Declarations(self._project, self._certainty, self._home_of)
        for path, module in _modules_in(self._top, ()):
            stem = os.path.join(parent, self._name.rpartition(".")[2], *path)
            is_package = any(each.form == "module" for each in module.members) or (not path and self._is_package())
            text = declarations.of_module(".".join((self._name, *path)), module, self._may_have_more_names(module))
            yield StubFile(os.path.join(stem, "__init__.pyi") if is_package else f"{stem}.pyi", text, partial)

    def _destination(self, chosen: str) -> tuple[str, str]:
        """The folder where a checker finds the module's stub and it hides nothing; and its `kiln-stubs`, if any."""
        *packages, _ = self._name.split(".")
        if chosen:
            return os.path.join(chosen, *packages), ""
        if beside := os.path.dirname(self._folder_of(self._name)) or self._folder_of(".".join(packages)):
            return beside, ""
        typings = os.path.join(self._project.store.listing.main_root, TYPINGS)
        if not packages:
            return typings, ""
        partial = os.path.join(typings, f"{packages[0]}-stubs")
        return os.path.join(partial, *packages[1:]), partial

    def _is_package(self) -> bool:
        """As one is that an extension inside it fills."""
        is_extension = any(not link.binding.owners for link in self._top.links)
        return not is_extension and self._structure.is_on_way_to_module(self._name)

    def _folder_of(self, package: str) -> str:
        """Empty unless it is a package of the project's own."""
        if not package or (package == self._name and not self._is_package()):
            return ""
        folder, listing = modules.imported(self._project, package).folder, self._project.store.listing
        return folder if folder and listing.root_of(folder) == listing.main_root else ""

    def _may_have_more_names(self, module: Member) -> bool:
        """One that is read as Python has all that it imports, too."""
        if any(link.is_read_as_python for link in module.links) or any(map(self._certainty.doubt, module.owners)):
            return True
        linker, near = self._project.linker, next((link.file for link in module.links), "")
        return any(linker.ownerless(name, near) for name in linker.all_names())

    def _home_of(self, class_: Owner) -> Home | None:
        return self._homes.get(class_) or self._home_elsewhere(class_)

    def _home_elsewhere(self, class_: Owner) -> Home | None:
        """Of a class at the top of another extension module."""
        for link in self._structure.standing_for.get(class_, ()):
            wholes = self._structure.wholes(link.owner) if link.owner else ()
            for module in (each for each in wholes if each.name and each not in self._structure.classes):
                is_extension = any(not each.binding.owners for each in self._structure.standing_for.get(module, ()))
                if is_extension and module not in self._top.owners and not self._structure.is_submodule(module):
                    name = modules.imported_name(self._project, module)
                    return Home(name, (link.name,)) if name != self._name and name[0] != "." else None
        return None


def _modules_in(module: Member, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Member]]:
    yield path, module
    for each in module.members:
        if each.form == "module":
            yield from _modules_in(each, (*path, each.name))


def _homes_in(parent: Member, home: Home) -> Iterator[tuple[Owner, Home]]:
    for each in parent.members:
        if each.form == "class":
            inner = home._replace(path=(*home.path, each.name))
            yield from (*((owner, inner) for owner in each.owners), *_homes_in(each, inner))
        elif each.form == "module":
            yield from _homes_in(each, Home(f"{home.module}.{each.name}", ()))
