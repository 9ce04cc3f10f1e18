"""One file in, facts out. `conventions/` has a provider for each way to write bindings; the rest knows none of them."""

from functools import reduce
from typing import Any

from ..patterns import languages
from .conventions import (
    aten,
    autodiff,
    boost_python,
    builds,
    c10,
    cpython,
    cupy,
    cython,
    devices,
    generated,
    inline_extensions,
    packed,
    pybind,
    pyo3,
    shared_libraries,
    torch_library,
    tvm_ffi,
    ufuncs,
)
from .conventions.builds import renamed_packages
from .conventions.user_patterns import UserPattern
from .files import NativeFile, ParsedFile, PythonFile, TextFile
from .provider import Provider
from .traits import joined
from .vocabulary import PLAIN_CPP, Vocabulary

__all__ = ["NATIVE", "PARSED", "PYTHON", "TEXT", "TRAITS", "VOCABULARY", "UserPattern", "renamed_packages"]

NATIVE: tuple[Provider[NativeFile], ...] = (
    cpython.PROVIDER,
    boost_python.PROVIDER,
    pybind.PROVIDER,
    c10.PROVIDER,
    aten.NATIVE_PROVIDER,
    packed.NATIVE_PROVIDER,
    tvm_ffi.NATIVE_PROVIDER,
    ufuncs.NATIVE_PROVIDER,
)
PARSED: dict[languages.Language, tuple[Provider[ParsedFile[Any]], ...]] = {
    languages.CYTHON: (cython.PROVIDER,),
    languages.RUST: (pyo3.PROVIDER,),
}
PYTHON: tuple[Provider[PythonFile], ...] = (
    torch_library.PROVIDER,
    packed.PYTHON_PROVIDER,
    shared_libraries.PROVIDER,
    tvm_ffi.PYTHON_PROVIDER,
    inline_extensions.PROVIDER,
    cupy.PROVIDER,
)
TEXT: tuple[Provider[TextFile], ...] = (
    builds.PROVIDER,
    aten.YAML_PROVIDER,
    generated.PROVIDER,
    ufuncs.GENERATOR_PROVIDER,
)

_ALL = (*NATIVE, *(provider for own in PARSED.values() for provider in own), *PYTHON, *TEXT)
TRAITS = joined(devices.TRAITS, (autodiff.TRAITS, *(provider.traits for provider in _ALL)))
VOCABULARY = reduce(Vocabulary.__or__, (provider.vocabulary for provider in NATIVE), PLAIN_CPP)
