"""The project's environment: which of its packages a question needs, and which of them lack their source."""

import logging
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..environment.distributions import Distribution
from ..environment.finding import Environment, NoEnvironment, environment_around, environment_of
from ..environment.installed import Installed, as_library, installed_in, source_of
from ..environment.names import PYTHON
from ..paths import is_within
from ..project import Project
from ..workspace.listing import Library
from .leads import Leads

log = logging.getLogger(__name__)


class Package(NamedTuple):
    """An installed one. `source` is the folder of its checkout or its fetched source, or else empty."""

    name: str
    version: str
    source: str = ""


def installed_for(project: Project, path: str = "") -> Installed | None:
    """The environment of the root that a file is in, or the one that it is installed or fetched for."""
    listing = project.store.listing
    if path not in listing.files and (around := environment_around(path)):
        return installed_in(around)
    projects = [root for root in listing.roots if root not in listing.libraries]
    if (own := listing.root_of(path)) in projects:
        projects = [own]
    found = [installed_in(each) for root in projects if (each := _environment(root, project))]
    holders = (each for each in found if len(found) > 1 and each.holding(path))
    return next(holders, found[0] if found else None)


def libraries_around(project: Project, path: str) -> tuple[Library, ...]:
    """What a question needs that is asked in an installed package's own file. Empty for any other file."""
    installed = None if path in project.store.listing.files else installed_for(project, path)
    if installed is None:
        return ()
    if holders := installed.leading_to_native_code(installed.holding(path)):
        return _libraries(project, installed, holders)
    python = installed.python_source()
    return _libraries(project, installed, []) if python and is_within(path, python.source) else ()


def libraries_along(project: Project, path: str, leads: Leads) -> tuple[Library, ...]:
    """What a question needs that has no answer in the project. Empty if no package could give one."""
    modules = (*leads.sure, *leads.possible)
    installed = installed_for(project, path) if modules else None
    if installed is None:
        return ()
    needed = installed.leading_to_native_code(installed.providing(modules))
    is_standard = not sys.stdlib_module_names.isdisjoint(modules) and installed.python_source() is not None
    return _libraries(project, installed, needed) if needed or is_standard else ()


def imported(project: Project, installed: Installed) -> list[Package]:
    """The native packages that the project itself imports."""
    direct = installed.providing(name for name in project.store.sketches.imports() if not _is_own(project, name))
    native = (each for each in direct if each.is_native)
    return sorted(Package(each.name, each.version, source_of(each)) for each in native)


def without_source(project: Project, installed: Installed, modules: Iterable[str]) -> Package | None:
    """The package of the first of these top-level modules that is native, and whose source is not here."""
    for module in modules:
        if module in sys.stdlib_module_names:
            is_lacking = not (installed.python_source() or project.store.listing.may_be_python)
            version = installed.environment.python
            return Package(PYTHON, version) if is_lacking and version else None
        for each in installed.providing([module]):
            if each.is_native and not source_of(each):
                return Package(each.name, each.version)
    return None


def about_modules(installed: Installed | None, modules: Iterable[str]) -> Iterator[str]:
    """Why none of these top-level modules is read."""
    for module in (each for each in modules if each not in sys.stdlib_module_names):
        if installed is None:
            yield f"No Python environment was found that might have `{module}`. `python-environment` names one."
        elif installed.providing([module]):
            yield f"`{module}` is installed, and has no native code."
        else:
            yield f"`{module}` is not installed in {installed.environment.prefix}."


def _libraries(project: Project, installed: Installed, needed: list[Distribution]) -> tuple[Library, ...]:
    """All that the project imports come along, so that one question after another finds the same libraries."""
    direct = installed.providing(name for name in project.store.sketches.imports() if not _is_own(project, name))
    libraries: list[Library] = []
    for library in map(as_library, installed.leading_to_native_code({*direct, *needed})):
        modules = tuple(name for name in library.modules if not _is_own(project, name))
        if modules and library.source not in project.store.listing.roots:
            from_site = tuple(name for name in library.installed if name in modules)
            libraries.append(library._replace(modules=modules, installed=from_site))
    python = None if project.store.listing.may_be_python else installed.python_source()
    return (*libraries, python) if python else tuple(libraries)


def _is_own(project: Project, module: str) -> bool:
    """The project's own copy comes before an installed one."""
    found = project.modules.top_level(module, project.anchor)
    return found is not None and bool(found.source)


def _environment(root: str, project: Project) -> Environment | None:
    try:
        return environment_of(root, project.store.listing.roots[root].python_environment)
    except NoEnvironment as error:
        _report_once(f"{root}: {error}")
        return None


@lru_cache(maxsize=20)
def _report_once(message: str) -> None:
    """It is no error in the settings, which would stop a `check` on a machine that lacks the environment."""
    log.error("%s", message)
