"""The headers that hold the converters of the standard library's types."""

from ....patterns.expression import pattern
from ...traits import Caster

_CONTAINERS = "vector list array set unordered_set map unordered_map optional variant".split()
_ONLY_NANOBIND = "string string_view wstring tuple shared_ptr unique_ptr function complex".split()
_WITH_PAIRS = ("stl/pair.h", "make_iterator.h", "stl/bind_map.h", "stl/bind_vector.h")

CASTERS = (
    Caster("pybind11", tuple(f"std::{name}" for name in (*_CONTAINERS, "deque", "valarray")), ("pybind11/stl.h",)),
    Caster("pybind11", ("std::function",), ("pybind11/functional.h",)),
    Caster("pybind11", ("std::complex",), ("pybind11/complex.h", "pybind11/numpy.h", "pybind11/eigen.h")),
    Caster("pybind11", ("std::filesystem::path",), ("pybind11/stl/filesystem.h",)),
    *(Caster("nanobind", (f"std::{name}",), (f"nanobind/stl/{name}.h",)) for name in (*_CONTAINERS, *_ONLY_NANOBIND)),
    Caster("nanobind", ("std::pair",), tuple(f"nanobind/{name}" for name in _WITH_PAIRS)),
    Caster("nanobind", ("std::filesystem::path",), ("nanobind/stl/filesystem.h",)),
)
OWN_CASTERS = pattern(r"MAKE_OPAQUE | type_caster \s*+ < \s*+ std:: | bind_vector | bind_map | _caster\.h")
