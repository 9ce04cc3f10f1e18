"""The way up from a native function or a binding, through other code, bindings and wrappers, to the tests."""

from collections.abc import Iterator
from itertools import islice

from ..bindings.backends import backend_of
from ..bindings.symbols import NativeFunction
from ..calls.nodes import WHOLE_FILE, Bound, Definition, Edge, Node
from ..project import Project
from .cursor import Subject
from .own_code import OwnCode
from .steps import Step, place_of, starts
from .targets import functions_named
from .trees import Branch, Children, Growth, grow

_ROOM = 98  # lines
_MOST_OF_A_KIND = 8  # bindings, functions or files of tests below one line, unless a depth is asked for
# What a branch costs, as a number of halvings of its share of the room.
_GUESS = 1.0
_WHOLE_FILE = 4.0
_NATIVE_TEST = 4.0  # whose callers lead to no Python


def callers(project: Project, subject: Subject, typed: str, depth: int | None) -> list[Step]:
    """A name that was `typed` stands for a native function before it does for a binding."""
    own_code = OwnCode(project)

    def children(branch: Branch) -> Children:
        if subject.served and branch.parent is None:
            return Children(map(Edge, subject.served))
        groups = [] if project.graph.is_a_test(branch.edge.node) else project.graph.callers(branch.edge.node)
        groups = [own_code.first(group, branch.edge.node) for group in groups]
        if depth:
            return Children(own_code.first((edge for group in groups for edge in group), branch.edge.node))
        groups = [_one_specialisation(_one_test_of_each_file(project, group)) for group in groups]
        edges = (edge for group in groups for edge in islice(group, _MOST_OF_A_KIND))
        return Children(own_code.first(edges, branch.edge.node), lambda: any(next(group, None) for group in groups))

    def cost(branch: Branch) -> float | None:
        node = branch.edge.node
        if own_code.calls(node):
            return None
        is_file = isinstance(node, Definition) and node.at == WHOLE_FILE
        is_native_test = isinstance(node, NativeFunction) and project.store.listing.is_test(node.path)
        return _GUESS * branch.edge.is_guess + _WHOLE_FILE * is_file + _NATIVE_TEST * is_native_test

    def identity(branch: Branch) -> Node:
        return branch.edge.node

    growth = Growth(children, cost, identity, depth, _ROOM)
    functions = functions_named(project, typed) if typed and "." not in typed else ()
    return [_step(project, root) for root in grow(map(Edge, functions or starts(project, subject)), growth)]


def kind_of(project: Project, node: Node) -> str:
    if project.graph.is_kernel(node):
        return "kernel"
    if isinstance(node, Definition):
        return "test" if project.graph.is_a_test(node) else "python"
    return "binding" if isinstance(node, Bound) else "function"


def _one_test_of_each_file(project: Project, edges: Iterator[Edge]) -> Iterator[Edge]:
    files: set[str] = set()
    for edge in edges:
        if not (isinstance(edge.node, Definition) and project.graph.is_a_test(edge.node)):
            yield edge
        elif edge.node.path not in files:
            files.add(edge.node.path)
            yield edge


def _one_specialisation(edges: Iterator[Edge]) -> Iterator[Edge]:
    """Of each template. They come last, since all must be found to be counted."""
    templates: dict[str, list[Edge]] = {}
    for edge in edges:
        if isinstance(edge.node, NativeFunction) and edge.node.function.specialisation:
            templates.setdefault(edge.node.function.name, []).append(edge)
        else:
            yield edge
    yield from (first._replace(alike=len(others)) for first, *others in templates.values())


def _step(project: Project, branch: Branch) -> Step:
    edge, node = branch.edge, branch.edge.node
    children = tuple(_step(project, child) for child in branch.children)
    backend = backend_of(node.path) if isinstance(node, NativeFunction) else ""
    place = place_of(project, node)
    return Step(
        kind_of(project, node),
        place,
        backend,
        children,
        is_guess=edge.is_guess,
        cut=branch.cut,
        alike=edge.alike,
        is_backward=edge.role == "derivative",
    )
