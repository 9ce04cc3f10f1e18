"""The headers that hold the converters of the standard library's types."""

from collections.abc import Sequence

from ....patterns.expression import pattern
from ...traits import Caster

_CONTAINERS = "vector list array set unordered_set map unordered_map optional variant".split()
_ONLY_NANOBIND = "string string_view wstring tuple shared_ptr unique_ptr function complex".split()
_WITH_PAIRS = ("stl/pair.h", "make_iterator.h", "stl/bind_map.h", "stl/bind_vector.h")
_OWN_CASTER = r"type_caster \s*+ < \s*+ std:: | _caster\.h"
_OWN_CONTAINER = r"MAKE_OPAQUE | bind_vector | bind_map"


def _caster(convention: str, names: Sequence[str], *headers: str) -> Caster:
    bound = _OWN_CONTAINER if names[0] in _CONTAINERS else rf"MAKE_OPAQUE \s*+ \( \s*+ std::{names[0]}"
    types, included = tuple(f"std::{name}" for name in names), tuple(f"{convention}/{each}" for each in headers)
    return Caster(convention, types, included, pattern(f"{_OWN_CASTER} | {bound}"))


CASTERS = (
    _caster("pybind11", (*_CONTAINERS, "deque", "valarray"), "stl.h"),
    _caster("pybind11", ["function"], "functional.h"),
    _caster("pybind11", ["complex"], "complex.h", "numpy.h", "eigen.h"),
    *(_caster("nanobind", [name], f"stl/{name}.h") for name in (*_CONTAINERS, *_ONLY_NANOBIND)),
    _caster("nanobind", ["pair"], *_WITH_PAIRS),
    *(_caster(convention, ["filesystem::path"], "stl/filesystem.h") for convention in ("pybind11", "nanobind")),
)


# They convert nothing: those of C++ have no suffix, and those of C, of the system and of Python are well known.
PLAIN_HEADER = pattern(r"""
    [a-z_]++ | (?: sys | machine | linux | mach | netinet | arpa | numpy ) / \w++ \.h
    | (?: Python | assert | ctype | errno | float | limits | locale | math | signal | std \w++ | strings? | time
        | inttypes | [wt]char | alloca | dirent | dlfcn | endian | fcntl | io | libgen | malloc | pthread | unistd
        | [wW]indows | \w*? intrin | arm_ \w++ | cpuid | omp | zlib | cuda \w*+ ) \.h
""")
