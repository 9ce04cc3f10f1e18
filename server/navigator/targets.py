"""What a question is about."""

import os
from typing import NamedTuple

from ...patterns.expression import pattern
from ..workspace.kinds import is_read

_POSITION = pattern(r"(?P<file> .+? ) : (?P<line> [0-9]{1,9} ) : (?P<column> [0-9]{1,9} ) :?")  # src/fire.cpp:11:5
_NAME = pattern(r"(?P<name> \w++ (?: (?: \. | :: ) \w++ )*+ )")  # kiln.oven.fire, kiln::fire
# `void kiln::fire() const`, which is what `_without_arguments` leaves of a profiler's or a stack trace's name
_AS_PROFILED = pattern(
    r"\s*+ (?: (?= .* [(<] ) [\w:*&<>\s]*? [\s*&] )? (?P<name> \w++ (?: :: \w++ )*+ ) (?: <> )? \s*+ (?: \( .* )?"
)
_ANONYMOUS = pattern(r"(?: \(anonymous[ ]namespace\) | <unnamed> | `anonymous[ ]namespace' ) ::")
_TEMPLATE_ARGUMENTS = pattern(
    r"(?P<list> < (?: [^<>]++ | (?&list) )*+ (?: > | \Z ) ) (?P<is_inner> (?= :: ) )?"
)  # perhaps cut off


class BadTarget(Exception):
    """The message says what is wrong with it."""


class Position(NamedTuple):
    """Lines and columns count from 0, columns in the Navigator's encoding."""

    path: str
    line: int
    column: int
    cell: int | None = None  # of a notebook, if they count in that and not in its JSON


Target = Position | str


def parse_target(text: str, root: str) -> Target:
    """A name, or `FILE:LINE:COLUMN` counted from 1. The file is looked for under the root, and then from here."""
    position = _POSITION.fullmatch(text)
    if not position:
        if name := _NAME.fullmatch(text) or _AS_PROFILED.fullmatch(_without_arguments(text)):
            return name["name"]
        raise BadTarget("give a dotted name, an op or a function such as kiln::fire, or FILE:LINE:COLUMN")
    file, line, column = position["file"], int(position["line"]), int(position["column"])
    path = next(filter(os.path.isfile, (os.path.join(root, file), file)), None)
    if path is None:
        raise BadTarget(f"{file}: no such file")
    if not is_read(os.path.abspath(path)):
        raise BadTarget(f"{file}: not a file of any language that bindnav reads")
    if not line or not column:
        raise BadTarget(f"{text}: lines and columns count from 1")
    return Position(os.path.abspath(path), line - 1, column - 1)


def _without_arguments(name: str) -> str:
    """`void Kiln::fire<>(float*)` for `void Kiln<4>::fire<float, true>(float*)`."""
    return _TEMPLATE_ARGUMENTS.sub(lambda found: "<>" if found["is_inner"] is None else "", _ANONYMOUS.sub("", name))
