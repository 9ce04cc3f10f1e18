"""The calls that Python and Cython functions make, and those that are made of them. A mention counts as a call."""

import os
from collections.abc import Iterator

from ...patterns.languages import STUBS
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...patterns.python.specials import is_special
from ...providers import TRAITS
from ...providers.facts import SYMBOLS
from ..linker.links import Link
from ..paths import is_test, is_within, nearness
from ..resolver import attributes, sites
from ..resolver.resolver import Resolver
from ..resolver.values import External, Instance, Native, PythonClass, PythonFunction, Unsure, Value, Values, union
from ..uses import python_calls
from ..uses.search import uses_of
from ..uses.stored import StoredUses
from . import computed
from .definitions import holder_of, scopes_of
from .nodes import WHOLE_FILE, Bound, Definition, Edge, Node

_CALLED_KINDS = ("function", "method", "op")
_NO_CALLS = ("import", "stub")  # as kinds of use


class PythonCalls:
    """Valid until the store changes."""

    def __init__(self, resolver: Resolver, uses: StoredUses) -> None:
        self._resolver, self._uses, self._store = resolver, uses, resolver.store
        self._callees: dict[Definition, list[Edge]] = {}

    def callees(self, caller: Definition) -> list[Edge]:
        """In the order of the code, and each once. Those of a class are the methods that do its instances' work."""
        if caller not in self._callees:
            edges: dict[Node, Edge] = {}
            for edge in self._all_callees(caller):
                edges.setdefault(edge.node, edge)
            self._callees[caller] = [edge for edge in edges.values() if edge.node != caller]
        return self._callees[caller]

    def called_by(self, path: str, function: nodes.Expression) -> list[Node]:
        """What runs when this expression is called. `kernel[grid]` and `wrap(kernel)[grid]` launch the kernel."""
        resolver = self._resolver
        match function:
            case nodes.Subscript(nodes.Call(_, (launched,))) | nodes.Subscript(launched) if nodes.dotted(launched):
                return self.nodes_of(resolver.evaluate(path, launched), is_called=False)
            case nodes.Attribute(holder, name) if any(entry.through == name for entry in TRAITS.entry_methods):
                classes = (each for each in resolver.evaluate(path, holder) if isinstance(each, PythonClass))
                if methods := union(self._entry_methods(class_, name) for class_ in classes):
                    return self.nodes_of(methods, is_called=False)
            case _:
                pass
        return self.nodes_of(resolver.evaluate(path, function), is_called=True)

    def nodes_of(self, values: Values, is_called: bool) -> list[Node]:
        found: list[Node] = []
        for value in values:
            if isinstance(value, PythonFunction) and not value.path.endswith(STUBS):
                found.append(holder_of(self._resolver, value.path, value.at))
            elif isinstance(value, Native) and value.links[0].binding.kind in _CALLED_KINDS:
                found.append(Bound(tuple(sites.links_of(self._resolver, (Native(value.links),)))))
            elif is_called and isinstance(value, Instance):
                found += self.nodes_of(self._work_of(value), is_called=False)
        return found

    def callers_of_binding(self, links: tuple[Link, ...]) -> list[tuple[str, int, bool]]:
        """Each use's file and offset, and whether it is a guess."""
        found = uses_of(self._uses, self._resolver.linker, list(links))
        named = [(path, use.at, use.is_guess) for path, _, uses in found for use in uses if use.kind not in _NO_CALLS]
        if named or links[0].binding.kind == "op" or links[0].owner == SYMBOLS:
            return named
        return [(path, at, True) for path, at in computed.spellings(self._resolver, links[0].name)]

    def mentions_of(self, callee: Definition) -> Iterator[tuple[str, int, bool]]:
        """As for a binding; the nearest first, and found as they are taken."""
        if callee.at == WHOLE_FILE:
            yield from self._in_tests(self._resolver.modules.last_name(callee.path))
            return
        scope, uses = scopes_of(self._resolver, callee)[-1], self._uses
        number = python_calls.number_of(self._resolver, callee.path, callee.at)
        files = sorted(self._store.sketches.mentioners(scope.name), key=lambda path: -nearness(path, callee.path))
        for path in (path for path in files if not path.endswith(STUBS)):
            yield from ((path, each.at, each.is_guess) for each in uses.mentions_of(path, number, scope.name))
        if "fixture" in scope.decorator_names:
            yield from self._asking_for_fixture(callee, scope.name, files)

    def implicit_callers(self, callee: Definition) -> list[Edge]:
        """A method that runs without being named, or in place of a base's, is reached through its class."""
        *_, outer, scope = [None, *scopes_of(self._resolver, callee)]
        if outer is None or scope is None or (outer.kind, scope.kind) != ("class", "function"):
            return []
        class_ = Definition(callee.path, outer.at)
        if is_special(scope.name) or any(entry.method == scope.name for entry in TRAITS.entry_methods):
            return [Edge(class_)]
        bases = attributes.lineage(self._resolver, PythonClass(callee.path, outer.at))[1:]
        may_override = any(
            scope.name in self._resolver.scope(base).body.definitions
            if isinstance(base, PythonClass)
            else isinstance(base, External | Unsure) and base != External("builtins.object")
            for base in bases
        )
        return [Edge(class_, is_guess=True)] if may_override else []

    def _all_callees(self, caller: Definition) -> Iterator[Edge]:
        scope = scopes_of(self._resolver, caller)[-1]
        if scope.kind == "class":
            methods = self._work_of(Instance(PythonClass(caller.path, caller.at)))
            yield from map(Edge, self.nodes_of(methods, is_called=False))
        elif scope.kind == "function":
            for inner in scope.descendants():
                yield from self._calls_in(caller.path, inner)

    def _calls_in(self, path: str, scope: Scope) -> Iterator[Edge]:
        memo = self._resolver.memo
        for call in sorted((node for node in scope.body.nodes if type(node) is nodes.Call), key=lambda call: call.at):
            memo.guessed = False
            found = self.called_by(path, call.function)
            yield from (Edge(node, memo.guessed) for node in found)
            memo.guessed = False
            passed = self._resolver.any_of(path, filter(nodes.dotted, call.arguments))
            yield from (Edge(node, memo.guessed) for node in self.nodes_of(passed, is_called=False))

    def _work_of(self, instance: Instance) -> Values:
        """What runs when it is called: the method that a convention names, or else its `__call__`."""
        methods = self._entry_methods(instance.of, "__call__")
        return methods or attributes.special(self._resolver, instance, "__call__")

    def _entry_methods(self, class_: Value, through: str) -> Values:
        names = (entry.method for entry in TRAITS.entry_methods if entry.through == through and not entry.is_deferred)
        found = union(attributes.attribute(self._resolver, class_, name) for name in names)
        return tuple(value for value in found if isinstance(value, PythonFunction | Native))

    def _in_tests(self, module: str) -> Iterator[tuple[str, int, bool]]:
        """What a module registers as it is imported is likely to be run by the tests that name it."""
        for path in self._store.sketches.mentioners(module):
            if is_test(self._store.listing.relative(path)):
                yield from ((path, at, True) for at in self._store.sources.occurrences(path, module)[:1])

    def _asking_for_fixture(self, fixture: Definition, name: str, files: list[str]) -> Iterator[tuple[str, int, bool]]:
        is_shared = os.path.basename(fixture.path) == "conftest.py"
        for path in files:
            if path == fixture.path or (is_shared and is_within(path, os.path.dirname(fixture.path))):
                for at in self._store.sources.occurrences(path, name):
                    header = self._resolver.chain(path, at)[-1].child_before(at)
                    if header and header.at < at < header.start and any(p.name == name for p in header.parameters):
                        yield path, at, False
