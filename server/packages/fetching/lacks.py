"""What a source leaves out of the native code that its build compiles."""

import os
from collections.abc import Iterator
from pathlib import Path

from ....patterns.expression import pattern
from ....patterns.languages import HEADERS, defines_bindings
from ...paths import is_test, is_vendored
from ...workspace.reading import text_or_nothing

_SUBMODULE = pattern(r"(?m) ^ [ \t]*+ path [ \t]*+ = [ \t]*+ (?P<path> \S [^\n]*? ) \s* $")  # in .gitmodules
# FetchContent_Declare(kiln GIT_REPOSITORY …
_CMAKE_DOWNLOAD = pattern(r"""(?im)
    ^ [ \t]*+ (?: FetchContent_Declare | ExternalProject_Add | CPMAddPackage ) \s*+ \( \s*+ (?: NAME \s++ )?
    (?P<name> [\w-]++ ) \s [^()]*? \b (?: GIT (?: HUB )? _REPOSITORY | URL ) \b
""")
_MOST_NAMED = 5


def lacks_of(top: Path, is_compiled: bool) -> list[str]:
    """A sentence for each kind of code that is not there. `is_compiled` says that the installed package has any."""
    files = [Path(folder, name) for folder, _, names in os.walk(top) for name in names]
    has_native_code = any(defines_bindings(each.name) and not each.name.endswith(HEADERS) for each in files)
    sentences = ["It holds no native source, though the package is compiled."] * (is_compiled and not has_native_code)
    if submodules := _empty_submodules(top):
        sentences.append(f"It lacks the submodules {_some(submodules)}.")
    if downloads := sorted({*_cmake_downloads(top, files), *_meson_downloads(top)}):
        sentences.append(f"Its build may download {_some(downloads)}.")
    return sentences


def _empty_submodules(top: Path) -> list[str]:
    paths = (found["path"] for found in _SUBMODULE.finditer(text_or_nothing(str(top / ".gitmodules"))))
    return [path for path in paths if not any((top / path).glob("*"))]


def _cmake_downloads(top: Path, files: list[Path]) -> Iterator[str]:
    for file in files:
        relative = str(file.relative_to(top))
        if file.name.endswith(("CMakeLists.txt", ".cmake")) and not (is_test(relative) or is_vendored(relative)):
            yield from (found["name"] for found in _CMAKE_DOWNLOAD.finditer(text_or_nothing(str(file))))


def _meson_downloads(top: Path) -> Iterator[str]:
    """A wrap says where to get a subproject, unless its folder is beside it."""
    for wrap in top.glob("subprojects/*.wrap"):
        if not any(each.is_dir() for each in wrap.parent.glob(f"{wrap.stem}*")):
            yield wrap.stem


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
