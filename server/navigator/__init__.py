"""The one door through which every front end asks: typed questions in, plain values out. Import from here only."""

from ..checks.findings import DEFAULT_RULES, RULES
from ..features.dump import FORMAT, Dump
from ..features.status import Status
from ..linker.links import Key
from ..paths import as_unicode, relative_to, repository_top, shown
from ..workspace.settings import Settings, parse_settings
from .answers import Binding, Explanation, Handler, Hover, Implementation, Lens, Location, Problem, Symbol, TraceStep
from .navigator import Listener, Navigator
from .queue import Outdated
from .targets import BadTarget, Position, Target, parse_target

__all__ = [
    "DEFAULT_RULES",
    "FORMAT",
    "RULES",
    "BadTarget",
    "Binding",
    "Dump",
    "Explanation",
    "Handler",
    "Hover",
    "Implementation",
    "Key",
    "Lens",
    "Listener",
    "Location",
    "Navigator",
    "Outdated",
    "Position",
    "Problem",
    "Settings",
    "Status",
    "Symbol",
    "Target",
    "TraceStep",
    "as_unicode",
    "parse_settings",
    "parse_target",
    "relative_to",
    "repository_top",
    "shown",
]
