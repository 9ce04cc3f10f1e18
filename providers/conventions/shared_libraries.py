"""Shared libraries loaded with ctypes or cffi, whose attributes are C functions.

library = ctypes.CDLL("libkiln.so")
library.kiln_fire(1280)

def cool(library: ctypes.CDLL): ...
"""

from collections.abc import Iterator

from ...patterns.expression import occurrences, pattern
from ...patterns.python.nodes import Call, Constant, Expression, String, last_name
from ..facts import SYMBOLS, Export
from ..files import PythonFile
from ..provider import Provider
from ..traits import Loader, Traits

CONVENTION = "ctypes"
_TYPES = ("CDLL", "PyDLL", "WinDLL", "OleDLL")
# Each with a word that the file must hold too, since other libraries have functions of these names.
_LOADERS = {**dict.fromkeys((*_TYPES, "LoadLibrary"), "ctypes"), "dlopen": "ffi", "load_library": "ctypeslib"}

# The C runtime, the libraries of an operating system, and a device's driver: `c`, `libm.so.6`, `Kernel32.dll`
_OF_SYSTEM = r"""
    (?: lib )?
    (?: c | m | dl | rt | util | pthread | crypt | resolv | cap | gomp | stdc\+\+ | system | objc | proc | x11
      | msvcrt | ucrtbase | ntdll | psapi | winmm | dbghelp | iphlpapi | shcore
      | (?: kernel | user | gdi | advapi | shell | ole | crypt | ws2_ ) 32
      | (?: nv )? cuda (?: rt [\d_]*+ )? | nvidia-ml | nvml | nvrtc | amdhip64 | hsa-runtime64 )
"""
_SYSTEM_LIBRARY = pattern(rf"(?i) ^ /System/Library/ | (?: ^ | [/\\] ) {_OF_SYSTEM} (?: \. [^/\\]*+ )? \Z")
# ctypes.cdll.kiln
_LOADED_BY_ATTRIBUTE = pattern(
    rf"ctypes \. (?: c | py | win | ole ) dll \. (?! LoadLibrary | _ | (?i: {_OF_SYSTEM} ) \Z ) \w++"
)
_IMPORT = pattern(r"\b from [ ]++ (?P<module> [\w.]++ ) [ ]++ import \b (?P<names> [ ]*+ \( [^()]*+ \) | [^\n]*+ )")


def scan(file: PythonFile) -> Iterator[Export]:
    calls = [found for found in file.calls(_LOADERS) if _LOADERS[found.name] in file.text]
    types = (at for name in _TYPES for at in occurrences(file.text, name))
    loading = {*(found.at for found in calls), *types, *_imported(file)}
    of_system = {found.at for found in calls if _is_of_system(file, found.call.argument(0, "name"))}
    of_cffi = {*(found.at for found in calls if found.name == "dlopen"), *_imported(file)}
    for at in sorted(loading - of_system):
        yield Export(SYMBOLS, mark=file.marks.at((at, at)), needs_declarations=at in of_cffi)


def _is_of_system(file: PythonFile, library: Expression | None) -> bool:
    """Whether a loader that is given this loads a library of the system's, whose functions are not the project's."""
    match file.value(library):
        case Constant("None"):  # the running program, with its C library
            return True
        case String(path):
            return _SYSTEM_LIBRARY.search(path) is not None
        case Call(function, (name, *_)) if last_name(function) == "find_library":
            return _SYSTEM_LIBRARY.search(file.string(name)) is not None
        case _:
            return False


def _imported(file: PythonFile) -> Iterator[int]:
    """The `lib` of `from ._kiln import ffi, lib`: a module that cffi has built has just these two."""
    statements = list(_IMPORT.finditer(file.text))
    built = {each["module"] for each in statements if occurrences(file.text, "ffi", *each.span("names"))}
    for statement in statements:
        if statement["module"] in built:
            yield from occurrences(file.text, _LOADER.attribute, *statement.span("names"))


_LOADER = Loader(
    CONVENTION,
    variable=pattern(r"(?i) (?: lib | dll ) (?: rary | _\w*+ )? \b"),  # _LIB, library, lib_kiln
    call=pattern(r"(?i) (?: lib | dll ) \w*+ (?: \(\) )? \. (\w++)"),  # _LIB.kiln_fire, get_library().kiln_fire
    attribute="lib",  # from _kiln_cffi import lib
    parameter_types="argtypes",
    result_type="restype",
    other_attributes=("errcheck",),
)
PROVIDER = Provider(
    CONVENTION,
    markers=(*_TYPES, "LoadLibrary(", "dlopen(", "ctypeslib.load_library(", "import ffi", ", ffi"),
    scan=scan,
    traits=Traits(loaders=(_LOADER,), registry_objects=((_LOADED_BY_ATTRIBUTE, SYMBOLS),)),
)
