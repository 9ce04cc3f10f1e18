"""What cffi is told of a library. Each declaration stands for its function where no source here defines that.

builder.cdef("int kiln_fire(int heat); enum { KILN_HOT, KILN_COLD };")
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ...patterns.cpp.brackets import Brackets
from ...patterns.cpp.mask import mask
from ...patterns.cpp.prototypes import declarations
from ...patterns.expression import pattern
from ...patterns.python.nodes import String
from ..declarations import Binder
from ..facts import DECLARED_SYMBOLS, Binding
from ..files import PythonFile
from ..provider import Provider

CONVENTION = "cffi"

_CONSTANT = pattern(r"(?m) ^ [ \t]*+ \# [ \t]*+ define [ \t]++ (?P<name> \w++ )")
_ESCAPED_LINE_END = pattern(r"\\ [n\n]")


def scan(file: PythonFile) -> Iterator[Binding]:
    given = (
        piece for found in file.calls(["cdef"]) for text in found.call.arguments[:1] for piece in file.pieces(text)
    )
    for string in given:
        if isinstance(string, String):
            yield from _declared_in(file, string)


def _declared_in(file: PythonFile, string: String) -> Iterator[Binding]:
    text = _ESCAPED_LINE_END.sub(" \n", _as_written(file.text, string))
    binder = Binder(CONVENTION, file.marks, lambda start, end: (string.at + start, string.at + end))
    for each in declarations(Brackets(mask(text).code)):
        if each.kind == "function":
            yield replace(binder.function(each, each.name, DECLARED_SYMBOLS, ""), bodies=())
        else:
            constants = each.members if each.kind == "enum" else [each] * (each.kind == "variable")
            yield from (binder.variable(constant, constant.name, DECLARED_SYMBOLS) for constant in constants)
    for found in _CONSTANT.finditer(text):
        yield Binding(binder.name(found["name"], found.span("name")), "constant", CONVENTION, (DECLARED_SYMBOLS,))


def _as_written(text: str, string: String) -> str:
    """Up to the quotes that it begins with."""
    quote = text[string.at - 1]
    quotes = quote * 3 if text.endswith(quote * 3, 0, string.at) else quote
    return text[string.at : text.find(quotes, string.at)]


PROVIDER = Provider(CONVENTION, markers=(".cdef(",), scan=scan)
