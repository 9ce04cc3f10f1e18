"""The native source files that a build file names."""

from ....patterns.expression import pattern

# src/core.cpp, src/*.cu, and the `core.cpp` of `${ROOT}/core.cpp`
_SOURCE = pattern(r"(?<![\w/.*-]) /? ( [\w./*-]+ \. (?: c | cc | cpp | cxx | cu | mm | hip ) ) \b")


def sources_in(text: str) -> tuple[str, ...]:
    return tuple(_SOURCE.findall(text))
