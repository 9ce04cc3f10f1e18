"""What a question is about."""

import os
from typing import NamedTuple

from ...patterns.expression import pattern
from ..features.pasted.clues import Clue, Pasted, read_pasted
from ..features.pasted.subjects import files_like, has_line
from ..features.pasted.symbols import Symbol, demangled
from ..project import Project
from ..workspace.kinds import is_read

_POSITION = pattern(r"(?P<file> .+? ) : (?P<line> [0-9]{1,9} ) : (?P<column> [0-9]{1,9} ) :?")  # src/fire.cpp:11:5
_NAME = pattern(r"(?P<name> \w++ (?: (?: \. | :: ) \w++ )*+ )")  # kiln.oven.fire, kiln::fire
_WHAT_TO_GIVE = "give a dotted name, an op such as kiln::fire, FILE:LINE, a symbol, a frame or a native error's message"
_MOST_NAMED = 3  # files in a message


class BadTarget(Exception):
    """The message says what is wrong with it."""


class NoSuchFunction(BadTarget):
    """The text is a function's symbol, and nothing is wrong with it but that the function is not here."""


class Position(NamedTuple):
    """Lines and columns count from 0, columns in the Navigator's encoding."""

    path: str
    line: int
    column: int
    cell: int | None = None  # of a notebook, if they count in that and not in its JSON


Target = Position | str | Pasted


def parse_target(text: str, root: str) -> Target:
    """A name, `FILE:LINE:COLUMN` counted from 1, or any other text. The file is looked for under the root, and here."""
    text = text.strip()
    if not text:
        raise BadTarget(_WHAT_TO_GIVE)
    position = _POSITION.fullmatch(text)
    if not position:
        return text if _NAME.fullmatch(text) and demangled(text) == text else read_pasted(text)
    file, line, column = position["file"], int(position["line"]), int(position["column"])
    path = next(filter(os.path.isfile, (os.path.join(root, file), file)), None)
    if path is None:
        return read_pasted(text)
    if not is_read(os.path.abspath(path)):
        raise BadTarget(f"{file}: not a file of any language that bindnav reads")
    if not line or not column:
        raise BadTarget(f"{text}: lines and columns count from 1")
    return Position(os.path.abspath(path), line - 1, column - 1)


def why_unfound(project: Project, pasted: Pasted) -> BadTarget:
    """For a text that fits nothing."""
    match pasted.clues:
        case [Clue(symbol=None) as place] if not pasted.prose:
            return BadTarget(f"{place.file}: {_why_no_line(project, place)}")
        case [Clue(symbol=Symbol(name))]:
            return NoSuchFunction(f"No function here is named `{name}`.")
        case _:
            return BadTarget(f"no function, file or message here fits this text; {_WHAT_TO_GIVE}")


def _why_no_line(project: Project, place: Clue) -> str:
    paths = files_like(project, place.file)
    shown = ", ".join(map(project.store.listing.relative, paths[:_MOST_NAMED]))
    if not paths:
        return "no such file"
    if len(paths) == 1 and not has_line(project, paths[0], place.line):
        return f"{shown} has no line {place.line}"
    return "it is not a file of this project" if place.function else f"several files fit, such as {shown}"
