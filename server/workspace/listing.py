"""The roots and their files, at one moment."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from ...patterns.expression import pattern
from ...providers import TRAITS, UserPattern
from ..paths import MAYBE_VENDOR_FOLDERS, VENDOR_FOLDERS, is_test, is_within, under_root, upwards
from .settings import Settings

# `Modules/fire.c`, as the interpreter's own tree has it, or `src/_zlibmodule.c`
_LIKE_STANDARD_MODULE = pattern(r"""
    (?: ^ | / ) (?: (?: Modules | Objects | Python ) / (?: [^/]++ / )? [^/]+ | (?P<name> \w+ ) module ) \.c $
""")


class Library(NamedTuple):
    """An installed package that is to be read. It is imported by the names of its `modules`.

    Its `source` is a folder, or empty. The modules `from_site` are read from the folder `site`. With no source,
    `link` may be the address of its code on the web. It has its `parts` in a namespace package that others share.
    """

    name: str
    modules: tuple[str, ...]
    source: str = ""
    site: str = ""
    from_site: tuple[str, ...] = ()
    link: str = ""
    parts: tuple[str, ...] = ()

    def link_to(self, path: str, line: int, symbol: str) -> str:
        """To the line of an installed file that names the symbol or, if its place in the repository is not known, to
        a search for the symbol. Only GitHub's addresses are known to take either."""
        repository, _, commit = self.link.partition("/tree/")
        if not repository.startswith("https://github.com/"):
            return self.link
        installed = os.path.relpath(path, self.site).replace(os.sep, "/")
        for copy, original in TRAITS.shipped_copies:
            if installed.startswith(copy):
                file = quote(original + installed.removeprefix(copy))
                return f"{repository}/blob/{commit}/{file}#L{line}" if commit else f"{repository}/blob/HEAD/{file}"
        return f"{repository}/search?q={quote(symbol, safe='')}"


def has_part(parts: Iterable[str], name: str) -> bool:
    return any(f"{name}.".startswith(f"{part}.") for part in parts)


