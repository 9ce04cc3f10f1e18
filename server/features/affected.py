"""The tests that reach what has changed, the nearest first."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ...patterns.expression import occurrences, pattern
from ...patterns.languages import OUTLINED, STUBS, uses_bindings
from ...patterns.names import last_part
from ..calls.definitions import holder_of, name_of
from ..calls.nodes import WHOLE_FILE, Definition, Edge, Node
from ..linker.symbols import NativeFunction
from ..project import Place, Project
from ..workspace.files.changes import Hunk
from .callers import kind_of
from .steps import Step, place_of

_GUESS = 2  # steps that a guessed call counts for beside its own
_STRING = pattern(r'" [^"]*+ "')
_COMMENTS = ("//", "/*", "* ", "*/", "# ")


class Test(NamedTuple):
    """`name` is as pytest has it after the file's, or empty for a file's own code. `way` leads up to it."""

    place: Place
    name: str
    distance: int
    way: list[Step]


class Unplaced(NamedTuple):
    """A change that is in no function. `line` counts from 0, and is None for a whole file."""

    path: str
    line: int | None
    cause: str


class Affected(NamedTuple):
    """The tests of one file are together, and that with the nearest comes first."""

    tests: list[Test]
    unplaced: list[Unplaced]


def affected(project: Project, changes: dict[str, list[Hunk] | None]) -> Affected:
    changed: dict[Node, None] = {}
    unplaced: list[Unplaced] = []
    for path, hunks in changes.items():
        if (
            path not in project.store.stamps
            or path.endswith(STUBS)
            or not (uses_bindings(path) or path.endswith(OUTLINED))
        ):
            unplaced.append(Unplaced(path, None, "it is gone, or is no code that bindnav follows"))
            continue
        whole = [Hunk(0, project.sources.text(path).count("\n") + 1)]
        for hunk in whole if hunks is None else hunks:
            placed = list(_placed(project, path, hunk))
            changed |= dict.fromkeys(node for _, nodes in placed for node in nodes)
            if lost := [line for line, nodes in placed if not nodes]:
                unplaced.append(Unplaced(path, lost[0], "it is outside any function, as a macro or a declaration is"))
    tests = list(_tests_above(project, list(changed)))
    return Affected(_by_file(project, tests, [keys for node in changed for keys in _keys_of(project, node)]), unplaced)


def _placed(project: Project, path: str, hunk: Hunk) -> Iterator[tuple[int, list[Node]]]:
    """Each line of code with what it is part of. Removed lines were part of what holds both of their neighbours."""
    lines = project.sources.lines(path)
    if not hunk.length:
        before, after = (_nodes_at(project, path, line) for line in (max(hunk.first - 1, 0), hunk.first))
        is_at_end = uses_bindings(path)  # where nothing closes a function
        yield hunk.first, [node for node in before if node in after or is_at_end]
    for line in range(hunk.first, min(hunk.first + hunk.length, lines.text.count("\n") + 1)):
        code = lines.line(line).strip()
        if code and not f"{code} ".startswith(_COMMENTS):
            yield line, _nodes_at(project, path, line)


def _nodes_at(project: Project, path: str, line: int) -> list[Node]:
    lines, graph = project.sources.lines(path), project.graph
    start, end = lines.offset(line, 0), lines.offset(line, len(lines.text))
    last = start + len(lines.text[start:end].rstrip()) - 1
    if uses_bindings(path):
        holder = holder_of(project.resolver, path, max(last, start))
        return [holder] if holder.at != WHOLE_FILE or graph.is_a_test(holder) else []
    bound = [link for link in project.linker.in_file(path) if start <= project.linker.span(link)[0] < end]
    return [*graph.bindings(bound)] or [*(graph.native.around(path, last) or graph.native.around(path, start))]


def _tests_above(project: Project, changed: list[Node]) -> Iterator[Test]:
    graph, order = project.graph, count()
    pending: list[tuple[int, int, Edge, Node | None]] = [(0, next(order), Edge(node), None) for node in changed]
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
                heapq.heappush(pending, (distance + 1 + _GUESS * above.is_guess, next(order), above, edge.node))


def _way(project: Project, test: Node, came_from: dict[Node, tuple[Edge, Node | None]]) -> list[Step]:
    steps: list[Step] = []
    node: Node | None = test
    while node is not None:
        edge, below = came_from[node]
        steps.append(Step(kind_of(project, node), place_of(project, node), is_guess=edge.is_guess))
        node = below
    return steps[::-1]


def _keys_of(project: Project, changed: Node) -> Iterator[list[str]]:
    """The strings of each row of its file's tables that has this function: `{"RGB", "BGR;15", unpack_bgr15}`."""
    if not isinstance(changed, NativeFunction):
        return
    lines = project.sources.lines(changed.path)
    for at in occurrences(lines.text, last_part(changed.function.name)):
        is_in_table = any(each.function.is_relay for each in project.graph.native.around(changed.path, at))
        if is_in_table and (keys := _STRING.findall(lines.line(lines.position(at)[0]))):
            yield keys


def _by_file(project: Project, tests: list[Test], rows: list[list[str]]) -> list[Test]:
    """A table chooses by its keys, so the files that spell a row's come first.

    Of files that are equally near, the one with more tests at that distance is the likelier to run the change.
    """
    files: dict[str, list[Test]] = {}
    for test in tests:
        files.setdefault(test.place.path, []).append(test)

    def nearness(own: list[Test]) -> tuple[int, int, int, str]:
        path, distance = own[0].place.path, own[0].distance
        text = project.sources.text(path) if rows else ""
        spelled = [
            any(all(key in text for key in keys) for keys in rows),
            any(", ".join(keys) in text for keys in rows),
        ].count(True)
        return -spelled, distance, -sum(test.distance == distance for test in own), path

    return [test for own in sorted(files.values(), key=nearness) for test in own]
