"""One file's outline, searchable without going through all that it has."""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from ....patterns.names import last_part
from ....patterns.outline import Class, Function, Outline
from ....patterns.text import Span
from ...ranking import grouped


class OutlineIndex:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    def numbers(self, name: str) -> list[int]:
        """Where the functions of this unqualified name are among the outline's."""
        return self._numbers.get(name, [])

    def functions(self, name: str) -> list[Function]:
        return [self.outline.functions[number] for number in self.numbers(name)]

    def at(self, span: Span) -> list[Function]:
        """The functions or the lambda whose name has this span. A template may write several."""
        return self._by_span.get(span, [])

    def around(self, offset: int) -> list[Function]:
        """The innermost functions, lambdas or tables that hold an offset."""
        starts, innermost = self._stretches
        return innermost[bisect_right(starts, offset) - 1]

    @cached_property
    def classes(self) -> dict[str, list[Class]]:
        """By their unqualified names."""
        return grouped(self.outline.classes, lambda class_: last_part(class_.name))

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = defaultdict(list)
        for number, function in enumerate(self.outline.functions):
            found[last_part(function.name)].append(number)
        return found

    @cached_property
    def _by_span(self) -> dict[Span, list[Function]]:
        found: dict[Span, list[Function]] = defaultdict(list)
        for function in (*self.outline.functions, *self.outline.lambdas):
            found[function.span].append(function)
        return found

    @cached_property
    def _stretches(self) -> tuple[list[int], list[list[Function]]]:
        """The offsets at which a function begins or ends, and the innermost ones from each of those on."""
        beginning: dict[int, list[Function]] = defaultdict(list)
        for function in (*self.outline.functions, *self.outline.lambdas, *self.outline.forwarders):
            beginning[function.extent[0]].append(function)
        starts = sorted({0, *beginning, *(each.extent[1] for group in beginning.values() for each in group)})
        innermost: list[list[Function]] = []
        unfinished: list[Function] = []
        for start in starts:
            unfinished = [each for each in (*unfinished, *beginning.get(start, ())) if start < each.extent[1]]
            innermost.append([each for each in unfinished if each.extent[0] == unfinished[-1].extent[0]])
        return starts, innermost
