"""The packages of an environment, and which of them are to be read as libraries."""

import os
import sys
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from ...paths import is_within, relative_to
from ...workspace.listing import Library, has_part
from ...workspace.reading import fingerprint_of, stamp_of
from . import sources
from .distributions import Distribution, distributions_in
from .finding import Environment
from .names import PYTHON, canonical_name

_DEEPEST_PACKAGE = 3  # folders above it in its source, as in `bindings/python/src/kiln`


class Installed:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.by_name: dict[str, Distribution] = {}
        for site in environment.sites:
            for distribution in distributions_in(Path(site)):
                self.by_name.setdefault(distribution.name, distribution)

    def named(self, name: str) -> Distribution | None:
        """By the name that it is installed or imported by."""
        return self.by_name.get(canonical_name(name)) or next(iter(self.providing([name])), None)

    def providing(self, modules: Iterable[str]) -> list[Distribution]:
        """Those that have the modules of these dotted names. For standard modules, no record is read."""
        found: list[Distribution] = []
        for name in sorted(set(modules)):
            top = name.partition(".")[0]
            sharing = [] if top in sys.stdlib_module_names else self._by_module.get(top, [])
            found += [each for each in sharing if has_part(each.parts, name)] or sharing
        return list(dict.fromkeys(found))

    def with_native_halves(self, distribution: Distribution) -> list[Distribution]:
        """Itself if it is native, and the native ones of its own name that it requires, as `kiln` does `kiln-core`."""
        halves = (self.by_name.get(name) for name in distribution.requires if name.startswith(distribution.name))
        return [each for each in (distribution, *halves) if each and each.is_native]

    def holding(self, path: str) -> list[Distribution]:
        """Those that a file belongs to, as it is installed, fetched or checked out."""
        for site in self.environment.sites:
            if is_within(path, site):
                return self.providing([relative_to(path, site).partition(".")[0].replace("/", ".")])
        for source in sources.fetched_sources():
            if is_within(path, source.path) and (found := self.by_name.get(source.name)):
                return [found] if source_of(found) == source.path else []
        return [each for each in self.by_name.values() if each.checkout and is_within(path, each.checkout)]

    def leading_to_native_code(self, distributions: Iterable[Distribution]) -> list[Distribution]:
        """Of these and all that they require, those that are native or require one that is."""
        reached = self._with_requirements(distributions)
        return [each for each in reached if any(map(_has_native_code, self._with_requirements([each])))]

    def python_source(self) -> Library | None:
        found = sources.of_version(PYTHON, self.environment.python)
        return Library(PYTHON, tuple(sorted(sys.stdlib_module_names)), found[0].path) if found else None

    def _with_requirements(self, distributions: Iterable[Distribution]) -> list[Distribution]:
        found = list(distributions)
        for each in found:
            required = (self.by_name[name] for name in dict.fromkeys(each.requires) if name in self.by_name)
            found += [other for other in required if other not in found]
        return sorted(found, key=lambda each: each.name)

    @cached_property
    def _by_module(self) -> dict[str, list[Distribution]]:
        """A module in an earlier folder of packages shadows its namesakes, unless it is a namespace package."""
        found: dict[str, list[Distribution]] = {}
        for distribution in self.by_name.values():
            for module in distribution.modules:
                earlier = found.setdefault(module, [])
                if not any(each.site != distribution.site and each.has_whole(module) for each in earlier):
                    earlier.append(distribution)
        return found


def installed_in(environment: Environment) -> Installed:
    """An installer adds or removes a folder of metadata, which changes the stamp of the folder that it is in."""
    return _installed(environment, tuple(stamp_of(os.stat(site)) for site in environment.sites))


@lru_cache(maxsize=8)
def _installed(environment: Environment, _stamps: tuple[str, ...]) -> Installed:
    return Installed(environment)


def source_of(distribution: Distribution) -> str:
    """The folder of its checkout or of its fetched source, or else empty."""
    if distribution.checkout and os.path.isdir(distribution.checkout):
        return distribution.checkout
    return next((source.path for source in sources.serving(distribution)), "")


def as_library(distribution: Distribution) -> Library:
    """A source stands in for the installed Python too, unless its build writes that."""
    source, modules = source_of(distribution), tuple(distribution.modules)
    from_site = tuple(name for name in modules if not (source and _holds_module(source, fingerprint_of(source), name)))
    link = "" if source else _link_to_code(distribution)
    return Library(distribution.name, modules, source, distribution.site, from_site, link, tuple(distribution.parts))


def _has_native_code(distribution: Distribution) -> bool:
    return distribution.is_native or bool(source_of(distribution))


@lru_cache(maxsize=256)
def _holds_module(source: str, _fingerprint: str, module: str) -> bool:
    layouts = ("*/" * depth + f"{module}/__init__.py" for depth in range(_DEEPEST_PACKAGE + 1))
    return any(any(Path(source).glob(layout)) for layout in (f"{module}.py", f"src/{module}.py", *layouts))


def _link_to_code(distribution: Distribution) -> str:
    repository = distribution.repository.removesuffix("/").removesuffix(".git")
    if not repository.startswith("https://") or "@" in repository or "?" in repository:  # a password, or a token
        return ""
    return f"{repository}/tree/{distribution.commit}" if distribution.commit else repository
