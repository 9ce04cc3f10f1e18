"""What a path says about a file. Paths are absolute, normalised strings throughout."""

import os
from collections.abc import Callable, Iterable
from enum import Enum
from functools import lru_cache
from typing import TypeVar

from ..patterns.expression import pattern
from ..providers import TEXT

T = TypeVar("T")

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp")
STUBS = (".pyi", ".pyi.in")
VENDOR_FOLDERS = frozenset(
    "third_party third-party thirdparty 3rdparty vendor vendored _vendor extern external deps subprojects".split()
)
_NATIVE = (*HEADERS, ".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".mm", ".m")
_PYTHON = (".py", *STUBS)
_TEXT_NAMES = frozenset(name for provider in TEXT for name in provider.names)
_TEST = pattern(r"(?: ^ | [/\\] ) (?: [Tt]ests? [/\\] | test_ [^/\\]*+ $ ) | _test \. \w++ $")


class Language(Enum):
    NATIVE = "native"
    PYTHON = "python"
    OTHER = "other"


def language(path: str) -> Language | None:
    """None for a file that nothing here reads."""
    if path.endswith(_NATIVE):
        return Language.NATIVE
    if path.endswith(_PYTHON):
        return Language.PYTHON
    return Language.OTHER if is_read_as_text(path) else None


def is_read_as_text(path: str) -> bool:
    return path[path.rfind(os.sep) + 1 :] in _TEXT_NAMES


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def under_root(path: str, roots: Iterable[str]) -> str:
    """The file's path under one of the roots, whichever links it was reached through."""
    real = os.path.realpath(path)
    for root in roots:
        if is_within(real, real_root := os.path.realpath(root)):
            return root + real[len(real_root) :]
    return path


@lru_cache(maxsize=4096)
def is_test(relative: str) -> bool:
    return _TEST.search(relative) is not None


def is_vendored(relative: str) -> bool:
    return not VENDOR_FOLDERS.isdisjoint(relative.split(os.sep))


def nearness(one: str, other: str) -> int:
    """How many leading parts two paths share."""
    ours, theirs = one.split(os.sep), other.split(os.sep)
    return next((n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), min(len(ours), len(theirs)))


def best(items: Iterable[T], merit: Callable[[T], float | tuple[float, ...]]) -> list[T]:
    """All the items that tie for the highest merit."""
    rated = [(merit(item), item) for item in items]
    top = max((rating for rating, _ in rated), default=0)
    return [item for rating, item in rated if rating == top]
