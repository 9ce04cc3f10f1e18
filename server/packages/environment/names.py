"""The names of packages."""

from ....patterns.expression import pattern

PYTHON = "python"  # as the name of a package: the interpreter, with its standard library

_SEPARATORS = pattern(r"[-_.]++")


def canonical_name(name: str) -> str:
    """`kiln-core` for `Kiln_Core`, as indexes compare names."""
    return _SEPARATORS.sub("-", name).lower()
