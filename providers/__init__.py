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
    cffi,
    cpython,
    ctypes_structures,
    cupy,
    cython,
    devices,
    f2py,
    inline_extensions,
    opencv,
    packed,
    paddle,
    pybind,
    pyo3,
    rust_c_api,
    shared_libraries,
    swig,
    tensorflow,
    torch_library,
    tvm_ffi,
    ufuncs,
    xla,
)
from .conventions.builds import renamed_packages
from .conventions.user_patterns import UserPattern
from .files import NativeFile, ParsedFile, PythonFile, TextFile
from .provider import Provider
from .traits import joined
from .vocabulary import PLAIN_CPP, Vocabulary

__all__ = ["ALL", "NATIVE", "PARSED", "PYTHON", "TEXT", "TRAITS", "VOCABULARY", "UserPattern", "renamed_packages"]

NATIVE: tuple[Provider[NativeFile], ...] = (
    cpython.PROVIDER,
    boost_python.PROVIDER,
    pybind.PROVIDER,
    c10.PROVIDER,
    aten.NATIVE_PROVIDER,
    packed.NATIVE_PROVIDER,
    tvm_ffi.NATIVE_PROVIDER,
    ufuncs.NATIVE_PROVIDER,
    opencv.PROVIDER,
    swig.HEADER_PROVIDER,
    cffi.HEADER_PROVIDER,
    tensorflow.NATIVE_PROVIDER,
    xla.NATIVE_PROVIDER,
    paddle.NATIVE_PROVIDER,
)
PARSED: dict[languages.Language, tuple[Provider[ParsedFile[Any]], ...]] = {
    languages.CYTHON: (cython.PROVIDER,),
    languages.RUST: (pyo3.PROVIDER, rust_c_api.PROVIDER),
    languages.FIXED_FORTRAN: (f2py.PROVIDER,),
    languages.FREE_FORTRAN: (f2py.PROVIDER,),
    languages.FORTRAN_SIGNATURES: (f2py.SIGNATURES_PROVIDER,),
    languages.SWIG: (swig.INTERFACE_PROVIDER,),
}
PYTHON: tuple[Provider[PythonFile], ...] = (
    torch_library.PROVIDER,
    packed.PYTHON_PROVIDER,
    shared_libraries.PROVIDER,
    tvm_ffi.PYTHON_PROVIDER,
    inline_extensions.PROVIDER,
    cupy.PROVIDER,
    cffi.PROVIDER,
    ctypes_structures.PROVIDER,
    tensorflow.PYTHON_PROVIDER,
    xla.PYTHON_PROVIDER,
)
TEXT: tuple[Provider[TextFile], ...] = (
    builds.PROVIDER,
    aten.YAML_PROVIDER,
    paddle.YAML_PROVIDER,
    ufuncs.GENERATOR_PROVIDER,
    ufuncs.TABLE_PROVIDER,
)

_OF_LANGUAGES = {provider.scan: provider for own in PARSED.values() for provider in own}.values()
ALL = (*NATIVE, *_OF_LANGUAGES, *PYTHON, *TEXT)
TRAITS = joined(devices.TRAITS, (autodiff.TRAITS, *(provider.traits for provider in ALL)))
VOCABULARY = reduce(Vocabulary.__or__, (provider.vocabulary for provider in NATIVE), PLAIN_CPP)
