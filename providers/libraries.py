"""Shared libraries loaded with ctypes or cffi, whose attributes are C functions.

library = ctypes.CDLL("libkiln.so")
library.kiln_fire(1280)

def cool(library: ctypes.CDLL): ...
"""

from collections.abc import Iterator

from ..patterns.expression import occurrences
from .facts import SYMBOLS, Export
from .files import PythonFile
from .provider import Provider

_TYPES = ("CDLL", "PyDLL", "WinDLL", "OleDLL")
_LOADERS = {**dict.fromkeys((*_TYPES, "LoadLibrary"), "ctypes"), "dlopen": "cffi", "load_library": "ctypeslib"}


def scan(file: PythonFile) -> Iterator[Export]:
    calls = {found.at for found in file.calls(_LOADERS) if _LOADERS[found.name] in file.text}
    types = {at for name in _TYPES for at in occurrences(file.text, name)}
    return (Export(SYMBOLS, at=at) for at in sorted(calls | types))


PROVIDER = Provider("ctypes", (*_TYPES, "LoadLibrary(", "dlopen(", "ctypeslib.load_library("), scan)
