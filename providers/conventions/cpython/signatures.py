"""What a C function takes: going by its flags, by the way that it parses its arguments, or by its doc string.

static char* keywords[] = {"clay", "heat", NULL};
int heat = 900;
PyArg_ParseTupleAndKeywords(args, kwargs, "O|i", keywords, &clay, &heat);      // (clay, heat: int = 900)
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ....patterns.expression import WORD, occurrences, pattern
from ....patterns.outline import Function
from ....patterns.text import Span
from ...facts import Parameter, Passing, Signature, Takes, Text
from ...files import NativeFile
from ...signatures import as_python, read_python_signature
from .classes import python_class
from .formats import PLATFORM_UNIT, Parsing, Unit, format_of, has_branches, keyword_table, parsings_in, units_in

_ONE_ARGUMENT = pattern(r"\b METH_O \b")
_ON_FAILURE = pattern(r"(?r) \b if \s*+ \( \s*+ ! \s*+")  # backwards from the call in `if (!PyArg_ParseTuple(…))`
# fire($module, clay, heat=900)
# --
_IN_DOC = pattern(r"[\w.]++ \( (?P<parameters> .*? ) \) \n -- \n")
_WITH_SIGN = pattern(r"[|$]? \w*+")
_OF_FAST_CALL = 4  # parameters: self, args, their count, and the keywords' names
_TYPES = {
    **dict.fromkeys(f"bBhHiIlkLKn{PLATFORM_UNIT}", "int"),
    **dict.fromkeys("fd", "float"),
    **dict.fromkeys("sUCe", "str"),
    **dict.fromkeys("ySc", "bytes"),
    "D": "complex",
    "p": "bool | int",
    "z": "str | None",
    "Y": "bytearray",
    "(": "Sequence[Any]",
    **dict.fromkeys(("s*", "s#"), "str | ReadableBuffer"),
    **dict.fromkeys(("z*", "z#"), "str | ReadableBuffer | None"),
    **dict.fromkeys(("y*", "y#"), "ReadableBuffer"),
    **dict.fromkeys(("et", "et#"), "str | bytes | bytearray"),
    "w*": "WriteableBuffer",
}


def without_signature(doc: str) -> str:
    found = _IN_DOC.match(doc)
    return doc[found.end() :].lstrip("\n") if found else doc


def signature_in(doc: str) -> Signature | None:
    found = _IN_DOC.match(doc)
    return found and read_python_signature(found["parameters"])


def signature_of(file: NativeFile, function: Function | None, flags: str, doc: str) -> Signature | None:
    if "METH_NOARGS" in flags:
        return Signature((), is_exact=True)
    takes_one = _ONE_ARGUMENT.search(flags) is not None
    if function and not takes_one and (parsed := _parsed(file, function)):
        return parsed
    if written := signature_in(doc):
        if takes_one and len(written.parameters) == 1:
            return Signature((replace(written.parameters[0], passing="position", default=""),), is_exact=True)
        # Argument Clinic writes both this and the code that parses. Anything else may be out of date.
        return replace(written, is_exact=function is not None and function.name.endswith("_impl"))
    if function and "METH_KEYWORDS" in flags and (own := _parsed_by_helper(file, function)):
        return own
    if takes_one:
        declared = file.handles.variables.parameters(function) if function else []
        return Signature(
            (Parameter(declared[1].name if len(declared) == 2 else "argument", "position"),), is_exact=True
        )
    return None


def for_other_files(file: NativeFile) -> Iterator[Takes]:
    """The keywords lose their marks, which mean nothing beside a binding of another file."""
    for function in file.source.outline.functions if "PyArg_Parse" in file.source.code else ():
        if not function.private and (parsed := _parsed(file, function)):
            parameters = tuple(replace(each, mark=None) for each in parsed.parameters)
            yield Takes(function.name, replace(parsed, parameters=parameters))


def first_variable(file: NativeFile, function: Function) -> str:
    """The one into which the function parses its first argument, if that may be any object."""
    match _parsed(file, function):
        case Signature((Parameter(name, "position", annotation=""), *_)):
            return name
        case _:
            return ""


def _parsed(file: NativeFile, function: Function) -> Signature | None:
    """A function that parses in several ways has no one signature."""
    parsings = [each for each in parsings_in(file, function) if each.is_of_tuple]
    if len(parsings) != 1:
        return None
    (parsing,) = parsings
    format_ = format_of(file, parsing)
    keywords = _keywords(file, function, parsing.keyword_list) if parsing.keyword_list else []
    if format_ is None or (parsing.keyword_list and not keywords):
        return None
    units = list(units_in(format_))
    named = zip(units, [*keywords, *[None] * len(units)], strict=False)
    parameters = tuple(_parameter(file, function, unit, keyword, parsing.addresses) for unit, keyword in named)
    are_all_named = not keywords or len(keywords) == len(units)
    return Signature(parameters, is_exact=are_all_named and _decides_alone(file, function, parsing))


def _parsed_by_helper(file: NativeFile, function: Function) -> Signature | None:
    """`parse("fire", args, count, kwnames, "clay", &clay, "|heat", &heat, "$fast", &fast)`, with a format's signs."""
    source, declared = file.source, file.handles.variables.parameters(function)
    uses = occurrences(source.code, declared[-1].name, *function.body) if len(declared) == _OF_FAST_CALL else []
    opening = source.brackets.enclosing(uses[0]) if len(uses) == 1 else -1
    parts = source.arguments(opening) if opening >= 0 and source.code[opening] == "(" else []
    names = [literal.value for part in parts if part[0] > uses[0] and (literal := source.literal(part))]
    if not any(name.startswith(("|", "$")) for name in names) or not all(map(_WITH_SIGN.fullmatch, names)):
        return None
    return Signature(tuple(map(_signed_parameter, names)))


