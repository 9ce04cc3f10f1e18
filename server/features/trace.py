"""The whole way down from a Python name or a native function to the code that runs, as a tree."""

from collections.abc import Hashable, Iterator

from ..bindings.backends import Backends, backends_at
from ..bindings.bodies import Found
from ..bindings.symbols import NativeFunction
from ..calls import ops
from ..calls.nodes import Bound, Definition, Edge, Node, Outside
from ..project import Place, Project
from .cursor import Subject
from .steps import ROLES, Step, place_of, starts
from .trees import Branch, Children, Growth, grow

_ROOM = 78  # lines, so that a trace with its heading fits in 80
# What a branch costs, as a number of halvings of its share of the room.
_OTHER_BACKEND = 6.0
_UTILITY = 3.0
_LATER_OVERLOAD = 3.0
_ANOTHER_OP = 1.5
_GUESS = 0.5


def trace(project: Project, subject: Subject, depth: int | None = None, backend: str = "") -> list[Step]:
    """Empty for plain Python. With a `backend`, the others' code is left out."""
    tracer = _Tracer(project, backend, is_whole=depth is not None)
    edges = [edge for node in starts(project, subject) for edge in _by_overload(Edge(node, is_listed=True))]
    roots = grow(edges, Growth(tracer.children, tracer.cost, tracer.identity, depth, _ROOM))
    shown = (root for root in roots if root.children or root.cut or not isinstance(root.edge.node, Definition))
    return list(map(tracer.step, shown))


def _by_overload(edge: Edge) -> list[Edge]:
    if not isinstance(edge.node, Bound):
        return [edge]
    links = sorted(edge.node.links, key=lambda link: link.binding.overload != "default")
    return [edge._replace(node=Bound((link,))) for link in links]


