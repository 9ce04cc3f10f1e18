"""What a provider is."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from ..patterns.expression import Pattern
from .facts import Fact

File = TypeVar("File")


class Provider(NamedTuple, Generic[File]):
    """`scan` is run on the files that hold one of `markers`, and on no others.

    A macro whose body holds a marker is expanded first, unless its name is `reserved` for the provider to read.
    Text providers also list the `names` of the files that they read. `namespaces` pairs a dotted Python name with the
    registry that it stands for, whether or not the package is in the workspace.
    """

    name: str
    markers: tuple[str, ...]
    scan: Callable[[File], Iterable[Fact]]
    reserved: Pattern | None = None
    names: tuple[str, ...] = ()
    namespaces: tuple[tuple[str, str], ...] = ()
