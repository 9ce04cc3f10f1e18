"""One name with its C type, as in `const Pot* top = NULL` and `int fire(Pot pot) except -1`."""

from typing import NamedTuple

from ..text import Span
from .code import Code, Token, cut

_QUALIFIERS = frozenset(("const", "volatile", "struct", "union", "enum", "static", "inline"))
_AFTER_NAME = ("except", "noexcept", "nogil", "with", "not", "or")


class Declarator(NamedTuple):
    """`type` is the last word before the name, so `long` for `unsigned long n`.

    `mentions` are the other names in the type, and `c_name` is the string in `int fire "kiln_fire" ()`.
    """

    name: Token
    type: Token | None = None
    is_array: bool = False
    mentions: tuple[Token, ...] = ()
    parameters: Token | None = None
    c_name: Span | None = None
    is_pointer: bool = False


def declarator(code: Code, tokens: list[Token]) -> Declarator | None:
    """None if the tokens name nothing, as for `operator+` or `...`."""
    words: list[Token] = []
    mentions: list[Token] = []
    is_array, parameters, c_name = False, None, None
    if _is_operator(cut(tokens, ":", *_AFTER_NAME)[0]):
        return None
    for token in cut(tokens, "=", ":", *_AFTER_NAME)[0]:
        if token.is_name:
            words.append(token)
        elif token.text == "[":
            inside = code.tokens(*token.inside)
            mentions += (each for each in inside if each.is_name)
            is_array = is_array or not inside or not inside[0].is_name
        elif token.text.startswith('"'):
            c_name = token.inside
        elif token.text == "(" and (pointer := _pointer_in(code, token)):  # int (*fire)(Pot)
            return Declarator(pointer, mentions=(*_without_qualifiers(words), *mentions))
        elif token.text == "(" and words:
            parameters = token
            break
    if not words:
        return None
    type_words, name = _without_qualifiers(words[:-1]), words[-1]  # `union` may be the name of a method
    type_ = type_words[-1] if type_words else None
    is_pointer = type_ is not None and "*" in code.text[type_.end : name.start]
    return Declarator(name, type_, is_array, tuple(mentions), parameters, c_name, is_pointer)


def _without_qualifiers(words: list[Token]) -> list[Token]:
    return [word for word in words if word.text not in _QUALIFIERS]


def _is_operator(head: list[Token]) -> bool:
    """`Pot operator+(Pot)` and `int operator()(int)`, but not a function or a parameter that is named so."""
    after = [token.text for token in cut(head, "operator")[1][1:]]
    return "(" in after[1:]


def _pointer_in(code: Code, bracket: Token) -> Token | None:
    inside = code.tokens(*bracket.inside)
    is_pointer = bool(inside) and inside[0].text == "*" and code.text.startswith(("(", "[", " ("), bracket.end)
    return next((token for token in inside if token.is_name), None) if is_pointer else None
