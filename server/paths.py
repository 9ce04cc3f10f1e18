"""What a path says about a file. Paths are absolute, normalised strings throughout."""

import contextlib
import os
from collections.abc import Iterable, Iterator

import platformdirs

from ..patterns.expression import pattern

GIT = ".git"
SITE_FOLDERS = frozenset(("site-packages", "dist-packages"))
SOURCE_FOLDERS = ("src", "python", "lib", "py")  # which hold packages, and are none
MAYBE_VENDOR_FOLDERS = frozenset(("extern", "external", "deps"))  # a project may call a package of its own so
VENDOR_FOLDERS = MAYBE_VENDOR_FOLDERS.union(
    "third_party third-party thirdparty 3rdparty vendor vendored _vendor subprojects".split()
)
# `tests/fire.py`, `src/test_fire.cpp`, `fire_test.cc`
_TEST = pattern(r"(?: ^ | [/\\] ) (?: [Tt]ests? [/\\] | test_ [^/\\]*+ $ ) | _test \. \w++ $")
_MODULE_SUFFIX = pattern(
    r"(?: \.templ )? \. (?! ipynb ) \w++ (?: \. (?: in | tp | templ ) )? \Z"
)  # .py, .pyi.in; not a notebook


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def upwards(path: str) -> Iterator[str]:
    """The path, and each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def repository_top(folder: str) -> str | None:
    return next(filter(is_repository, upwards(folder)), None)


def is_repository(folder: str) -> bool:
    """A submodule or a linked work tree has a file where others have git's folder."""
    return os.path.isfile(os.path.join(folder, GIT)) or os.path.exists(os.path.join(folder, GIT, "HEAD"))


def shown(path: str, root: str) -> str:
    """As all output has it."""
    return as_unicode(relative_to(path, root))


def relative_to(path: str, folder: str) -> str:
    """With forward slashes."""
    with contextlib.suppress(ValueError):  # on another drive
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def as_unicode(name: str) -> str:
    r"""A file's name, or a text that holds one, with `\xe9` for each byte that is not UTF-8."""
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def under_root(path: str, roots: Iterable[str]) -> str:
    """The file's path under one of the roots, whichever links it was reached through."""
    real = os.path.realpath(path)
    for root in roots:
        if is_within(real, real_root := os.path.realpath(root)):
            return root + real[len(real_root) :]
    return path


def is_test(relative: str) -> bool:
    return _TEST.search(relative) is not None


def is_package_file(path: str) -> bool:
    return path.rpartition(os.sep)[2].startswith("__init__.")


def module_stem(path: str) -> str:
    """`/src/kiln` for `/src/kiln.py` and for `/src/kiln/__init__.py`."""
    folder, name = os.path.split(path)
    name = _MODULE_SUFFIX.sub("", name)
    return folder if name == "__init__" else os.path.join(folder, name)


def is_vendored(relative: str) -> bool:
    return not VENDOR_FOLDERS.isdisjoint(relative.split(os.sep))


def sources_folder() -> str:
    """Where the fetched sources of packages are kept."""
    return os.path.join(platformdirs.user_data_dir("bindnav", appauthor=False), "sources")


def is_installed_or_fetched(path: str) -> bool:
    return is_within(path, sources_folder()) or not SITE_FOLDERS.isdisjoint(path.split(os.sep))


def nearness(one: str, other: str) -> int:
    """How many leading parts two paths share."""
    shared = 0
    for ours, theirs in zip(one.split(os.sep), other.split(os.sep), strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared
