"""Qualified names, read backwards from the bracket or operator that follows them."""

from typing import NamedTuple

from ..expression import pattern
from ..names import last_part
from ..text import Span
from .brackets import Brackets

_WORD_BACKWARDS = pattern(r"(?r) \w++ | operator \s*+ \(\s*+\)")
_SCOPE_BACKWARDS = pattern(r"(?r) :: \s*+ (?: template \s++ )?")
_LOOSE_SPACE = pattern(r"(?<!\w)[ ] | [ ](?!\w)")
_KEYWORDS = frozenset(("return", "else", "const", "new", "void", "auto", "typename", "inline", "static"))


class Name(NamedTuple):
    """In `a::B<int>::make<T>`, `text` is `a::B::make`, `span` covers `make` and `template` covers `T`."""

    text: str
    start: int
    span: Span
    template: Span | None

    @property
    def last(self) -> str:
        return last_part(self.text)


def name_before(brackets: Brackets, end: int) -> Name | None:
    code = brackets.code
    parts: list[str] = []
    start, span, template = end, (0, 0), None
    while True:
        end = brackets.trim(end)
        if code[end - 1 : end] == ">" and (opening := brackets.template_start(end)) is not None:
            template = template if parts else (opening + 1, end - 1)
            end = brackets.trim(opening)
        word = _WORD_BACKWARDS.match(code, 0, end)
        if not word or (parts and word[0] in _KEYWORDS):
            break
        start, span = word.start(), span if parts else word.span()
        parts.append(word[0])
        scope = _SCOPE_BACKWARDS.match(code, 0, start)
        if not scope:
            break
        start = end = scope.start()
    return Name("::".join(reversed(parts)), start, span, template) if parts else None


def tidy(text: str) -> str:
    """One spelling for a type or a parameter list: a space stands only between two words."""
    text = " ".join(text.split())
    return _LOOSE_SPACE.sub("", text) if " " in text else text
