"""The lines of code in which two versions of a file differ.

Git compares them, but as we read them: it would count lines by line feeds alone, and take comments for changes.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....patterns.comments import code_lines
from ....patterns.expression import pattern
from .git import git_output

# Each option outranks a setting that the user may have.
_COMPARE = (
    *("diff", "--no-index", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix"),
    *("--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic", "earlier", "later"),
)
# `diff --git earlier/3 later/3`, or `@@ -7,2 +9,3 @@`
_HEADING = pattern(r"""(?m) ^
    (?: diff [ ] --git [ ] earlier/ (?P<file> \d++ )
      | @@ [ ] - (?P<earlier> [\d,]++ ) [ ] \+ (?P<later> [\d,]++ ) )
""")


class Hunk(NamedTuple):
    """Lines count from 0, in the file as it is now."""

    added: tuple[int, ...]  # the lines of code that are new
    removed: tuple[str, ...]  # the code that stood in their place
    above: int | None  # the last line of code before them
    below: int | None  # the first one after them

    @property
    def place(self) -> int:
        """A line by which to speak of it."""
        return next((line for line in (*self.added, self.below, self.above) if line is not None), 0)


class _Code(NamedTuple):
    """The lines of a text that have any."""

    numbers: list[int]
    lines: list[str]


def hunks_between(versions: Sequence[tuple[str, str, str]]) -> list[list[Hunk]]:
    """For each file, which is given as its path, its earlier text and its later one."""
    codes = [(_code_of(path, earlier), _code_of(path, later)) for path, earlier, later in versions]
    hunks: list[list[Hunk]] = [[] for _ in versions]
    file = 0
    for heading in _HEADING.finditer(_compared(codes)):
        if heading["file"]:
            file = int(heading["file"])
            continue
        (earlier, later), added = codes[file], _range(heading["later"])
        above = later.numbers[added.start - 1] if added.start else None
        below = later.numbers[added.stop] if added.stop < len(later.numbers) else None
        removed = tuple(earlier.lines[index] for index in _range(heading["earlier"]))
        hunks[file].append(Hunk(tuple(later.numbers[index] for index in added), removed, above, below))
    return hunks


def _code_of(path: str, text: str) -> _Code:
    lines = code_lines(path, text)
    return _Code([number for number, line in enumerate(lines) if line], list(filter(None, lines)))


def _compared(codes: list[tuple[_Code, _Code]]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        for side, folder in enumerate((Path(scratch, "earlier"), Path(scratch, "later"))):
            folder.mkdir()
            for number, pair in enumerate(codes):
                (folder / str(number)).write_bytes("".join(f"{line}\n" for line in pair[side].lines).encode())
        return git_output(scratch, _COMPARE, statuses=(0, 1)).decode(errors="replace")


def _range(written: str) -> range:
    """`7,2` is two lines from the seventh, `7` is that line, and `7,0` is the place after it."""
    first, _, count = written.partition(",")
    start = int(first) if count == "0" else int(first) - 1
    return range(start, start + int(count or 1))
