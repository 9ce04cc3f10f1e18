"""Shared libraries loaded with ctypes or cffi, whose attributes are C functions.

library = ctypes.CDLL("libkiln.so")
library.kiln_fire(1280)
"""

from collections.abc import Iterator

from .facts import SYMBOLS, Export
from .files import PythonFile
from .provider import Provider

_LOADERS = {
    **dict.fromkeys(("CDLL", "PyDLL", "WinDLL", "OleDLL", "LoadLibrary"), "ctypes"),
    "dlopen": "cffi",
    "load_library": "ctypeslib",
}


def scan(file: PythonFile) -> Iterator[Export]:
    for found in file.calls(_LOADERS):
        if _LOADERS[found.name] in file.text:
            yield Export(SYMBOLS, at=found.at)


PROVIDER = Provider(
    "ctypes", (*(f"{name}(" for name in _LOADERS if name != "load_library"), "ctypeslib.load_library("), scan
)
