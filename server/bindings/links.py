"""A binding in its owner, and the key by which it is known outside the linker."""

from typing import NamedTuple

from msgspec import Struct

from ...patterns.languages import is_two_sided
from ...providers.facts import INTERNAL, SYMBOLS, Binding, Mark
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
    def is_symbol(self) -> bool:
        """Whether it is a function of a shared library, which nothing binds but its name."""
        return self.owner == SYMBOLS

    @property
    def is_internal(self) -> bool:
        """Whether only the files of its own language see it, and Python does not."""
        return self.owner == INTERNAL

    @property
    def is_read_as_python(self) -> bool:
        """Whether its definition is, as one in Cython is."""
        return is_two_sided(self.path)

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