@dataclass
class Listing:
    """`files` maps each path to a stamp that changes with its text.

    `roots` has the user's projects first, and then the `libraries`: the extra roots, and those of the packages that
    are `installed`. `packages` has the folders that are installed under another name than their own, with that name.

    `links` has the path of each link that was followed, by its real target. `skipped` says why folders were left out.

    The rest is for noticing changes. Each of the `folders` has a number that changes if it may have been replaced.
    `polled` has each path that the listing rests on and that no watch of those folders covers, such as a root itself or
    git's index, with its fingerprint as of when it was read.
    """

    roots: dict[str, Settings] = field(default_factory=dict[str, Settings])
    libraries: set[str] = field(default_factory=set[str])
    installed: tuple[Library, ...] = ()
    files: dict[str, str] = field(default_factory=dict[str, str])
    python_paths: list[str] = field(default_factory=list[str])
    packages: dict[str, str] = field(default_factory=dict[str, str])
    written_stubs: list[str] = field(default_factory=list[str])  # by `bindnav stubs`; they are not among the files
    errors: list[str] = field(default_factory=list[str])
    links: dict[str, str] = field(default_factory=dict[str, str])
    skipped: dict[str, str] = field(default_factory=dict[str, str])
    folders: dict[str, int] = field(default_factory=dict[str, int])
    polled: set[tuple[str, str]] = field(default_factory=set[tuple[str, str]])

    @property
    def patterns(self) -> tuple[UserPattern, ...]:
        return tuple(dict.fromkeys(pattern for settings in self.roots.values() for pattern in settings.patterns))

    @property
    def main_root(self) -> str:
        return next(iter(self.roots), "")

    @property
    def layout(self) -> object:
        """What decides, besides the files' paths, where an import leads."""
        return (
            self.roots,
            sorted(self.libraries),
            self.installed,
            self.python_paths,
            self.packages,
            self.may_define_standard,
        )

    @cached_property
    def may_define_standard(self) -> bool:
        """Whether a root may define standard modules. The paths must tell, so that plain Python need not wait."""
        files = (self.relative(path).replace(os.sep, "/") for path in self.files if path.endswith(".c"))
        names = (found["name"] for found in map(_LIKE_STANDARD_MODULE.search, files) if found)
        return any(name is None or name in sys.stdlib_module_names for name in names)

    def root_of(self, path: str) -> str | None:
        """An installed package's root may lie in the project's, or hold it. Then the inner one counts."""
        for root in self._roots_by_precedence:
            if is_within(path, root):
                return root
        return None

    def is_in_library(self, path: str) -> bool:
        """In an extra root or an installed package, and so not the user's own."""
        return bool(self.libraries) and self.root_of(path) in self.libraries

    def unit_of(self, path: str) -> str:
        """The folder within which macros and helpers hold: a root, or an installed module. It is empty outside all."""
        root = self.root_of(path) or ""
        if root in self._sites:
            return os.path.join(root, path[len(root) + 1 :].partition(os.sep)[0].partition(".")[0])
        return root

    def seen_from(self, unit: str) -> tuple[str, ...]:
        """The units whose macros and helpers hold in this one.

        A library sees no project, so that its scans serve every workspace. An installed one sees only itself.
        """
        if self.installed:
            return (unit,)
        return tuple(each for each in ("", *self.roots) if unit not in self.libraries or each in self.libraries)

    def only(self, libraries: tuple[Library, ...]) -> "Listing":
        """The part that belongs to some of its installed packages."""
        sources = {each.source for each in libraries if each.source}
        modules = {os.path.join(each.site, name) for each in libraries for name in each.from_site}
        units, roots = sources | modules, sources.union(map(os.path.dirname, modules))
        return replace(
            self,
            roots={root: Settings() for root in sorted(roots)},
            libraries=roots,
            installed=libraries,
            files={path: stamp for path, stamp in self.files.items() if self.unit_of(path) in units},
            packages={path: name for path, name in self.packages.items() if self.unit_of(path) in units},
        )

    def joined(self, libraries: "Listing") -> "Listing":
        return replace(
            self,
            roots=self.roots | libraries.roots,
            libraries=self.libraries | libraries.libraries,
            installed=libraries.installed,
            files=self.files | libraries.files,
            packages=self.packages | libraries.packages,
            links=self.links | libraries.links,
            skipped=self.skipped | libraries.skipped,
        )

    def library_at(self, path: str) -> Library | None:
        """The installed package that a file or a folder is part of."""
        if not self.installed:
            return None
        if name := self.installed_name(path):
            return self.library_of(name)
        root = self.root_of(path)
        return next((each for each in self.installed if each.source == root), None)

    def library_of(self, module: str) -> Library | None:
        """The installed package that has the module of this dotted name."""
        sharing = [each for each in self.installed if module.partition(".")[0] in each.modules]
        return next((each for each in sharing if has_part(each.parts, module)), sharing[0] if sharing else None)

    def installed_name(self, path: str) -> str:
        """`kiln.oven` for `site-packages/kiln/oven.py`. It is empty for a path that is in no such folder."""
        site = next((each.site for each in self.installed if each.site and is_within(path, each.site)), None)
        return path[len(site) + 1 :].partition(".")[0].replace(os.sep, ".") if site else ""

    def may_define(self, path: str, module: str, importer: str) -> bool:
        """Whether what is at the path can be the module of this name, which only one installed package has."""
        return not self.installed or self.library_at(path) == (self.library_of(module) or self.library_at(importer))

    def package_at(self, path: str) -> str:
        """The name of the installed package that a file is part of. It is empty for the project's."""
        library = self.library_at(path)
        return library.name if library else ""

    def through_link(self, path: str) -> str | None:
        """The path under which a file is listed, if that is by way of a link."""
        real = os.path.realpath(path) if self.links else ""
        return next((self.links[each] + real[len(each) :] for each in upwards(real) if each in self.links), None)

    def listed_path(self, path: str, folders: Iterable[str] = ()) -> str:
        """The `folders` are roots too, which may not be listed yet."""
        return self.through_link(path) or under_root(path, [*folders, *self.roots])

    def relative(self, path: str) -> str:
        root = self.root_of(path)
        return path[len(root) :].lstrip(os.sep) if root else path

    def is_package(self, folder: str) -> bool:
        return os.path.join(folder, "__init__.py") in self.files

    def is_test(self, path: str) -> bool:
        """Going by its path below its root, since a root itself may lie in a folder of tests."""
        if path not in self._tests:
            self._tests[path] = is_test(self.relative(path))
        return self._tests[path]

    def vendored_folder(self, path: str) -> str:
        """The outermost folder of other people's code that holds this file, if any does."""
        folder, (*names, _) = self.root_of(path) or os.sep, self.relative(path).split(os.sep)
        for name in () if VENDOR_FOLDERS.isdisjoint(names) else names:
            folder = os.path.join(folder, name)
            is_own_package = name in MAYBE_VENDOR_FOLDERS and self.is_package(folder)
            if name in VENDOR_FOLDERS and not is_own_package:
                return folder
        return ""

    @cached_property
    def _tests(self) -> dict[str, bool]:
        return {}

    @cached_property
    def _sites(self) -> frozenset[str]:
        return frozenset(each.site for each in self.installed if each.site)

    @cached_property
    def _roots_by_precedence(self) -> list[str]:
        return sorted(self.roots, key=len, reverse=True) if self.installed else list(self.roots)
