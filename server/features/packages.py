"""The project's environment: which of its packages a question needs, and which of them lack their source."""

import logging
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..packages.environment.distributions import Distribution
from ..packages.environment.finding import Environment, NoEnvironment, environment_around, environment_of
from ..packages.environment.installed import Installed, as_library, installed_in, source_of
from ..packages.environment.names import PYTHON
from ..paths import is_within
from ..project import Project
from ..workspace.listing import Library
from .external_modules import ExternalModules

log = logging.getLogger(__name__)


class Package(NamedTuple):
    """An installed one. `source` is the folder of its checkout or its fetched source, or else empty."""

    name: str
    version: str
    source: str = ""


class Needed(NamedTuple):
    """What a question needs of an environment."""

    installed: Installed
    packages: list[Distribution]  # with all that they require on the way to native code
    has_python: bool  # the source of the interpreter, if it is fetched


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


def needed_around(project: Project, path: str) -> Needed | None:
    """By a question that is asked in an installed package's own file. None for any other file."""
    installed = None if path in project.store.listing.files else installed_for(project, path)
    if installed is None:
        return None
    if holders := installed.leading_to_native_code(installed.holding(path)):
        return Needed(installed, holders, has_python=False)
    python = installed.python_source()
    return Needed(installed, [], has_python=True) if python and is_within(path, python.source) else None


def needed_along(project: Project, path: str, external: ExternalModules) -> Needed | None:
    """By a question that has no answer in the project. None if no package could give one."""
    modules = (*external.sure, *external.possible)
    installed = installed_for(project, path) if modules else None
    if installed is None:
        return None
    packages = installed.leading_to_native_code(installed.providing(modules))
    has_python = any(map(is_standard, modules)) and installed.python_source() is not None
    return Needed(installed, packages, has_python) if packages or has_python else None


def with_all_imported(project: Project, needed: Needed) -> Needed:
    packages = needed.installed.leading_to_native_code({*_imported(project, needed.installed), *needed.packages})
    return Needed(needed.installed, packages, has_python=True)


def as_libraries(project: Project, needed: Needed) -> tuple[Library, ...]:
    """Without what the project has itself."""
    libraries: list[Library] = []
    for library in map(as_library, needed.packages):
        modules = tuple(name for name in library.modules if not _is_own(project, name))
        if modules and library.source not in project.store.listing.roots:
            from_site = tuple(name for name in library.from_site if name in modules)
            libraries.append(library._replace(modules=modules, from_site=from_site))
    is_python_wanted = needed.has_python and not project.store.listing.may_define_standard
    python = needed.installed.python_source() if is_python_wanted else None
    return (*libraries, python) if python else tuple(libraries)


def imported(project: Project, installed: Installed) -> list[Package]:
    """The native packages that the project itself imports."""
    native = {half for each in _imported(project, installed) for half in installed.with_native_halves(each)}
    return sorted(Package(each.name, each.version, source_of(each)) for each in native)


def without_source(project: Project, installed: Installed, modules: Iterable[str]) -> Package | None:
    """The package of the first of these modules that is native, and whose source is not here."""
    for module in modules:
        if is_standard(module):
            is_lacking = not (installed.python_source() or project.store.listing.may_define_standard)
            version = installed.environment.python
            return Package(PYTHON, version) if is_lacking and version else None
        for each in (half for whole in installed.providing([module]) for half in installed.with_native_halves(whole)):
            if not source_of(each):
                return Package(each.name, each.version)
    return None


def about_module(installed: Installed | None, module: str) -> str:
    """Why a module is not read. It is empty for a standard one."""
    top = module.partition(".")[0]
    if is_standard(module):
        return ""
    if installed is None:
        return f"No Python environment was found that might have `{top}`. `python-environment` names one."
    if installed.providing([module]):
        return f"`{top}` is installed, and has no native code."
    return f"`{top}` is not installed in {installed.environment.prefix}."


def _imported(project: Project, installed: Installed) -> list[Distribution]:
    return installed.providing(name for name in project.store.python_index.imports() if not _is_own(project, name))


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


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
