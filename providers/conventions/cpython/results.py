"""What a C function returns to Python, going by what each of its `return` statements makes.

if (!pot) Py_RETURN_NONE;
return Py_BuildValue("(is)", pot->heat, pot->name);      // tuple[int, str] | MaybeNone
"""

from collections.abc import Iterator

from ....patterns.expression import occurrences, pattern, skip
from ....patterns.outline import Function
from ....patterns.python.types import MAYBE_NONE
from ....patterns.text import Span
from ...files import NativeFile

_UNKNOWN = "Any"
_CASTS = pattern(r"(?: \s*+ \( \s*+ (?: struct \s++ )? \w++ \s*+ \* \s*+ \) )*+ \s*+")
_CALL = pattern(r"(?P<name> \w++ ) \s*+ (?=\()")
_FAILURE = pattern(r"NULL | nullptr | 0 | Py_NotImplemented")
_SETS_ERROR = pattern(r"PyErr_ \w*+ | \w*? (?i: error | raise | exception | fail ) \w*+")
_RETURNING_MACRO = pattern(r"\b \w*? RETURN \w*+")
_BY_MACRO = {
    "Py_RETURN_NONE": {"None"},
    "Py_RETURN_NOTIMPLEMENTED": set[str](),
    **{f"Py_RETURN_{name}": {"bool"} for name in ("TRUE", "FALSE", "RICHCOMPARE")},
}
_SINGLETONS = {"Py_None": "None", "Py_True": "bool", "Py_False": "bool"}
_MAKERS = {
    "int": pattern(r"_? Py (?: Long | Int ) _From \w++"),
    "float": pattern(r"PyFloat_From \w++"),
    "bool": pattern(r"PyBool_From \w++"),
    "complex": pattern(r"PyComplex_From \w++"),
    "str": pattern(r"""
        PyUnicode_ (?: (?: From | Decode | Intern ) \w*+ | New | Join | Concat | Format | Substring )
        | PyObject_ (?: Repr | Str )
    """),
    "bytes": pattern(r"PyBytes_From \w++ | PyBytesWriter_Finish \w*+ | PyUnicode_As \w+ String"),
    "bytearray": pattern(r"PyByteArray_From \w++"),
    "memoryview": pattern(r"PyMemoryView_From \w++"),
    "list": pattern(r"PyList_New | PySequence_List | PyDict_ (?: Keys | Values | Items )"),
    "tuple": pattern(r"PyTuple_ (?: New | Pack ) | PySequence_Tuple | PyList_AsTuple"),
    "dict": pattern(r"PyDict_ (?: New | Copy )"),
    "set": pattern(r"PySet_New"),
    "frozenset": pattern(r"PyFrozenSet_New"),
}
_PASSES_ON = ("Py_NewRef", "Py_XNewRef")
_ALLOCATES = pattern(r"PyObject_ (?: GC_ )? N (?: ew | EW ) \w*+")
_STRUCT_POINTER = pattern(r"(?r) \b (?! PyObject \b ) (?P<struct> \w+ ) \s* \* \s*")  # backwards from a variable
# Backwards from a variable that something else may set: `&result`, `Py_SETREF(result`
_GIVEN_AWAY = pattern(r"(?r) (?: (?<! & | _Resize \s* \( \s* ) & | SETREF \s* \( ) \s*")
_BUILT_UNIT = pattern(r"[A-Za-z] [\#&]? | [(\[{)\]}]")
_BUILT = {
    **dict.fromkeys("bBhHiIlkLKn", "int"),
    **dict.fromkeys("fd", "float"),
    **dict.fromkeys("sUuC", "str"),
    **dict.fromkeys("yc", "bytes"),
    "z": f"str | {MAYBE_NONE}",
    "D": "complex",
    "p": "bool",
}
_MEMBER_CODES = {
    "int": pattern(r"(?: Py_ )? T_ (?: U? (?: BYTE | SHORT | INT | LONG | LONGLONG ) | PYSSIZET )"),
    "float": pattern(r"(?: Py_ )? T_ (?: FLOAT | DOUBLE )"),
    "str": pattern(r"(?: Py_ )? T_ (?: STRING \w*+ | CHAR )"),
    "bool": pattern(r"(?: Py_ )? T_BOOL"),
}
_MOST_STEPS = 6  # from a value to the variable or the function that gives it


