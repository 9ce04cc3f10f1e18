"""What calls, and what is called."""

from collections.abc import Container
from typing import Literal, NamedTuple

from msgspec import Struct

from ...patterns.text import Span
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
    """Where a way ends in no function of an outline, at the offset of its name.

    That is a call of a vendor's library, a call of an op that no root defines, or a kernel in a string.
    """

    name: str
    path: str
    at: int
    kind: Literal["library", "op", "kernel"] = "library"


class Formula(Struct, frozen=True):
    """A derivative that is written as an expression, with the names that it calls."""

    name: str
    path: str
    span: Span
    calls: tuple[str, ...]


class Gap(Struct, frozen=True):
    """A call that may lead to a kernel, and cannot be followed."""

    name: str
    path: str
    at: int
    cause: str


Node = NativeFunction | Definition | Bound | Outside | Formula | Gap

# call      the caller calls it, or passes it on
# mention   the caller only names it or its class, or reads a table that has it
# override  the caller calls a virtual method, and this is one of several overrides
Reach = Literal["call", "mention", "override"]


class Edge(NamedTuple):
    """The other end of a call."""

    node: Node
    is_guess: bool = False
    is_listed: bool = False  # Go to Implementation leads to it or through it
    backends: Backends = NO_BACKENDS  # that it is registered for, with a binding or a dispatch stub
    role: Role = "body"
    hands_on: bool = False  # a body that may leave its work to functions in its backend's sources
    reach: Reach = "call"
    alike: int = 0  # so many more specialisations, or entries of a table, are left out for this one


def mention(node: Node, role: Role = "body") -> Edge:
    return Edge(node, is_guess=True, role=role, reach="mention")


def decided(edges: list[Edge], made_above: Container[Node]) -> list[Edge]:
    """Of the overrides of a virtual method, only those of the objects that are seen to be made, if any are."""
    is_decided = any(edge.reach == "override" and edge.node in made_above for edge in edges)
    return [edge for edge in edges if edge.reach != "override" or edge.node in made_above] if is_decided else edges
