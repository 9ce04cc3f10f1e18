"""The function or the binding that each line of a file is part of."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from ....patterns.expression import pattern
from ....patterns.languages import uses_bindings
from ....patterns.outline import LAMBDA
from ....providers.facts import Implementation
from ...bindings.links import Link
from ...calls.definitions import enclosing
from ...calls.nodes import WHOLE_FILE, Definition, Node
from ...project import Project

_STATEMENT_END = pattern(r"[;}]")
_DEFINE = pattern(r"\s*+ \# \s*+ (?: define | undef ) \s++ (?P<name> \w++ )")


def macro_defined_in(line: str) -> str:
    found = _DEFINE.match(line)
    return found["name"] if found else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class FileLines:
    """The lines of one file, which count from 0."""

    def __init__(self, project: Project, path: str) -> None:
        self.path, self.lines = path, project.sources.lines(path)
        self._project, self._graph = project, project.graph

    def nodes(self, line: int) -> list[Node]:
        """Empty for a line outside any function, such as a declaration."""
        start, text = self.lines.offset(line, 0), self.lines.line(line)
        last = start + max(0, len(text.rstrip()) - 1)
        if uses_bindings(self.path):
            definition = enclosing(self._project.resolver, self.path, last)
            return [definition] if definition.at != WHOLE_FILE or self._graph.is_a_test(definition) else []
        functions = self._graph.native.around(self.path, last) or self._graph.native.around(self.path, start)
        is_in_lambda = any(each.function.name == LAMBDA for each in functions)
        registered = [] if is_in_lambda else self._graph.bindings(self._registered(start, start + len(text)))
        return [*(registered or functions)]

    def continued_by(self, line: int | None, code: Sequence[str]) -> list[Node]:
        """The Python function or class around a line, if code that followed it was indented as a part of that."""
        return [
            node
            for node in ([] if line is None else self.nodes(line))
            if isinstance(node, Definition) and all(_indent(each) > self._indent_of(node) for each in code)
        ]

    def _indent_of(self, definition: Definition) -> int:
        return -1 if definition.at == WHOLE_FILE else _indent(self.lines.line(self.lines.position(definition.at)[0]))

    def macro(self, line: int) -> str:
        """The one whose definition this line begins or continues, if any."""
        return self._macros.get(line, "")

    def _registered(self, start: int, end: int) -> list[Link]:
        """The bindings that a line names, or else that of the statement or the row that it continues."""
        offsets = self._offsets
        first, after = bisect_left(offsets, start), bisect_left(offsets, end)
        names_none = first == after
        if names_none and first > 0 and not _STATEMENT_END.search(self.lines.text, offsets[first - 1], start):
            first -= 1
        return [link for at in offsets[first:after] for link in self._named[at]]

    @cached_property
    def _named(self) -> dict[int, list[Link]]:
        """The bindings that the file binds or registers a kernel for, by where it spells their names."""
        linker, facts, found = self._project.linker, self._project.store.facts, dict[int, list[Link]]()
        for link in linker.in_file(self.path):
            if link.binding.kind != "module":
                found.setdefault(linker.span(link)[0], []).append(link)
        for fact in facts.of_file(self.path):
            if isinstance(fact, Implementation) and fact.mark:
                at, _ = facts.span(self.path, fact.mark)
                found.setdefault(at, []).extend(self._project.bodies.served_by(self.path, fact))
        return found

    @cached_property
    def _offsets(self) -> list[int]:
        return sorted(self._named)

    @cached_property
    def _macros(self) -> dict[int, str]:
        found: dict[int, str] = {}
        continued = ""
        for number, line in enumerate([] if uses_bindings(self.path) else self.lines.text.split("\n")):
            if name := continued or macro_defined_in(line):
                found[number] = name
            continued = name if line.rstrip().endswith("\\") else ""
        return found
