"""What a native file defines, in the same records for every language."""

from typing import Literal

from msgspec import field

from .record import Record
from .text import Span


class CallSite(Record, frozen=True, tag=False):
    """A name in a function's body, at the offset `at` of the file.

    `form` is "function" for `kiln::fire(x)`, "method" for `shelf.fire(x)`, and "value" for the `fire` that
    `apply(x, fire)` passes on.
    """

    name: str
    at: int
    form: Literal["function", "method", "value"] = "function"


class Function(Record, frozen=True):
    """`name` is qualified, without template arguments. `MACRO(x)(int a) {` has the name `MACRO(x)`.

    `span` is in the file. `opening` (of the parameters) and `body` are in the code that its macros expand to.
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
    """`calls` has those in each function's body, under the function's `opening`."""

    functions: list[Function]
    classes: list[Class]
    aliases: list[Alias]
    calls: dict[int, list[CallSite]] = field(default_factory=dict[int, list[CallSite]])
