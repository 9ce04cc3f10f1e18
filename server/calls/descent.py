"""The part of the graph that a trace shows: the ways that end in a kernel, an op or a vendor's library."""

from collections.abc import Iterator

from ...patterns.names import last_part
from ..bindings.backends import backend_of
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..db.queries import Queries, query
from . import ops, wrappers
from .graph import Graph
from .implementations import Implementations
from .nodes import Bound, Definition, Edge, Node, Outside

_MOST_NATIVE = 600  # functions that are searched for an end; only a compiler or an interpreter has more on its way
_MOST_PYTHON = 25  # the same in Python, where each costs far more, and where a wrapper's ends are near


class Descent(Queries):
    def __init__(self, graph: Graph, implementations: Implementations) -> None:
        super().__init__(graph.linker.db)
        self._graph, self._implementations = graph, implementations

    def below(self, edge: Edge, with_all_overloads: bool) -> Iterator[Edge]:
        """Each once. They are found as they are taken."""
        graph, node = self._graph, edge.node
        if isinstance(node, Bound):
            yield from graph.callees(node)
        elif edge.role == "body" and not graph.is_kernel(node):
            listed = {each.node: each for each in self._listed(edge)}
            seen: set[object] = set()
            for each in self._onward(node):
                if each.node in listed:
                    yield listed.pop(each.node)
                elif end := self.end_of(each):
                    likeness = each.node if with_all_overloads else self._likeness(each, end)
                    if likeness not in seen:
                        seen.add(likeness)
                        yield each
            yield from listed.values()

    def end_of(self, edge: Edge) -> Node | None:
        """The nearest end on the ways down from here, which may be the node itself."""
        return edge.node if self._is_end(edge) else self._search(edge.node)

    def _likeness(self, edge: Edge, end: Node) -> object:
        """The same for overloads among which a call does not decide, unless they launch different kernels."""
        if not (isinstance(edge.node, NativeFunction) and edge.is_guess):
            return edge.node
        return edge.node.path, edge.node.function.name, end if self._graph.is_kernel(end) else None

    def _listed(self, edge: Edge) -> Iterator[Edge]:
        """What Go to Implementation leads to or through. It is shown even if it leads no further."""
        graph, node = self._graph, edge.node
        if isinstance(node, NativeFunction) and edge.hands_on:
            yield from (each._replace(is_listed=True) for each in self._implementations.handed_to(node, edge.backends))
        elif isinstance(node, Definition) and (links := wrappers.ends(graph, [node])[0]):
            for step in wrappers.inner_calls(graph, node):
                inner = wrappers.ends(graph, [step])[0] if isinstance(step, Definition) else _links_of(step)
                if not set(links).isdisjoint(inner):
                    yield Edge(step, is_listed=True)

    @query
    def _search(self, start: Node) -> Node | None:
        most = _MOST_PYTHON if isinstance(start, Definition) else _MOST_NATIVE
        reached, seen = [start], {start}
        for node in reached:
            for edge in self._onward(node):
                if self._is_end(edge):
                    return edge.node
                if edge.node not in seen and len(reached) < most:
                    seen.add(edge.node)
                    reached.append(edge.node)
        return None

    def _onward(self, node: Node) -> Iterator[Edge]:
        """The ops that a utility calls only check or allocate, and its work stays in its file or goes to a device."""
        edges = self._graph.callees(node)
        if isinstance(node, NativeFunction) and edges and self._graph.native.is_widespread(node):
            return (edge for edge in edges if _stays_with_work(node, edge))
        return (edge for edge in edges if edge.role == "body" and not self._is_minor(edge.node))

    def _is_minor(self, node: Node) -> bool:
        """A minor op, or a function that is registered for one, and is called directly."""
        if isinstance(node, NativeFunction):
            return any(map(ops.is_minor, self._graph.bodies.naming(last_part(node.function.name))))
        return any(map(ops.is_minor, _links_of(node)))

    def _is_end(self, edge: Edge) -> bool:
        node = edge.node
        if isinstance(node, Bound):
            return any(link.binding.kind == "op" for link in node.links)
        is_pointed_to = edge.is_listed and bool(edge.backends)
        return isinstance(node, Outside) or is_pointed_to or self._graph.is_kernel(node)


def _stays_with_work(utility: NativeFunction, edge: Edge) -> bool:
    node = edge.node
    if isinstance(node, NativeFunction):
        return node.path == utility.path or bool(backend_of(node.path)) or node.function.is_kernel
    return isinstance(node, Outside) and not node.is_op


def _links_of(node: Node) -> tuple[Link, ...]:
    return node.links if isinstance(node, Bound) else ()