def _signed_parameter(written: str) -> Parameter:
    name = written.lstrip("|$")
    passing: Passing = "keyword" if written.startswith("$") else "either" if name else "position"
    return Parameter(name or "argument", passing, default="" if name == written else "...")


def _decides_alone(file: NativeFile, function: Function, parsing: Parsing) -> bool:
    """The function always makes this call, fails if that does, and looks at its arguments in no other way."""
    source, (at, _) = file.source, parsing.name
    names = [each.name for each in file.handles.variables.parameters(function)[1:]]
    if names != [source[part] for part in parsing.given] or has_branches(file, at, parsing.format[1]):
        return False
    test = _ON_FAILURE.match(source.code, 0, at)
    is_unconditional = test is not None and source.brackets.enclosing(test.start()) == function.body[0]
    return is_unconditional and all(len(occurrences(source.code, name, *function.body)) == 1 for name in names)


def _parameter(
    file: NativeFile, function: Function, unit: Unit, keyword: Text | None, addresses: list[Span]
) -> Parameter:
    annotation = _TYPES.get(unit.text) or _TYPES.get(unit.text[0], "")
    if unit.text == "O!" and unit.address <= len(addresses):
        annotation = python_class(file.source[addresses[unit.address - 1]])
    words: list[str] = WORD.findall(file.source[addresses[unit.address]]) if unit.address < len(addresses) else []
    variable = words[-1] if words and unit.text[0] != "(" else "argument"
    default = _initial_value(file, function, variable) if unit.is_optional else ""
    if keyword is None or not keyword.value:
        return Parameter(variable, "position", annotation, default=default)
    passing: Passing = "keyword" if unit.is_keyword_only else "either"
    return Parameter(keyword.value, passing, annotation, default=default, mark=keyword.mark)


def _initial_value(file: NativeFile, function: Function, variable: str) -> str:
    """`...` where the variable starts as a null pointer, or as nothing."""
    brackets = file.source.brackets
    starts = [
        brackets.skip_space(each.end) for each in file.handles.variables.history(variable, function) if each.sign == "="
    ]
    written = file.source.text[slice(*brackets.expression(starts[0]))] if starts else "NULL"
    return {"NULL": "...", "nullptr": "...", "Py_None": "None"}.get(written) or as_python(written)


def _keywords(file: NativeFile, function: Function, listed: Span) -> list[Text]:
    table = keyword_table(file, function, listed)
    items = file.source.arguments(table) if table else []
    return [name for part in items if isinstance(name := file.handles.value(part), Text)]
