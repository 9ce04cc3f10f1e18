"""The fields of a C struct, with their sizes."""

import regex

from ..expression import pattern
from ..outline import Field, Struct
from ..types import size_of_number
from .brackets import Brackets
from .mask import mask

# `const unsigned int`, before `*first, second[4]`
_DECLARATION = pattern(
    r"\s*+ (?P<type> (?: \w++ \s++ )*? \w++ ) (?= [\s*]++ \w++ \s*+ (?: [\[,] | \Z ) ) (?P<names> .*+ )"
)
_DECLARATOR = pattern(r"\s*+ (?P<star> \* [\s*]*+ (?: const \s++ )? )? (?P<name> \w++ ) \s*+ (?P<array> \[ .*+ )?")
_POINTER_TO_FUNCTION = pattern(r"[\w\s*]++ \( [\w\s]*+ \* \s*+ (?P<name> \w++ ) \s*+ \) \s*+ \( .*+")
_LENGTH = pattern(r"\[ \s*+ (\d++) \s*+ \] \s*+")
_TYPEDEF = pattern(r"typedef \s++ struct \b [\w\s]*+ (?=\{)")
_NAME_AFTER = pattern(r"\} \s*+ (\w++) \s*+ [;,]")
_POINTER_SIZE = 8


def names_of_structs(brackets: Brackets) -> list[str]:
    """Those that a `typedef` gives where it defines one."""
    ends = (brackets.closing[each.end()] for each in _TYPEDEF.finditer(brackets.code))
    return [found[1] for end in ends if (found := _NAME_AFTER.match(brackets.code, end))]


def struct_in(text: str, name: str) -> Struct | None:
    """`struct name {…}` or `typedef struct {…} name;`, if the text has just one."""
    code, escaped = mask(text).code, regex.escape(name)
    brackets = Brackets(code)
    opening_of = {closing: opening for opening, closing in brackets.closing.items()}
    found = {each.end(): each.span(1) for each in pattern(rf"\b struct \s++ ({escaped}) \s*+ (?=\{{)").finditer(code)}
    for each in pattern(rf"\}} \s*+ ({escaped}) \s*+ [;,]").finditer(code):
        opening = opening_of.get(each.start(), 0)
        if "struct" in code[code.rfind(";", 0, opening) + 1 : opening].split():
            found.setdefault(opening, each.span(1))
    if len(found) != 1:
        return None
    ((opening, span),) = found.items()
    body = slice(opening + 1, brackets.closing[opening])
    has_directive = any(line.lstrip().startswith("#") for line in text[body].split("\n"))
    return Struct(span, None if has_directive or "{" in code[body] else _fields(code[body]))


def _fields(body: str) -> tuple[Field, ...] | None:
    fields: list[Field] = []
    for statement in filter(None, map(str.strip, body.split(";"))):
        if pointer := _POINTER_TO_FUNCTION.fullmatch(statement):
            fields.append(Field(pointer["name"], _POINTER_SIZE))
            continue
        declaration = _DECLARATION.fullmatch(statement)
        declarators = [_DECLARATOR.fullmatch(each) for each in declaration["names"].split(",")] if declaration else []
        if declaration is None or not all(declarators) or _has_macro(declaration["type"]):
            return None
        for each in filter(None, declarators):
            size, is_floating = (_POINTER_SIZE, False) if each["star"] else size_of_number(declaration["type"])
            length = _LENGTH.fullmatch(each["array"] or "[1]")
            fields.append(Field(each["name"], size, is_floating, int(length[1]) if length else 0))
    if fields and body.rstrip().removesuffix(";").replace(" ", "").endswith("[1]"):  # an old way to write `text[]`
        fields[-1] = Field(fields[-1].name, fields[-1].size, fields[-1].is_floating, count=0)
    return tuple(fields)


def _has_macro(type_: str) -> bool:
    """As `KILN_HEAD int` has, which may stand for more fields."""
    first, *rest = type_.split()
    return first == "static" or (bool(rest) and not first.islower())
