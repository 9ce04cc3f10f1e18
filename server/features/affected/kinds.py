"""What a changed file is to the tests."""

import os
from enum import Enum, auto

from ....patterns.expression import pattern
from ....patterns.languages import OUTLINED, is_notebook, uses_bindings
from ....providers.facts import Target
from ....providers.scanning import SETUP_SCRIPT
from ...paths import relative_to
from ...project import Project

PACKAGE_FILE = "__init__.py"
_BUILD_FILE = pattern(
    r"CMakeLists\.txt | meson\.build | build\.rs | \.?pytest\.ini | tox\.ini | setup\.cfg | .* \.toml"
)
_PROSE = pattern(r"""(?i)
    (?: ^ | / ) (?: \. (?! cargo/ ) [^./] | docs? / )
    | (?: ^ | / ) (?: licen[cs]e | copying | readme | authors | changes | changelog | notice ) (?: [-_] [\w-]++ )?
      (?: \.txt )? $
    | \. (?: md | rst | adoc ) $
""")


class FileKind(Enum):
    BUILD = auto()  # it says how the project is built or tested
    PYTHON = auto()  # or Cython
    NATIVE = auto()
    TEST_DATA = auto()
    PROSE = auto()  # also a licence, and all that is hidden or in a folder of documentation
    OTHER = auto()  # such as a package's data, a template of a header, or a submodule


def kind_of_file(project: Project, path: str) -> FileKind:
    store, name = project.store, os.path.basename(path)
    relative = relative_to(path, store.listing.main_root)
    is_source = path in store.files and not is_notebook(path)
    if not is_source and not store.listing.is_test(path) and _PROSE.search(relative):
        return FileKind.PROSE
    names_extensions = name.endswith(".py") and any(isinstance(fact, Target) for fact in store.facts.of_file(path))
    if name == SETUP_SCRIPT or _BUILD_FILE.fullmatch(name) or names_extensions:
        return FileKind.BUILD
    if uses_bindings(path) and not is_notebook(path):
        return FileKind.PYTHON
    if path.endswith(OUTLINED):
        return FileKind.NATIVE
    return FileKind.TEST_DATA if store.listing.is_test(path) else FileKind.OTHER
