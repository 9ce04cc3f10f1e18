"""Masked Cython as logical lines and tokens."""

from collections.abc import Iterator
from typing import NamedTuple

from ..expression import pattern
from ..limits import deeper
from ..text import Span

_BRACKET = pattern(r"[()\[\]{}]")
_OPENERS = {")": "(", "]": "[", "}": "{"}
_BLANK = pattern(r"(?: \s | \\\n )*+")
_LINE_END_OR_OPENER = pattern(r"\\\n | [\n(\[{]")
_TOKEN = pattern(r"""[^\W\d] \w*+ (?: \. [^\W\d] \w*+ )*+ | \w++ | "[ ]*+" | [=!<>:]= | [^\s\\]""")


class Token(NamedTuple):
    """A dotted name, a string, a sign, or an opening bracket, which then `end`s after its partner."""

    text: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.text.replace(".", "_").isidentifier() and self.text != "."

    @property
    def inside(self) -> Span:
        return self.start + 1, self.end - 1


class Line(NamedTuple):
    indent: int
    start: int
    end: int


class Code:
    """A bracket that is never closed counts as any other sign, so that it spoils only its own line."""

    def __init__(self, code: str) -> None:
        self.text = code
        self._closing = _bracket_pairs(code)

    def lines(self) -> Iterator[Line]:
        start = self._after_blank(0)
        while start < len(self.text):
            end = self._end_of_line(start)
            indent = self.text[self.text.rfind("\n", 0, start) + 1 : start]
            yield Line(len(indent.expandtabs()), start, end)
            start = self._after_blank(end)

    def tokens(self, start: int, end: int) -> list[Token]:
        tokens: list[Token] = []
        while start < end and (found := _TOKEN.search(self.text, start, end)):
            start = self._closing.get(found.start(), found.end() - 1) + 1
            tokens.append(Token(found[0], found.start(), start))
        return tokens

    def items(self, bracket: Token) -> list[list[Token]]:
        return split(self.tokens(*bracket.inside), ",")

    def _after_blank(self, at: int) -> int:
        found = _BLANK.match(self.text, at)
        return found.end() if found else at

    def _end_of_line(self, at: int) -> int:
        while found := _LINE_END_OR_OPENER.search(self.text, at):
            if found[0] == "\n":
                return found.start()
            at = self._closing.get(found.start(), found.end() - 1) + 1
        return len(self.text)


def _bracket_pairs(code: str) -> dict[int, int]:
    closing: dict[int, int] = {}
    unclosed: list[int] = []
    for found in _BRACKET.finditer(code):
        if found[0] not in _OPENERS:
            deeper(len(unclosed))
            unclosed.append(found.start())
        elif unclosed and code[unclosed[-1]] == _OPENERS[found[0]]:
            closing[unclosed.pop()] = found.start()
    return closing


def split(tokens: list[Token], sign: str) -> list[list[Token]]:
    """The parts that are not empty."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == sign:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def cut(tokens: list[Token], *signs: str) -> tuple[list[Token], list[Token]]:
    """What stands before the first of these signs, and the rest from that sign on."""
    index = next((index for index, token in enumerate(tokens) if token.text in signs), len(tokens))
    return tokens[:index], tokens[index:]
