"""From changed lines to the functions and the bindings that they are part of."""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.languages import OUTLINED, STUBS, uses_bindings
from ...patterns.outline import LAMBDA
from ...providers.facts import Implementation
from ..calls.definitions import holder_of
from ..calls.nodes import WHOLE_FILE, Node
from ..linker.links import Link
from ..project import Project
from ..workspace.files.changes import Hunk
from .steps import place_of

_WITHOUT_CODE = pattern(r"\s*+ (?: (?: // | \# (?= \s | $ ) ) .* )?")  # a blank line, or a line comment
_IN_BLOCK_COMMENT = pattern(r"\s*+ /? \* (?: [\s*/] | $ )")  # so it seems: `* factor` may be code, inside a function
_DEFINITION = pattern(r"\s*+ (?: (?: async [ ] )? def | cp?def | class ) [ ]")
_STATEMENT_END = pattern(r"[;}]")


class Unplaced(NamedTuple):
    """A change that leads to no caller. `line` counts from 0, and is None for a whole file."""

    path: str
    line: int | None
    cause: str


class Changed(NamedTuple):
    nodes: list[Node]
    unplaced: list[Unplaced]


def changed(project: Project, changes: dict[str, list[Hunk] | None]) -> Changed:
    nodes: dict[Node, None] = {}
    unplaced: list[Unplaced] = []
    for path, hunks in changes.items():
        is_code = path.endswith(OUTLINED) or (uses_bindings(path) and not path.endswith(STUBS))
        if not is_code or path not in project.store.stamps:
            unplaced.append(Unplaced(path, None, "it is gone, or is no code that bindnav follows"))
            continue
        whole = [Hunk(0, project.sources.text(path).count("\n") + 1)]
        for hunk in whole if hunks is None else hunks:
            placed = dict(_placed(project, path, hunk))
            nodes |= dict.fromkeys(node for own in placed.values() for node in own)
            if lost := [line for line, own in placed.items() if not own]:
                unplaced.append(Unplaced(path, lost[0], "it is outside any function, as a macro or a declaration is"))
    return Changed(list(nodes), [*unplaced, *_without_callers(project, list(nodes))])


def _without_callers(project: Project, nodes: list[Node]) -> Iterator[Unplaced]:
    graph = project.graph
    for node in nodes:
        if not graph.is_a_test(node) and not any(next(group, None) for group in graph.callers(node)):
            path, (start, _), name = place_of(project, node)
            yield Unplaced(path, project.sources.lines(path).position(start)[0], f"nothing is seen to call {name}")


def _placed(project: Project, path: str, hunk: Hunk) -> Iterator[tuple[int, list[Node]]]:
    """Each line of code, with what it is part of."""
    lines = project.sources.lines(path)
    if not hunk.length:
        yield hunk.first, _around_removal(project, path, hunk)
    for line in range(hunk.first, min(hunk.first + hunk.length, lines.text.count("\n") + 1)):
        if not _WITHOUT_CODE.fullmatch(lines.line(line)):
            nodes = _nodes_at(project, path, line)
            if nodes or not _IN_BLOCK_COMMENT.match(lines.line(line)):
                yield line, nodes


def _around_removal(project: Project, path: str, hunk: Hunk) -> list[Node]:
    """What holds the lines on both sides. In Python, where nothing closes a function, its last lines count too."""
    before, after = (_nodes_at(project, path, line) for line in (max(hunk.first - 1, 0), hunk.first))
    if uses_bindings(path) and not any(map(_DEFINITION.match, hunk.removed)):
        return before
    return [node for node in before if node in after]


def _nodes_at(project: Project, path: str, line: int) -> list[Node]:
    lines, graph = project.sources.lines(path), project.graph
    start, end = lines.offset(line, 0), lines.offset(line, len(lines.text))
    last = max(start, start + len(lines.text[start:end].rstrip()) - 1)
    if uses_bindings(path):
        holder = holder_of(project.resolver, path, last)
        return [holder] if holder.at != WHOLE_FILE or graph.is_a_test(holder) else []
    functions = graph.native.around(path, last) or graph.native.around(path, start)
    is_in_lambda = any(each.function.name == LAMBDA for each in functions)
    registered = [] if is_in_lambda else graph.bindings(_registered(project, path, start, end))
    return [*(registered or functions)]


def _registered(project: Project, path: str, start: int, end: int) -> list[Link]:
    """The bindings that a line names, or else that of the statement or the row that it continues."""
    linker, facts = project.linker, project.store.facts
    named = [(linker.span(link)[0], link) for link in linker.in_file(path) if link.binding.kind != "module"]
    for fact in facts.of_file(path):
        if isinstance(fact, Implementation) and fact.mark:
            named += ((facts.span(path, fact.mark)[0], link) for link in linker.members(fact.registry, fact.name))
    if on_line := [link for at, link in named if start <= at < end]:
        return on_line
    latest = max((at for at, _ in named if at < start), default=None)
    is_continued = latest is not None and not _STATEMENT_END.search(project.sources.text(path), latest, start)
    return [link for at, link in named if at == latest and is_continued]
