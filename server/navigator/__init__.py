"""The one door through which every front end asks: typed questions in, plain values out. Import from here only."""

from ..checks.findings import DEFAULT_RULES, RULES
from ..environment.installed import Installed
from ..environment.names import normalised
from ..environment.sources import Source, fetched_sources, remove
from ..features.dump import FORMAT, Dump
from ..features.packages import Package
from ..features.status import Status
from ..fetching.reports import FetchFailed, Report
from ..linker.links import Key
from ..paths import as_unicode, relative_to, repository_top, shown
from ..workspace.files.changes import NoChanges
from ..workspace.settings import Settings, parse_settings
from .answers import (
    Affected,
    Binding,
    Explanation,
    Handler,
    Hover,
    Implementation,
    Lens,
    Location,
    Problem,
    Symbol,
    TraceStep,
)
from .fetches import NO_ENVIRONMENT, fetch
from .navigator import Listener, Navigator
from .queue import Outdated
from .targets import BadTarget, Position, Target, parse_target
from .wording import heading_of, marks_of, remark_on

__all__ = [
    "DEFAULT_RULES",
    "FORMAT",
    "NO_ENVIRONMENT",
    "RULES",
    "Affected",
    "BadTarget",
    "Binding",
    "Dump",
    "Explanation",
    "FetchFailed",
    "Handler",
    "Hover",
    "Implementation",
    "Installed",
    "Key",
    "Lens",
    "Listener",
    "Location",
    "Navigator",
    "NoChanges",
    "Outdated",
    "Package",
    "Position",
    "Problem",
    "Report",
    "Settings",
    "Source",
    "Status",
    "Symbol",
    "Target",
    "TraceStep",
    "as_unicode",
    "fetch",
    "fetched_sources",
    "heading_of",
    "marks_of",
    "normalised",
    "parse_settings",
    "parse_target",
    "relative_to",
    "remark_on",
    "remove",
    "repository_top",
    "shown",
]
