"""The native source files that a build file names."""

from ....patterns.expression import pattern
from ...facts import Target, Unread

# src/core.cpp, src/*.cu, and the `core.cpp` of `${ROOT}/core.cpp`
_SOURCE = pattern(r"(?<![\w/.*-]) /? ( [\w./*-]+ \. (?: c | cc | cpp | cxx | cu | mm | hip | pyx ) ) \b")

_FORTRAN = pattern(r"(?i) \w \. (?: f | f77 | f90 | f95 | pyf ) \b")  # fire.f90


def target_of(name: str, arguments: str) -> Target | Unread:
    """A module with no other sources than Fortran is f2py's, which adds a C file of its own."""
    sources = sources_in(arguments)
    if _FORTRAN.search(arguments) and all(source.endswith("fortranobject.c") for source in sources):
        return Unread(name.rpartition(".")[2], "f2py")
    return Target(name, sources)


def sources_in(text: str) -> tuple[str, ...]:
    return tuple(_SOURCE.findall(text))
