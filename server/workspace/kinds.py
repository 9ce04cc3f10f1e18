"""Which files are read, going by their names."""

import os

from ...patterns.languages import defines_bindings, uses_bindings
from ...providers import scanning


def is_read(path: str) -> bool:
    return may_bind(path) or uses_bindings(path)


def may_bind(path: str) -> bool:
    """Native code, and the build files and tables that say what it is bound as."""
    return defines_bindings(path) or scanning.is_text_file(path.rpartition(os.sep)[2])
