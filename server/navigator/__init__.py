"""The one door through which every front end asks: typed questions in, plain values out. Import from here only."""

from ...patterns.languages import NOTEBOOK, SUFFIX_BY_EDITORS_NAME
from ...patterns.python.notebooks import escaped
from ...patterns.text import Lines, normalise
from ..bindings.links import Key
from ..checks.coverage import Coverage
from ..db.queue import Outdated
from ..features.dump import FORMAT, Dump
from ..features.packages import Package
from ..features.renaming.changes import Refused
from ..features.status import Status
from ..packages.environment.installed import Installed
from ..packages.environment.names import canonical_name
from ..packages.environment.sources import Source, fetched_sources, remove
from ..packages.fetching.reports import FetchFailed, Report
from ..paths import as_unicode, is_within, relative_to, repository_top, shown
from ..rules import RULES, rules_named
from ..workspace.files.changes import NoChanges
from ..workspace.rewriting import NotWritten, write_all
from ..workspace.settings import Settings, parse_settings, rules_in_force
from .answers import (
    Affected,
    Binding,
    Edit,
    Explanation,
    Handler,
    Hover,
    Implementation,
    Lens,
    Location,
    Problem,
    Renaming,
    Symbol,
    TraceStep,
)
from .fetches import NO_ENVIRONMENT, fetch, hosts_for
from .navigator import Listener, Navigator
from .stubs import update_stubs
from .targets import BadTarget, NoSuchFunction, Position, Target, parse_target
from .wording import (
    NO_DERIVATIVE,
    UNUSED,
    counted,
    heading_of,
    how_much_checked,
    marks_of,
    notes_on,
    remark_on,
    source_line,
    why_nothing,
    why_unplaced,
)

__all__ = [
    "FORMAT",
    "NOTEBOOK",
    "NO_DERIVATIVE",
    "NO_ENVIRONMENT",
    "RULES",
    "SUFFIX_BY_EDITORS_NAME",
    "UNUSED",
    "Affected",
    "BadTarget",
    "Binding",
    "Coverage",
    "Dump",
    "Edit",
    "Explanation",
    "FetchFailed",
    "Handler",
    "Hover",
    "Implementation",
    "Installed",
    "Key",
    "Lens",
    "Lines",
    "Listener",
    "Location",
    "Navigator",
    "NoChanges",
    "NoSuchFunction",
    "NotWritten",
    "Outdated",
    "Package",
    "Position",
    "Problem",
    "Refused",
    "Renaming",
    "Report",
    "Settings",
    "Source",
    "Status",
    "Symbol",
    "Target",
    "TraceStep",
    "as_unicode",
    "canonical_name",
    "counted",
    "escaped",
    "fetch",
    "fetched_sources",
    "heading_of",
    "hosts_for",
    "how_much_checked",
    "is_within",
    "marks_of",
    "normalise",
    "notes_on",
    "parse_settings",
    "parse_target",
    "relative_to",
    "remark_on",
    "remove",
    "repository_top",
    "rules_in_force",
    "rules_named",
    "shown",
    "source_line",
    "update_stubs",
    "why_nothing",
    "why_unplaced",
    "write_all",
]
