"""The tests that reach what has changed, the nearest first."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ...patterns.expression import occurrences, pattern
from ...patterns.names import last_part
from ..calls.definitions import name_of
from ..calls.nodes import WHOLE_FILE, Definition, Edge, Node
from ..linker.symbols import NativeFunction
from ..project import Place, Project
from ..workspace.files.changes import Hunk
from .callers import kind_of
from .changed import Unplaced, changed
from .steps import Step, place_of

_GUESS = 3  # steps that a guessed call counts for
_STRING = pattern(r'" [^"]*+ "')


class Test(NamedTuple):
    """`name` is as pytest has it after the file's, or empty for a file's own code. `way` leads up to it."""

    place: Place
    name: str
    distance: int
    way: list[Step]


class Affected(NamedTuple):
    """The tests of one file are together, and that with the nearest comes first."""

    tests: list[Test]
    unplaced: list[Unplaced]


def affected(project: Project, changes: dict[str, list[Hunk] | None]) -> Affected:
    nodes, unplaced = changed(project, changes)
    rows = [keys for node in nodes for keys in _keys_of(project, node)]
    return Affected(_by_file(project, list(_tests_above(project, nodes)), rows), unplaced)


def _tests_above(project: Project, starts: list[Node]) -> Iterator[Test]:
    graph, order = project.graph, count()
    pending: list[tuple[int, int, Edge, Node | None]] = [(0, next(order), Edge(node), None) for node in starts]
    came_from: dict[Node, tuple[Edge, Node | None]] = {}
    while pending:
        distance, _, edge, below = heapq.heappop(pending)
        if came_from.setdefault(edge.node, (edge, below))[0] is not edge:
            continue
        if isinstance(edge.node, Definition) and graph.is_a_test(edge.node):
            name = name_of(project.resolver, edge.node).replace(".", "::") if edge.node.at != WHOLE_FILE else ""
            yield Test(place_of(project, edge.node), name, distance, _way(project, edge.node, came_from))
            continue
        for above in (above for group in graph.callers(edge.node) for above in group):
            if above.node not in came_from:
                heapq.heappush(pending, (distance + (_GUESS if above.is_guess else 1), next(order), above, edge.node))


def _way(project: Project, test: Node, came_from: dict[Node, tuple[Edge, Node | None]]) -> list[Step]:
    steps: list[Step] = []
    node: Node | None = test
    while node is not None:
        edge, below = came_from[node]
        steps.append(Step(kind_of(project, node), place_of(project, node), is_guess=edge.is_guess))
        node = below
    return steps[::-1]


def _keys_of(project: Project, node: Node) -> Iterator[list[str]]:
    """The strings of each row of its file's tables that has this function: `{"RGB", "BGR;15", unpack_bgr15}`."""
    if not isinstance(node, NativeFunction):
        return
    lines = project.sources.lines(node.path)
    for at in occurrences(lines.text, last_part(node.function.name)):
        is_in_table = any(each.function.is_relay for each in project.graph.native.around(node.path, at))
        if is_in_table and (keys := _STRING.findall(lines.line(lines.position(at)[0]))):
            yield keys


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
