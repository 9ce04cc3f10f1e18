"""A project's own Python functions that register something for their callers. Like macros, they cross files.

def enrol(title, body):
    library.define(title + infer_schema(body))
    library.impl(title, body, "CUDA")

No record holds a position, so typing in a helper's file changes nothing for the others.
"""

from ..patterns.record import Record

DECORATED = -1  # as an index: the function that the helper's result decorates


class Given(Record, frozen=True):
    """What the caller passes as the parameter at `index`, or else its `__name__`."""

    index: int
    takes_name: bool = False


class Registration(Record, frozen=True):
    """A call of the library's `method` inside a helper. `name` is to be joined from its pieces."""

    method: str
    name: tuple[str | Given, ...]
    namespace: str
    library: Given | None
    function: Given | None
    backend: str | Given


class Helper(Record, frozen=True):
    """`defaults` has the text of each parameter's default if that is a string, and is otherwise empty.

    `home` has the names of its module and of the folders above that, innermost first.
    """

    name: str
    parameters: tuple[str, ...]
    defaults: tuple[str, ...]
    registrations: tuple[Registration, ...]
    home: tuple[str, ...] = ()
