"""Reading the Python that a Cython file was turned into, with the types put back as annotations."""

from collections.abc import Mapping

from msgspec.structs import replace
from tree_sitter import Node

from ..python.blocks import Block
from ..python.nodes import UNKNOWN, Attribute, Constant, Expression, Name, Typed
from ..python.scopes import Parameter, Scope
from ..python.statements import StatementReader
from .code import Token
from .python_text import Typing

_INTEGERS = "char short int long signed unsigned size_t ssize_t ptrdiff_t Py_ssize_t Py_hash_t".split()
IN_PYTHON = {
    **dict.fromkeys(_INTEGERS, "int"),
    "double": "float",
    "bint": "bool",
    "char*": "bytes",
    "Py_UCS4": "str",
    "Py_UNICODE": "str",
    "Py_UNICODE*": "str",
    "unicode": "str",
    "basestring": "str",
    "void": "None",
}


class TypingReader(StatementReader):
    def __init__(self, typings: Mapping[int, Typing], text: str, blocks: Mapping[int, Block]) -> None:
        super().__init__(text, blocks)
        self._typings = typings

    def read(self, node: Node | None) -> Expression:
        typing = self._typings.get(node.start_byte) if node else None
        if node and typing and node.type == "identifier":  # a declaration without a value
            annotation = self._annotation(typing) or UNKNOWN
            value = annotation if typing.is_alias else Typed(annotation)
            self.define(self.source(node), value, node.start_byte, node.end_byte)
            return UNKNOWN
        if node and typing and node.type == "unary_operator":  # a cast
            self.keep(self.read(node.child_by_field_name("argument")))
            return Typed(self._annotation(typing) or UNKNOWN)
        return super().read(node)

    def assign(self, target: Node, value: Expression, start: int, until: int | None = None) -> None:
        """A variable keeps its declared type, whatever it is assigned later."""
        if typing := self._typings.get(target.start_byte):
            declared = self._annotation(typing) if target.type == "identifier" else None
        else:
            declared = self._declared_earlier(self.source(target))
        super().assign(target, Typed(declared, value) if declared else value, start, until)

    def parameter(self, node: Node) -> Parameter:
        parameter, typing = super().parameter(node), self._typings.get(node.start_byte)
        return replace(parameter, annotation=self._annotation(typing)) if typing else parameter

    def add(self, scope: Scope) -> None:
        if typing := self._typings.get(scope.at):
            scope.annotation = self._annotation(typing)
        super().add(scope)

    def _declared_earlier(self, name: str) -> Expression | None:
        for first in self.body.definitions.get(name, [])[:1]:
            if first.at in self._typings and isinstance(first.value, Typed):
                return first.value.annotation
        return None

    def _annotation(self, typing: Typing) -> Expression | None:
        for mention in typing.mentions:
            self.keep(_dotted(mention))
        if typing.type and typing.is_array:
            self.keep(_dotted(typing.type))
            return Name("bytearray", -1)
        if typing.type and typing.type.text in IN_PYTHON:
            name = IN_PYTHON.get(typing.type.text + ("*" if typing.is_pointer else ""))
            return Constant(name) if name == "None" else Name(name, -1) if name else None
        return typing.type and _dotted(typing.type)


def _dotted(token: Token) -> Expression:
    first, *rest = token.text.split(".")
    value, at = Name(first, token.start), token.start + len(first)
    for name in rest:
        value, at = Attribute(value, name, at + 1), at + 1 + len(name)
    return value
