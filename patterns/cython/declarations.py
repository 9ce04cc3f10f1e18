"""What a Cython file declares outside its functions, as a tree."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..text import Span

Form = Literal["function", "variable", "type", "class", "struct", "enum", "enumerator", "property"]


class Extern(NamedTuple):
    """`cdef extern from "kiln.h" namespace "kiln"`"""

    header: str
    namespace: str


class Parameter(NamedTuple):
    """The name of `*clays` has its star, and a bare `*` or `/` is a name too. All are as the file spells them."""

    name: str
    at: int
    type: str = ""
    default: str = ""


@dataclass
class Declaration:
    """It `is_visible` to Python if it is Python's own statement, or says `cpdef`, `public` or `readonly`.

    `type` is a variable's, or a function's result. `c_name` is given only where it differs from the name.
    """

    name: str
    at: int
    form: Form
    is_visible: bool
    type: str = ""
    extern: Extern | None = None
    c_name: str = ""
    has_body: bool = False
    is_closed: bool = False  # a `cdef class`, to whose objects Python can add nothing
    is_read_only: bool = False
    is_async: bool = False
    has_metaclass: bool = False
    decorators: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    bases: tuple[str, ...] = ()
    doc: Span | None = None
    members: list["Declaration"] = field(default_factory=list["Declaration"])
