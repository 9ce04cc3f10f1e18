"""Qualified names such as `kiln::Shelf<int>::size`, read backwards from their end or forwards from their start."""

from functools import lru_cache

import msgspec

from ..expression import pattern
from ..text import Span
from .brackets import Brackets

_OPERATOR = r"operator \s*+ (?: \(\s*+\) | \[\s*+\] | [-+*/%&|^<>=!~]{1,3} )"
_WORD_BACKWARDS = pattern(rf"(?r) ~?+ \w++ | \b {_OPERATOR}")  # size, ~Shelf, operator(), operator+=
_SCOPE_BACKWARDS = pattern(r"(?r) :: \s*+ (?: template \s++ )?")  # ::, ::template
# size, ::size, ::template size, ::operator()
_PART_FORWARDS = pattern(rf"\s*+ (?: ::\s*+ )? (?: template \s++ )? (?P<word> {_OPERATOR} | [^\W\d]\w*+ ) \s*+")
_LOOSE_SPACE = pattern(r"(?<!\w)[ ] | [ ](?!\w)")  # both spaces in `a , b`, and not the one in `const T`
# In `return ::fire(x)`, the keyword is no namespace.
KEYWORDS_BEFORE_NAMES = frozenset(("return", "else", "const", "new", "void", "auto", "typename", "inline", "static"))
_REMEMBERED_TYPES = 4096  # a project spells the same few types and parameter lists again and again


class Name(msgspec.Struct, frozen=True, gc=False):
    """In `a::B<int>::make<T>`, `text` is `a::B::make` and `template` covers `T`. `last` is `make`, at `span`."""

    text: str
    last: str
    start: int
    span: Span
    template: Span | None


class LeadingName(msgspec.Struct, frozen=True, gc=False):
    """In `a::make<T> (x)`, `text` is `a::make`, `template` covers `T` and the parenthesis stands at `after`."""

    text: str
    template: Span | None
    after: int


def name_before(brackets: Brackets, end: int) -> Name | None:
    """The name that ends at `end`, or before the space there."""
    code = brackets.code
    parts: list[str] = []
    start, span, template = end, (0, 0), None
    while True:
        end = brackets.trim(end)
        if code[end - 1 : end] == ">" and (opening := brackets.template_start(end)) is not None:
            if not parts:
                template = opening + 1, end - 1
            end = brackets.trim(opening)
        word = _WORD_BACKWARDS.match(code, 0, end)
        if not word or (parts and word[0] in KEYWORDS_BEFORE_NAMES):
            break
        start = word.start()
        if not parts:
            span = start, end
        parts.append(word[0].replace(" ", ""))
        may_have_scope = code.endswith(("::", "template"), 0, brackets.trim(start))  # quicker than the expression
        scope = may_have_scope and _SCOPE_BACKWARDS.match(code, 0, start)
        if not scope:
            break
        start = end = scope.start()
    return Name("::".join(reversed(parts)), parts[0], start, span, template) if parts else None


def name_after(brackets: Brackets, at: int, end: int) -> LeadingName | None:
    """The name that the code from `at` to `end` begins with."""
    code = brackets.code
    parts: list[str] = []
    template = None
    while at < end and (part := _PART_FORWARDS.match(code, at, end)):
        parts.append(part["word"].replace(" ", ""))
        at, template = part.end(), None
        if (after := brackets.skip_template(at)) > at:
            template = brackets.skip_space(at + 1), after - 1
            at = brackets.skip_space(after)
        if not code.startswith("::", at):
            break
    return LeadingName("::".join(parts), template, at) if parts else None


@lru_cache(_REMEMBERED_TYPES)
def tidy(text: str) -> str:
    """One spelling for a type or a parameter list: a space stands only between two words."""
    text = " ".join(text.split())
    return _LOOSE_SPACE.sub("", text) if " " in text else text
