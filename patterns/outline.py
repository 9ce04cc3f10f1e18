"""What a native file defines, in the same records for every language."""

from typing import Literal

from msgspec import field

from .record import Record
from .text import Span

UNKNOWN_ARITY = -1
LAMBDA = "lambda"  # as the name of one
INITIALISER = "static initialiser"  # as the name of a statement such as `static Entry entry(4, &fire);`
OWN_CLASS = "this"  # as the type of a receiver


# function  kiln::fire(x), and the constructor of `Shelf shelf;`
# made      the `Shelf` of `make_shared<Shelf>()` or `new Shelf()`, which outlives the call
# method    shelf.fire(x)
# value     the `fire` of `apply(x, fire)` or `next = &fire`, and the `Fire` of `launch<Fire>()`
# type      the `Fire` of `using Work = Fire<4>;` outside a function, or of a field `Launcher<Fire>` that is run
# string    "&kiln::fire<4>" in source that is compiled at run time, or get_kernel("fire")
# store     the `ovens` of `ovens.emplace(key, fire)` or `ovens[key] = fire`
# launch    the `entry` of `entry<<<grid, block>>>(x)`, whatever that is
# subscript the `fire` of `fire(x)` in a language where that may as well be an element of an array
Form = Literal["function", "subscript", "made", "method", "value", "type", "string", "store", "launch"]


class CallSite(Record, frozen=True, tag=False):
    """A name in a function's body."""

    name: str  # qualified, without template arguments
    at: int  # an offset in the file
    form: Form = "function"
    arity: int = UNKNOWN_ARITY
    receiver: str = ""  # the type of a method's, if the function or its file declares it
    field: str = ""  # a method's receiver, if that is a name which the function does not declare
    is_on_stream: bool = False  # one of its arguments is a device's stream

    @property
    def words(self) -> tuple[str, ...]:
        """The unqualified names that a search finds it by: `apply` and `Firing` for `kiln::Firing::apply`."""
        *scopes, last = self.name.rsplit("::", 2)
        return (last, scopes[-1]) if scopes and scopes[-1][:1].isupper() else (last,)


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
    is_kernel: bool = False  # it runs on a device, and is launched from the host or by a generic kernel
    is_forwarder: bool = False
    extent: Span = (0, 0)
    hands_on_to: str = ""  # the unqualified name in a lambda whose body is one call


class Class(Record, frozen=True):
    """`members` has the declared type of each field, and the result type of each method.

    `virtuals` are the methods that it declares `virtual` or `override`, or calls on a parameter of its template.
    """

    name: str
    body: Span
    bases: tuple[str, ...]
    template: tuple[str, ...]
    members: dict[str, str] = field(default_factory=dict[str, str])
    virtuals: tuple[str, ...] = ()


class Field(Record, frozen=True, tag=False):
    """Of a struct. `size` is in bytes where a pointer has 8, or 0 if it is not known."""

    name: str
    size: int = 0
    is_floating: bool = False
    count: int = 1  # of an array's elements, or 0 if that is not known


class Struct(Record, frozen=True, tag=False):
    span: Span  # of its name
    fields: tuple[Field, ...] | None  # none if a macro, an `#if` or a union has a part in them


class Prototype(Record, frozen=True, tag=False):
    """A free function that is declared and not defined. `name` is qualified."""

    name: str
    span: Span
    parameters: str


class Alias(Record, frozen=True):
    name: str
    at: int
    type: str


class Outline(Record, frozen=True):
    """`forwarders` pass calls on without being functions: macros, tables of functions, aliases of templates and static
    initialisers. `lambdas` are those that bindings are given. `calls` has those of all three kinds, each under its
    `opening`. `macros` names all that take arguments, also those that call nothing. `registries` are the containers of
    functions that are filled at run time.
    """

    functions: list[Function]
    classes: list[Class]
    aliases: list[Alias]
    forwarders: list[Function] = field(default_factory=list[Function])
    lambdas: list[Function] = field(default_factory=list[Function])
    includes: list[str] = field(default_factory=list[str])
    calls: dict[int, list[CallSite]] = field(default_factory=dict[int, list[CallSite]])
    macros: list[str] = field(default_factory=list[str])
    registries: list[str] = field(default_factory=list[str])
    structs: list[str] = field(default_factory=list[str])  # `pot_t` for `typedef struct {…} pot_t;`
