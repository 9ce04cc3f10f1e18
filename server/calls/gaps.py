"""The calls that may lead to a kernel and cannot be followed. A trace shows them, lest it pass for whole."""

from collections.abc import Iterator

from ...patterns.names import ends_with, last_part
from ...patterns.outline import CallSite
from ...patterns.python import nodes
from ...providers import TRAITS
from ..bindings.symbols import NativeFunction
from ..db.queries import Queries, query
from ..python.resolver import by_string
from .definitions import scopes_of
from .graph import Graph
from .nodes import Definition, Gap, Node
from .tables import MOST_REGISTRARS

UNKNOWN_KERNEL = "the kernel that is launched here is not known"
_NOT_HERE = "its definition is not in the workspace"
_UNDECIDED = "it is not known which function of this name is meant"
_UNKNOWN_RECEIVER = "it is a method of something whose class is not known, or is not in the workspace"
_COMPUTED_NAME = "the name of the binding is computed at run time"
_LARGE_TABLE = f"more than {MOST_REGISTRARS} places fill this table"


class Gaps(Queries):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph.linker.db)
        self._graph, self._resolver, self._outlines = graph, graph.resolver, graph.linker.store.outlines

    @query
    def of(self, node: Node) -> list[Gap]:
        """One for each name."""
        if isinstance(node, NativeFunction):
            sites = self._outlines.calls(node.path, node.function)
            gaps = [Gap(site.name, node.path, site.at, cause) for site in sites if (cause := self._cause(node, site))]
        else:
            gaps = list(self._in_python(node)) if isinstance(node, Definition) else []
        return list({gap.name: gap for gap in reversed(gaps)}.values())[::-1]

    def _cause(self, caller: NativeFunction, site: CallSite) -> str:
        """Empty if the site is followed, or is unlikely to launch anything."""
        native, name = self._graph.native, last_part(site.name)
        if site.form == "launch":
            return "" if any(self._graph.is_kernel(edge.node) for edge in native.callees(caller)) else UNKNOWN_KERNEL
        if site.is_on_stream and any(launcher.match(name) for launcher in TRAITS.launcher_names):
            return "" if native.targets_of(caller, site) else self._why_unfollowed(caller, site)
        table = native.tables.looked_up_at(caller, site)
        return _LARGE_TABLE if table and len(native.tables.registrars(table)) > MOST_REGISTRARS else ""

    def _why_unfollowed(self, caller: NativeFunction, site: CallSite) -> str:
        """Empty where the function names a kernel, which that call is then likely to launch, or calls itself."""
        callees = self._graph.native.callees(caller)
        if any(self._graph.is_kernel(edge.node) for edge in callees):
            return ""
        if site.form == "method":
            return _UNKNOWN_RECEIVER
        if ends_with(caller.function.name, site.name):
            return ""
        return _UNDECIDED if self._outlines.definers(last_part(site.name)) else _NOT_HERE

    def _in_python(self, caller: Definition) -> Iterator[Gap]:
        scope, path = scopes_of(self._resolver, caller)[-1], caller.path
        inside = (
            (node for inner in scope.descendants() for node in inner.body.nodes) if scope.kind == "function" else ()
        )
        for call in (node for node in inside if isinstance(node, nodes.Call)):
            match call.function:
                case nodes.Subscript(nodes.Name(name, at) | nodes.Attribute(_, name, at), index) if _is_grid(index):
                    if not self._graph.python.called_by(path, call.function):
                        yield Gap(name, path, at, UNKNOWN_KERNEL)
                case nodes.Call(nodes.Name("getattr", at), (receiver, computed, *_)):
                    if self._is_computed(caller, computed) and self._is_native(path, receiver):
                        yield Gap("getattr", path, at, _COMPUTED_NAME)
                case nodes.Call(nodes.Name(name, at) | nodes.Attribute(_, name, at), (nodes.Formatted(), *_)) as inner:
                    if by_string.asks_for_binding(self._resolver, path, inner):
                        yield Gap(name, path, at, _COMPUTED_NAME)
                case _:
                    pass

    def _is_computed(self, caller: Definition, name: nodes.Expression) -> bool:
        """A parameter is followed from the callers."""
        parameters = (each.name for each in scopes_of(self._resolver, caller)[-1].parameters)
        return not isinstance(name, nodes.String) and nodes.dotted(name) not in parameters

    def _is_native(self, path: str, receiver: nodes.Expression) -> bool:
        return any(map(by_string.holds_bindings, self._resolver.evaluate(path, receiver)))


def _is_grid(index: nodes.Expression) -> bool:
    """`kernel[grid]` or `kernel[(rows,)]`, and not `handlers[key]`."""
    is_tuple = isinstance(index, nodes.Collection) and len(index.items) == 1
    return is_tuple or "grid" in nodes.last_name(index.function if isinstance(index, nodes.Call) else index).lower()
