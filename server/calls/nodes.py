"""What calls, and what is called."""

from typing import NamedTuple

from msgspec import Struct

from ...providers.facts import Role
from ..linker.links import Link
from ..linker.symbols import NativeFunction

WHOLE_FILE = -1


class Definition(Struct, frozen=True):
    """An outermost function, a method or a class in Python or Cython, by the offset of its name; or a `WHOLE_FILE`."""

    path: str
    at: int


class Bound(Struct, frozen=True):
    """A bound name, with those of its overloads that are meant."""

    links: tuple[Link, ...]


class Outside(Struct, frozen=True):
    """A call of a vendor's library, or of an op that no root defines, at the offset where it stands."""

    name: str
    path: str
    at: int
    is_op: bool = False


Node = NativeFunction | Definition | Bound | Outside


class Edge(NamedTuple):
    """The other end of a call. If that `is_registered` for a binding or a pointer, it has a backend and a role."""

    node: Node
    is_guess: bool = False
    is_registered: bool = False
    backend: str = ""
    role: Role = "body"
    hands_on: bool = False  # as a `Found` does
