"""Blanking comments and strings, and joining continued lines, with lengths kept."""

from ..expression import Match, pattern
from ..text import Span

_STRING = r"""''' .*? ''' | " [^"\n]*+ " | ' [^'\n]*+ ' """
# What follows `!f2py` is a statement for f2py.
_FREE_LEXEME = pattern(rf"(?im) (?P<string> {_STRING} ) | ! f2py \b | ! [^\n]*+ | ^ \# [^\n]*+")
_FIXED_LEXEME = pattern(rf"""(?im)
    ^ [c*!] f2py \b | ^ [c*!d\#] [^\n]*+ | (?P<string> {_STRING} ) | (?<! ^ [ ]{{5}} ) ! [^\n]*+
    | (?<= ^ [^\n]{{72}} ) (?= [^\n]{{8}} $ ) [a-z ]*+ \d++ $     # a punched card's number
""")
_FREE_CONTINUATION = pattern(r"& [ \t]*+ \n \s*+ &?")
_FIXED_CONTINUATION = pattern(r"\n (?: [ \t]*+ \n )*+ (?: [ ]{5} [^\s0] | \t [1-9] )")


def without_lexemes(text: str, is_fixed: bool) -> str:
    return (_FIXED_LEXEME if is_fixed else _FREE_LEXEME).sub(_blank, text)


def statements(text: str, is_fixed: bool) -> str:
    """Each on one line."""
    return (_FIXED_CONTINUATION if is_fixed else _FREE_CONTINUATION).sub(_blank, without_lexemes(text, is_fixed))


def strings(text: str, is_fixed: bool) -> list[Span]:
    lexemes = (_FIXED_LEXEME if is_fixed else _FREE_LEXEME).finditer(text)
    return [(found.start() + 1, found.end() - 1) for found in lexemes if found["string"]]


def _blank(found: Match) -> str:
    return " " * len(found[0])
