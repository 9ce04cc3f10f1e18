"""A binding in its owner, and the key by which it is known outside the linker."""

from typing import NamedTuple

from msgspec import Struct

from ...providers.facts import Binding, Mark
from .owners import Frame, Owner

# Which registration, and under which name. The links of one place are one binding that several owners have.
Place = tuple[str, Mark, str]


class Link(Struct, frozen=True, cache_hash=True):
    """A binding in one owner, under one name. The name stands at `mark` of `path`; the binding is a fact of `file`."""

    name: str
    path: str
    mark: Mark
    owner: Owner | None
    binding: Binding
    file: str
    frame: Frame

    @property
    def place(self) -> Place:
        return self.path, self.mark, self.name


class Key(NamedTuple):
    """Names a link in any process, and after any edit that leaves the bindings of its name as they were.

    `overload` is an op's. Links that agree in the rest, such as C++ overloads, are numbered in their files' order.
    """

    owner: str
    name: str
    overload: str
    number: int
