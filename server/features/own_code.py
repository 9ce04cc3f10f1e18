"""On the way up from a library's function, the user's own code matters more than the library's other callers."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from ..calls.definitions import scopes_of
from ..calls.nodes import WHOLE_FILE, Bound, Definition, Edge, Node
from ..project import Project

_MOST_COMPARED = 100  # callers of one function; the graph gives the user's own before these


class OwnCode:
    def __init__(self, project: Project) -> None:
        self._project, self._is_in_library = project, project.store.listing.is_in_library
        self.calls = cache(self._calls)

    def first(self, edges: Iterable[Edge], callee: Node) -> Iterator[Edge]:
        """The user's own callers, then the library's functions that the user calls, and then the others."""
        edges = iter(edges)
        if not self._is_in_library(_path_of(callee)):
            return edges

        def remoteness(edge: Edge) -> tuple[bool, bool]:
            return self._is_in_library(_path_of(edge.node)), not self.calls(edge.node)

        return chain(sorted(islice(edges, _MOST_COMPARED), key=remoteness), edges)

    def _calls(self, node: Node) -> bool:
        """Whether this is a library's Python function, and the user's code calls it."""
        if not (isinstance(node, Definition) and node.at != WHOLE_FILE and self._is_in_library(node.path)):
            return False
        name = scopes_of(self._project.resolver, node)[-1].name
        if all(map(self._is_in_library, self._project.store.python_index.mentioners(name))):
            return False
        nearest = (next(self._project.graph.python.mentions_of(node, in_tests), None) for in_tests in (False, True))
        return any(site and not self._is_in_library(site.path) for site in nearest)


def _path_of(node: Node) -> str:
    return node.links[0].path if isinstance(node, Bound) else node.path
