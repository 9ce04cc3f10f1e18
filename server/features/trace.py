"""The whole way down from a Python name or a native function to the code that runs, as a tree."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ..bindings.backends import Backends, backend_named, backends_at
from ..bindings.bodies import Found
from ..bindings.symbols import NativeFunction
from ..calls import ops, roles
from ..calls.nodes import Bound, Definition, Edge, Gap, Node, Outside, decided
from ..project import Place, Project
from .cursor import Subject
from .relevance import Ranking
from .steps import ROLES, Step, place_of, starts
from .trees import Branch, Children, Growth, grow

_ROOM = 78  # lines, so that a trace with its heading fits in 80
# What a branch costs, as a number of halvings of its share of the room.
_OTHER_BACKEND = 6.0
_UTILITY = 3.0
_LATER_OVERLOAD = 3.0
_ANOTHER_OP = 1.5
_GUESS = 0.5


class Way(NamedTuple):
    """How to trace. With a `backend`, the others' code is left out."""

    depth: int | None = None
    backend: str = ""
    is_backward: bool = False


def trace(project: Project, subject: Subject, way: Way) -> list[Step]:
    """Empty for plain Python."""
    tracer = _Tracer(project, way)
    nodes = starts(project, subject)
    edges = [edge for node in nodes for edge in _by_overload(Edge(node, is_listed=True)) if tracer.is_of_backend(edge)]
    roots = grow(edges, Growth(tracer.children, tracer.cost, tracer.identity, way.depth, _ROOM))
    may_be_bare = not way.is_backward
    shown = (
        root
        for root in roots
        if root.children or root.cut or (may_be_bare and not isinstance(root.edge.node, Definition))
    )
    return list(map(tracer.step, shown))


def _by_overload(edge: Edge) -> list[Edge]:
    if not isinstance(edge.node, Bound):
        return [edge]
    links = sorted(edge.node.links, key=lambda link: link.binding.overload != "default")
    return [edge._replace(node=Bound((link,))) for link in links]


