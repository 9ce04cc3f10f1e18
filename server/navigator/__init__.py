"""The one door through which every front end asks: typed questions in, plain values out. Import from here only."""

from ..checks.findings import DEFAULT_RULES, RULES
from ..features.dump import FORMAT, Dump
from ..features.status import Status
from ..linker.links import Key
from ..paths import shown
from ..workspace.settings import Settings, SettingsError, parse_settings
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
    "SettingsError",
    "Status",
    "Symbol",
    "Target",
    "TraceStep",
    "parse_settings",
    "parse_target",
    "shown",
]
