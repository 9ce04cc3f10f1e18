"""The places where Python calls a special method that the text does not name: `a + b`, `shelf[0]`, `len(shelf)`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..record import Record
from .nodes import Call, Expression, Name, Operation, Subscript, parts

ARITHMETIC = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "<<": "lshift",
    ">>": "rshift",
    "&": "and",
    "|": "or",
    "^": "xor",
}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
MIRRORED = {"==": "eq", "!=": "ne", "<": "gt", "<=": "ge", ">": "lt", ">=": "le"}
CONSTRUCTORS = ("__init__", "__new__")
RICH_COMPARISONS = tuple(f"__{name}__" for name in COMPARISONS.values())  # what one `__richcmp__` serves
_UNARY = {"-": "neg", "+": "pos", "~": "invert"}
_BUILTINS = frozenset("len iter next reversed repr str hash bool int float abs round format divmod pow".split())
_MOST_OPERATORS = 20  # of one chain; the type of what stands before each is worked out anew

# The methods that each keyword calls. Of those in one group, only the first that the object has.
_OF_KEYWORDS = {
    "for": (("__iter__", "__getitem__"), ("__next__",)),
    "async for": (("__aiter__",), ("__anext__",)),
    "with": (("__enter__",), ("__exit__",)),
    "async with": (("__aenter__",), ("__aexit__",)),
}


class Construct(Record, frozen=True, tag=False):
    """`for`, `with` or `del`, at `at`, with what it works on. The `word` of the first two may begin with `async`."""

    word: str
    at: int
    value: Expression


class Attempt(NamedTuple):
    receiver: Expression
    method: str


class Special(NamedTuple):
    """A sign, a keyword or a `builtin`'s name, and the methods that Python tries for it in turn."""

    at: int
    length: int
    attempts: tuple[Attempt, ...]
    builtin: Name | None = None


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def method_of(sign: str, is_unary: bool = False) -> str:
    """`__mod__` for `%`, and for `%=`. Empty for a sign that calls none, such as `is`."""
    names = _UNARY if is_unary else ARITHMETIC | COMPARISONS
    name = names.get(sign) or names.get(sign.removesuffix("="))
    return f"__{name}__" if name else ""


def reflected_method_of(sign: str) -> str:
    """What the right operand is asked for: `__rmod__` for `%`, and `__gt__` for `<`."""
    return f"__{MIRRORED[sign]}__" if sign in MIRRORED else f"__r{method_of(sign)[2:]}"


def specials(nodes: list[Expression], constructs: list[Construct], assigned: Iterable[Expression]) -> Iterator[Special]:
    """Of a scope's expressions and constructs. `assigned` are the targets of its assignments."""
    changes = {target.at: "__setitem__" for target in assigned if isinstance(target, Subscript)}
    for word, at, value in ((each.word, each.at, each.value) for each in constructs):
        if word == "del" and isinstance(value, Subscript):
            changes[value.at] = "__delitem__"
        for methods in _OF_KEYWORDS.get(word, ()):
            yield Special(at, len(word.split()[-1]), tuple(Attempt(value, method) for method in methods))
    for node in nodes:
        if type(node) is Subscript and node.at >= 0 and not _ends_long_chain(node):
            yield Special(node.at, 1, (Attempt(node.value, changes.get(node.at, "__getitem__")),))
        elif type(node) is Operation and not _ends_long_chain(node):
            yield from _of_operators(node)
        elif type(node) is Call and node.arguments and type(node.function) is Name and node.function.name in _BUILTINS:
            name = node.function
            yield Special(name.at, len(name.name), (Attempt(node.arguments[0], f"__{name.name}__"),), name)


def _ends_long_chain(node: Expression) -> bool:
    """Such as `x[0][0]…[0]`."""
    for _ in range(_MOST_OPERATORS):
        if type(node) not in (Subscript, Operation):
            return False
        node = parts(node)[0]
    return True


def _of_operators(chain: Operation) -> Iterator[Special]:
    for number, sign in enumerate(chain.signs[:_MOST_OPERATORS]):
        if attempts := _attempts(chain, number, sign.text):
            yield Special(sign.at, len(sign.text), attempts)


def _attempts(chain: Operation, number: int, sign: str) -> tuple[Attempt, ...]:
    operands = chain.operands
    if len(operands) == 1:
        return (Attempt(operands[0], method_of(sign, is_unary=True)),)
    if number + 1 >= len(operands):
        return ()
    left, right = operands[number], operands[number + 1]
    if sign.endswith("in"):
        return (Attempt(right, "__contains__"),)
    if sign in ARITHMETIC and number:
        left = Operation(chain.signs[number - 1].text, operands[: number + 1], chain.signs[:number])
    if sign == "!=":
        return Attempt(left, "__ne__"), Attempt(left, "__eq__"), Attempt(right, "__ne__")
    if sign in ARITHMETIC or sign in COMPARISONS:
        return Attempt(left, method_of(sign)), Attempt(right, reflected_method_of(sign))
    if (plain := sign.removesuffix("=")) in ARITHMETIC:  # +=
        return Attempt(left, f"__i{method_of(plain)[2:]}"), Attempt(left, method_of(plain))
    return ()
