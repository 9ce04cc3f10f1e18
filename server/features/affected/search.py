"""The tests that reach what has changed, the nearest first, and then those that may."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from ....patterns.expression import WORD, pattern
from ....patterns.names import last_part
from ...calls.definitions import name_of
from ...calls.nodes import WHOLE_FILE, Definition, Edge, Node
from ...linker.symbols import NativeFunction
from ...project import Place, Project
from ...workspace.files.changes import Change
from ..callers import kind_of
from ..steps import Step, place_of
from .gaps import Gap
from .includes import Includes
from .placing import Placing
from .widening import Widening

_GUESS = 3  # steps that a guessed call counts for
_STRING = pattern(r'" [^"]*+ "')


class Test(NamedTuple):
    place: Place
    name: str  # as pytest has it after the file's; empty for a whole file
    distance: int  # in calls from a change; or, if it has no `way`, more than that of any test that has
    way: list[Step]  # from a change up to it; empty if a gap was widened to it


class Affected(NamedTuple):
    tests: list[Test]  # those of one file are together, and the nearest come first
    gaps: list[Gap]  # one for each file and cause


def affected(project: Project, changes: list[Change]) -> Affected:
    includes = Includes(project)
    placing = Placing(project, includes)
    for change in changes:
        placing.add(change)
    search = _Search(project, placing.starts.values())
    tests = _by_file(project, search.tests, _rows_with(project, placing.starts))
    return _widened(tests, [*placing.gaps, *search.gaps()], Widening(project, includes))


def _widened(tests: list[Test], gaps: list[Gap], widening: Widening) -> Affected:
    first_gaps = {(gap.path, gap.cause): gap for gap in reversed(gaps)}.values()
    by_file = {path: widening.tests_of(path) for path in {gap.path for gap in first_gaps}}
    listed, farthest = {test.place.path for test in tests}, max((test.distance for test in tests), default=0)
    more: dict[str, Test] = {}
    for imports, path in sorted({(imports, path) for own in by_file.values() for path, imports in own.items()}):
        if path not in listed:
            more.setdefault(path, Test(Place(path, (0, 0)), "", farthest + 1 + imports, []))
    counted = [gap._replace(tests=len(by_file[gap.path])) for gap in first_gaps]
    return Affected([*tests, *more.values()], sorted(counted, key=lambda gap: (gap.path, gap.line or 0)))


class _Search:
    """Up the graph of calls, the nearest callers first."""

    def __init__(self, project: Project, starts: Iterable[Edge]) -> None:
        self.tests: list[Test] = []
        self._project, self._starts = project, list(starts)
        self._came_from: dict[Node, tuple[Edge, Node | None]] = {}
        self._callees: dict[Node, list[Node]] = defaultdict(list)
        self._uncalled: list[Node] = []
        self._go_up()

    def gaps(self) -> Iterator[Gap]:
        """Native code that nothing is seen to call is still called somehow. Python may well have no test."""
        lost = [node for node in self._uncalled if isinstance(node, NativeFunction)]
        yield from (self._gap(node, "a way up ends at a function that nothing is seen to call") for node in lost)
        tested, files = self._tested(), {node.path for node in lost}
        gaps = (self._gap(edge.node, "no test is seen to reach it") for edge in self._starts if edge.node not in tested)
        yield from (gap for gap in gaps if gap.path not in files)

    def _go_up(self) -> None:
        graph, order = self._project.graph, count()
        pending: list[tuple[int, int, Edge, Node | None]] = []
        for start in self._starts:
            heapq.heappush(pending, (_GUESS if start.is_guess else 0, next(order), start, None))
        while pending:
            distance, _, edge, below = heapq.heappop(pending)
            if self._came_from.setdefault(edge.node, (edge, below))[0] is not edge:
                continue
            if isinstance(edge.node, Definition) and graph.is_a_test(edge.node):
                self.tests.append(self._test(edge.node, distance))
                continue
            callers = [above for group in graph.callers(edge.node) for above in group]
            self._uncalled += [] if callers else [edge.node]
            for above in callers:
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

    def _gap(self, node: Node, cause: str) -> Gap:
        path, (start, _), _ = place_of(self._project, node)
        return Gap(path, self._project.sources.lines(path).position(start)[0], cause)


def _rows_with(project: Project, nodes: Iterable[Node]) -> list[list[str]]:
    """The strings of each row of a table that has one of its file's changed functions: `{"RGB", "BGR", unpack_bgr}`."""
    names: dict[str, set[str]] = defaultdict(set)
    for node in nodes:
        if isinstance(node, NativeFunction):
            names[node.path].add(last_part(node.function.name))
    rows: list[list[str]] = []
    for path, own in names.items():
        text = project.sources.text(path)
        for table in project.store.outlines.of(path).relays:
            lines = text[slice(*table.extent)].split("\n")
            rows += filter(None, (_STRING.findall(line) for line in lines if not own.isdisjoint(WORD.findall(line))))
    return rows


def _by_file(project: Project, tests: list[Test], rows: list[list[str]]) -> list[Test]:
    """A table chooses by its keys, so the files that spell a row's come first.

    Of files that are equally near, the one with more tests at that distance is the likelier to run the change.
    """
    files: dict[str, list[Test]] = {}
    for test in tests:
        files.setdefault(test.place.path, []).append(test)

    def nearness(own: list[Test]) -> tuple[bool, bool, int, int, str]:
        path, distance = own[0].place.path, own[0].distance
        text = project.sources.text(path) if rows else ""
        has_row = any(", ".join(keys) in text for keys in rows)
        has_keys = any(all(key in text for key in keys) for keys in rows)
        nearest = [test for test in own if test.distance == distance]
        return not has_row, not has_keys, distance, -len(nearest), path

    return [test for own in sorted(files.values(), key=nearness) for test in own]
