"""Templates such as `loops.c.src`, whose blocks a build writes out once for each value of their variables.

/**begin repeat
 * #TYPE = FLOAT, DOUBLE#
 * #is_real = 1*2#
 */
void @TYPE@_fire(void) { … }
/**end repeat**/
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..expression import pattern
from ..limits import deeper
from ..written import Piece, Written, copied

SUFFIX = ".src"

# The line that opens a block with the comment that it begins, or the line that closes one; or `@TYPE@`
_MARK = pattern(r"""
      /\*\*begin [ ] repeat \d*+ (?P<header> (?: [^*]++ | \*(?!/) )*+ ) (?: \*/ )?
    | /\*\*(?P<end> end ) [ ] repeat \d*+ \*\*/
    | @ (?P<variable> \w++ ) @
""")
_LINE_START = pattern(r"\n [ \t]*+ \*?")  # the star before each line of a comment
_VARIABLE = pattern(r"\# \s*+ (?P<name> \w++ ) \s*+ = (?P<values> [^\#]*+ ) \#")  # #TYPE = FLOAT, DOUBLE#
_REPEATED = pattern(r"(?: \( (?P<items> [^()]*+ ) \) | (?<! [^,] ) (?P<items> [^,*()]*+ ) ) \* (?P<count> \d{1,3}+ )")


class _Placeholder(NamedTuple):
    name: str
    unfilled: Piece


class _Block(NamedTuple):
    """Each of its `parts` is a stretch of the file to copy, a placeholder, or a block inside this one."""

    variables: dict[str, list[str]]
    parts: list["Piece | _Placeholder | _Block"]


def written_out(template: str) -> Written:
    """A value is taken back to its placeholder."""
    return Written(_written(_parsed(template), {}))


def _parsed(template: str) -> _Block:
    """A block that is never closed ends with the file."""
    open_blocks, done = [_Block({}, [])], 0
    for mark in _MARK.finditer(template):
        parts = open_blocks[-1].parts
        parts.append(copied(template, done, mark.start()))
        done = mark.end()
        if mark["variable"]:
            parts.append(_Placeholder(mark["variable"], copied(template, *mark.span())))
        elif not mark["end"]:
            deeper(len(open_blocks))
            open_blocks.append(_Block(_variables(mark["header"]), []))
            parts.append(open_blocks[-1])
        elif len(open_blocks) > 1:
            open_blocks.pop()
    open_blocks[-1].parts.append(copied(template, done, len(template)))
    return open_blocks[0]


def _variables(header: str) -> dict[str, list[str]]:
    return {found["name"]: _values(found["values"]) for found in _VARIABLE.finditer(_LINE_START.sub("", header))}


def _values(listed: str) -> list[str]:
    """`0*2, (a, b)*2` is `0, 0, a, b, a, b`."""
    listed = _REPEATED.sub(lambda found: ",".join([found["items"]] * int(found["count"])), listed)
    return [value.strip() for value in listed.split(",")]


def _written(block: _Block, outer: dict[str, str]) -> Iterator[Piece]:
    for values in zip(*block.variables.values(), strict=False) if block.variables else [()]:
        known = outer | dict(zip(block.variables, values, strict=True))
        for part in block.parts:
            if isinstance(part, Piece):
                yield part
            elif isinstance(part, _Block):
                yield from _written(part, known)
            else:
                yield Piece(known[part.name], part.unfilled.origin) if part.name in known else part.unfilled
