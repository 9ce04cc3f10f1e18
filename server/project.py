"""The store with all that is worked out from it, as a feature sees it for the length of one question."""

import os
from typing import NamedTuple

from ..patterns.text import Span
from .bindings.bodies import Bodies
from .bindings.linker import Linker
from .bindings.links import Link
from .calls.descent import Descent
from .calls.graph import Graph
from .calls.implementations import Implementations
from .db.inputs.store import Store
from .db.tracking import Source
from .python.guess.guesser import Guesser
from .python.resolver import sites
from .python.resolver.modules import Modules
from .python.resolver.resolver import Resolver
from .python.resolver.values import PythonFunction
from .python.uses.stored import StoredUses


class Place(NamedTuple):
    path: str
    span: Span
    label: str = ""


class Project:
    def __init__(self, store: Store) -> None:
        self.store, self.sources = store, store.sources
        self._revision = store.tracker.revision
        self.modules = Modules(store)
        self._link()
        self.uses = StoredUses(self.resolver)
        self._join_calls()

    @property
    def anchor(self) -> str:
        """A name that stands in no Python file is imported as by a script at the top of the project."""
        return os.path.join(self.store.listing.main_root, "__main__.py")

    def refresh(self) -> None:
        """Call this between questions. Most edits leave everything in place, and only outdate some of its memory."""
        tracker = self.store.tracker
        if tracker.changed_at(Source.PATHS) > self._revision:
            self.modules = self.resolver.modules = Modules(self.store)
        if tracker.changed_at(Source.FACTS) > self._revision:
            self._link()
            self.uses.follow(self.resolver)
        if tracker.revision != self._revision:
            self._join_calls()
        self._revision = tracker.revision

    def place(self, link: Link, label: str = "") -> Place:
        return Place(link.path, self.linker.span(link), label)

    def _link(self) -> None:
        self.linker = Linker(self.store)
        self.resolver = Resolver(self.linker, self.modules, Guesser(self.linker))
        self.symbols = self.resolver.symbols
        self.bodies = Bodies(self.linker, self.symbols, self._functions_at)

    def _join_calls(self) -> None:
        self.graph = Graph(self.resolver, self.bodies, self.uses)
        self.implementations = Implementations(self.graph)
        self.descent = Descent(self.graph, self.implementations)

    def _functions_at(self, path: str, span: Span) -> list[tuple[str, Span]]:
        values = sites.values_at(self.resolver, path, span[0], self.sources.text(path)[slice(*span)])
        functions = (value for value in values if isinstance(value, PythonFunction))
        return [(each.path, (each.at, each.at + len(self.resolver.scope(each).name))) for each in functions]
