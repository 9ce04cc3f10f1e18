"""What providers say about one file. Facts name things symbolically; the linker joins them across files.

A *term* says where a module, a class, a table or a name comes from. Offsets called `function` identify the function
that a fact stands in, by its opening parenthesis; a function that is called twice makes its bindings twice.
"""

from typing import Literal

from ..patterns.expression import pattern
from ..patterns.record import Record
from ..patterns.text import Span
from ..patterns.types import Derivation

FILE_SCOPE = -1
SYMBOLS = "symbols:"  # the registry of a shared library, which holds every C function that is not static
SELF = "Self"  # as the type that a class method returns: the class that it is called on
STUBS = "stubs:"  # the registry of function pointers that a kernel calls to reach each backend


class Text(Record, frozen=True):
    value: str
    span: Span


class Named(Record, frozen=True):
    """The module or class that Python knows by this dotted name."""

    name: str


class Registry(Record, frozen=True):
    """A namespace that is filled by name at run time. Its name is dotted as in Python, or else follows a colon."""

    name: str


class Extension(Record, frozen=True):
    """The extension module that this file defines. The name may lack its package, or be empty if the build gives it."""

    name: str


class Made(Record, frozen=True):
    """The class or table that the code at this offset makes."""

    at: int
    function: int = FILE_SCOPE


class Global(Record, frozen=True):
    """A variable that is set elsewhere, perhaps in another file."""

    name: str


class Parameter(Record, frozen=True):
    function: int
    index: int


class Handover(Record, frozen=True, cache_hash=True):
    """A call that hands a module, a class or a table to a function. As a term, what that call returns."""

    callee: str
    at: int
    function: int
    arguments: tuple["Term | None", ...]
    types: tuple[str, ...] = ()


class Member(Record, frozen=True):
    """An attribute of `owner`: a submodule that it makes here, or whatever it holds under that name."""

    owner: "Term | None"
    name: "Term"
    submodule: bool = False


class Joined(Record, frozen=True):
    """Strings added together."""

    parts: tuple["Term", ...]


class Title(Record, frozen=True):
    """The name that a class gives itself, or that the build gives a module. `span` stands for the latter."""

    of: "Term"
    span: Span = (0, 0)


Term = Text | Named | Registry | Extension | Made | Global | Parameter | Handover | Member | Joined | Title

_BUILD_MACRO = pattern(r"[A-Z]{2,}+ (?: _ [A-Z]{2,}+ )++")


def with_build_name(registry: str, name: str) -> str:
    """`torch.ops.TORCH_EXTENSION_NAME` is named by a macro that only the build defines, as a rule as its module."""
    return _BUILD_MACRO.sub(name, registry)


UNREADABLE = Global("")  # the name of a binding whose name is computed at run time

Kind = Literal["module", "class", "function", "method", "attribute", "constant", "op"]
Role = Literal["body", "meta", "decomposition", "derivative"]


class Body(Record, frozen=True):
    """What implements a binding: the place of inline code, or else a symbol that some file defines.

    `parameters` picks among overloads of the symbol. The calls of a `kernel` lead on to further implementations.
    """

    symbol: str
    span: Span | None = None
    parameters: str | None = None
    backend: str = ""
    role: Role = "body"
    kernel: bool = False


class Binding(Record, frozen=True, cache_hash=True):
    """A name that Python can reach. With no `owners`, it is found by name alone.

    `value` is the module or class that the name stands for. Of the bindings of one name in one owner, only those of
    the lowest `rank` count. `delegate` is the `name.overload` of another binding whose bodies serve this one. One
    that `needs_owner` is an assignment that binds nothing unless its target proves to be a module or a class. One
    that `awaits_kernel` is a bare schema.
    """

    name: Term
    kind: Kind
    convention: str
    owners: tuple[Term, ...]
    function: int = FILE_SCOPE
    value: Term | None = None
    bodies: tuple[Body, ...] = ()
    returns: Derivation | None = None
    signature: str = ""
    doc: str = ""
    overload: str = ""
    rank: int = 0
    delegate: str = ""
    needs_owner: bool = False
    awaits_kernel: bool = False


class Implementation(Record, frozen=True):
    """A body that is registered apart from its binding. With no `overload`, it serves them all."""

    registry: str
    name: str
    span: Span
    body: Body
    convention: str
    overload: str = ""


class NativeClass(Record, frozen=True):
    """`term` is the Python class for the C++ `type`. A base is a term, or the name of a C++ type."""

    term: Term
    function: int = FILE_SCOPE
    type: str = ""
    bases: tuple[Term | str, ...] = ()
    title: Text | None = None
    convention: str = ""


class Ownership(Record, frozen=True):
    """The members of `part`, a table as a rule, belong to `whole`. A `PyModuleDef` even `stands_for` its module."""

    part: Term
    whole: Term
    function: int = FILE_SCOPE
    stands_for: bool = False


class Variable(Record, frozen=True):
    """A value of a `Global`."""

    name: str
    value: Term
    function: int = FILE_SCOPE


class Routine(Record, frozen=True):
    """A function that is handed, or that returns, something that has or is a name in Python."""

    name: str
    function: int
    private: bool
    template: tuple[str, ...] = ()
    specialisation: str = ""
    returns: tuple[Term, ...] = ()


class Export(Record, frozen=True):
    """Python names that are filled from `registry`, by the members that begin with `prefix`.

    `at` is the offset of the class that has them, or of a name whose calls and instances have them. Without
    one, `module` has them, or else the file itself.
    """

    registry: str
    prefix: str = ""
    at: int | None = None
    module: str = ""


class Use(Record, frozen=True):
    """A lookup by name, in a string or in native code. The call around it `gives_binding`, or else calls it."""

    registry: str
    name: str
    span: Span
    gives_binding: bool = False


class Target(Record, frozen=True):
    """An extension module as a build file names it. `sources` are relative to that file."""

    name: str
    sources: tuple[str, ...]


Fact = Binding | Implementation | NativeClass | Ownership | Variable | Routine | Handover | Export | Use | Target
