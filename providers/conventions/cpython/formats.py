"""The calls by which a C function parses its arguments, and their formats.

static char* keywords[] = {"clay", "heat", NULL};
PyArg_ParseTupleAndKeywords(args, kwargs, "O|i", keywords, &clay, &heat);
"""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import WORD, pattern
from ....patterns.outline import Function
from ....patterns.text import Span
from ...files import NativeFile

_PARSING = pattern(r"\b PyArg_Parse (?P<of_tuple> Tuple (?P<with_keywords> AndKeywords )? )? \s*+ (?=\()")
_UNIT = pattern(
    r"[|$] | (?P<tuple> \( (?: [^()]++ | (?&tuple) )*+ \) ) | e[st]\#? | [A-Za-z][\#*!&]?"
)  # `i`, `O!`, `(ii)`
_FILLS_ADDRESS = pattern(r"[A-Za-z!&\#]")  # once for each that its unit takes: `es#` takes three
PLATFORM_UNIT = "P"  # ours, for a macro such as `_Py_PARSE_PID`: a number whose size the platform decides
_STRING_OR_MACRO = r'" [^"]*+ " | _Py_PARSE_ \w++'
_PIECE = pattern(_STRING_OR_MACRO)
_WITH_PLATFORM_UNITS = pattern(rf"(?= .* _Py_PARSE_ ) (?: {_STRING_OR_MACRO} | \s )++")
_END_OF_UNITS = pattern(r"[:;]")  # the function's name or a message follows
_DIRECTIVE = pattern(r"\n [ \t]*+ \#")


class Unit(NamedTuple):
    """One argument in a format, such as `O!`. It fills the address at this index."""

    text: str
    address: int
    is_optional: bool
    is_keyword_only: bool


class Parsing(NamedTuple):
    """A call, whose name spans `name`. It reads what is `given`: the tuple, and the keywords if it has a list."""

    name: Span
    given: list[Span]
    format: Span
    keyword_list: Span | None
    addresses: list[Span]
    is_of_tuple: bool


def parsings_in(file: NativeFile, function: Function) -> Iterator[Parsing]:
    for call in _PARSING.finditer(file.source.code, *function.body):
        name = call.start(), call.start() + len(call[0].rstrip())
        match file.source.arguments(call.end()):
            case [positional, keywords, format_, listed, *addresses] if call["with_keywords"]:
                yield Parsing(name, [positional, keywords], format_, listed, addresses, True)
            case [positional, format_, *addresses] if not call["with_keywords"]:
                yield Parsing(name, [positional], format_, None, addresses, bool(call["of_tuple"]))
            case _:
                pass


def format_of(file: NativeFile, parsing: Parsing) -> str | None:
    """Its units alone. None if it is not written out."""
    source, (start, end) = file.source, parsing.format
    if _WITH_PLATFORM_UNITS.fullmatch(source.code, start, end):
        pieces = (source.literal(piece.span()) for piece in _PIECE.finditer(source.code, start, end))
        whole = "".join(piece.value if piece else PLATFORM_UNIT for piece in pieces)
    elif literal := source.literal(parsing.format):
        whole = literal.value
    else:
        return None
    return _END_OF_UNITS.split(whole)[0]


def units_in(format_: str) -> Iterator[Unit]:
    address, signs = 0, ""
    for found in _UNIT.finditer(format_):
        unit = found[0]
        if unit in "|$":
            signs += unit
            continue
        begins_with_extra = unit[0] == "e" or unit[-1] in "!&"  # an encoding, a type or a converter
        yield Unit(unit, address + 1 if begins_with_extra else address, "|" in signs, "$" in signs)
        address += addresses_for(unit)


def addresses_for(units: str) -> int:
    return len(_FILLS_ADDRESS.findall(units))


def keyword_table(file: NativeFile, function: Function, listed: Span) -> int | None:
    """The opening brace of the list that is declared last before `listed`, in the function or outside all."""
    variables, words = file.handles.variables, WORD.findall(file.source[listed])
    variable = "".join(words[-1:])
    given = variables.history(variable, function) or [
        each for each in variables.history(variable, None) if not each.is_local_declaration
    ]
    starts = [file.source.brackets.skip_space(each.end) for each in given if each.sign == "=" and each.end < listed[0]]
    return starts[-1] if starts and file.source.code.startswith("{", starts[-1]) else None


def has_branches(file: NativeFile, start: int, end: int) -> bool:
    """Whether an `#if` stands in this stretch, which then holds the parts of several versions."""
    return _DIRECTIVE.search(file.source.text, start, end) is not None
