"""The jobs, and what they find in one file."""

from collections.abc import Sequence
from enum import StrEnum

import msgspec

from ....patterns.languages import ONLY_USING, OUTLINED, USING
from ....patterns.python.skim import ClassOutline
from ....patterns.text import Span
from ....providers.facts import Fact
from ....providers.helpers import Helper
from ....providers.interfaces import Interface
from ....providers.macros import Macro
from ...workspace.kinds import BINDING, SHARED


class Job(StrEnum):
    """The value is what the user is shown while it runs."""

    LISTING = "listing files"
    MACROS = "reading headers"
    BINDINGS = "finding bindings"
    HELPERS = "looking for helpers"
    PYTHON = "reading Python"
    OUTLINES = "outlining native code"

    __hash__ = str.__hash__  # that of Enum is written in Python, and slow


STORE_JOBS = (Job.BINDINGS, Job.PYTHON, Job.OUTLINES)  # the others only serve these
# Of the paths of the files that each job reads
ENDINGS = {
    Job.MACROS: SHARED,
    Job.BINDINGS: BINDING,
    Job.HELPERS: ONLY_USING,
    Job.PYTHON: USING,
    Job.OUTLINES: OUTLINED,
}


class Scan(msgspec.Struct, omit_defaults=True, gc=False):
    """The result of a job on one file. Each job fills in its own fields, and the others take no room."""

    problem: str = ""  # what was skipped, and why
    context: int = 0  # a digest of the macros, helpers and patterns that the file has used
    checksum: int = 0  # of the file's name and text and of the other fields; it is 0 for a file that is gone

    macros: Sequence[Macro] = ()
    interfaces: Sequence[Interface] = ()
    helpers: Sequence[Helper] = ()

    facts: Sequence[Fact] = ()
    spans: Sequence[Span] = ()  # in which the facts' marks count
    facts_digest: int = 0  # also of the order of the spans, in which bindings are shown
    member_names: Sequence[str] = ()  # that the facts may look up in a module or a class: `Shelf` for `m.attr("Shelf")`

    words: str = ""  # of a Python file, or the names that a native one calls: sorted, each between spaces
    word_filter: bytes = b""
    imports: Sequence[str] = ()  # the top-level modules of a Python file, or all the dotted names of a setup script
    library_calls: Sequence[str] = ()  # `kiln_fire` for `lib.kiln_fire()`
    classes: Sequence[ClassOutline] = ()
    class_offsets: Sequence[int] = ()

    defines: str = ""  # the names that a native file defines, one on each line
    outline: bytes = b""  # packed, since few are ever asked for
    calls: bytes = b""  # the same
    has_kernels: bool = False
    declarations_digest: int = 0  # of the outline without its positions and lambdas


def concerns(job: Job, path: str) -> bool:
    return path.endswith(ENDINGS[job])


def as_table(name: str) -> str:
    """How `defines` has a table of functions that is filled at run time."""
    return f"{name}[]"
