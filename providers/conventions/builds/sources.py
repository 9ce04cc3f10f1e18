"""The native source files that a build file names."""

from ....patterns.expression import pattern
from ...facts import Target

_SUFFIX = r"c | cc | cpp | cxx | cu | mm | hip | pyx | (?i: f | for | f77 | ftn | f9[05] | f0[38] )"
# src/core.cpp, src/*.cu, and the `core.cpp` of `${ROOT}/core.cpp`
_SOURCE = pattern(rf"(?<![\w/.*-]) /? ( [\w./*-]+ \. (?: {_SUFFIX} ) ) \b")


def target_of(name: str, arguments: str) -> Target:
    return Target(name, sources_in(arguments))


def sources_in(text: str) -> tuple[str, ...]:
    return tuple(_SOURCE.findall(text))