class _Tracer:
    """A binding is *direct* if the subject is that binding or its wrapper. It shows all that is registered for it."""

    def __init__(self, project: Project, backend: str, is_whole: bool) -> None:
        self._project, self._backend, self._is_whole = project, backend, is_whole
        self._graph, self._descent = project.graph, project.descent
        self._first_showing: dict[tuple[Branch | None, Hashable], Branch] = {}

    def children(self, branch: Branch) -> Children:
        edges = (edge for edge in self._descent.below(branch.edge, self._is_whole) if self._is_of_backend(edge))
        if branch.parent is None and isinstance(branch.edge.node, Definition):
            # The function that was asked about shows the bindings that it calls, if it has nothing better.
            called = self._graph.callees(branch.edge.node)
            bound = (edge._replace(is_listed=True) for edge in called if isinstance(edge.node, Bound))
            edges = iter(list(edges) or ([] if self._backend else bound))
        if self._is_whole and self._is_plain_native(branch):
            called = self._graph.callees(branch.edge.node)
            return Children(
                edge for edge in called if isinstance(edge.node, NativeFunction) and self._is_of_backend(edge)
            )
        if not isinstance(branch.edge.node, Bound):
            is_wrapper = isinstance(branch.edge.node, Definition) and _is_direct(branch)
            return Children(
                each for edge in edges for each in (_by_overload(edge) if is_wrapper and edge.is_listed else [edge])
            )
        replaced = self._replaced(branch.edge.node)
        edges = (edge for edge in edges if edge.node not in replaced)
        if _is_direct(branch):
            return Children(edge for edge in edges if self._is_first_to_show(branch, edge.node))
        bodies = [edge for edge in edges if edge.role == "body" and not edge.backends.only_wrap]
        main = [edge for edge in bodies if edge.backends.are_main or self._is_whole or self._backend] or bodies
        return Children(main)

    def cost(self, branch: Branch) -> float | None:
        edge = branch.edge
        if _is_direct(branch) and edge.is_listed and not isinstance(edge.node, NativeFunction):
            return None
        is_utility = isinstance(edge.node, NativeFunction) and self._graph.native.is_widespread(edge.node)
        return (
            (0 if self._backends_of(edge).are_main or self._backend else _OTHER_BACKEND)
            + (_ANOTHER_OP if isinstance(edge.node, Bound) else 0)
            + (_LATER_OVERLOAD if branch.parent and branch.parent.is_later_overload else 0)
            + (_GUESS if edge.is_guess else 0)
            + (_UTILITY if is_utility else 0)
        )

    def identity(self, branch: Branch) -> Hashable:
        node = branch.edge.node
        if isinstance(node, Bound) and not _is_direct(branch):
            return node.links[0].owner, node.links[0].name
        return node, branch.edge.role

    def step(self, branch: Branch) -> Step:
        edge, project = branch.edge, self._project
        children = tuple(map(self.step, branch.children))
        if isinstance(edge.node, Bound) and branch.cut != "repeated" and (branch.children or not branch.cut):
            children = (*self._absent(branch, edge.node), *children, *self._formulas(branch, edge.node))
        end = (
            self._descent.end_of(Edge(edge.node)) if branch.cut == "more" and not isinstance(edge.node, Bound) else None
        )
        leads_to = place_of(project, end).label if end else ""
        place = place_of(project, edge.node)
        kind, backend = self._kind(branch), str(self._backends_of(edge))
        return Step(kind, place, backend, children, is_guess=edge.is_guess, cut=branch.cut, leads_to=leads_to)

    def _kind(self, branch: Branch) -> str:
        edge = branch.edge
        if self._graph.is_kernel(edge.node):
            return "kernel"
        if isinstance(edge.node, Outside):
            return "op" if edge.node.is_op else "library"
        if isinstance(edge.node, Bound):
            return "binding" if _is_direct(branch) or not ops.is_general(edge.node.links[0]) else "op"
        is_of_binding = branch.parent is not None and isinstance(branch.parent.edge.node, Bound)
        if isinstance(edge.node, Definition) and not is_of_binding:
            return "wrapper"
        return ROLES[edge.role] if edge.is_listed and branch.parent else "function"

    def _absent(self, branch: Branch, bound: Bound) -> Iterator[Step]:
        """The kernels of a package whose source is not here."""
        for found in self._project.bodies.not_shipped(list(bound.links)):
            if found.backends.may_run_for(self._backend) and self._is_first_to_show(
                branch, (found.symbol, found.backends)
            ):
                yield _as_step(found)

    def _formulas(self, branch: Branch, bound: Bound) -> Iterator[Step]:
        """What is registered and is no function, as a derivative's formula is."""
        for found in self._project.bodies.of(list(bound.links)) if _is_direct(branch) else ():
            if not self._graph.nodes_at(found) and self._is_first_to_show(branch, found):
                yield _as_step(found)

    def _is_first_to_show(self, branch: Branch, child: Hashable) -> bool:
        """Overloads often share their implementations, which are then shown under the first of the siblings only."""
        return self._first_showing.setdefault((branch.parent, child), branch) is branch

    def _is_plain_native(self, branch: Branch) -> bool:
        """A native function with no op, kernel or library above or below it. Its calls are all that there is to see."""
        top = branch
        while top.parent and isinstance(top.parent.edge.node, NativeFunction):
            top = top.parent
        if not isinstance(top.edge.node, NativeFunction) or self._descent.end_of(top.edge):
            return False
        return top.parent is None or (_is_direct(top.parent) and not self._descent.end_of(top.parent.edge))

    def _replaced(self, bound: Bound) -> set[Node]:
        """What is registered for all backends, in the overloads that have something of the chosen one's own."""
        replaced: set[Node] = set()
        for link in bound.links if self._backend else ():
            bodies = [edge for edge in self._graph.callees(Bound((link,))) if edge.role == "body"]
            if any(edge.backends.include(self._backend) for edge in bodies):
                replaced.update(
                    edge.node
                    for edge in bodies
                    if not edge.backends.include(self._backend) and edge.backends.are_for_all
                )
        return replaced

    def _backends_of(self, edge: Edge) -> Backends:
        if isinstance(edge.node, NativeFunction) and not edge.is_listed:
            return backends_at(edge.node.path)
        return edge.backends

    def _is_of_backend(self, edge: Edge) -> bool:
        is_on_device = isinstance(edge.node, Definition) and self._graph.is_kernel(edge.node)
        return self._backends_of(edge).may_run_for(self._backend) and not (
            is_on_device and Backends([self._backend.upper()]).are_of_host
        )


def _is_direct(branch: Branch) -> bool:
    """Whether only wrappers are above it."""
    above = branch.parent
    while above and isinstance(above.edge.node, Definition) and above.edge.is_listed:
        above = above.parent
    return above is None and branch.edge.is_listed


def _as_step(found: Found) -> Step:
    return Step(ROLES[found.role], Place(found.path, found.span, found.symbol), str(found.backends), url=found.url)
