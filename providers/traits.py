"""What the linker and the resolver have to know of a convention, as plain data. They know it in no other way."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, TypeVar, cast

from ..patterns.expression import Pattern
from ..patterns.types import TypeNames
from .facts import Registry

Lists = TypeVar("Lists", "Traits", TypeNames)


class Backend(NamedTuple):
    """A device that ops have kernels for. Its sources stand in its `folder`, or have one of its `suffixes`."""

    name: str
    folder: str = ""
    suffixes: tuple[str, ...] = ()


class Loader(NamedTuple):
    """A way to load a shared library, whose functions are then the attributes of an object."""

    convention: str
    variable: Pattern  # finds the name of a variable that is likely to hold one
    call: Pattern  # finds the name of a function that is called on such a variable
    attribute: str  # under which a module that was built around a library holds it


class Traits(NamedTuple):
    # Dotted Python names whose attributes are registries, whether or not their package is in the workspace. Each comes
    # with the name that those registries begin with.
    namespaces: tuple[tuple[str, Registry], ...] = ()
    # Which of those a name such as `kiln::fire` is looked up in, when the user types one.
    qualified_names_in: tuple[str, ...] = ()
    # The registries that stand for many modules at once, each loaded at run time and built from its own sources.
    of_loaded_modules: tuple[Registry, ...] = ()
    types: tuple[TypeNames, ...] = ()
    # In the order in which their kernels are shown. The first is that of a kernel which names none.
    backends: tuple[Backend, ...] = ()
    # Finds the backends whose kernels only prepare a call and hand it on. They are shown last.
    wrapping_backends: tuple[Pattern, ...] = ()
    # Finds the result types of the functions that do a kernel's work. What gives anything else only serves it.
    kernel_results: tuple[Pattern, ...] = ()
    loaders: tuple[Loader, ...] = ()


def joined(empty: Lists, parts: Iterable[Lists]) -> Lists:
    """A record with the entries of all the parts, field by field, each once."""
    fields = cast(Iterable[tuple[Iterable[object], ...]], zip(empty, *parts, strict=True))
    return empty._make(tuple(dict.fromkeys(chain(*entries))) for entries in fields)
