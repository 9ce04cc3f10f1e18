"""What does the work of a Python function: the calls that make its result, or that fill what it returns."""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope, Suite
from ..bindings.links import Link
from ..python.resolver import decorators
from . import ops
from .definitions import scopes_of
from .graph import Graph
from .nodes import Bound, Definition, Edge, Node

_DEEPEST = 3  # Python functions inside one another, as a layer's `forward`, `relu6` and `relu` are
_THIN = 12  # bound names; what returns the results of more is an algorithm, and no wrapper


class _Likeness(NamedTuple):
    """Of a binding's name to a wrapper's."""

    is_same: bool
    holds_it: bool  # as `fire_out` holds `fire`


def inner_calls(graph: Graph, wrapper: Definition) -> list[Node]:
    """One level down."""
    scope = scopes_of(graph.resolver, wrapper)[-1]
    if scope.kind != "function":
        return [edge.node for edge in graph.callees(wrapper)]
    if backing := decorators.natives_behind(graph.resolver, wrapper.path, scope):
        return graph.python.nodes_of(backing, is_called=False)
    kernels = (edge.node for edge in graph.callees(wrapper) if _runs_kernel(graph, edge))
    found = (*_namesakes(graph, wrapper.path, scope), *_making_result(graph, wrapper.path, scope.body), *kernels)
    return [node for node in dict.fromkeys(found) if node != wrapper]


def _runs_kernel(graph: Graph, edge: Edge) -> bool:
    """A kernel in Python, or a class whose instances launch one."""
    if edge.reach != "mention":
        return graph.is_kernel(edge.node)
    return any(graph.is_kernel(inner.node) for work in graph.callees(edge.node) for inner in graph.callees(work.node))


def _namesakes(graph: Graph, path: str, wrapper: Scope) -> Iterator[Bound]:
    """The bindings that it is named after do its work, even if it goes on to convert what they give."""
    called = (node for call in _calls(wrapper.body) for node in graph.python.called_by(path, call.function))
    bound = (node for node in called if isinstance(node, Bound))
    return (node for node in bound if f"{node.links[0].name}_".startswith(f"{wrapper.name}_"))


def ends(graph: Graph, wrappers: list[Definition]) -> tuple[list[Link], list[Definition]]:
    """The bindings and the kernels that do the work, if they are few. Those that are named like it come first."""
    found = list(dict.fromkeys(node for wrapper in wrappers for node in _ends(graph, wrapper, 1)))
    links = list({link.place: link for node in found if isinstance(node, Bound) for link in node.links}.values())
    kernels = [node for node in found if isinstance(node, Definition)]
    scopes = [scopes_of(graph.resolver, wrapper)[-1] for wrapper in wrappers]

    def likeness(link: Link) -> _Likeness:
        return _Likeness(
            is_same=any(scope.name == link.name for scope in scopes),
            holds_it=any(scope.name in link.name for scope in scopes),
        )

    major = [link for link in links if not ops.is_minor(link) or any(likeness(link))]
    links = major if major or kernels else links
    is_work_elsewhere = any(map(_calls_namesake, scopes)) and not any(any(likeness(link)) for link in links)
    if len({link.name for link in links}) > _THIN or (
        is_work_elsewhere and not kernels and not _is_passed_on(graph, wrappers)
    ):
        return [], kernels
    return sorted(links, key=likeness, reverse=True), kernels


def _ends(graph: Graph, wrapper: Definition, depth: int) -> Iterator[Node]:
    for node in inner_calls(graph, wrapper):
        if not isinstance(node, Definition) or graph.is_kernel(node):
            yield node
        elif depth < _DEEPEST:
            yield from _ends(graph, node, depth + 1)


def _making_result(graph: Graph, path: str, body: Suite) -> Iterator[Node]:
    pending = list(reversed(body.returns or body.expressions))
    followed: set[str] = set()
    while pending:
        match pending.pop():
            case nodes.Name(name) if name not in followed:
                followed.add(name)
                pending += (definition.value for definition in reversed(body.definitions.get(name, [])))
                pending += reversed([call for call in body.expressions if _is_given(call, name)])
            case nodes.Either(options) | nodes.Collection("tuple", options):
                pending += reversed(options)
            case nodes.Element(value) | nodes.Subscript(value) | nodes.Typed(_, value) if value:
                pending.append(value)
            case nodes.Call(function, arguments) as call:
                called = graph.python.named_in(path, call) or graph.python.called_by(path, function)
                yield from called
                bound = [node for node in called if isinstance(node, Bound)]
                if not bound:
                    pending += (argument for argument in arguments if isinstance(argument, nodes.Call))
                if (
                    isinstance(function, nodes.Attribute)
                    and bound
                    and all(ops.is_minor(node.links[0]) for node in bound)
                ):
                    pending.append(function.value)  # `fire(x).view(shape)`
            case _:
                pass


def _is_given(statement: nodes.Expression, name: str) -> bool:
    """`fire(out, clay)`, as a statement, may fill `out`."""
    if not isinstance(statement, nodes.Call) or name == "self":
        return False
    arguments = (*statement.arguments, *(value for _, value in statement.keywords))
    return any(isinstance(argument, nodes.Name) and argument.name == name for argument in arguments)


def _calls(body: Suite) -> Iterator[nodes.Call]:
    return (node for node in body.nodes if isinstance(node, nodes.Call))


def _calls_namesake(function: Scope) -> bool:
    """`def fire(self, kiln): return stack(kiln.fire(self))` has the other `fire` do its work, and not `stack`."""
    called = (call.function for call in function.body.calls.values())
    return any(isinstance(each, nodes.Attribute) and each.name == function.name for each in called)


def _is_passed_on(graph: Graph, wrappers: list[Definition]) -> bool:
    """Whether the namesake is seen to be a wrapper itself."""
    for wrapper in wrappers:
        name = scopes_of(graph.resolver, wrapper)[-1].name
        inner = (node for node in inner_calls(graph, wrapper) if isinstance(node, Definition))
        if any(scopes_of(graph.resolver, node)[-1].name == name and any(_ends(graph, node, 2)) for node in inner):
            return True
    return False
