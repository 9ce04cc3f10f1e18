"""The calls that Python and Cython functions make, and those that are made of them. A mention counts as a call."""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...patterns.languages import STUBS, uses_bindings
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...patterns.python.specials import is_special
from ...providers import TRAITS
from ..bindings.links import Link
from ..db.queries import Queries, query
from ..paths import nearness
from ..python.resolver import attributes, by_string, sites
from ..python.resolver.resolver import Resolver
from ..python.resolver.values import (
    External,
    Instance,
    Native,
    PythonClass,
    PythonFunction,
    Unsure,
    Value,
    Values,
    union,
)
from ..python.uses import python_calls
from ..python.uses.python_calls import Mention
from ..python.uses.search import lookups_of, uses_of
from ..python.uses.stored import StoredUses
from . import abstract, computed, fetched, fixtures, layers
from .definitions import decorated_at, enclosing, scopes_of
from .nodes import WHOLE_FILE, Bound, Definition, Edge, Node, mention

_CALLED_KINDS = ("function", "method", "op")
_RUN_BY_TESTERS = ("test", "setUp", "setup_")  # as a mixin's methods are, for each class that has it
_NO_CALLS = ("import", "stub")  # as kinds of use


class Site(NamedTuple):
    """Where something is called."""

    path: str
    at: int
    is_guess: bool = False


