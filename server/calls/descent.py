"""The part of the graph that a trace shows: the ways that end in a kernel, an op, a vendor's library or a gap."""

from collections.abc import Iterator

from ...patterns.names import last_part
from ..bindings.backends import backend_of, default_backend
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..db.queries import Queries, query
from . import ops, wrappers
from .definitions import scopes_of
from .gaps import UNKNOWN_KERNEL, Gaps
from .graph import Graph
from .implementations import Implementations
from .nodes import Bound, Definition, Edge, Node, Outside

# How many native functions are searched for an end. Only a compiler or an interpreter has more on its way.
_EFFORT = 600
_EFFORT_BELOW_MENTION = 100
_PYTHON_EFFORT = 20  # one function in Python costs as much as so many native ones


class Descent(Queries):
    def __init__(self, graph: Graph, implementations: Implementations) -> None:
        super().__init__(graph.linker.db)
        self._graph, self._implementations, self._gaps = graph, implementations, Gaps(graph)

    def below(self, edge: Edge, with_all_alike: bool) -> Iterator[Edge]:
        """Each once. They are found as they are taken."""
        graph, node = self._graph, edge.node
        if isinstance(node, Bound):
            yield from graph.callees(node)
        elif edge.role == "body" and not graph.is_kernel(node):
            listed = {each.node: each for each in self._listed(edge)}
            onward = [each for each in self._onward(node) if not self._is_behind_sibling(each, node)]
            seen: set[object] = set()
            ends: list[Node] = []
            for each in onward:
                if each.node in listed:
                    yield listed.pop(each.node)
                elif end := self.end_of(each):
                    ends.append(end)
                    likeness = each.node if with_all_alike else self._likeness(each, end)
                    if likeness not in seen:
                        seen.add(likeness)
                        yield each if with_all_alike else each._replace(alike=self._count_alike(each, onward))
                elif self._is_hosts_twin(each, node, onward):
                    yield each
            yield from listed.values()
            launches_known = any(map(graph.is_kernel, ends))
            yield from (
                Edge(gap) for gap in self._gaps.of(node) if not (launches_known and gap.cause == UNKNOWN_KERNEL)
            )

    def end_of(self, edge: Edge) -> Node | None:
        """The nearest end on the ways down from here, which may be the node itself. A gap is the last resort."""
        if self._is_end(edge):
            return edge.node
        return self._launched_by(edge.node) if edge.reach == "mention" else self._search(edge.node)

    def _is_hosts_twin(self, edge: Edge, caller: Node, siblings: list[Edge]) -> bool:
        """Where code for no backend calls both a device's and the host's, the latter does the work with no kernel."""
        if not (isinstance(caller, NativeFunction) and isinstance(edge.node, NativeFunction)):
            return False
        if backend_of(caller.path) or backend_of(edge.node.path) != default_backend():
            return False
        called = (each.node for each in siblings if isinstance(each.node, NativeFunction))
        return any(backend_of(each.path) not in ("", default_backend()) for each in called)

    def _likeness(self, edge: Edge, end: Node) -> object:
        """The same for specialisations, undecided overloads and a table's entries, unless their kernels differ."""
        node, kernel = edge.node, end if self._graph.is_kernel(end) else None
        if not isinstance(node, NativeFunction):
            return node
        if node.function.specialisation:
            return node.function.name, kernel
        if edge.reach == "mention" and kernel:
            return node.path, kernel
        return (node.path, node.function.name, kernel) if edge.is_guess else node

    def _count_alike(self, edge: Edge, siblings: list[Edge]) -> int:
        """The other specialisations for which it stands."""
        if not (isinstance(edge.node, NativeFunction) and edge.node.function.specialisation):
            return 0
        name = edge.node.function.name
        namesakes = (
            each for each in siblings if isinstance(each.node, NativeFunction) and each.node.function.name == name
        )
        likenesses = [self._likeness(each, end) for each in (edge, *namesakes) if (end := self.end_of(each))]
        return likenesses.count(likenesses[0]) - 2

    def _is_behind_sibling(self, edge: Edge, caller: Node) -> bool:
        """`call_op<&fire>("kiln::fire")` names an op and its body, and one line is enough."""
        if not (isinstance(edge.node, NativeFunction) and isinstance(caller, NativeFunction)):
            return False
        named = (each.node for each in self._graph.callees(caller) if each.reach == "mention")
        bodies = (body.node for op in named if isinstance(op, Bound) for body in self._graph.callees(op))
        return edge.node in bodies

    def _listed(self, edge: Edge) -> Iterator[Edge]:
        """What Go to Implementation leads to or through. It is shown even if it leads no further."""
        graph, node = self._graph, edge.node
        if isinstance(node, NativeFunction) and edge.hands_on:
            yield from (each._replace(is_listed=True) for each in self._implementations.handed_to(node, edge.backends))
        elif isinstance(node, NativeFunction):
            yield from (each._replace(is_listed=True) for each in graph.native.handed_to(node))
        elif isinstance(node, Definition) and (links := wrappers.ends(graph, [node])[0]):
            for step in wrappers.inner_calls(graph, node):
                inner = wrappers.ends(graph, [step])[0] if isinstance(step, Definition) else _links_of(step)
                if not set(links).isdisjoint(inner):
                    yield Edge(step, is_listed=True)

    @query
    def _search(self, start: Node) -> Node | None:
        gap = None
        for edge in self._breadth_first(start, _EFFORT):
            if edge.reach == "mention" and not isinstance(edge.node, Bound):
                if end := self.end_of(edge):
                    return end
            elif self._is_end(edge):
                return edge.node
            else:
                gap = gap or next(iter(self._gaps.of(edge.node)), None)
        return next(iter(self._gaps.of(start)), gap)

    @query
    def _launched_by(self, start: Node) -> Node | None:
        """What is only mentioned must lead to a kernel or a library, since too much leads to some op.

        A Python method that fills in its base is as good as called.
        """
        is_method = isinstance(start, Definition) and scopes_of(self._graph.resolver, start)[-1].kind == "function"
        effort = _EFFORT if is_method else _EFFORT_BELOW_MENTION
        ends = (edge.node for edge in self._breadth_first(start, effort, through_mentions=True) if self._is_end(edge))
        return next((end for end in ends if is_method or not _is_op(end)), None)

    def _breadth_first(self, start: Node, effort: int, through_mentions: bool = False) -> Iterator[Edge]:
        """The edges below the nearest nodes, each once. It goes through no end."""
        reached, seen = [start], {start}
        for node in reached:
            effort -= _PYTHON_EFFORT if isinstance(node, Definition) else 1
            for edge in self._onward(node) if effort >= 0 else ():
                if edge.node not in seen:
                    seen.add(edge.node)
                    yield edge
                    if (through_mentions or edge.reach != "mention") and not self._is_end(edge):
                        reached.append(edge.node)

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
            return _is_op(node)
        is_pointed_to = edge.is_listed and bool(edge.backends)
        return isinstance(node, Outside) or is_pointed_to or self._graph.is_kernel(node)


def _stays_with_work(utility: NativeFunction, edge: Edge) -> bool:
    node = edge.node
    if isinstance(node, NativeFunction):
        return node.path == utility.path or bool(backend_of(node.path)) or node.function.is_kernel
    return isinstance(node, Outside) and not _is_op(node)


def _is_op(node: Node) -> bool:
    if isinstance(node, Outside):
        return node.kind == "op"
    return any(link.binding.kind == "op" for link in _links_of(node))


def _links_of(node: Node) -> tuple[Link, ...]:
    return node.links if isinstance(node, Bound) else ()
