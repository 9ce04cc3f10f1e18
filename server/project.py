"""A consistent view of the workspace, for the length of one question."""

from typing import NamedTuple

from ..patterns.text import Span
from .index.bodies import Bodies
from .index.linker import Linker
from .index.symbols import Symbols
from .resolver.modules import Modules
from .resolver.resolver import Resolver
from .workspace.scan import Job
from .workspace.workspace import Workspace


class Place(NamedTuple):
    path: str
    span: Span
    label: str = ""


class Project:
    """Keeps from the `earlier` view whatever the changes since then have left valid."""

    def __init__(self, workspace: Workspace, earlier: "Project | None" = None) -> None:
        index = self.index = workspace.index
        self.sources = workspace.sources
        self.version, self._facts_version, self._paths_version = index.version, index.facts_version, index.paths_version
        self._kept: Linker = (
            earlier._kept if earlier and earlier._facts_version == index.facts_version else Linker(index)
        )
        # While an edit is still to be read, what a linker remembers may be stale. A new one makes questions wait.
        self.linker = self._kept if Job.BINDINGS in index.ready else Linker(index)
        self.modules: Modules = (
            earlier.modules if earlier and earlier._paths_version == index.paths_version else Modules(index)
        )
        self.symbols = Symbols(index, self.sources)
        self.bodies = Bodies(self.linker, self.symbols)
        self.resolver = Resolver(self.sources, self.modules, self.linker, self.symbols)
