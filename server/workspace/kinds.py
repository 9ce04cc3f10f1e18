"""Which files are read, going by how their paths end."""

import os

from ...patterns.languages import DEFINING, USING
from ...providers.scanning import TEXT_FILES

# Native code, and the build files and tables that say what it is bound as.
BINDING = (*DEFINING, *(name[1:] if name.startswith("*") else os.sep + name for name in TEXT_FILES))
_READ = (*USING, *BINDING)


def is_read(path: str) -> bool:
    return path.endswith(_READ)
