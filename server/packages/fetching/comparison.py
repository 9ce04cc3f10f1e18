"""Whether a source plainly is not that of the installed files, as a stranger's package of the same name is not.

Native code cannot be compared with its source, so Python is. A build may move files, write a few and patch others, so
files are matched by name and by the lines that they share, and those that builds are known to write are left out.
"""

import email
import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ....patterns.expression import pattern
from ...workspace.reading import text_or_nothing
from ..environment.distributions import Distribution

_WRITTEN_BY_BUILDS = pattern(r"(?i) version | config | build | about | metadata")  # in a file's name
_GENERATED = pattern(r"(?i) generated | do [ ] not [ ] edit")
_HEADING = 1000  # characters, in which a file says that it is generated
# What a build may add without a word: two files of 30 lines in all, and more for each that the source does have.
_SPARE_FILES, _SPARE_LINES = 2, 30
_SPARE_FOR_EACH_SHARED = 10


@dataclass
class _Tally:
    """Of some of the installed files."""

    files: list[str] = field(default_factory=list[str])  # by their paths in the folder of packages
    lines: int = 0  # distinct lines of code

    def add(self, file: str, lines: int) -> None:
        self.files.append(file)
        self.lines += lines


def plain_difference(distribution: Distribution, tree: Path) -> str:
    """A clause that says how they differ, or empty if the tree may well be its source."""
    shared, changed, absent = _compare(distribution, tree)
    if changed.lines > shared.lines:
        return f"it has other code in {_some(changed.files)}"
    has_too_few_files = len(absent.files) > _SPARE_FILES + _SPARE_FOR_EACH_SHARED * len(shared.files)
    has_too_few_lines = not shared.files and absent.lines > _SPARE_LINES
    if has_too_few_files or has_too_few_lines:
        return f"it lacks {_some(absent.files)}"
    summary = email.message_from_string(text_or_nothing(str(tree / "PKG-INFO"))).get("Summary", "")
    if not shared.files and summary and distribution.summary and summary.split() != distribution.summary.split():
        return "it shares no code with it, and has another summary"
    return ""


def _compare(distribution: Distribution, tree: Path) -> tuple[_Tally, _Tally, _Tally]:
    """The installed files that the tree has too, those that it has with other code, and those that it lacks."""
    by_name: defaultdict[str, list[Path]] = defaultdict(list)
    for folder, _, names in os.walk(tree):
        for name in names:
            by_name[name].append(Path(folder, name))

    @cache
    def code_in(path: Path) -> frozenset[str]:
        """Without the lines that hold the version, which a build may fill in."""
        lines = map(str.strip, text_or_nothing(str(path)).split("\n"))
        return frozenset(line for line in lines if line and not line.startswith("#") and "__version__" not in line)

    shared, changed, absent = _Tally(), _Tally(), _Tally()
    for file in distribution.python_files:
        path = Path(distribution.site, file)
        code, namesakes = code_in(path), [each for each in by_name[path.name] if code_in(each)]
        if overlap := max((_overlap(code, code_in(each)) for each in namesakes), default=0):
            shared.add(file, overlap)
        elif code and not _is_built(path):
            is_there = any(each.as_posix().endswith(f"/{file}") for each in namesakes)
            (changed if is_there else absent).add(file, len(code))
    return shared, changed, absent


def _overlap(one: frozenset[str], other: frozenset[str]) -> int:
    """The number of lines in both, if that is at least half of the shorter."""
    both = len(one & other)
    return both if 2 * both >= min(len(one), len(other)) else 0


def _is_built(path: Path) -> bool:
    return bool(_WRITTEN_BY_BUILDS.search(path.name) or _GENERATED.search(text_or_nothing(str(path))[:_HEADING]))


def _some(files: list[str]) -> str:
    return files[0] if len(files) == 1 else f"{files[0]} and {len(files) - 1} more"
