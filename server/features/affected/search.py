"""The tests that reach what has changed, the nearest first, and then those that may."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, count
from typing import NamedTuple

from ....patterns.languages import only_uses_bindings
from ....patterns.python.specials import is_special
from ...bindings.symbols import NativeFunction
from ...calls.definitions import name_of
from ...calls.nodes import WHOLE_FILE, Bound, Definition, Edge, Node
from ...project import Place, Project
from ...workspace.files.changes import Change
from ..callers import kind_of
from ..steps import Step, place_of
from .includes import Includes
from .lost import LostChange
from .order import Test, by_file
from .placing import Placing
from .unseen import RustAliases, calling_back, in_global_pointers, may_ask_for, own_name, runs_unnamed
from .widening import Widening

_GUESS = 3  # steps that a guessed call counts for
_MOST_ASKING_FILES = 200  # past that, the tests of whole modules are as good a list


class Affected(NamedTuple):
    tests: list[Test]  # those of one file are together, and the nearest come first
    lost: list[LostChange]  # one for each file and cause


def affected(project: Project, changes: list[Change]) -> Affected:
    includes, builds = Includes(project), project.linker.structure.builds
    placing = Placing(project, includes, builds)
    for change in changes:
        placing.add(change)
    search = _Search(project, placing.starts.values())
    tests = by_file(project, search.tests, placing.starts)
    return _widened(tests, [*placing.lost, *search.lost], Widening(project, includes, builds))


def _widened(tests: list[Test], lost: list[LostChange], widening: Widening) -> Affected:
    firsts = {(change.path, change.cause): change for change in reversed(lost)}.values()
    widened = {path: widening.tests_of(path) for path in {change.path for change in firsts}}
    listed, farthest = {test.place.path for test in tests}, max((test.distance for test in tests), default=0)
    more: dict[str, Test] = {}
    for imports, path in sorted({(imports, path) for own in widened.values() for path, imports in own.items()}):
        if path not in listed:
            more.setdefault(path, Test(Place(path, (0, 0)), "", farthest + 1 + imports, []))
    counted = (change._replace(tests=len(widened[change.path])) for change in firsts)
    to_tell = (change for change in counted if change.tests or not widening.needs_no_test(change.path))
    return Affected([*tests, *more.values()], sorted(to_tell, key=lambda change: (change.path, change.line or 0)))


class _Search:
    """Up the graph of calls, the nearest callers first. Then up from the code that may ask for a name on that way."""

    def __init__(self, project: Project, starts: Iterable[Edge]) -> None:
        self.tests: list[Test] = []
        self._project, self._starts, self._aliases = project, list(starts), RustAliases(project)
        self._came_from: dict[Node, tuple[Edge, Node | None]] = {}
        self._callees: dict[Node, list[Node]] = defaultdict(list)
        self._callers: dict[Node, list[Edge]] = {}
        self._in_pointers = cache(partial(in_global_pointers, project))
        self._go_up(((start, None) for start in self._starts), distance=0)
        self.lost = list(self._lost_ways())
        self._go_up_from_askers()

    def _lost_ways(self) -> Iterator[LostChange]:
        """Native code that nothing is seen to call is still called somehow. Python may well have no test."""
        uncalled = [node for node, above in self._callers.items() if isinstance(node, NativeFunction) and not above]
        yield from (self._lost_at(node, "nothing is seen to call it, and it runs the change") for node in uncalled)
        unnamed = (node for node in self._callers if self._runs_unnamed(node))
        yield from (self._lost_at(node, "it is called without being named, and runs the change") for node in unnamed)
        tested, told = self._tested(), {node.path for node in uncalled}
        untested = (edge.node for edge in self._starts if edge.node not in tested)
        lost = (self._lost_at(node, "no test is seen to reach it") for node in untested)
        yield from (change for change in lost if change.path not in told)

    def _runs_unnamed(self, node: Node) -> bool:
        """False for a native function with no callers, which is lost for that cause already."""
        if not isinstance(node, NativeFunction):
            return runs_unnamed(self._project, node)
        is_in_pointer = own_name(self._project, node) in self._in_pointers(node.path)
        return bool(self._callers[node]) and (is_in_pointer or runs_unnamed(self._project, node))

    def _go_up_from_askers(self) -> None:
        """`module.fire()` or `getattr(kiln, name)` may run a binding that was reached, or a changed Python function."""
        project = self._project
        changed = (edge.node for edge in self._starts if isinstance(edge.node, Definition) and not edge.is_guess)
        bound = (node for node in self._came_from if isinstance(node, Bound))
        named = {own_name(project, node): node for node in chain(changed, bound) if not project.graph.is_a_test(node)}
        named = {name: node for name, node in named.items() if name and not is_special(name)}
        if len({path for name in named for path in project.store.python_index.mentioners(name)}) > _MOST_ASKING_FILES:
            self.lost += (self._lost_at(edge.node, "too many files spell a name that runs it") for edge in self._starts)
            return
        in_python = ((name, asker) for name in named for asker in may_ask_for(project, name))
        in_native = calling_back(project, {name for name, node in named.items() if _is_in_plain_python(node)})
        askers = ((Edge(asker, is_guess=True), named[name]) for name, asker in chain(in_python, in_native))
        self._go_up(askers, distance=max((test.distance for test in self.tests), default=0))

    def _go_up(self, starts: Iterable[tuple[Edge, Node | None]], distance: int) -> None:
        """Each start comes with the node below it, if any."""
        graph, order = self._project.graph, count()
        pending = [(distance + (_GUESS if edge.is_guess else 0), next(order), edge, below) for edge, below in starts]
        heapq.heapify(pending)
        while pending:
            distance, _, edge, below = heapq.heappop(pending)
            if self._came_from.setdefault(edge.node, (edge, below))[0] is not edge:
                continue
            if isinstance(edge.node, Definition) and graph.is_a_test(edge.node):
                self.tests.append(self._test(edge.node, distance))
                continue
            self._callers[edge.node] = list(chain(*graph.callers(edge.node), self._aliases.callers(edge.node)))
            for above in self._callers[edge.node]:
                self._callees[above.node].append(edge.node)
                if above.node not in self._came_from:
                    farther = distance + (_GUESS if above.is_guess else 1)
                    heapq.heappush(pending, (farther, next(order), above, edge.node))

    def _test(self, test: Definition, distance: int) -> Test:
        project, way = self._project, list[Step]()
        node: Node | None = test
        while node is not None:
            edge, below = self._came_from[node]
            way.append(Step(kind_of(project, node), place_of(project, node), is_guess=edge.is_guess))
            node = below
        name = "" if test.at == WHOLE_FILE else name_of(project.resolver, test).replace(".", "::")
        return Test(place_of(project, test), name, distance, way[::-1])

    def _tested(self) -> set[Node]:
        """All from which a way leads up to a test."""
        reached = list(filter(self._project.graph.is_a_test, self._came_from))
        found = set(reached)
        for node in reached:
            new = set(self._callees.get(node, ())) - found
            reached += new
            found |= new
        return found

    def _lost_at(self, node: Node, cause: str) -> LostChange:
        path, (start, _), _ = place_of(self._project, node)
        return LostChange(path, self._project.sources.position(path, start)[0], cause)


def _is_in_plain_python(node: Node) -> bool:
    return isinstance(node, Definition) and only_uses_bindings(node.path)
