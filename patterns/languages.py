"""The languages that are read. The server knows a language only as one of these values."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .cpp import declarations, mask
from .outline import Outline
from .python.summary import Summary
from .text import Span
from .types import TypeNames


@dataclass(frozen=True, eq=False)
class Language:
    """A language with an `outline` defines bindings, and one with a `summary` uses them. One may do both.

    `outline` takes the file as the language's providers were given it, so that it is parsed once. `strings` gives what
    stands between the quotes in live code. What `headers` define, other files see too. `stubs` only declare what
    something else defines.
    """

    name: str
    suffixes: tuple[str, ...]
    outline: Callable[[Any], Outline] | None = None
    summary: Callable[[str], Summary] | None = None
    strings: Callable[[str], list[Span]] | None = None
    headers: tuple[str, ...] = ()
    stubs: tuple[str, ...] = ()
    types: TypeNames = field(default_factory=TypeNames)


_CPP_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp")
_PYTHON_STUBS = (".pyi", ".pyi.in")

CPP = Language(
    "C++",
    (*_CPP_HEADERS, ".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".mm", ".m"),
    outline=declarations.outline,
    strings=mask.strings,
    headers=_CPP_HEADERS,
    types=declarations.STANDARD_TYPES,
)
PYTHON = Language("Python", (".py", *_PYTHON_STUBS), summary=Summary, stubs=_PYTHON_STUBS)
LANGUAGES = (CPP, PYTHON)

HEADERS = tuple(suffix for language in LANGUAGES for suffix in language.headers)
STUBS = tuple(suffix for language in LANGUAGES for suffix in language.stubs)
_DEFINING = tuple(suffix for language in LANGUAGES if language.outline for suffix in language.suffixes)
_USING = tuple(suffix for language in LANGUAGES if language.summary for suffix in language.suffixes)


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)


def defines_bindings(path: str) -> bool:
    return path.endswith(_DEFINING)


def uses_bindings(path: str) -> bool:
    return path.endswith(_USING)
