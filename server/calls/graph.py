"""The calls of all languages as one graph, in which a binding joins Python to what is registered for it."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ...patterns.languages import OUTLINED, uses_bindings
from ...patterns.names import last_part
from ...providers.facts import Registry
from ..bindings.bodies import Bodies, Found
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..python.resolver.resolver import Resolver
from ..python.uses.stored import StoredUses
from . import attached, definitions
from .derivatives import Derivatives
from .native import NativeCalls
from .nodes import WHOLE_FILE, Bound, Definition, Edge, Formula, Node, Outside, mention
from .python import PythonCalls, Site
from .registrations import Registrations

_OTHERS_THEN_TESTS = (False, True)  # as `in_tests`


class Graph:
    def __init__(self, resolver: Resolver, bodies: Bodies, uses: StoredUses) -> None:
        self.resolver, self.linker, self.bodies = resolver, resolver.linker, bodies
        self.native = NativeCalls(resolver.linker, resolver.symbols, bodies)
        self._registrations = Registrations(resolver.store, bodies)
        self._derivatives = Derivatives(resolver.linker, resolver.symbols, bodies)
        self.python = PythonCalls(resolver, uses)

    def callees(self, node: Node) -> list[Edge]:
        match node:
            case NativeFunction():
                return self.native.callees(node)
            case Definition():
                return self.python.callees(node)
            case Bound(links):
                return [
                    Edge(inner, is_listed=True, backends=found.backends, role=found.role, hands_on=found.hands_on)
                    for found in self.bodies.of(list(links))
                    for inner in self.nodes_at(found)[:1]
                ]
            case Formula():
                return list(self._derivatives.called_by(node))
            case _:
                return []

    def derivatives(self, node: Node) -> list[Edge]:
        """What runs in the backward pass because this has run."""
        match node:
            case NativeFunction():
                return self.native.derivatives(node)
            case Definition():
                return self.python.derivatives(node)
            case Bound(links):
                registered = (found for found in self.bodies.of(list(links)) if found.role == "derivative")
                own = (next(iter(self.nodes_at(found)), None) or _as_formula(found) for found in registered)
                namesakes = self.bindings(self._derivatives.backward_namesakes(links[0]))
                return [Edge(each, role="derivative") for each in own] or [
                    mention(each, "derivative") for each in namesakes
                ]
            case _:
                return []

    def callers(self, node: Node) -> list[Iterator[Edge]]:
        """In groups, each of which is searched only as far as it is read: bindings, other code, and tests."""
        match node:
            case NativeFunction(path, function):
                links = self._registrations.of(path, function.span, last_part(function.name))
                callers = chain(self.native.callers(node), self._forward_ops(node, last_part(function.name)))
                return [map(Edge, self.bindings(filter(self._is_used, links))), callers]
            case Definition():
                return self._callers_in_python(node)
            case Bound(links):
                in_python = (
                    self._callers_at(self.python.running_binding(links, in_tests), node)
                    for in_tests in _OTHERS_THEN_TESTS
                )
                return [self._forward_ops(node, links[0].name), *in_python, self.native.callers_of_op(links)]
            case _:
                return []

    def nodes_at(self, found: Found) -> list[Node]:
        """Empty for what is no function, such as a formula."""
        if found.written and found.written.is_kernel_in_string:
            return [Outside(found.symbol, found.path, found.span[0], "kernel")]
        if uses_bindings(found.path):
            return [definitions.enclosing(self.resolver, found.path, found.span[0])]
        return list(self.native.at(found.path, found.span, found.symbol)) if found.path.endswith(OUTLINED) else []

    def having(self, definition: Definition) -> list[Link]:
        """The bindings for which a function in Python or Cython is registered."""
        scope = definitions.scopes_of(self.resolver, definition)[-1]
        if definition.at == WHOLE_FILE or scope.kind != "function":
            return []
        links = self._registrations.of(definition.path, (scope.at, scope.at + len(scope.name)), scope.name)
        return [link for link in links if not link.is_symbol]

    def is_kernel(self, node: Node) -> bool:
        if isinstance(node, Definition):
            return definitions.is_kernel(self.resolver, node)
        if isinstance(node, Outside):
            return node.kind == "kernel"
        return isinstance(node, NativeFunction) and node.function.is_kernel

    def is_a_test(self, node: Node) -> bool:
        return isinstance(node, Definition) and definitions.is_a_test(self.resolver, node)

    def bindings(self, links: Iterable[Link]) -> list[Bound]:
        """One for each name in each file, with its overloads."""
        groups: dict[tuple[str, str, object], list[Link]] = {}
        for link in {link.place: link for link in reversed(list(links))}.values():
            home = "" if isinstance(link.owner, Registry) else link.path  # an op may be defined once for each build
            groups.setdefault((home, link.name, link.owner), []).append(link)
        return [Bound(tuple(self.linker.preferred(group))) for group in reversed(groups.values())]

    def _forward_ops(self, callee: NativeFunction | Bound, name: str) -> Iterator[Edge]:
        """Those whose backward pass runs it."""
        derived = self.bindings(self._derivatives.with_formula_of(callee, name))
        yield from (Edge(each, role="derivative") for each in derived)
        if isinstance(callee, Bound):
            namesakes = self.bindings(self._derivatives.forward_namesakes(callee.links[0]))
            yield from (mention(each, "derivative") for each in namesakes)

    def _callers_in_python(self, callee: Definition) -> list[Iterator[Edge]]:
        """A function in Cython is its own binding, and needs no second line."""
        links = self.having(callee)
        own = tuple(link for link in links if (link.path, self.linker.span(link)[0]) == (callee.path, callee.at))
        bound = map(Edge, self.bindings(link for link in links if link not in own))
        mentions = (
            self._callers_at(
                chain(self.python.running_binding(own, in_tests), self.python.mentions_of(callee, in_tests)), callee
            )
            for in_tests in _OTHERS_THEN_TESTS
        )
        return [chain(bound, self.python.implicit_callers(callee)), *mentions]

    def _is_used(self, link: Link) -> bool:
        """Every function of a shared library could be called. Only those that are count as bindings."""
        return not link.is_symbol or bool(self.python.callers_of_binding((link,)))

    def _callers_at(self, mentions: Iterable[Site], callee: Node) -> Iterator[Edge]:
        """A file's own code comes last, since it seldom does more than pass a name on."""
        seen: set[Node] = {callee}
        files: list[Edge] = []
        as_method: list[Site] = []
        for site in chain(mentions, as_method):
            caller = definitions.enclosing(self.resolver, site.path, site.at)
            if caller.at == WHOLE_FILE and not site.is_guess:
                as_method += (Site(*place, is_guess=True) for place in attached.uses(self.resolver, site.path, site.at))
            if caller not in seen and caller.at == WHOLE_FILE:
                files.append(Edge(caller, site.is_guess))
            elif caller not in seen:
                yield Edge(caller, site.is_guess)
            seen.add(caller)
        yield from files


def _as_formula(found: Found) -> Formula:
    return Formula(found.symbol, found.path, found.span, found.written.calls if found.written else ())