class PythonCalls(Queries):
    def __init__(self, resolver: Resolver, uses: StoredUses) -> None:
        super().__init__(resolver.db)
        self._resolver, self._uses, self._store = resolver, uses, resolver.store

    def callees(self, caller: Definition) -> list[Edge]:
        """In the order of the code, and each once. Those of a class are the methods that do its instances' work."""
        return [edge for edge in self._edges(caller) if edge.role == "body"]

    def derivatives(self, caller: Definition) -> list[Edge]:
        """What runs in the backward pass because of it."""
        return [edge for edge in self._edges(caller) if edge.role == "derivative"]

    def called_by(self, path: str, function: nodes.Expression) -> list[Node]:
        """What runs when this expression is called. `kernel[grid]` and `wrap(kernel)[grid]` launch the kernel."""
        resolver = self._resolver
        match function:
            case nodes.Subscript(nodes.Call(_, (launched,))) | nodes.Subscript(launched):
                if kernels := self.nodes_of(resolver.evaluate(path, launched), is_called=False):
                    return kernels
            case _:
                if methods := self._entered(path, function, is_deferred=False):
                    return methods
        called = self.nodes_of(resolver.evaluate(path, function), is_called=True)
        held = union(self._entry_methods(class_, "__call__") for class_ in layers.held_by(resolver, path, function))
        return list(dict.fromkeys((*called, *self.nodes_of(held, is_called=False))))

    def named_in(self, path: str, call: nodes.Call) -> list[Node]:
        """The bindings that a helper is asked for by their names: `run("fire", clay)`."""
        strings = (each for each in nodes.parts(call) if isinstance(each, nodes.String))
        named = union(by_string.named_by(self._resolver, path, call, string) for string in strings)
        return self.nodes_of(named, is_called=False)

    def made_by(self, path: str, call: nodes.Call) -> list[Node]:
        """The classes whose callable instances the call makes. Whoever gets one is likely to call it."""
        classes = (each for each in self._resolver.evaluate(path, call.function) if isinstance(each, PythonClass))
        callable_ = (each for each in classes if self.nodes_of(self._work_of(Instance(each)), is_called=False))
        return [Definition(each.path, each.at) for each in callable_ if not each.path.endswith(STUBS)]

    def nodes_of(self, values: Values, is_called: bool) -> list[Node]:
        found: list[Node] = []
        for value in values:
            if isinstance(value, PythonFunction) and not value.path.endswith(STUBS):
                found.append(enclosing(self._resolver, value.path, value.at))
            elif isinstance(value, Native) and self._runs_code(value.links[0], is_called):
                found.append(Bound(tuple(sites.links_of(self._resolver, (Native(value.links),)))))
            elif is_called and isinstance(value, Instance):
                found += self.nodes_of(self._work_of(value), is_called=False)
        return found

    def unfollowed(self, caller: Definition) -> Iterator[nodes.Call]:
        """Its calls of what is not known, or comes from a package that is not here."""
        for scope in scopes_of(self._resolver, caller)[-1].descendants():
            for _, call in sorted(scope.body.calls.items()):
                if any(map(_is_unseen, self._resolver.evaluate(caller.path, call.function))):
                    yield call

    @query
    def callers_of_binding(self, links: tuple[Link, ...]) -> list[Site]:
        found = uses_of(self._uses, self._resolver.linker, list(links))
        found.sort(key=lambda each: self._store.listing.is_in_library(each.path))
        named = [
            Site(path, use.at, use.is_guess)
            for path, _, uses in found
            for use in uses
            if use.kind not in _NO_CALLS and not (use.kind == "string" and self._only_asks(path, use.at))
        ]
        strings = ((path, use.at) for path, _, uses in found for use in uses if use.kind == "string")
        named += (Site(*each) for string in strings for each in fetched.calls_of(self._resolver, *string, links[0]))
        lookups = lookups_of(self._resolver.linker, list(links))
        named += (Site(path, span[0], is_guess=False) for path, span in lookups if uses_bindings(path))
        if named or links[0].binding.kind == "op" or links[0].is_symbol:
            return named
        return [Site(path, at, is_guess=True) for path, at in computed.spellings(self._resolver, links[0].name)]

    def mentions_of(self, callee: Definition, in_tests: bool) -> Iterator[Site]:
        """Those in the files of tests, or those in the others. The user's own and the nearest come first."""
        if callee.at == WHOLE_FILE:
            yield from self._imported_by_tests(callee.path) if in_tests else ()
            return
        *outer, scope = scopes_of(self._resolver, callee)
        # The tests may know a module's own function by a name that some other file gives it.
        searched = (True, False) if in_tests and len(outer) == 1 else (in_tests,)
        words = [scope.name]
        for word in words:
            number = python_calls.number_of(self._resolver, callee.path, callee.at, word)
            for of_tests in searched:
                for path, found in self._stored(number, word, callee.path, of_tests):
                    if found.may_call and of_tests == in_tests:
                        yield Site(path, found.at, found.is_guess)
                    if found.gives_alias:
                        aliases = python_calls.aliases_at(self._resolver.chain(path, found.at)[-1], found.at, word)
                        words += (alias for alias in aliases if alias not in words)
        if "fixture" in scope.decorator_names:
            users = fixtures.users(self._resolver, callee.path, scope)
            yield from self._running((Site(path, at) for path, at in users), in_tests)

    def running_binding(self, links: tuple[Link, ...], in_tests: bool) -> Iterator[Site]:
        """The search begins only when the first site is taken."""
        yield from self._running(self.callers_of_binding(links), in_tests) if links else ()

    def _running(self, found: Iterable[Site], in_tests: bool) -> Iterator[Site]:
        """Those of the sites that may run what they name: in the files of tests, or in the others."""
        own = (site for site in found if self._store.listing.is_test(site.path) == in_tests)
        return (site for site in own if in_tests or not self._only_registers(site.path, site.at))

    def implicit_callers(self, callee: Definition) -> list[Edge]:
        """A method that runs without being named, or in place of a base's, is reached through its class."""
        *_, outer, scope = [None, *scopes_of(self._resolver, callee)]
        if outer is None or scope is None or (outer.kind, scope.kind) != ("class", "function"):
            return []
        class_ = Definition(callee.path, outer.at)
        is_entry = any(entry.method == scope.name for entry in TRAITS.entry_methods)
        if is_entry or is_special(scope.name) or scope.name.startswith(_RUN_BY_TESTERS):
            return [Edge(class_)]
        bases = attributes.lineage(self._resolver, PythonClass(callee.path, outer.at))[1:]
        may_override = any(
            scope.name in self._resolver.scope(base).body.definitions
            if isinstance(base, PythonClass)
            else isinstance(base, External | Unsure) and base != External("builtins.object")
            for base in bases
        )
        return [Edge(class_, is_guess=True)] if may_override else []

    def _runs_code(self, link: Link, is_called: bool) -> bool:
        """A function does, and so does an object that was added to a module and is called, such as a ufunc."""
        kind = self._resolver.linker.kind(link)
        return kind in _CALLED_KINDS or (is_called and kind == "constant" and not link.is_read_as_python)

    @query
    def _edges(self, caller: Definition) -> list[Edge]:
        edges: dict[Node, Edge] = {}
        for edge in self._all_callees(caller):
            edges.setdefault(edge.node, edge)
        return [edge for edge in edges.values() if edge.node != caller]

    def _all_callees(self, caller: Definition) -> Iterator[Edge]:
        scope = scopes_of(self._resolver, caller)[-1]
        if scope.kind == "class":
            instance = Instance(PythonClass(caller.path, caller.at))
            yield from map(Edge, self.nodes_of(self._work_of(instance), is_called=False))
            yield from self._filled_in(instance)
            deferred = union(self._entry_methods(instance.of, entry.through, True) for entry in TRAITS.entry_methods)
            yield from (Edge(node, role="derivative") for node in self.nodes_of(deferred, is_called=False))
        elif scope.kind == "function":
            calls = (node for inner in scope.descendants() for node in _calls_in(inner))
            for call in calls:
                yield from self._edges_of(
                    caller.path, call, keeps_objects=is_special(scope.name) and scope.name != "__call__"
                )

    def _edges_of(self, path: str, call: nodes.Call, keeps_objects: bool) -> Iterator[Edge]:
        """A function that `keeps_objects`, as a constructor does, makes them for later and does not run them."""
        resolver, inference = self._resolver, self._resolver.inference
        inference.guessed = False
        found = [*self.called_by(path, call.function), *self.named_in(path, call)]
        yield from [Edge(node, inference.guessed) for node in found]
        yield from (Edge(node, role="derivative") for node in self._entered(path, call.function, is_deferred=True))
        for called in resolver.evaluate(path, call.function):
            yield from self._filled_in(called) if isinstance(called, Instance) else ()
        yield from () if keeps_objects else map(mention, self.made_by(path, call))
        inference.guessed = False
        passed = self.nodes_of(resolver.any_of(path, filter(nodes.dotted, call.arguments)), is_called=False)
        yield from [Edge(node, inference.guessed) for node in passed]

    def _entered(self, path: str, function: nodes.Expression, is_deferred: bool) -> list[Node]:
        """The methods behind `Firing.apply`, or behind a name for that."""
        if isinstance(function, nodes.Name | nodes.Attribute):
            path, function = layers.aliased_entry(self._resolver, path, function) or (path, function)
        if not (isinstance(function, nodes.Attribute) and layers.is_entry(function)):
            return []
        classes = (each for each in self._resolver.evaluate(path, function.value) if isinstance(each, PythonClass))
        methods = union(self._entry_methods(class_, function.name, is_deferred) for class_ in classes)
        return self.nodes_of(methods, is_called=False)

    def _filled_in(self, instance: Instance) -> Iterator[Edge]:
        for entry in self.nodes_of(self._work_of(instance), is_called=False):
            if isinstance(entry, Definition) and isinstance(instance.of, PythonClass):
                yield from abstract.filled_in(self._resolver, instance.of, entry)

    def _work_of(self, instance: Instance) -> Values:
        """What runs when it is called: the method that a convention names, or else its `__call__`."""
        methods = self._entry_methods(instance.of, "__call__")
        return methods or attributes.special(self._resolver, instance, "__call__")

    def _entry_methods(self, class_: Value, through: str, is_deferred: bool = False) -> Values:
        names = (
            entry.method
            for entry in TRAITS.entry_methods
            if (entry.through, entry.is_deferred) == (through, is_deferred)
        )
        found = union(attributes.attribute(self._resolver, class_, name) for name in names)
        return tuple(value for value in found if isinstance(value, PythonFunction | Native))

    def _imported_by_tests(self, source: str) -> Iterator[Site]:
        """What a module registers as it is imported is likely to be run by the tests that import it."""
        name, number = self._resolver.modules.last_name(source), python_calls.number_of_module(self._resolver, source)
        return (Site(path, each.at, is_guess=True) for path, each in self._stored(number, name, source, in_tests=True))

    def _stored(self, number: int, name: str, near: str, in_tests: bool) -> Iterator[tuple[str, Mention]]:
        listing = self._store.listing
        files = (path for path in self._store.python_index.mentioners(name) if listing.is_test(path) == in_tests)
        for path in sorted(files, key=lambda path: (listing.is_in_library(path), -nearness(path, near))):
            if not path.endswith(STUBS):
                yield from ((path, each) for each in self._uses.mentions_of(path, number, name))

    def _only_registers(self, path: str, at: int) -> bool:
        """`@lowering_of(kiln.fire)` stands in for the binding. A test's decorator would hand it to the test."""
        sources = self._resolver.sources
        if sources.text(path).find("@", sources.outer_scope(path, at).start, at) < 0:  # which spares parsing the body
            return False
        scope = self._resolver.chain(path, at)[-1]
        return at not in scope.body.calls and decorated_at(scope, at) is not None

    def _only_asks(self, path: str, at: int) -> bool:
        """`hasattr(kiln, "fire")` runs nothing."""
        calls = self._resolver.chain(path, at)[-1].body.calls.values()
        names = (call.argument(1) for call in calls if nodes.dotted(call.function) == "hasattr")
        return any(isinstance(name, nodes.String) and name.at == at for name in names)


def _calls_in(scope: Scope) -> list[nodes.Call]:
    return sorted((node for node in scope.body.nodes if type(node) is nodes.Call), key=lambda call: call.at)


def _is_unseen(callee: Value) -> bool:
    if isinstance(callee, External):
        return callee.name.partition(".")[0] not in sys.stdlib_module_names
    return isinstance(callee, Unsure)
