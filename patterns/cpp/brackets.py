"""Matching brackets and splitting arguments in masked code, which may be half typed."""

from bisect import bisect_left
from functools import cached_property

from ..expression import is_word, pattern
from ..limits import BRACKET_DEPTH, UnusableFile
from ..text import Span

_AS_PARENTHESES = bytes.maketrans(b"){}[]", b"(((((")
_OPENER = {")": "(", "]": "[", "}": "{"}
_SEPARATOR = pattern(r"[,;(\[{<]")
_IN_TEMPLATE = pattern(r"[<>(\[{;})]")
_IN_TEMPLATE_BACKWARDS = pattern(r"(?r)[<>)\]{;}(]")
_LAST_CHARACTER = pattern(r"(?r)\S")
_FIRST_CHARACTER = pattern(r"\S")
_LONGEST_TEMPLATE = 2000


class Brackets:
    """A bracket that is never closed ends where the block around it does; a stray closing one is passed over."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.closing: dict[int, int] = {}
        self._parent: dict[int, int] = {}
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
        """The comma-separated items in the bracket at `opening`, without the space around them."""
        return self.split(opening + 1, self.closing[opening])

    def split(self, start: int, end: int) -> list[Span]:
        items: list[Span] = []
        while start < end:
            stop = self.expression_end(start, end)
            first = self.skip_space(start, stop)
            if first < stop:
                items.append((first, self.trim(stop)))
            start = stop + 1 if self.code[stop : stop + 1] == "," else end
        return items

    def expression_end(self, at: int, end: int) -> int:
        """The first comma or semicolon outside brackets and template arguments."""
        while at < end and (found := _SEPARATOR.search(self.code, at, end)):
            at = found.start()
            if found[0] in ",;":
                return at
            at = (self.template_end(at) or at + 1) if found[0] == "<" else self.closing[at] + 1
        return end

    def template_end(self, at: int) -> int | None:
        """The offset after the `>` that closes the `<` at `at`; None for a comparison or a shift."""
        before = self.trim(at)
        if not is_word(self.code[before - 1 : before]) or self.code[at + 1 : at + 2] in ("<", "="):
            return None
        depth, end = 0, at + _LONGEST_TEMPLATE
        while at < end and (found := _IN_TEMPLATE.search(self.code, at, end)):
            at = found.end()
            if found[0] in "([":
                at = self.closing[at - 1] + 1
            elif found[0] == "<":
                depth += 1
            elif found[0] != ">":
                break
            elif self.code[at - 2] != "-" and not (depth := depth - 1):
                return at
        return None

    def template_start(self, end: int) -> int | None:
        """The `<` that the `>` just before `end` closes."""
        depth, start = 0, max(0, end - _LONGEST_TEMPLATE)
        while start < end and (found := _IN_TEMPLATE_BACKWARDS.search(self.code, start, end)):
            end = found.start()
            if found[0] in ")]":
                end = self.opening.get(end, start)
            elif found[0] == ">":
                depth += self.code[end - 1] != "-"
            elif found[0] != "<":
                break
            elif not (depth := depth - 1):
                return end
        return None

    def trim(self, end: int) -> int:
        """`end`, moved back over white space."""
        if end > 0 and not self.code[end - 1].isspace():
            return end
        found = _LAST_CHARACTER.search(self.code, 0, max(end, 0))
        return found.end() if found else 0

    def skip_space(self, start: int, end: int | None = None) -> int:
        end = len(self.code) if end is None else end
        found = _FIRST_CHARACTER.search(self.code, start, end) if start < end else None
        return found.start() if found else end
