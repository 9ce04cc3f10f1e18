"""Build files, for the package of an extension module and for a name that only the build gives it.

Extension("kiln._core", ["src/core.cpp"])                       # setup.py
ext-modules = [{name = "kiln._core", sources = ["core.cpp"]}]   # pyproject.toml
module-name = "kiln._core"                                      # pyproject.toml, for maturin
pybind11_add_module(_core core.cpp)                             # CMakeLists.txt
install(TARGETS _core DESTINATION kiln)
py.extension_module('_core', 'core.cpp', subdir: 'kiln')        # meson.build
"""

from collections.abc import Iterator

from ...facts import Target, Unread
from ...files import TextFile
from ...provider import Provider
from . import crates, scripts, setuptools
from .fortran import fortran_modules
from .setuptools import renamed_packages

__all__ = ["PROVIDER", "fortran_modules", "renamed_packages"]

_READERS = {
    "setup.py": (setuptools.targets,),
    "pyproject.toml": (setuptools.declared_targets, crates.project_targets),
    "Cargo.toml": (crates.manifest_targets,),
    "CMakeLists.txt": (scripts.cmake_targets,),
    "meson.build": (scripts.meson_targets,),
}


def scan(file: TextFile) -> Iterator[Target | Unread]:
    return (fact for read in _READERS[file.name] for fact in read(file.text))


PROVIDER = Provider(
    "build",
    markers=("Extension", "ext-modules", "extension_module", "_add_module", "_add_library", "maturin", "mypycify"),
    scan=scan,
    names=tuple(_READERS),
)
