"""The short list for a binding: its bodies, the functions that those hand their work to, and the kernels launched."""

from collections.abc import Iterator

from ...patterns.expression import pattern
from ...patterns.languages import HEADERS
from ...providers import TRAITS
from ..bindings.backends import NO_BACKENDS, Backends, backend_of, backends_at
from ..bindings.bodies import Found, in_order, shown
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..db.queries import query
from ..db.stored import StoredQueries, stored
from . import ops, wrappers
from .definitions import name_of
from .graph import Graph
from .nodes import Bound, Definition, Edge, Node, decided

_CHECK = pattern(r"(?i) (?<! [a-z] ) (?: check | assert | validate ) s? (?! [a-z] )")  # `check_heat`, `fire_checks`
_MOST_SEARCHED = 400  # functions below one binding; only a compiler or an interpreter has more of its own


class Implementations(StoredQueries):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph.linker.store.storage)
        self._graph, self._native, self._store = graph, graph.native, graph.linker.store

    def of(self, links: list[Link], is_for_all: bool = False) -> list[Found]:
        """With the meta functions, decompositions and derivatives, which come last.

        If this is asked for all bindings, it first goes up from every kernel, which spares going down from each.
        """
        return self._of(links, set(links), is_for_all)

    def of_wrappers(self, functions: list[Definition]) -> list[Found]:
        links, kernels = wrappers.ends(self._graph, functions)
        return [*self.of_each_name(links), *map(self._as_found, kernels)]

    def of_each_name(self, links: list[Link]) -> list[Found]:
        """The bodies alone, with those of one name together."""
        groups: dict[str, list[Link]] = {}
        for link in links:
            groups.setdefault(link.name, []).append(link)
        return [found for group in groups.values() for found in self.of(group) if found.role == "body"]

    def listing(self, node: NativeFunction | Definition) -> list[Link]:
        """The bindings whose list holds this function."""
        place = self._as_found(node)
        pending: list[Node] = [node]
        links: list[Link] = []
        for current in pending:
            if isinstance(current, Bound):
                links += current.links
            if len(pending) < _MOST_SEARCHED:
                pending += [caller for caller in self._on_way_up(current, node) if caller not in pending]
        return [
            link
            for link in links
            if any((each.path, each.span) == (place.path, place.span) for each in self.of([link]))
        ]

    def handed_to(self, body: NativeFunction, backends: Backends) -> Iterator[Edge]:
        """What its pointers lead to, and its helpers in its backend's sources. Of undecided overloads, the first."""
        guessed: set[str] = set()
        for edge in self._native.callees(body):
            if edge.is_listed:
                yield edge
            elif isinstance(helper := edge.node, NativeFunction) and not helper.path.endswith(HEADERS):
                own = backend_of(helper.path)
                does_work = any(result.search(helper.function.returns) for result in TRAITS.kernel_results)
                is_work = does_work and not _CHECK.search(helper.function.name) and helper.function.name not in guessed
                if own and backends.are_on(own) and is_work and not self._native.is_utility(helper):
                    guessed.update([helper.function.name] if edge.is_guess else [])
                    yield edge._replace(backends=Backends([own]))

    def _of(self, links: list[Link], seen: set[Link], is_for_all: bool) -> list[Found]:
        registered = self._graph.bodies.of(links)
        starts = [(found, node) for found in registered if found.role == "body" for node in self._graph.nodes_at(found)]
        behind: list[Found] = []
        for found, node in starts:
            if isinstance(node, NativeFunction) and found.hands_on:
                behind += (self._as_found(edge.node, edge.backends) for edge in self.handed_to(node, found.backends))
            elif isinstance(node, NativeFunction):
                behind += (self._as_found(edge.node, found.backends) for edge in self._native.handed_to(node))
        launching = [
            node for found, node in starts if isinstance(node, NativeFunction) and not found.backends.are_of_host
        ]
        listed = in_order((*registered, *behind))
        bodies = [found for found in listed if found.role == "body"]
        for _, node in starts:
            if isinstance(node, Definition) and links[0].binding.kind == "op":
                bodies += self._below_python(node, seen, is_for_all)
        bodies += map(self._as_found, self._kernels(launching, is_for_all))
        return _unique((*bodies, *listed))

    def _below_python(self, body: Definition, seen: set[Link], is_for_all: bool) -> list[Found]:
        """An op that is written in Python over other ops has none of their implementations."""
        links, kernels = wrappers.ends(self._graph, [body])
        own = [link for link in links if link not in seen and not ops.is_general(link)]
        below = self._of(own, seen | set(own), is_for_all) if own else []
        return [*(found for found in below if found.role == "body"), *map(self._as_found, kernels)]

    def _kernels(self, bodies: list[NativeFunction], is_for_all: bool) -> list[NativeFunction]:
        """However deep, but not through another op or a utility."""
        if not (bodies and self._has_kernels()):
            return []

        def may_launch(function: NativeFunction) -> bool:
            return not is_for_all or _signature(function) in self._launchers_in(function.path)

        reached = list(filter(may_launch, bodies))
        seen = set(reached)
        for function in reached:
            if function.function.is_kernel or len(reached) > _MOST_SEARCHED:
                continue
            for edge in decided(self._native.callees(function), seen):
                if isinstance(callee := edge.node, NativeFunction) and callee not in seen and may_launch(callee):
                    seen.add(callee)
                    if callee.function.is_kernel or not self._native.is_utility(callee):
                        reached.append(callee)
        return [function for function in reached if function.function.is_kernel]

    def _on_way_up(self, current: Node, start: Node) -> list[Node]:
        """Only a kernel is listed from further down than one call."""
        graph = self._graph
        if isinstance(current, NativeFunction):
            bindings, callers = graph.callers(current)
            may_be_listed = current == start or graph.is_kernel(start)
            is_way = may_be_listed and (graph.is_kernel(current) or not self._native.is_utility(current))
            return [edge.node for edge in (*bindings, *(callers if is_way else ()))]
        if isinstance(current, Definition) and graph.is_kernel(start):
            bindings, callers, _ = graph.callers(current)
            return [edge.node for edge in (*bindings, *callers)]
        return []

    def _as_found(self, node: Node, backends: Backends = NO_BACKENDS) -> Found:
        if isinstance(node, NativeFunction):
            return Found(shown(node), node.path, node.function.span, backends or backends_at(node.path), is_behind=True)
        assert isinstance(node, Definition)
        name = name_of(self._graph.resolver, node).rpartition(".")[2]
        return Found(name, node.path, (node.at, node.at + len(name)), is_behind=True)

    @query
    def _has_kernels(self) -> bool:
        return self._store.outlines.has_kernels()

    @stored(list[str])
    def _launchers_in(self, path: str) -> list[str]:
        return self._launchers().get(self._store.files.packed(path), [])

    @stored(dict[str, list[str]])
    def _launchers(self) -> dict[str, list[str]]:
        """The kernels, and all that reach one other than through a utility, by their files."""
        outlines = self._store.outlines
        functions = (
            NativeFunction(path, each) for path in outlines.with_kernels() for each in outlines.of(path).functions
        )
        pending = [each for each in functions if each.function.is_kernel]
        found: set[Node] = set(pending)
        for function in pending:
            if function.function.is_kernel or not self._native.is_utility(function):
                new = {edge.node for edge in self._native.callers(function)} - found
                found |= new
                pending += (node for node in new if isinstance(node, NativeFunction))
        by_file: dict[str, list[str]] = {}
        for path, signature in sorted({(each.path, _signature(each)) for each in pending}):
            by_file.setdefault(self._store.files.packed(path), []).append(signature)
        return by_file


def _signature(found: NativeFunction) -> str:
    return f"{found.function.name}({found.function.parameters})"


def _unique(found: tuple[Found, ...]) -> list[Found]:
    first: dict[object, Found] = {}
    for each in found:
        first.setdefault((each.path, each.span), each)
    return list(first.values())
