"""The languages that are read. The server knows a language only as one of these values."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from . import keywords
from .cpp import declarations, forward_declarations, layouts, mask, places, repeats
from .cpp.expand import Shared
from .cpp.macros import Macro
from .cpp.standard_names import C_LIBRARY
from .cython import mask as cython_mask
from .cython import source as cython
from .fortran import mask as fortran_mask
from .fortran import outline as fortran_outline
from .fortran import templates as fortran_templates
from .fortran.source import FortranSource, symbol_of
from .outline import Outline, Prototype, Struct
from .python.summary import Summary
from .rust import macros as rust_macros
from .rust import outline as rust_outline
from .rust import source as rust
from .rust import types as rust_types
from .swig import SwigSource
from .text import Span
from .types import TypeNames


@dataclass(frozen=True, eq=False)
class Language:
    """A language with an `outline` or a `parse` defines bindings, and one with a `summary` uses them.

    One that does both is *two-sided*.
    """

    name: str
    suffixes: tuple[str, ...]
    # It takes the file as its providers were given it, so that it is parsed once, and the places of their lambdas.
    outline: Callable[[Any, Collection[Span]], Outline] | None = None
    # What its providers are given of a file, with its `written` text. It gets the shared macros that the file names.
    parse: Callable[[str, Shared], Any] | None = None
    # The macros that a file defines for others, and the endings of the files that may have any.
    macros: Callable[[str], list[Macro]] | None = None
    with_macros: tuple[str, ...] = ()
    # The places in those macros at which other files' bindings may be spelled, each under a name.
    places_in_macros: Callable[[str, Shared], Iterable[tuple[str, Span]]] | None = None
    summary: Callable[[str], Summary] | None = None
    # What stands between the quotes in live code.
    strings: Callable[[str], list[Span]] | None = None
    # A text with its comments and strings blanked, and all else in its place.
    code: Callable[[str], str] | None = None
    # Whether a word cannot be a name at this offset of such code. Python's own keywords are not its concern.
    is_keyword: Callable[[str, str, int], bool] | None = None
    # What the standard library defines under a bare name, and any file may have in sight.
    library_names: frozenset[str] = frozenset()
    # Where a text defines a qualified name that is no function.
    find: Callable[[str, str], Span | None] | None = None
    # The one struct of a name in a text.
    struct: Callable[[str, str], Struct | None] | None = None
    # The declarations of a function in a text, and the types by which the linker tells its overloads apart.
    prototypes: Callable[[str, str], list[Prototype]] | None = None
    linked_types: Callable[[str], list[tuple[str, str]]] | None = None
    # What its outline calls a function that the source names so, if that differs.
    symbol_of: Callable[[str], str] | None = None
    # Its files reach one another's functions by their paths, and not through headers.
    has_modules: bool = False
    # What these define, other files see too.
    headers: tuple[str, ...] = ()
    # An import loads a file with one of these suffixes.
    modules: tuple[str, ...] = ()
    # It takes one of these where there is no such file, and only in this language.
    interfaces: tuple[str, ...] = ()
    # These only declare what something else defines.
    stubs: tuple[str, ...] = ()
    # What editors call it, each with the suffix that an unsaved document then gets.
    editors_names: tuple[tuple[str, str], ...] = ()
    types: TypeNames = field(default_factory=TypeNames)


TEMPLATES = (".in", ".tp", ".templ")


def _with_templates(*suffixes: str) -> tuple[str, ...]:
    """`.pyx`, `.pyx.in` and `.templ.pyx`"""
    return tuple(
        each for suffix in suffixes for each in (*(suffix + tail for tail in ("", *TEMPLATES)), f".templ{suffix}")
    )


def _python_code(text: str) -> str:
    """Cython has the comments and the strings of Python."""
    return cython_mask.mask(text).code


_CPP_HEADERS = (
    *(".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp"),
    *(f".h{repeats.SUFFIX}", f".inc{repeats.SUFFIX}"),
)
_CPP_SOURCES = (
    *(".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".mm", ".m"),
    *(f".c{repeats.SUFFIX}", f".cpp{repeats.SUFFIX}"),
)
NOTEBOOK = ".ipynb"
_PYTHON_STUBS = (".pyi", ".pyi.in")

CPP = Language(
    "C++",
    (*_CPP_HEADERS, *_CPP_SOURCES),
    outline=declarations.outline,
    strings=mask.strings,
    code=mask.without_lexemes,
    is_keyword=keywords.of_cpp,
    library_names=C_LIBRARY,
    find=places.place_of,
    struct=layouts.struct_in,
    prototypes=forward_declarations.prototypes_in,
    linked_types=forward_declarations.linked_types,
    headers=_CPP_HEADERS,
    editors_names=(("c", ".c"), ("cpp", ".cpp"), ("cuda-cpp", ".cu")),
    types=declarations.STANDARD_TYPES,
)
CYTHON = Language(
    "Cython",
    _with_templates(".pyx", ".pxd", ".pxi"),
    parse=lambda text, _: cython.CythonSource(text),
    summary=cython.summary,
    strings=cython.strings,
    code=_python_code,
    is_keyword=keywords.of_cython,
    modules=_with_templates(".pyx"),
    interfaces=_with_templates(".pxd"),
    editors_names=(("cython", ".pyx"),),
)
RUST = Language(
    "Rust",
    (".rs",),
    outline=lambda source, _: rust_outline.outline(source),
    has_modules=True,
    parse=lambda text, shared: rust.RustSource(rust_macros.written_out(text, shared)),
    macros=rust_macros.defined_in,
    with_macros=(".rs",),
    places_in_macros=rust_macros.shared_macro_words,
    strings=rust.strings,
    code=rust.without_lexemes,
    is_keyword=keywords.of_rust,
    editors_names=(("rust", ".rs"),),
    types=rust_types.STANDARD_TYPES,
)


def _fortran(suffixes: tuple[str, ...], is_fixed: bool) -> Language:
    templates = tuple(f"{suffix}{repeats.SUFFIX}" for suffix in suffixes)
    return Language(
        "Fortran",
        (*suffixes, *map(str.upper, suffixes), *templates, *(f"{suffix}.in" for suffix in suffixes)),
        outline=lambda source, _: fortran_outline.outline(source),
        parse=lambda text, shared: FortranSource(text, shared.macros, is_fixed),
        macros=fortran_templates.rules_in,
        with_macros=templates,
        symbol_of=symbol_of,
        strings=partial(fortran_mask.strings, is_fixed=is_fixed),
        code=partial(fortran_mask.without_lexemes, is_fixed=is_fixed),
    )


FIXED_FORTRAN = _fortran((".f", ".for", ".f77", ".ftn"), is_fixed=True)
FREE_FORTRAN = _fortran((".f90", ".f95", ".f03", ".f08"), is_fixed=False)
# f2py's signature files, whose routines only describe those of other files.
FORTRAN_SIGNATURES = replace(_fortran((".pyf",), is_fixed=False), outline=None)
SWIG = Language(
    "SWIG",
    (".i", ".swig", ".swg"),
    outline=lambda source, _: source.outline(),
    parse=lambda text, _: SwigSource(text),
    strings=mask.strings,
    code=mask.without_lexemes,
    is_keyword=keywords.of_cpp,
)
PYTHON = Language(
    "Python",
    (".py", NOTEBOOK, *_PYTHON_STUBS),
    summary=Summary,
    code=_python_code,
    modules=(".py",),
    stubs=_PYTHON_STUBS,
    editors_names=(("python", ".py"),),
)
LANGUAGES = (CPP, CYTHON, RUST, PYTHON, FIXED_FORTRAN, FREE_FORTRAN, FORTRAN_SIGNATURES, SWIG)

SUFFIX_BY_EDITORS_NAME = dict(each for language in LANGUAGES for each in language.editors_names)
HEADERS = tuple(suffix for language in LANGUAGES for suffix in language.headers)
WITH_MACROS = (*HEADERS, *(suffix for language in LANGUAGES for suffix in language.with_macros))
STUBS = tuple(suffix for language in LANGUAGES for suffix in language.stubs)
INTERFACES = tuple(suffix for language in LANGUAGES for suffix in language.interfaces)
# In the order in which an import tries them: what is compiled comes before a Python file of its name.
MODULES = (*(suffix for language in LANGUAGES for suffix in language.modules), *INTERFACES)
OUTLINED = tuple(suffix for language in LANGUAGES if language.outline for suffix in language.suffixes)
PREPROCESSED = tuple(
    suffix for language in LANGUAGES if language.outline and not language.parse for suffix in language.suffixes
)
DEFINING = (*OUTLINED, *(suffix for language in LANGUAGES if language.parse for suffix in language.suffixes))
USING = tuple(suffix for language in LANGUAGES if language.summary for suffix in language.suffixes)
_TWO_SIDED = tuple(suffix for suffix in USING if suffix in DEFINING)
ONLY_USING = tuple(suffix for suffix in USING if suffix not in DEFINING)


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)


def code_of(path: str, text: str) -> str:
    """With comments and strings blanked, if the file is in a language that is read."""
    language = language_of(path)
    return language.code(text) if language and language.code else text


def defines_bindings(path: str) -> bool:
    return path.endswith(DEFINING)


def uses_bindings(path: str) -> bool:
    return path.endswith(USING)


def only_uses_bindings(path: str) -> bool:
    return path.endswith(ONLY_USING)


def is_two_sided(path: str) -> bool:
    return path.endswith(_TWO_SIDED)


def is_notebook(path: str) -> bool:
    return path.endswith(NOTEBOOK)
