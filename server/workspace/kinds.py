"""Which files are read, going by how their paths end."""

import os

from ...patterns.languages import DEFINING, USING, WITH_MACROS
from ...providers.scanning import INTERFACE_FILES, TEXT_FILES


def _endings(names: list[str]) -> tuple[str, ...]:
    return tuple(name[1:] if name.startswith("*") else os.sep + name for name in names)


# Native code, and the build files and tables that say what it is bound as.
BINDING = (*DEFINING, *_endings(TEXT_FILES))
# What other files cannot be scanned without.
SHARED = (*WITH_MACROS, *_endings(INTERFACE_FILES))
_READ = (*USING, *BINDING, *SHARED)


def is_read(path: str) -> bool:
    return path.endswith(_READ)
