"""Shared libraries loaded with ctypes or cffi, whose attributes are C functions.

library = ctypes.CDLL("libkiln.so")
library.kiln_fire(1280)

def cool(library: ctypes.CDLL): ...
"""

from collections.abc import Iterator

from ...patterns.expression import occurrences, pattern
from ..facts import SYMBOLS, Export
from ..files import PythonFile
from ..provider import Provider
from ..traits import Loader, Traits

CONVENTION = "ctypes"
_TYPES = ("CDLL", "PyDLL", "WinDLL", "OleDLL")
# Each with a word that the file must hold too, since other libraries have functions of these names.
_LOADERS = {**dict.fromkeys((*_TYPES, "LoadLibrary"), "ctypes"), "dlopen": "ffi", "load_library": "ctypeslib"}

_IMPORT = pattern(r"\b from [ ]++ [\w.]++ [ ]++ import \b (?P<names> [ ]*+ \( [^()]*+ \) | [^\n]*+ )")


def scan(file: PythonFile) -> Iterator[Export]:
    calls = {found.at for found in file.calls(_LOADERS) if _LOADERS[found.name] in file.text}
    types = {at for name in _TYPES for at in occurrences(file.text, name)}
    return (Export(SYMBOLS, mark=file.marks.at((at, at))) for at in sorted({*calls, *types, *_imported(file)}))


def _imported(file: PythonFile) -> Iterator[int]:
    """The `lib` of `from ._kiln import ffi, lib`: a module that cffi has built has just these two."""
    for statement in _IMPORT.finditer(file.text):
        if occurrences(file.text, "ffi", *statement.span("names")):
            yield from occurrences(file.text, _LOADER.attribute, *statement.span("names"))


_LOADER = Loader(
    CONVENTION,
    variable=pattern(r"(?i) (?: lib | dll ) (?: rary | _\w*+ )? \b"),  # _LIB, library, lib_kiln
    call=pattern(r"(?i) (?: lib | dll ) \w*+ (?: \(\) )? \. (\w++)"),  # _LIB.kiln_fire, get_library().kiln_fire
    attribute="lib",  # from _kiln_cffi import lib
    parameter_types="argtypes",
)
PROVIDER = Provider(
    CONVENTION,
    markers=(*_TYPES, "LoadLibrary(", "dlopen(", "ctypeslib.load_library(", "import ffi", ", ffi"),
    scan=scan,
    traits=Traits(loaders=(_LOADER,)),
)
