"""What an expression can be. An evaluation gives several values where the code leaves a choice."""

from collections.abc import Iterable
from enum import IntEnum, auto

from msgspec import Struct

from ....patterns.languages import is_two_sided
from ....providers.facts import Registry
from ...bindings.links import Link
from ...bindings.owners import Owner

_MOST_VALUES = 48  # of one expression; past a few, the rest hardly ever change an answer


class Module(Struct, frozen=True):
    """Any of the three paths may be empty. `home` is the folder that an extension module of this name would be in."""

    name: str
    source: str = ""
    stub: str = ""
    folder: str = ""
    home: str = ""

    @property
    def is_native(self) -> bool:
        return not self.source or is_two_sided(self.source)


class PythonClass(Struct, frozen=True):
    """A class statement, by the offset of its name."""

    path: str
    at: int


class PythonFunction(Struct, frozen=True):
    path: str
    at: int
    receiver: "Value | None" = None


class Anonymous(Struct, frozen=True):
    """A lambda."""

    path: str
    at: int


class Native(Struct, frozen=True, cache_hash=True):
    """The overloads of one bound name. It is `named` while the expression is that name or an alias of it."""

    links: tuple[Link, ...]
    named: bool = True
    receiver: "Value | None" = None


class NativeObject(Struct, frozen=True):
    """A native class or submodule."""

    owner: Owner


class Namespace(Struct, frozen=True):
    """An object whose attributes are the members of `registry` that begin with `prefix`."""

    registry: Registry
    prefix: str = ""


class Instance(Struct, frozen=True):
    of: PythonClass | NativeObject


class Super(Struct, frozen=True):
    of: PythonClass


class Builtin(Struct, frozen=True, cache_hash=True):
    """An instance of a built-in type. `items` are a sequence's element, a dict's key and value, or a tuple's parts.

    One that only behaves like the type has its `real` class, such as `collections.deque`, or an empty one if unknown.
    """

    type: str
    items: tuple["Values", ...] = ()
    real: str | None = None


class External(Struct, frozen=True):
    """Something from the standard library, or from a package that is not in the workspace."""

    name: str


class Unsure(IntEnum):
    UNKNOWN = auto()  # nothing says what it is
    MISSING = auto()  # it comes from a part of the project that is not here


Value = (
    Module
    | PythonClass
    | PythonFunction
    | Anonymous
    | Native
    | NativeObject
    | Namespace
    | Instance
    | Super
    | Builtin
    | External
    | Unsure
)
Values = tuple[Value, ...]

UNKNOWN: Values = (Unsure.UNKNOWN,)
MISSING: Values = (Unsure.MISSING,)
NONE = Builtin("None")
CAUGHT = "caught"  # as a built-in type: what a test gets from `with raises(…) as caught`


def union(groups: Iterable[Iterable[Value]]) -> Values:
    values: list[Value] = []
    for group in groups:
        values += group
    return tuple(values) if len(values) < 2 else tuple(dict.fromkeys(values))[:_MOST_VALUES]


def known(values: Iterable[Value]) -> Values:
    return tuple([value for value in values if type(value) is not Unsure and value != NONE])


def unnamed(values: Values) -> Values:
    """A variable that merely holds a native function is not that function's name."""
    return tuple([Native(value.links, False, value.receiver) if type(value) is Native else value for value in values])


def list_of(element: Values) -> Values:
    """Anything that can be iterated over."""
    return (Builtin("list", (element,), real=""),)
