"""One native file as providers read it: masked, with its macros expanded."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ..expression import pattern
from ..outline import Alias, Function, Outline
from ..text import Span
from ..types import Type, parse_type
from .brackets import Brackets
from .expand import Expansion, Shared
from .macros import Macro
from .mask import mask
from .names import Name, name_before, tidy
from .outline import outline

_STRINGS = pattern(r"""
    (?: \( [\w\s*]*+ \) \s*+                                                  # (char*)
      | (?: [\w:]++ (?<= _cast | string | _STR ) | [A-Z\d_]++ ) \s*+ (?: <[^<>]*+> \s*+ )? \( \s*+  # PyDoc_STR(
    )*+
    (?: (?: u8 )? R? "[ ]*+" s?+v?+ \s*+ )++
    [\s)]*+ (?: \.c_str\(\) )?
""")
_STRING = pattern(r'"[ ]*+"')
_ESCAPE = pattern(r"\\(.)")
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_MEMBER_ACCESS = pattern(r"(?r) (?: \. | -> ) \s*+ (?: template \s++ )?")


class Literal(NamedTuple):
    """Adjacent strings, joined. `start` and `end` are in the expansion, between the outer quotes."""

    value: str
    start: int
    end: int


class NativeSource:
    """Offsets count in `code`; `span` takes them back to the file."""

    def __init__(self, text: str, shared: Shared, wanted: Callable[[Macro], bool | None]) -> None:
        expansion = Expansion(text, mask(text), shared, wanted)
        self.text, self.code, self.span = expansion.text, expansion.code, expansion.span

    @cached_property
    def brackets(self) -> Brackets:
        return Brackets(self.code)

    @cached_property
    def outline(self) -> Outline:
        return outline(self.brackets, self.span)

    def __getitem__(self, part: Span) -> str:
        return self.code[part[0] : part[1]]

    def arguments(self, opening: int) -> list[Span]:
        return self.brackets.arguments(opening)

    def name_before(self, end: int) -> Name | None:
        return name_before(self.brackets, end)

    def receiver_end(self, start: int) -> int | None:
        """Where `x` ends, if `x.` or `x->` stands before `start`."""
        access = _MEMBER_ACCESS.match(self.code, 0, start)
        return self.brackets.trim(access.start()) if access else None

    def literal(self, part: Span) -> Literal | None:
        """The string that this expression is, behind any casts and wrappers."""
        found = _STRINGS.fullmatch(self.code, *part)
        if not found:
            return None
        strings = [string.span() for string in _STRING.finditer(self.code, *part)]
        return Literal("".join(map(self._string, strings)), strings[0][0] + 1, strings[-1][1] - 1)

    def place(self, literal: Literal, start: int = 0, end: int | None = None) -> Span:
        """Where the file has `literal.value[start:end]`."""
        part = literal.value[start:end]
        at = self.text.find(part, literal.start + start, literal.end)
        return self.span(at, at + len(part)) if at >= 0 else self.span(literal.start, literal.end)

    def is_in_string(self, offset: int) -> bool:
        return self.code.count('"', self.code.rfind(";", 0, offset) + 1, offset) % 2 == 1

    def function_at(self, offset: int) -> Function | None:
        """The innermost function or named lambda whose parameters or body hold `offset`."""
        by_brace = self._functions_by_bracket
        while (offset := self.brackets.enclosing(offset)) >= 0:
            if offset in by_brace:
                return by_brace[offset]
        return None

    def type_at(self, text: str, offset: int) -> str:
        """`text`, or the type that it is an alias of at `offset`."""
        type_: Type = parse_type(text)
        for _ in range(4):
            history = self._aliases.get(type_.name, [])
            count = bisect_right(history, offset, key=lambda alias: alias.at)
            if not count or type_.arguments:
                break
            text, offset = history[count - 1].type, history[count - 1].at - 1
            type_ = parse_type(text)
        return tidy(text)

    @cached_property
    def _aliases(self) -> dict[str, list[Alias]]:
        aliases: dict[str, list[Alias]] = defaultdict(list)
        for alias in self.outline.aliases:
            aliases[alias.name].append(alias)
        return aliases

    @cached_property
    def _functions_by_bracket(self) -> dict[int, Function]:
        return {at: function for function in self.outline.functions for at in (function.opening, function.body[0])}

    def _string(self, part: Span) -> str:
        text = self.text[part[0] : part[1]]
        if text.startswith('R"') or self.text[part[0] - 1 : part[0]] == "R":
            return text[text.find("(") + 1 : text.rfind(")")]
        text = text[1:-1]
        return _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[1], escape[1]), text) if "\\" in text else text
