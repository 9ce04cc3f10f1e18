"""What calls, and what is called."""

from typing import NamedTuple

from msgspec import Struct

from ...providers.facts import Role
from ..bindings.backends import NO_BACKENDS, Backends
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction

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
    """The other end of a call. It `is_listed` if Go to Implementation leads to it or through it.

    What is registered for a binding or a dispatch stub is so, and has `backends` and a `role`. A body that `hands_on`
    may leave its work to functions in its backend's sources.
    """

    node: Node
    is_guess: bool = False
    is_listed: bool = False
    backends: Backends = NO_BACKENDS
    role: Role = "body"
    hands_on: bool = False