class _Tracer:
    """A binding is *direct* if the subject is that binding or its wrapper. It shows all that is registered for it."""

    def __init__(self, project: Project, way: Way) -> None:
        self._project, self._backend, self._is_whole = project, backend_named(way.backend), way.depth is not None
        self._graph, self._descent, self._is_backward = project.graph, project.descent, way.is_backward
        self._first_showing: dict[tuple[Branch | None, Hashable], Branch] = {}
        self._ranking = Ranking(project, self._end_of)

    def children(self, branch: Branch) -> Children:
        if self._seeks_derivative(branch):
            return Children(filter(self.is_of_backend, self._project.backward.below(branch.edge.node)))
        followed = branch.edge._replace(role="body") if self._is_backward else branch.edge
        edges = filter(self.is_of_backend, self._descent.below(followed, self._is_whole))
        if isinstance(branch.edge.node, NativeFunction) and self._has_overrides(branch.edge.node):
            edges = iter(decided(list(edges), _made_above(branch)))
        edges = (edge for edge in edges if edge.reach != "mention" or self._is_of_pass(edge, branch))
        if branch.parent is None and isinstance(branch.edge.node, Definition):
            # The function that was asked about shows the bindings that it calls, if it has nothing better.
            called = self._graph.callees(branch.edge.node)
            bound = (edge._replace(is_listed=True) for edge in called if isinstance(edge.node, Bound))
            edges = iter(list(edges) or ([] if self._backend else bound))
        if self._is_whole and self._is_plain_native(branch):
            called = self._graph.callees(branch.edge.node)
            return Children(
                edge for edge in called if isinstance(edge.node, NativeFunction) and self.is_of_backend(edge)
            )
        if not isinstance(branch.edge.node, Bound):
            is_wrapper = isinstance(branch.edge.node, Definition) and _is_direct(branch)
            split = (
                each for edge in edges for each in (_by_overload(edge) if is_wrapper and edge.is_listed else [edge])
            )
            return Children(filter(self.is_of_backend, split))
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
            + self._ranking.cost(branch)
        )

    def identity(self, branch: Branch) -> Hashable:
        node = branch.edge.node
        if isinstance(node, Bound) and not _is_direct(branch):
            return node.links[0].owner, node.links[0].name, self._seeks_derivative(branch)
        return node, branch.edge.role, self._seeks_derivative(branch)

    def step(self, branch: Branch) -> Step:
        edge, project = branch.edge, self._project
        children = tuple(map(self.step, self._ranking.in_order(branch)))
        is_open = branch.cut != "repeated" and (branch.children or not branch.cut)
        if isinstance(edge.node, Bound) and is_open and not self._seeks_derivative(branch):
            children = (*self._absent(branch, edge.node), *children, *self._formulas(branch, edge.node))
        end = self._end_of(branch) if branch.cut == "more" and not isinstance(edge.node, Bound) else None
        return Step(
            self._kind(branch),
            place_of(project, edge.node),
            str(self._backends_of(edge)),
            children,
            is_guess=edge.is_guess,
            cut=branch.cut,
            leads_to=place_of(project, end).label if end and end != edge.node else "",
            alike=edge.alike,
            cause=edge.node.cause if isinstance(edge.node, Gap) else "",
        )

    def _seeks_derivative(self, branch: Branch) -> bool:
        """Whether it is in the forward part of a backward trace."""
        return self._is_backward and all(each.edge.role != "derivative" for each in branch.upwards())

    def _end_of(self, branch: Branch) -> Node | None:
        if self._seeks_derivative(branch):
            derivative = self._project.backward.derivative_below(branch.edge.node)
            return derivative and derivative.node
        return self._descent.end_of(Edge(branch.edge.node, reach=branch.edge.reach))

    def _is_of_pass(self, edge: Edge, caller: Branch) -> bool:
        """One table may have the kernels of both passes. What is named for the backward one serves only that."""

        def is_derivative(each: Edge) -> bool:
            return each.role == "derivative" or roles.is_derivative(place_of(self._project, each.node).label)

        return not is_derivative(edge) or any(is_derivative(above.edge) for above in caller.upwards())

    def _has_overrides(self, function: NativeFunction) -> bool:
        return any(edge.reach == "override" for edge in self._graph.callees(function))

    def _kind(self, branch: Branch) -> str:
        edge = branch.edge
        if self._graph.is_kernel(edge.node):
            return "kernel"
        if isinstance(edge.node, Outside):
            return edge.node.kind
        if isinstance(edge.node, Gap):
            return "gap"
        if edge.role == "derivative":
            return ROLES[edge.role]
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
                library = self._project.store.listing.library_at(found.path)
                yield _as_step(found)._replace(lacks_source=library.name if library else "")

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

    def is_of_backend(self, edge: Edge) -> bool:
        is_on_device = isinstance(edge.node, Definition) and self._graph.is_kernel(edge.node)
        if not self._backend or (is_on_device and Backends([self._backend.upper()]).are_of_host):
            return not self._backend
        own, node = self._backends_of(edge), edge.node
        places = map(backends_at, [link.path for link in node.links] if isinstance(node, Bound) else [node.path])
        # What is registered for no backend may still stand among one's sources, as a port to another vendor does.
        return own.may_run_for(self._backend) and (
            bool(own) or any(each.are_main or each.include(self._backend) for each in places)
        )


def _is_direct(branch: Branch) -> bool:
    """Whether only wrappers are above it."""
    above = branch.parent
    while above and isinstance(above.edge.node, Definition) and above.edge.is_listed:
        above = above.parent
    return above is None and branch.edge.is_listed


def _made_above(branch: Branch) -> set[Node]:
    return {child.edge.node for above in branch.upwards() for child in above.children if child.edge.reach == "mention"}


def _as_step(found: Found) -> Step:
    return Step(ROLES[found.role], Place(found.path, found.span, found.symbol), str(found.backends), url=found.url)
