"""What an expression can be. An evaluation gives several values where the code leaves a choice."""

from collections.abc import Iterable
from enum import Enum
from itertools import islice

from msgspec import Struct

from ..index.linker import Link
from ..index.terms import Owner

_MOST_VALUES = 48


class Module(Struct, frozen=True):
    """Any of the three paths may be empty. `home` is the folder that an extension module of this name would be in."""

    name: str
    source: str = ""
    stub: str = ""
    folder: str = ""
    home: str = ""


class Class(Struct, frozen=True):
    """A class statement, by the offset of its name."""

    path: str
    at: int


class Function(Struct, frozen=True):
    path: str
    at: int
    receiver: "Value | None" = None


class Anonymous(Struct, frozen=True):
    """A lambda."""

    path: str
    at: int


class Native(Struct, frozen=True):
    """The overloads of one bound name. It is `named` while the expression is that name or an alias of it."""

    links: tuple[Link, ...]
    named: bool = True
    receiver: "Value | None" = None


class NativeObject(Struct, frozen=True):
    """A native class or submodule."""

    owner: Owner


class Namespace(Struct, frozen=True):
    """An object whose attributes are the members of `registry` that begin with `prefix`."""

    registry: str
    prefix: str = ""


class Instance(Struct, frozen=True):
    of: Class | NativeObject


class Super(Struct, frozen=True):
    of: Class


class Builtin(Struct, frozen=True):
    """An instance of a built-in type. `items` are a sequence's element, a dict's key and value, or a tuple's parts."""

    type: str
    items: tuple["Values", ...] = ()


class External(Struct, frozen=True):
    """Something from the standard library, or from a package that is not in the workspace."""

    name: str


class Unsure(Enum):
    UNKNOWN = "nothing says what it is"
    MISSING = "it comes from a part of the project that is not here"


Value = (
    Module
    | Class
    | Function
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


def union(groups: Iterable[Iterable[Value]]) -> Values:
    return tuple(islice(dict.fromkeys(value for group in groups for value in group), _MOST_VALUES))


def known(values: Iterable[Value]) -> Values:
    return tuple(value for value in values if not isinstance(value, Unsure) and value != NONE)


def unnamed(values: Values) -> Values:
    """A variable that merely holds a native function is not that function's name."""
    return tuple(Native(value.links, False, value.receiver) if isinstance(value, Native) else value for value in values)


def list_of(element: Values) -> Values:
    return (Builtin("list", (element,)),)
