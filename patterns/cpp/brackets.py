"""Matching brackets and splitting arguments in masked code, which may be half typed."""

from bisect import bisect_left
from functools import cached_property

from ..expression import is_word, pattern
from ..limits import BRACKET_DEPTH, UnusableFile
from ..text import Span

_AS_PARENTHESES = bytes.maketrans(b"){}[]", b"(((((")
_OPENER = {")": "(", "]": "[", "}": "{"}
_SEPARATOR_OR_OPENER = pattern(r"[,;(\[{<]")
_IN_TEMPLATE = pattern(r"[<>(\[{;})]")  # what nests in template arguments, or shows that these are none
_IN_TEMPLATE_BACKWARDS = pattern(r"(?r)[<>)\]{;}(]")
_LAST_CHARACTER = pattern(r"(?r)\S")
_FIRST_CHARACTER = pattern(r"\S")
# Characters. A `<` that stays open for longer is a comparison. The longest arguments in the corpora have 656.
_LONGEST_TEMPLATE_ARGUMENTS = 2000


class Brackets:
    """`closing` maps the offset of each opening bracket to that of its partner, and `opening` is the reverse.

    A bracket that is never closed ends where the block around it does; a stray closing one is skipped.
    """

    def __init__(self, code: str) -> None:
        self.code = code
        self.closing: dict[int, int] = {}
        self._parent: dict[int, int] = {}
        self._arguments: dict[int, list[Span]] = {}
        closing, parent, stack = self.closing, self._parent, [-1]
        # Splitting finds the brackets several times faster than a match object for each does.
        at = -1
        for between in code.encode("ascii", "replace").translate(_AS_PARENTHESES).split(b"(")[:-1]:
            at += len(between) + 1
            opener = _OPENER.get(code[at])
            if opener is None:
                parent[at] = stack[-1]
                stack.append(at)
                if len(stack) > BRACKET_DEPTH:
                    raise UnusableFile(f"its brackets nest deeper than the limit of {BRACKET_DEPTH}")
                continue
            if opener == "{":
                while len(stack) > 1 and code[stack[-1]] != "{":
                    closing[stack.pop()] = at
            if len(stack) > 1 and code[stack[-1]] == opener:
                closing[stack.pop()] = at
        closing.update(dict.fromkeys(stack[1:], len(code)))

    @cached_property
    def opening(self) -> dict[int, int]:
        return {end: start for start, end in self.closing.items()}

    @cached_property
    def _starts(self) -> list[int]:
        return list(self._parent)

    def enclosing(self, offset: int) -> int:
        """The innermost bracket that is open at `offset`, or -1."""
        index = bisect_left(self._starts, offset)
        start = self._starts[index - 1] if index else -1
        while start >= 0 and self.closing[start] < offset:
            start = self._parent[start]
        return start

    def arguments(self, opening: int) -> list[Span]:
        """The comma-separated items in the bracket at `opening`, without the space around them. The list is shared."""
        if opening not in self._arguments:
            self._arguments[opening] = self.split(opening + 1, self.closing[opening])
        return self._arguments[opening]

    def split(self, start: int, end: int) -> list[Span]:
        """The comma-separated items from `start` on, up to `end` or a semicolon."""
        items: list[Span] = []
        while start < end:
            stop = self.expression_end(start, end)
            first = self.skip_space(start, stop)
            if first < stop:
                items.append((first, self.trim(stop)))
            start = stop + 1 if self.code[stop : stop + 1] == "," else end
        return items

    def expression(self, start: int, end: int | None = None) -> Span:
        """The expression that begins at `start`, without the space around it. It stops at `end` at the latest."""
        stop = self.expression_end(start, len(self.code) if end is None else end)
        return self.skip_space(start), self.trim(stop)

    def expression_end(self, at: int, end: int) -> int:
        """The first comma or semicolon outside brackets and template arguments."""
        while at < end and (found := _SEPARATOR_OR_OPENER.search(self.code, at, end)):
            at = found.start()
            sign = self.code[at]
            if sign in ",;":
                return at
            at = (self.template_end(at) or at + 1) if sign == "<" else self.closing[at] + 1
        return end

    def skip_template(self, at: int) -> int:
        """`at`, moved over `<…>` if template arguments begin there."""
        return (self.template_end(at) or at) if self.code.startswith("<", at) else at

    def template_end(self, at: int) -> int | None:
        """The offset after the `>` that closes the `<` at `at`; None for a comparison or a shift."""
        code, before = self.code, self.trim(at)
        if not is_word(code[before - 1 : before]) or code[at + 1 : at + 2] in ("<", "="):
            return None
        depth, end = 0, at + _LONGEST_TEMPLATE_ARGUMENTS
        while at < end and (found := _IN_TEMPLATE.search(code, at, end)):
            at = found.end()
            sign = code[at - 1]
            if sign in "([":
                at = self.closing[at - 1] + 1
            elif sign == "<":
                depth += 1
            elif sign != ">":
                return None
            elif not self._ends_arrow(at - 1):
                depth -= 1
                if depth == 0:
                    return at
        return None

    def template_start(self, end: int) -> int | None:
        """The `<` that the `>` just before `end` closes."""
        depth, start = 0, max(0, end - _LONGEST_TEMPLATE_ARGUMENTS)
        while start < end and (found := _IN_TEMPLATE_BACKWARDS.search(self.code, start, end)):
            end = found.start()
            sign = self.code[end]
            if sign in ")]":
                end = self.opening.get(end, start)
            elif sign == "<":
                depth -= 1
                if depth == 0:
                    return end
            elif sign != ">":
                return None
            elif not self._ends_arrow(end):
                depth += 1
        return None

    def trim(self, end: int) -> int:
        """`end`, moved back over white space."""
        if end > 0 and not self.code[end - 1].isspace():
            return end
        if end > 1 and not self.code[end - 2].isspace():  # one space is the rule, and needs no search
            return end - 1
        found = _LAST_CHARACTER.search(self.code, 0, max(end, 0))
        return found.end() if found else 0

    def skip_space(self, start: int, end: int | None = None) -> int:
        """`start`, moved over white space, but not past `end`."""
        code = self.code
        if end is None or end > len(code):
            end = len(code)
        if start >= end:
            return end
        if not code[start].isspace():
            return start
        if start + 1 < end and not code[start + 1].isspace():  # one space is the rule, and needs no search
            return start + 1
        found = _FIRST_CHARACTER.search(code, start, end)
        return found.start() if found else end

    def _ends_arrow(self, at: int) -> bool:
        return self.code[at - 1] == "-"
