"""The things that have members. Each has a `name`, which is dotted as in Python, or else empty."""

from typing import ClassVar, NamedTuple

from msgspec import Struct

from ...providers.facts import PassingCall, Registry, Routine


class Passage(NamedTuple):
    """A call in the file `caller`, and the function in `path` that it enters."""

    caller: str
    call: PassingCall
    path: str
    routine: Routine


# The chain of calls that leads to a function, outermost first.
Frame = tuple[Passage, ...]


class Dotted(Struct, frozen=True):
    """The module or class that Python knows by this full name."""

    name: str


class Unplaced(Struct, frozen=True):
    """An extension module whose package is not known, or a submodule of one, which the file `path` defines.

    The name is empty, or begins with a dot, where only the build knows that of the module.
    """

    name: str
    path: str


class Built(Struct, frozen=True, cache_hash=True):
    """The class or table that the code at one `place` of a file makes, when it is reached through `frame`."""

    name: ClassVar[str] = ""

    path: str
    place: int
    frame: Frame


Owner = Dotted | Unplaced | Built | Registry


def home_of(owner: Owner) -> str:
    """The file that makes it, where a name is not enough to tell it from others."""
    return owner.path if isinstance(owner, Unplaced | Built) else ""


def importable_name(owner: Owner) -> str:
    """Its name, unless that is a key which only a registry's own functions take."""
    return "" if isinstance(owner, Registry) and owner.family else owner.name
