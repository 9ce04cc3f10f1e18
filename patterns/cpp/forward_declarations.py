"""The free functions that a C++ file declares and does not define, and how the linker tells them apart."""

import regex

from ..expression import pattern
from ..outline import Prototype
from ..types import parse_type
from .brackets import Brackets
from .mask import mask
from .names import tidy
from .variables import declared_parameter

_BEFORE = pattern(r"(?r) (?: \A | [;{}] ) (?P<lead> [\w\s:<>,&*]*+ )")
_AFTER = pattern(r"\s*+ (?: noexcept \s*+ )? ;")
_NO_PROTOTYPE = pattern(
    r"\b (?: template | return | typedef | using | friend | static | inline ) \b | (?: :: | \A ) \s*+ \Z"
)
_NAMESPACE = pattern(r"(?r) \b namespace \s++ (?P<name> [\w:]++ ) \s*+")
_DEFAULT = pattern(r"\s*+ = .*+")
_CONST = pattern(r"\b const \b")


def prototypes_in(text: str, name: str) -> list[Prototype]:
    """Without those of C's linkage, whose parameters the linker does not compare."""
    code = mask(text).code
    brackets, found = Brackets(code), list[Prototype]()
    for each in pattern(rf"\b ({regex.escape(name)}) \s*+ (?=\()").finditer(code):
        before, closing = _BEFORE.match(code, 0, each.start()), brackets.closing[each.end()]
        is_prototype = before and not _NO_PROTOTYPE.search(before["lead"]) and _AFTER.match(code, closing + 1)
        if is_prototype and (scope := _namespaces_around(brackets, each.start())) is not None:
            found.append(Prototype(scope + name, each.span(1), tidy(code[each.end() + 1 : closing])))
    return found


def linked_types(parameters: str) -> list[tuple[str, str]]:
    """Each parameter's type without its namespace, with how it is passed: `("Pot", "const &")`."""
    listed = (_DEFAULT.sub("", parameters[start:end]) for start, end in Brackets(parameters).split(0, len(parameters)))
    return [_linked_type(text) for text in listed if text != "void"]


def _linked_type(text: str) -> tuple[str, str]:
    outside = text.partition("<")[0] + text.rpartition(">")[2] if "<" in text else text
    signs = "".join(each for each in outside if each in "&*[").replace("[", "*")
    is_const = bool(signs) and _CONST.search(outside.partition(signs[0])[0]) is not None
    type_, name = parse_type(text).last, declared_parameter(text).name
    is_several_words = len(set(outside.replace("&", " ").replace("*", " ").split()) - {"const", name}) > 1
    return "" if is_several_words else type_, f"const {signs}" if is_const else signs


def _namespaces_around(brackets: Brackets, at: int) -> str | None:
    """`kiln::`. None inside anything but named namespaces."""
    scope = ""
    while (at := brackets.enclosing(at)) >= 0:
        if (namespace := _NAMESPACE.match(brackets.code, 0, at)) is None:
            return None
        scope = f"{namespace['name']}::{scope}"
    return scope
