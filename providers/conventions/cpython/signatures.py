"""What a C function takes: going by its flags, by the way that it parses its arguments, or by its doc string.

static char* keywords[] = {"clay", "heat", NULL};
int heat = 900;
PyArg_ParseTupleAndKeywords(args, kwargs, "O|i", keywords, &clay, &heat);      // (clay, heat: int = 900)
"""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import WORD, pattern
from ....patterns.outline import Function
from ....patterns.text import Span
from ...facts import Parameter, Passing, Signature, Text
from ...files import NativeFile
from ...signatures import as_python, read_python_signature

_PARSING = pattern(r"\b PyArg_ParseTuple (?P<with_keywords> AndKeywords )? \s*+ (?=\()")
_UNIT = pattern(r"[|$] | \( [^()]*+ \) | e[st]\#? | [A-Za-z][\#*!&]?")  # `i`, `O!`, `s#`, `(ii)`
_TAKES_ANOTHER = pattern(r"[e!&\#]")  # each of these adds an address to its unit
_END_OF_UNITS = pattern(r"[:;]")  # the function's name or a message follows
# fire($module, clay, heat=900)
# --
_IN_DOC = pattern(r"[\w.]++ \( (?P<parameters> .*? ) \) \n -- \n")
_TYPES = {
    **dict.fromkeys("bBhHiIlkLKn", "int"),
    **dict.fromkeys("fd", "float"),
    **dict.fromkeys("sUCe", "str"),
    **dict.fromkeys("ySc", "bytes"),
    "D": "complex",
    "p": "bool",
    "z": "str | None",
    "Y": "bytearray",
    "(": "tuple",
}


class _Unit(NamedTuple):
    """One argument in a format. It fills the address at this index."""

    annotation: str
    address: int
    is_optional: bool
    is_keyword_only: bool


def without_signature(doc: str) -> str:
    found = _IN_DOC.match(doc)
    return doc[found.end() :].lstrip("\n") if found else doc


def signature_of(file: NativeFile, function: Function | None, flags: str, doc: str) -> Signature | None:
    if "METH_NOARGS" in flags:
        return Signature(())
    if function and (parsed := _parsed(file, function)):
        return parsed
    if found := _IN_DOC.match(doc):
        return read_python_signature(found["parameters"])
    if "METH_O" in flags:
        declared = file.handles.variables.parameters(function) if function else []
        return Signature((Parameter(declared[1].name if len(declared) == 2 else "argument", "position"),))
    return None


def first_variable(file: NativeFile, function: Function) -> str:
    """The one into which the function parses its first argument, if that may be any object."""
    match _parsed(file, function):
        case Signature((Parameter(name, "position", annotation=""), *_)):
            return name
        case _:
            return ""


def _parsed(file: NativeFile, function: Function) -> Signature | None:
    """A function that parses in several ways has no one signature."""
    source = file.source
    calls = list(_PARSING.finditer(source.code, *function.body))
    if len(calls) != 1:
        return None
    arguments = source.arguments(calls[0].end())
    if calls[0]["with_keywords"] and len(arguments) >= 4:
        _, _, format_, listed, *addresses = arguments
        keywords = _keywords(file, function, listed)
    elif len(arguments) >= 2:
        (_, format_, *addresses), keywords = arguments, []
    else:
        return None
    literal = source.literal(format_)
    if literal is None or (calls[0]["with_keywords"] and not keywords):
        return None
    units = list(_units(_END_OF_UNITS.split(literal.value)[0]))
    named = [*keywords, *[None] * len(units)]
    return Signature(tuple(_parameter(file, function, *pair, addresses) for pair in zip(units, named, strict=False)))


def _units(format_: str) -> Iterator[_Unit]:
    address, signs = 0, ""
    for unit in _UNIT.findall(format_):
        if unit in "|$":
            signs += unit
            continue
        begins_with_extra = unit[0] == "e" or unit[-1] in "!&"  # an encoding, a type or a converter
        yield _Unit(_TYPES.get(unit[0], ""), address + 1 if begins_with_extra else address, "|" in signs, "$" in signs)
        parts: list[str] = _UNIT.findall(unit[1:-1]) if unit[0] == "(" else [unit]
        address += len(parts) + len(_TAKES_ANOTHER.findall("".join(parts)))


def _parameter(
    file: NativeFile, function: Function, unit: _Unit, keyword: Text | None, addresses: list[Span]
) -> Parameter:
    words: list[str] = WORD.findall(file.source[addresses[unit.address]]) if unit.address < len(addresses) else []
    variable = words[-1] if words and unit.annotation != "tuple" else "argument"
    default = _initial_value(file, function, variable) if unit.is_optional else ""
    if keyword is None or not keyword.value:
        return Parameter(variable, "position", unit.annotation, default=default)
    passing: Passing = "keyword" if unit.is_keyword_only else "either"
    return Parameter(keyword.value, passing, unit.annotation, default=default, mark=keyword.mark)


def _initial_value(file: NativeFile, function: Function, variable: str) -> str:
    """`...` where the variable starts as a null pointer, or as nothing."""
    start = _value_start(file, function, variable)
    written = file.source.text[slice(*file.source.brackets.expression(start))] if start else "NULL"
    return {"NULL": "...", "nullptr": "...", "Py_None": "None"}.get(written) or as_python(written)


def _keywords(file: NativeFile, function: Function, listed: Span) -> list[Text]:
    words: list[str] = WORD.findall(file.source[listed])
    variable = "".join(words[-1:])
    start = _value_start(file, function, variable) or _value_start(file, None, variable)
    if not start or not file.source.code.startswith("{", start):
        return []
    return [name for part in file.source.arguments(start) if isinstance(name := file.handles.value(part), Text)]


def _value_start(file: NativeFile, function: Function | None, variable: str) -> int | None:
    """Of the first value that it is given in the function, or else in the file."""
    given = (each for each in file.handles.variables.history(variable, function) if each.sign == "=")
    return next((file.source.brackets.skip_space(each.end) for each in given), None)
