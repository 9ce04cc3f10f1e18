"""The modules of a project that its `setup.py` imports, in which an extension may be named too."""

import os
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache

from ....providers.scanning import SETUP_SCRIPT

_MOST_IMPORTS = 3  # one after the other; further on lies the package itself, which a script imports for its version


def setup_helpers(imports: Mapping[str, Sequence[str]], files: Container[str]) -> set[str]:
    """`imports` has the dotted names that each script imports, and each helper as far as it has been read."""
    helpers = set[str]()
    for script in (path for path in imports if os.path.basename(path) == SETUP_SCRIPT):
        top, importers = os.path.dirname(script), {script}
        for _ in range(_MOST_IMPORTS):
            names = ((path, name) for path in importers for name in imports.get(path, ()))
            importers = {each for path, name in names for each in _paths_of(name, path, top) if each in files}
            helpers |= importers
    return {path for path in helpers if os.path.basename(path) != SETUP_SCRIPT}


@lru_cache(maxsize=10_000)  # the helpers are worked out anew as each one is read
def _paths_of(name: str, importer: str, top: str) -> tuple[str, str]:
    dots = len(name) - len(name.lstrip("."))
    folder = os.path.normpath(os.path.join(importer, *[os.pardir] * dots)) if dots else top
    stem = os.path.join(folder, *name[dots:].split("."))
    return f"{stem}.py", os.path.join(stem, "__init__.py")
