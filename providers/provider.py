"""What a provider is."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from ..patterns.cpp.macros import Macro
from ..patterns.cpp.words import Words
from ..patterns.expression import Pattern
from .facts import Fact
from .helpers import Helper
from .interfaces import Interface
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
    # A macro that gives a parameter to one of these calls first is expanded too: `#define DEF(name, f) m.def(name, f)`
    naming_calls: Words = Words()
    # The providers that are not run on a file in which this one finds anything, since they would misread it.
    replaces: tuple[str, ...] = ()
    # The functions of a Python file that register something for their callers. `scan` is then given those of all files.
    helpers: Callable[[File], Iterable[Helper]] | None = None
    # What a file says of the others whose declarations are bound, and the names of the files that may say so. Those
    # others are then scanned by the providers of this name, whatever markers they hold.
    interfaces: Callable[[str, str], Iterable[Interface]] | None = None
    interface_names: tuple[str, ...] = ()
    # The names of the files that a text provider reads. One may begin with `*`.
    names: tuple[str, ...] = ()
    traits: Traits = Traits()
    vocabulary: Vocabulary = Vocabulary()

    def wants(self, macro: Macro) -> bool:
        """Whether it is to be expanded, in a language other than C++."""
        return any(marker in macro.body for marker in self.markers)
