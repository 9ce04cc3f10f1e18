"""The database with all the parts that ask it, as a feature sees it."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ..patterns.text import Span
from .bindings.bodies import Bodies
from .bindings.linker import Linker
from .bindings.links import Link
from .calls.backward import Backward
from .calls.descent import Descent
from .calls.graph import Graph
from .calls.implementations import Implementations
from .db.inputs.store import Store
from .python.guess.guesser import Guesser
from .python.resolver import sites
from .python.resolver.modules import Modules
from .python.resolver.resolver import Resolver
from .python.resolver.values import PythonFunction
from .python.uses.stored import StoredUses

Part = TypeVar("Part")


class Place(NamedTuple):
    path: str
    span: Span
    label: str = ""


class Project:
    def __init__(self, store: Store) -> None:
        self.store, self.sources = store, store.sources
        self.modules, self.linker = Modules(store.files), Linker(store)
        self.resolver = Resolver(self.linker, self.modules, Guesser(self.linker))
        self.symbols = self.resolver.symbols
        self.bodies = Bodies(self.linker, self.symbols, self._functions_at)
        self.uses = StoredUses(self.resolver)
        self.graph = Graph(self.resolver, self.bodies, self.uses)
        self.implementations = Implementations(self.graph)
        self.descent = Descent(self.graph, self.implementations)
        self.backward = Backward(self.graph, self.descent)
        self._parts: dict[object, Any] = {}

    @property
    def anchor(self) -> str:
        """A name that stands in no Python file is imported as by a script at the top of the project."""
        return os.path.join(self.store.listing.main_root, "__main__.py")

    def part(self, kind: Callable[["Project"], Part]) -> Part:
        """The project's one object of a class of queries from a higher layer."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return self._parts[kind]

    def place(self, link: Link, label: str = "") -> Place:
        return Place(link.path, self.linker.span(link), label)

    def _functions_at(self, path: str, span: Span) -> list[tuple[str, Span]]:
        values = sites.values_at(self.resolver, path, span[0], self.sources.text(path)[slice(*span)])
        functions = (value for value in values if isinstance(value, PythonFunction))
        return [(each.path, (each.at, each.at + len(self.resolver.scope(each).name))) for each in functions]
