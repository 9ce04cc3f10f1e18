"""Blanking comments, strings and the tags of templates, with lengths kept."""

from typing import NamedTuple

from ..expression import pattern
from ..python.blocks import STRING
from ..text import Span, without_conflict_marks

# `{{` cannot begin an expression, so it is Tempita's wherever it stands in code. `@NAME@` is Meson's or CMake's.
_LEXEME = pattern(rf"""
    (?= [{{@\#"'] ) (?:
        (?P<tag> \{{\{{ (?: (?! \}}\}} | \{{\{{ ) . )*+ \}}\}} | @ \w++ @ )
      | (?P<comment> \# [^\n]*+ )
      | {STRING}
    )
""")
# {{for name in names}}, {{endfor}}, {{py: …}}, {{# a comment}}
_CONTROL = pattern(r"\{\{ \s*+ (?: py: | \# | (?: (?:end)? (?: for | if | def ) | elif | else | default ) \b )")
_INDENT_BEFORE = pattern(r"(?r) (?: \A | \n ) [ \t]*+")
_END_OF_LINE = pattern(r"[ \t]*+ (?: \n | \Z )")
_NOT_LINE_END = pattern(r"[^\n]")


class Masked(NamedTuple):
    """`text` keeps its strings, and `code` only their first and last quote. `strings` are what stands between those."""

    text: str
    code: str
    strings: list[Span]


def mask(original: str) -> Masked:
    """A tag that stands for a value becomes a word of underscores, and any other tag blank."""
    original = without_conflict_marks(original)
    texts: list[str] = []
    codes: list[str] = []
    strings: list[Span] = []
    done = 0
    for found in _LEXEME.finditer(original):
        start, end = found.span()
        if found["tag"] and _is_value(original, start, end):
            text = code = "_" * (end - start)
        elif found["tag"] or found["comment"]:
            text = code = _NOT_LINE_END.sub(" ", found[0])
        else:
            text, code = found[0], f'"{" " * (end - start - 2)}"'
            strings.append((start + 1, end - 1))
        texts += original[done:start], text
        codes += original[done:start], code
        done = end
    return Masked("".join((*texts, original[done:])), "".join((*codes, original[done:])), strings)


def _is_value(text: str, start: int, end: int) -> bool:
    stands_alone = _INDENT_BEFORE.match(text, 0, start) and _END_OF_LINE.match(text, end)
    return not (stands_alone or _CONTROL.match(text, start))
