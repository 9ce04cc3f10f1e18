"""Tempita's templates, written out as far as their loops run over literals. None of their code is run.

{{py: sizes = [("32", "float"), ("64", "double")]}}
{{for suffix, number in sizes}}
cdef class Shelf{{suffix}}: ...
{{endfor}}

A tag whose value is not known stays as it is. Such a loop is written once, and such an `if` with all its arms.
"""

import ast
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ..expression import pattern
from ..limits import deeper
from ..text import Span
from ..written import Piece, Written, copied
from .constants import Names, Unknown, assign, items_of, value_of

_TAG = pattern(r"""
    \{\{ \s*+ (?: (?P<word> py(?=:) | \# | (?: for | if | elif | else | endfor | endif | default ) \b ) :?+ )?
    (?P<code> (?: (?! \}\} | \{\{ ) . )*+ ) \}\}
""")
_CONTROLS = pattern(r"\{\{ \s*+ (?: py: | (?: for | default ) \s )")
_LINE_START = pattern(r"(?r) (?<= \A | \n ) [ \t]*+")
_LINE_END = pattern(r"[ \t]*+ \n")


class _Tag(NamedTuple):
    word: str  # empty for one that stands for a value
    code: str
    span: Span


class _Arm(NamedTuple):
    """A loop's body, or one arm of an `if`."""

    head: _Tag
    parts: list["_Part"]


_Part = Span | _Tag | list[_Arm]


def written_out(text: str) -> Written:
    if not _CONTROLS.search(text):
        return Written.unchanged(text)
    return Written(_pieces(text, _parsed(text), {}))


def _parsed(text: str) -> list[_Part]:
    """A block that is never closed ends with the file."""
    top = _Arm(_Tag("", "", (0, 0)), [])
    open_blocks, done = [[top]], 0
    for found in _TAG.finditer(text):
        tag = _Tag(found["word"] or "", found["code"], found.span())
        start, end = _with_its_line(text, tag.span) if tag.word else tag.span
        parts = open_blocks[-1][-1].parts
        parts.append((done, max(start, done)))
        done = end
        if tag.word in ("for", "if"):
            deeper(len(open_blocks))
            open_blocks.append([_Arm(tag, [])])
            parts.append(open_blocks[-1])
        elif tag.word not in ("elif", "else", "endfor", "endif"):
            parts.append(tag)
        elif len(open_blocks) > 1 and tag.word.startswith("end"):
            open_blocks.pop()
        elif len(open_blocks) > 1:
            open_blocks[-1].append(_Arm(tag, []))
    open_blocks[-1][-1].parts.append((done, len(text)))
    return top.parts


def _with_its_line(text: str, tag: Span) -> Span:
    """A tag that stands alone on its line leaves no line."""
    before, after = _LINE_START.match(text, 0, tag[0]), _LINE_END.match(text, tag[1])
    return (before.start(), after.end()) if before and after else tag


def _pieces(text: str, parts: list[_Part], names: Names) -> Iterator[Piece]:
    for part in parts:
        if isinstance(part, list):
            block = _loop if part[0].head.word == "for" else _choice
            yield from block(text, part, names)
        elif not isinstance(part, _Tag):
            yield copied(text, *part)
        elif part.word in ("py", "default"):
            _note_assignments(part.code, names)
        elif not part.word:
            value = _value_of(part.code, names)
            yield Piece(str(value), part.span) if isinstance(value, str | int | float) else copied(text, *part.span)


def _loop(text: str, arms: list[_Arm], names: Names) -> Iterator[Piece]:
    match _statements(f"for {arms[0].head.code.strip().removesuffix(':')}: pass"):
        case [ast.For(target=target, iter=over)]:
            items = items_of(value_of(over, names))
            for item in [Unknown] if items is None else items:
                assign(target, item, names)
                yield Piece("", arms[0].head.span)
                yield from _pieces(text, arms[0].parts, names)
        case _:
            yield from _pieces(text, arms[0].parts, names)


def _choice(text: str, arms: list[_Arm], names: Names) -> Iterator[Piece]:
    for head, parts in arms:
        holds = head.word == "else" or _value_of(head.code.strip().removesuffix(":"), names)
        if holds:  # as what is unknown may
            yield from _pieces(text, parts, names)
        if holds and holds is not Unknown:
            return


def _note_assignments(code: str, names: Names) -> None:
    """What any other statement names may have been changed by it."""
    for statement in _statements(textwrap.dedent(code).strip()):
        if isinstance(statement, ast.Assign):
            value = value_of(statement.value, names)
            for target in statement.targets:
                assign(target, value, names)
        elif isinstance(statement, ast.FunctionDef):
            names[statement.name] = statement
        else:
            _forget_what_is_named(statement, names)


def _forget_what_is_named(statement: ast.stmt, names: Names) -> None:
    """What it sets, and the lists that it may change, also through the template's functions."""
    pending = [statement]
    while pending:
        for node in (each for each in ast.walk(pending.pop()) if isinstance(each, ast.Name)):
            value = names.get(node.id)
            if isinstance(value, ast.FunctionDef):
                pending.append(value)
            if isinstance(node.ctx, ast.Store) or isinstance(value, list | dict | ast.FunctionDef):
                names[node.id] = Unknown


def _value_of(code: str, names: Names) -> object:
    match _statements(code.strip()):
        case [ast.Expr(value=expression)]:
            return value_of(expression, names)
        case _:
            return Unknown


def _statements(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError):
        return []
