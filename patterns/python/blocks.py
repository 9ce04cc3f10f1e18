"""Finding the bodies of a file's outermost functions without parsing it.

Each body is parsed alone, and only when something in it is asked for. So a key in a file of 13,000 lines costs one
function, and a bracket that is still open spoils no other.
"""

from functools import cache
from typing import NamedTuple

from ..expression import Pattern, occurrences, pattern, plain_pattern

STRING = r"""
      \"\"\" (?> (?: [^"\\]++ | \\. | "(?!"") )* ) \"\"\"
    | '''    (?> (?: [^'\\]++ | \\. | '(?!'') )* ) '''
    | " (?> (?: [^"\\\n]++ | \\. )* ) "
    | ' (?> (?: [^'\\\n]++ | \\. )* ) '
"""
_COMMENT = r"\# [^\n]*+"
_STRING_OR_COMMENT = pattern(rf"{STRING} | {_COMMENT}")
# A line that is blank or holds only a comment, and is not in a string.
_LINE_WITHOUT_CODE = pattern(rf"""
    (?= ["'\#\n] ) (?: \n [ \t]*+ (?: {_COMMENT} )? (?=\n) | (?: {STRING} | {_COMMENT} ) (*SKIP)(*FAIL) )
""")
# The `def` of `    async def fire`, and not one in a string or a comment.
_DEF = pattern(rf"""
    (?= ["'\#d] ) (?:
        (?: {STRING} | {_COMMENT} ) (*SKIP)(*FAIL)
      | def [ ] (?<= (?: \A | \n ) (?P<indent> [ \t]*+ ) (?: async [ ]+ )? def [ ] )
    )
""")
# `fire(clay: Clay, heat=(1, 2)) -> list[Pot]:`
_HEADER = pattern(rf"""
    (?: [^:()\[\]{{}}"'\#\\\n]++ | \\ \r?+ \n | {STRING}
      | (?P<brackets> [(\[{{] (?: [^()\[\]{{}}"'\#]++ | {STRING} | {_COMMENT} | (?&brackets) )*+ [)\]}}] )
    )++ :
""")
_NEXT_DEFINITION = pattern(rf"(?: \s++ | {_COMMENT} )*+ (?: def [ ] | class [ ] | async [ ] | @ | \Z )")


class Block(NamedTuple):
    """A function whose `def` stands at `at`. Its body runs from just after the colon to its last character.

    One whose header `is_broken`, as while it is being typed, begins at the end of that line.
    """

    at: int
    start: int
    end: int
    is_broken: bool = False


def blocks(text: str) -> list[Block]:
    """The functions that can be read apart from the rest, in order. Any other is read with the code around it."""
    found: list[Block] = []
    at = 0
    while keyword := _DEF.search(text, at):
        at = keyword.end()
        header = _HEADER.match(text, at)
        start = header.end() if header else text.find("\n", at)
        if start >= 0:
            block = Block(keyword.start(), start, _body_end(text, start, keyword["indent"]), header is None)
            if _stands_alone(text, block):
                found.append(block)
                at = block.end
    return found


def lines_with_code(text: str) -> str:
    return _LINE_WITHOUT_CODE.sub("", text)


def _body_end(text: str, start: int, indent: str) -> int:
    body = _indented(len(indent)).match(text, start)
    return body.end() if body else start


@cache
def _indented(width: int) -> Pattern:
    """Code up to the end of the last line that is indented by more than `width`."""
    return plain_pattern(rf"""
        (?: [^\n"'\#\\]++
          | (?> (?: \n [ \t\f]*+ (?: {_COMMENT} )? (?=\n) )* ) \n [ \t]{{{width + 1},}}+ (?= [^\#\n] )
          | {STRING} | {_COMMENT} | \\. | ["']
        )*
    """)


def _stands_alone(text: str, block: Block) -> bool:
    if text.find("\n", block.start, block.end) < 0:
        return False  # `def size(self): ...` is quicker read with its neighbours
    if any(_begins_statement(text, at) for at in occurrences(text, "global", block.start, block.end)):
        return False  # it defines names of the module
    # A line inside brackets may be indented by less, and then looks like the end of the body.
    return _NEXT_DEFINITION.match(text, block.end) is not None or _is_balanced(text[block.start : block.end])


def _begins_statement(text: str, at: int) -> bool:
    before = text[text.rfind("\n", 0, at) + 1 : at].strip()
    return not before or before.endswith((":", ";"))


def _is_balanced(code: str) -> bool:
    code = _STRING_OR_COMMENT.sub("", code)
    return sum(map(code.count, "([{")) == sum(map(code.count, ")]}"))