class Results:
    def __init__(self, file: NativeFile, functions: dict[str, Function]) -> None:
        self._file, self._source, self._functions = file, file.source, functions
        self._of_functions: dict[str, set[str]] = {}

    def of_function(self, function: Function) -> str:
        """Empty unless every `return` is understood, and they agree."""
        return _agreed(self._returned_by(function))

    def of_value(self, part: Span) -> str:
        return _agreed(self._made_by(part, self._source.function_at(part[0]), 0))

    def _returned_by(self, function: Function) -> set[str]:
        if function.name not in self._of_functions:
            self._of_functions[function.name] = {_UNKNOWN}  # for a call of itself
            made = (self._made_by(part, function, 0) for part in self._source.returned(function.body))
            macros = _RETURNING_MACRO.findall(self._source.code, *function.body) if "*" in function.returns else [""]
            by_macros = (_BY_MACRO.get(name, {_UNKNOWN}) for name in macros)
            self._of_functions[function.name] = set[str]().union(*made, *by_macros)
        return self._of_functions[function.name]

    def _made_by(self, part: Span, function: Function | None, depth: int) -> set[str]:
        """The types that an expression may have. There is none if it only signals a failure."""
        source, end = self._source, part[1]
        start = skip(_CASTS, source.code, *part)
        text = source[start, end]
        if _FAILURE.fullmatch(text):
            return set()
        if text in _SINGLETONS:
            return {_SINGLETONS[text]}
        if depth > _MOST_STEPS:
            return {_UNKNOWN}
        if text.isidentifier() and function:
            return self._held_by(text, function, depth + 1)
        call = _CALL.match(source.code, start, end)
        if call and source.brackets.closing[call.end()] == end - 1:
            return self._given_by(call["name"], source.arguments(call.end()), function, depth + 1)
        if text.endswith(("Py_True : Py_False", "Py_False : Py_True")) and text.count("?") == 1:
            return {"bool"}
        return {_UNKNOWN}

    def _held_by(self, variable: str, function: Function, depth: int) -> set[str]:
        code, variables = self._source.code, self._file.handles.variables
        mentions = occurrences(code, variable, function.opening, function.body[1])
        if declared := _STRUCT_POINTER.match(code, function.opening, mentions[0]) if mentions else None:
            return {declared["struct"]}
        history = variables.history(variable, function)
        is_local = any(each.is_local_declaration for each in history)
        if not is_local or any(_GIVEN_AWAY.match(code, function.opening, at) for at in mentions):
            return {_UNKNOWN}
        values = [self._source.brackets.expression(each.end) for each in history if each.sign == "="]
        return set[str]().union(*(self._made_by(value, function, depth) for value in values)) or {_UNKNOWN}

    def _given_by(self, callee: str, arguments: list[Span], function: Function | None, depth: int) -> set[str]:
        if made := next((type_ for type_, maker in _MAKERS.items() if maker.fullmatch(callee)), None):
            return {made}
        if arguments and callee in _PASSES_ON:
            return self._made_by(arguments[0], function, depth)
        if arguments and _ALLOCATES.fullmatch(callee):
            return {self._source[arguments[0]].removeprefix("struct ")}
        if arguments and callee == "Py_BuildValue" and (format_ := self._source.literal(arguments[0])):
            objects = (_agreed(self._made_by(part, function, depth)) or _UNKNOWN for part in arguments[1:])
            items = _built(iter(_BUILT_UNIT.findall(format_.value)), objects)
            return {_as_tuple(items) if len(items) > 1 else "".join(items) or "None"}
        if callee in self._functions:
            return self._returned_by(self._functions[callee])
        return set() if _SETS_ERROR.fullmatch(callee) else {_UNKNOWN}


def type_of_member(code: str) -> str:
    """`int` for the `Py_T_ULONG` of a `PyMemberDef`."""
    return next((type_ for type_, codes in _MEMBER_CODES.items() if codes.fullmatch(code)), "")


def _built(units: Iterator[str], arguments: Iterator[str]) -> list[str]:
    """The types of the items up to a closing bracket. `arguments` are those of the values that follow the format."""
    items: list[str] = []
    for unit in units:
        if unit in ")]}":
            break
        if unit in "([{":
            inner = _built(units, arguments)
            items.append(_as_tuple(inner) if unit == "(" else "list" if unit == "[" else "dict")
        else:
            given = [next(arguments, _UNKNOWN) for _ in unit]
            items.append(given[0] if unit in ("O", "N", "S") else _BUILT.get(unit[0], _UNKNOWN))
    return items


def _as_tuple(items: list[str]) -> str:
    return f"tuple[{', '.join(items)}]" if items else "tuple"


def _agreed(types: set[str]) -> str:
    others = sorted(types - {"None"})
    if _UNKNOWN in types or len(others) > 1:
        return ""
    return f"{others[0]} | {MAYBE_NONE}" if others and "None" in types else "".join(types)
