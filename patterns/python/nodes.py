"""Python expressions, reduced to what decides a value's origin and type. `at` is the offset of a name."""

from collections.abc import Callable, Iterable
from typing import Any, TypeGuard

from ..record import Record


class Name(Record, frozen=True, tag=0):
    name: str
    at: int


class Attribute(Record, frozen=True, tag=1):
    value: "Expression"
    name: str
    at: int


class Call(Record, frozen=True, tag=2):
    """`at` is the offset of the opening parenthesis, and `keywords_at` has that of each keyword.

    One that `spreads_keywords` has a `**more`, which is not kept.
    """

    function: "Expression"
    arguments: tuple["Expression", ...] = ()
    keywords: tuple[tuple[str, "Expression"], ...] = ()
    at: int = -1
    keywords_at: tuple[int, ...] = ()
    spreads_keywords: bool = False

    def argument(self, index: int, keyword: str = "") -> "Expression | None":
        if 0 <= index < len(self.arguments):
            return self.arguments[index]
        return next((value for name, value in self.keywords if name == keyword), None)


class Subscript(Record, frozen=True, tag=3):
    """`at` is the offset of the opening bracket."""

    value: "Expression"
    index: "Expression"
    at: int = -1


class String(Record, frozen=True, tag=4):
    """`at` is just inside the opening quote."""

    value: str
    at: int


class Constant(Record, frozen=True, tag=5):
    """An instance of a built-in type. Integers keep their text."""

    type: str
    text: str = ""


class Collection(Record, frozen=True, tag=6):
    """A list, tuple or set, written out or as a comprehension. The latter `is_computed`, and has one item for all."""

    type: str
    items: tuple["Expression", ...]
    is_computed: bool = False


class Dictionary(Record, frozen=True, tag=7):
    keys: tuple["Expression", ...]
    values: tuple["Expression", ...]


class Either(Record, frozen=True, tag=8):
    """`a or b`, `a if test else b`, and `A | B` in an annotation."""

    options: tuple["Expression", ...]


class Sign(Record, frozen=True, tag=False):
    """An operator as it is written, at the offset `at`."""

    text: str
    at: int


class Operation(Record, frozen=True, tag=9):
    """A chain such as `a + b - c` is one operation, named by its last operator. `signs` has each of them."""

    operator: str
    operands: tuple["Expression", ...]
    signs: tuple[Sign, ...] = ()


class Lambda(Record, frozen=True, tag=10):
    at: int
    value: "Expression"


class Import(Record, frozen=True, tag=11):
    """The module `name` in `package`. A number stands for that many leading dots; `from . import x` has no name."""

    package: "Import | int"
    name: str
    at: int


class Defined(Record, frozen=True, tag=12):
    """The function or class whose name stands at `at`."""

    at: int


class Argument(Record, frozen=True, tag=13):
    """What the function whose name stands at `function` is given as parameter `index`."""

    function: int
    index: int


class Typed(Record, frozen=True, tag=14):
    """An instance of `annotation`."""

    annotation: "Expression"
    value: "Expression | None" = None


class Element(Record, frozen=True, tag=15):
    """What iterating over `value` gives. Unpacking knows the `index`."""

    value: "Expression"
    index: int | None = None


class Entered(Record, frozen=True, tag=16):
    """What `with value as x` gives."""

    value: "Expression"


class Unknown(Record, frozen=True, tag=17):
    pass


class Formatted(Record, frozen=True, tag=18):
    """An f-string: its texts, as strings that are no sites, and the values between them."""

    parts: tuple["Expression", ...]


Expression = (
    Name
    | Attribute
    | Call
    | Subscript
    | String
    | Constant
    | Collection
    | Dictionary
    | Either
    | Operation
    | Lambda
    | Import
    | Defined
    | Argument
    | Typed
    | Element
    | Entered
    | Unknown
    | Formatted
)

UNKNOWN = Unknown()


class Arguments(Record, frozen=True, tag=False):
    """What a call passes: `count` arguments by position, and these `keywords`."""

    count: int
    keywords: tuple[str, ...] = ()


def is_spread(node: Expression) -> TypeGuard[Operation]:
    """`*pots`"""
    return type(node) is Operation and node.operator == "*" and not node.signs


def arguments_of(call: Call) -> Arguments | None:
    """None for `fire(*pots)` and `fire(**options)`."""
    if call.spreads_keywords or any(map(is_spread, call.arguments)):
        return None
    return Arguments(len(call.arguments), tuple([name for name, _ in call.keywords]))


_PARTS: dict[type, Callable[[Any], tuple[Expression, ...]]] = {
    **dict.fromkeys((Attribute, Element, Entered, Lambda), lambda node: (node.value,)),
    Call: lambda node: (node.function, *node.arguments, *[value for _, value in node.keywords]),
    Subscript: lambda node: (node.value, node.index),
    Collection: lambda node: node.items,
    Either: lambda node: node.options,
    Operation: lambda node: node.operands,
    Formatted: lambda node: tuple([part for part in node.parts if type(part) is not String]),
    Dictionary: lambda node: node.keys + node.values,
    Typed: lambda node: (node.annotation, node.value) if node.value else (node.annotation,),
    Import: lambda node: () if isinstance(node.package, int) else (node.package,),
}


def parts(node: Expression) -> tuple[Expression, ...]:
    of = _PARTS.get(type(node))
    return of(node) if of else ()


def walk(roots: Iterable[Expression]) -> list[Expression]:
    found = list(roots)
    for node in found:
        if of := _PARTS.get(type(node)):
            found += of(node)
    return found


def dotted(node: Expression) -> str:
    """`a.b.c` for that chain of names, and nothing for any other expression."""
    if isinstance(node, Attribute):
        return (value := dotted(node.value)) and f"{value}.{node.name}"
    return node.name if isinstance(node, Name) else ""


def last_name(node: Expression) -> str:
    return node.name if isinstance(node, Name | Attribute) else ""


def is_name_in_string(node: Expression) -> bool:
    return type(node) is String and node.value.isidentifier()
