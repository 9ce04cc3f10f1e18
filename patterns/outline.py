"""What a native file defines, in the same records for every language."""

from typing import Literal

from msgspec import field

from .record import Record
from .text import Span

UNKNOWN_ARITY = -1
LAMBDA = "lambda"  # as the name of one
OWN_CLASS = "this"  # as the type of a receiver


class CallSite(Record, frozen=True, tag=False):
    """A name in a function's body, at the offset `at` of the file. It is qualified, without template arguments.

    `form` is "function" for `kiln::fire(x)`, "method" for `shelf.fire(x)`, and "value" for the `fire` that
    `apply(x, fire)` or `next = &fire` passes on. A method's `receiver` is a type, if the function declares it. If it
    is a name that the function does not declare, that is the `field`.
    """

    name: str
    at: int
    form: Literal["function", "method", "value"] = "function"
    arity: int = UNKNOWN_ARITY
    receiver: str = ""
    field: str = ""


class Function(Record, frozen=True):
    """`name` is qualified, without template arguments. `MACRO(x)(int a) {` has the name `MACRO(x)`.

    `span`, of the name, and `extent`, of it all, are in the file. `opening` (of the parameters) and `body` are in
    the code that its macros expand to.
    """

    name: str
    span: Span
    opening: int
    body: Span
    returns: str
    parameters: str
    private: bool
    template: tuple[str, ...] = ()
    specialisation: str = ""
    is_c: bool = False  # declared `extern "C"`
    is_qualified: bool = False  # defined outside its class or namespace
    is_kernel: bool = False  # it runs on a device, and is launched from the host
    is_forwarder: bool = False
    extent: Span = (0, 0)


class Class(Record, frozen=True):
    """`members` has the declared type of each field, and the result type of each method."""

    name: str
    body: Span
    bases: tuple[str, ...]
    template: tuple[str, ...]
    members: dict[str, str] = field(default_factory=dict[str, str])


class Alias(Record, frozen=True):
    name: str
    at: int
    type: str


class Outline(Record, frozen=True):
    """`forwarders` pass calls on without being functions: macros, and tables of functions. `lambdas` are those that
    bindings are given. `calls` has those of all three kinds, each under its `opening`. `macros` names all that
    take arguments, also those that call nothing.
    """

    functions: list[Function]
    classes: list[Class]
    aliases: list[Alias]
    forwarders: list[Function] = field(default_factory=list[Function])
    lambdas: list[Function] = field(default_factory=list[Function])
    includes: list[str] = field(default_factory=list[str])
    calls: dict[int, list[CallSite]] = field(default_factory=dict[int, list[CallSite]])
    macros: list[str] = field(default_factory=list[str])
