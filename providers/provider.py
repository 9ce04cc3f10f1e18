"""What a provider is."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from ..patterns.expression import Pattern
from .facts import Fact
from .traits import Traits
from .vocabulary import Vocabulary

File = TypeVar("File")


class Problem(NamedTuple):
    """Yielded among the facts when part of a file cannot be read. The message leaves the path to the caller."""

    message: str


class Provider(NamedTuple, Generic[File]):
    """A convention: the files that it applies to, how to read them, and the words that others need to know of it."""

    name: str
    # `scan` is run on the files that hold one of these, and on no others. A macro that holds one is expanded first.
    markers: tuple[str, ...]
    scan: Callable[[File], Iterable[Fact | Problem]]
    # The macros that are never expanded, because `scan` reads them as they stand.
    reserved: Pattern | None = None
    # The names of the files that a text provider reads.
    names: tuple[str, ...] = ()
    traits: Traits = Traits()
    vocabulary: Vocabulary = Vocabulary()
