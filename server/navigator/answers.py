"""The plain values that questions are answered with."""

from typing import NamedTuple

from ..bindings.links import Key
from ..features.affected import LostChange
from ..features.packages import Package
from ..workspace.rewriting import Rewrite


class InCell(NamedTuple):
    """A place in a notebook, by its cell's own lines and columns. The cells count from 0, also those of prose."""

    number: int
    line: int
    column: int
    end_line: int
    end_column: int


class Body(NamedTuple):
    """The source of a function, with its head."""

    first_line: int
    lines: tuple[str, ...]


class Location(NamedTuple):
    """Lines and columns count from 0, columns in the Navigator's encoding. `text` is the line, if it is quoted."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    label: str = ""
    text: str = ""
    cell: InCell | None = None  # in a notebook, whose lines above are those of its JSON
    body: Body | None = None  # of the function that is named there, if that was asked for


class TraceStep(NamedTuple):
    """A line of a trace or of a tree of callers. docs/calls.md lists the kinds.

    An implementation whose source is not here has its binding's location, and a `url`: that of the package's code, or
    an empty one. `cut` is `more` if children are left out, and `repeated` if another step has them.
    """

    kind: str
    backend: str
    location: Location
    children: list["TraceStep"]
    url: str | None = None
    is_guess: bool = False
    cut: str = ""
    leads_to: str = ""
    alike: int = 0  # so many more specialisations are left out for it
    cause: str = ""  # of a gap
    is_backward: bool = False  # among callers: it runs the line above in its backward pass
    lacks_source: str = ""  # the package whose source would have this function


class AffectedTest(NamedTuple):
    """`name` is as pytest has it after the file's, or empty. `way` leads from a change up to the test."""

    location: Location
    name: str
    distance: int
    way: list[TraceStep]


class Affected(NamedTuple):
    """The tests of one file are together, and the nearest come first."""

    tests: list[AffectedTest]
    lost: list[LostChange]


class Implementation(NamedTuple):
    """`kind` and `url` are as in a trace."""

    kind: str
    backend: str
    location: Location
    url: str | None = None


class Binding(NamedTuple):
    """A bound name with all its overloads."""

    kind: str
    convention: str
    signatures: list[str]
    doc: str
    locations: list[Location]
    implementations: list[Implementation]


class Handler(NamedTuple):
    """A function in one of Python's own registries. The key is empty if it is computed."""

    key: str
    location: Location


class Hover(NamedTuple):
    """It is about a package if the name comes from that, and its native source is not here."""

    location: Location
    about: Binding | list[Handler] | Package


class Lens(NamedTuple):
    """A place where bindings are made. Their keys stay good while the file is edited."""

    location: Location
    keys: list[Key]


class Symbol(NamedTuple):
    """The location's label is the name that Python sees. `native` is its function's, if a search matched only that."""

    location: Location
    kind: str
    native: str


class Edit(NamedTuple):
    """`text` takes the place of what stands at the location."""

    location: Location
    text: str


class Fix(NamedTuple):
    title: str
    edit: Edit


class Problem(NamedTuple):
    """A finding of `check`. The label of its `other_side` says what stands there. The likeliest fix comes first."""

    rule: str
    message: str
    location: Location
    other_side: Location | None = None
    fixes: tuple[Fix, ...] = ()


class Renaming(NamedTuple):
    """The same changes as `edits` for an editor and as `rewrites` by file. A label in `to_review` gives the cause."""

    edits: list[Edit]
    rewrites: dict[str, Rewrite]
    to_review: list[Location]


class Explanation(NamedTuple):
    """`lacks_source` is the installed package whose source would take the answer further."""

    sentences: list[str]
    is_bound: bool
    lacks_source: Package | None
