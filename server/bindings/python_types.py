"""Types as Python sees them. Inference, hover, signature help and stubs all read these."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...patterns.python.types import UNION
from .owners import Owner

ONE_OF = "one of"  # its arguments are classes that fit a native type equally well, or not for sure
SEQUENCE, ITERATOR = "collections.abc.Sequence", "collections.abc.Iterator"


class PythonType(NamedTuple):
    """An instance of a bound class, or of the type with this dotted name. One that is not known has no name."""

    of: Owner | str
    arguments: tuple["PythonType", ...] = ()
    spelling: str = ""  # what the source calls a type that is not known

    @property
    def is_known(self) -> bool:
        return self.of not in ("", ONE_OF)

    @property
    def options(self) -> tuple["PythonType", ...]:
        return self.arguments if self.of == UNION else (self,)


UNKNOWN, NONE = PythonType(""), PythonType("None")
SELF = PythonType("typing_extensions.Self")
MAYBE_NONE = PythonType("_typeshed.MaybeNone")


def union(types: Iterable[PythonType]) -> PythonType:
    options = tuple(dict.fromkeys(option for each in types for option in each.options))
    return PythonType(UNION, options) if len(options) > 1 else options[0] if options else UNKNOWN


def spelled(type_: PythonType, name_of: Callable[[PythonType], str]) -> str:
    """`dict[str, Pot | None]`. `name_of` gives each name in it, and is asked for a union that has an unknown part."""
    if type_.of == UNION and all(each.is_known or each.spelling for each in type_.arguments):
        return " | ".join(dict.fromkeys(spelled(each, name_of) for each in type_.arguments))
    if type_.of == UNION:
        return name_of(UNKNOWN)
    name = name_of(type_)
    inner = [spelled(each, name_of) for each in type_.arguments] if type_.is_known else []
    return f"{name}[{', '.join(inner)}]" if inner else name
