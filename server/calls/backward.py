"""The part of the graph that a backward trace shows above its derivatives: the forward ways that lead to one."""

from collections.abc import Iterator

from ..bindings.symbols import NativeFunction
from ..db.queries import Queries, query
from . import ops
from .definitions import scopes_of
from .descent import Descent
from .graph import Graph
from .nodes import Bound, Definition, Edge, Node

_MOST_SEARCHED = 150  # functions below one line


class Backward(Queries):
    def __init__(self, graph: Graph, descent: Descent) -> None:
        super().__init__(graph.linker.db)
        self._graph, self._descent = graph, descent

    def below(self, node: Node) -> Iterator[Edge]:
        """Its derivatives, which have that role, and then its callees that lead to one."""
        yield from self._derivatives(node)
        yield from (edge for edge in self._onward(node) if self.derivative_below(edge.node))

    @query
    def derivative_below(self, start: Node) -> Edge | None:
        """The nearest."""
        reached, seen = [start], {start}
        for node in reached:
            if derivative := next(self._derivatives(node), None):
                return derivative
            for edge in self._onward(node):
                if edge.node not in seen and len(reached) < _MOST_SEARCHED:
                    seen.add(edge.node)
                    reached.append(edge.node)
        return None

    def _derivatives(self, node: Node) -> Iterator[Edge]:
        """A guess must lead somewhere."""
        edges = self._graph.derivatives(node)
        return (edge for edge in edges if not edge.is_guess or self._descent.end_of(Edge(edge.node)))

    def _onward(self, node: Node) -> list[Edge]:
        """What runs below an op or a class with a derivative of its own is not differentiated."""
        graph = self._graph
        if graph.is_kernel(node):
            return []
        edges = [edge for edge in graph.callees(node) if edge.role == "body" and not _is_minor(edge.node)]
        derivatives = graph.derivatives(node)
        if isinstance(node, Bound):
            return [] if derivatives else self._recorded(node, edges)
        if isinstance(node, NativeFunction) and edges and graph.native.is_widespread(node) and not derivatives:
            return [edge for edge in edges if isinstance(edge.node, NativeFunction) and edge.node.path == node.path]
        classes = {self._class_of(edge.node) for edge in derivatives}
        return [edge for edge in edges if self._class_of(edge.node) not in classes]

    def _recorded(self, bound: Bound, bodies: list[Edge]) -> list[Edge]:
        """The bodies whose calls are recorded: not those for a device, unless a project's own op has no others."""
        recording = [edge for edge in bodies if edge.backends.record_gradients]
        return recording if recording or ops.is_general(bound.links[0]) else bodies

    def _class_of(self, node: Node) -> object:
        """The same for the methods of one class, and else the node itself."""
        if isinstance(node, NativeFunction) and self._graph.resolver.symbols.is_method(node):
            return node.scope
        if isinstance(node, Definition):
            outer = scopes_of(self._graph.resolver, node)[-2:][0]
            return (node.path, outer.at) if outer.kind == "class" else node
        return node


def _is_minor(node: Node) -> bool:
    return isinstance(node, Bound) and all(map(ops.is_minor, node.links))
