"""One module for each convention: one file in, facts out."""

from . import aten, builds, c10, cpython, libraries, packed, pybind, torch_library
from .files import NativeFile, PythonFile, TextFile
from .provider import Provider

NATIVE: tuple[Provider[NativeFile], ...] = (
    cpython.PROVIDER,
    pybind.PROVIDER,
    c10.PROVIDER,
    aten.NATIVE_PROVIDER,
    packed.NATIVE_PROVIDER,
)
PYTHON: tuple[Provider[PythonFile], ...] = (torch_library.PROVIDER, packed.PYTHON_PROVIDER, libraries.PROVIDER)
TEXT: tuple[Provider[TextFile], ...] = (builds.PROVIDER, aten.YAML_PROVIDER)

NAMESPACES = dict(pair for provider in NATIVE for pair in provider.namespaces)
