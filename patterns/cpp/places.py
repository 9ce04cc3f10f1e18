"""Where a header defines a name that is no function: a type, a macro, an enumerator, a field."""

import regex

from ..expression import occurrences, pattern
from ..names import last_part, scope_part
from ..text import Span
from .mask import mask


def place_of(text: str, symbol: str) -> Span | None:
    """A member, as in `Shelf::slots`, is looked for after its class."""
    name, masked = last_part(symbol), mask(text)
    start = _type_definition(masked.code, scope_part(symbol)) or 0
    macros = (each.start for each in masked.directives if each.name == "define" and _begins_with(each.text, name))
    places = [_type_definition(masked.code, name), *(occurrences(text, name, at)[0] for at in macros)]
    at = next(filter(None, (*places, *occurrences(masked.code, name, start))), None)
    return None if at is None else (at, at + len(name))


def _type_definition(code: str, name: str) -> int | None:
    """`struct KILN_API Shelf : Base {`, and not `struct Shelf;`"""
    before, after = r"\b (?: struct | class | union | enum ) \s++ (?: \w++ \s++ )??", r"\s*+ (?: final \b | [:{] )"
    found = pattern(rf"{before} (?P<name> {regex.escape(name)} ) {after}").search(code) if name else None
    return found.start("name") if found else None


def _begins_with(definition: str, name: str) -> bool:
    return occurrences(definition.lstrip(), name)[:1] == [0]
