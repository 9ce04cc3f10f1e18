"""The classes with which ctypes repeats a C struct.

class Pot(ctypes.Structure):
    _fields_ = [("heat", ctypes.c_int), ("name", ctypes.c_char * 16)]
"""

from collections.abc import Iterator

from ...patterns.expression import pattern
from ...patterns.outline import Field
from ...patterns.python.nodes import Call, Collection, Constant, Expression, Operation, String, last_name
from ...patterns.python.scopes import Scope
from ...patterns.types import size_of_number
from ..facts import Mirror
from ..files import PythonFile
from ..provider import Provider

_AS_IN_C = {"byte": "char", "longlong": "long long", "char_p": "size_t", "wchar_p": "size_t", "void_p": "size_t"}
_NUMBER = pattern(r"c_ u? (?P<name> \w+? ) (?P<bits> 8 | 16 | 32 | 64 )?")  # c_uint, c_int16
_MAKES_POINTER = ("POINTER", "CFUNCTYPE")


def scan(file: PythonFile) -> Iterator[Mirror]:
    for class_ in (each for each in file.module.body.children if each.kind == "class"):
        if [last_name(base) for base in class_.bases] == ["Structure"] and (rows := _rows(class_)):
            fields = tuple(_field(name.value, type_) for name, type_ in rows)
            marks = tuple(file.marks.word(name.value, name.at).mark for name, _ in rows)
            is_allocated = file.text.count(f"{class_.name}(") > 1
            yield Mirror(file.marks.word(class_.name, class_.at), fields, marks, is_allocated)


def _rows(class_: Scope) -> list[tuple[String, Expression]]:
    """Nothing unless all are written out once, with no bit field."""
    match [each.value for each in class_.body.definitions.get("_fields_", ())]:
        case [Collection(_, items, False)]:
            pairs = [item.items for item in items if isinstance(item, Collection) and len(item.items) == 2]
            rows = [(name, type_) for name, type_ in pairs if isinstance(name, String)]
            return rows if len(rows) == len(items) else []
        case _:
            return []


def _field(name: str, type_: Expression) -> Field:
    match type_:
        case Operation("*", (element, length)):
            inner = _field(name, element)
            written = length.text if isinstance(length, Constant) and inner.count == 1 else ""
            return Field(name, inner.size, inner.is_floating, int(written) if written.isdigit() else 0)
        case Call(function) if last_name(function) in _MAKES_POINTER:
            return Field(name, *size_of_number("size_t"))
        case _ if number := _NUMBER.fullmatch(last_name(type_)):
            in_c = f"int{number['bits']}_t" if number["bits"] else _AS_IN_C.get(number["name"], number["name"])
            return Field(name, *size_of_number(in_c))
        case _:
            return Field(name, count=0)


PROVIDER = Provider("ctypes", markers=("_fields_",), scan=scan)
