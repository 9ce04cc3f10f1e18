"""What can be told about a Python file without parsing it: its words, and roughly what its classes declare."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

from ..expression import WORD, Match, Pattern, pattern, plain_pattern
from ..record import Record

T = TypeVar("T")

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_LONG_TEXT = 100_000  # characters, whose words take 5 ms to find
# `    class Shelf(Furniture):`
_CLASS = pattern(
    r"class [ ]++ (?<= (?: \A | \n ) (?P<indent> [ \t]*+ ) class [ ]+ ) (?P<name> \w++ ) (?P<bases> [^:]{0,500}+ ) :"
)
# `import kiln.oven as oven, glaze` or `from kiln.oven import fire`
_IMPORT = pattern(r"""
    import (?: (?<= (?: \A | [\n;:] ) [ \t]*+ import ) [ ]++ (?P<modules> [\w., ]++ )
             | (?<= \b from [ ]+ (?P<modules> \w [\w.]* ) [ ]+ import ) \b )
""")
# `import kiln.oven`, or `from .kiln import (fire, cool)`
_IMPORT_STATEMENT = pattern(r"""
    (?m) ^ [ \t]*+ (?: from [ ]++ (?P<package> [\w.]++ ) [ ]++ | (?P<package>) ) c?import [ ]*+
    (?P<names> \( [^()]*+ | [^\n\#]*+ )
""")
_IMPORT_CALL = pattern(r"""(?: import_module | importorskip | __import__ ) \( \s*+ ["'] ( [\w.]++ ) ["']""")
_IMPORTED = pattern(r"(?: ^ | [(,] ) \s*+ ( [\w.]++ )")  # `fire` and `cool` in `(fire as bake, cool`
# A line that begins with `def size`, `size =`, `size:`, `class` or a decorator
_DECLARING = r"(?: (?: async [ ] )? def [ ]++ | (?= \w++ [ ]*+ [:=] ) | (?= class[ ] | @ ) )"
_ON_SAME_LINE = pattern(r"(?: \A | ; ) [ ]*+ (\w++) [ ]*+ [:=]")  # `class Pot: size = 1; glaze = 2`
_FIELD = pattern(r"self\. (\w++) [ ]*+ (?: : | =(?!=) )")  # `self.size = 1`
_BASE = pattern(r"\w++ (?= [,)\[] )")  # `Pot` and `Generic` in `(kiln.Pot, Generic[T])`
_FIRST_INDENT = pattern(rf"\n ( [ \t]*+ ) {_DECLARING}")


class ClassOutline(Record, frozen=True, tag=False):
    """`members` are names with a space on each side, so that a substring test finds one."""

    name: str
    bases: tuple[str, ...]
    members: str


def words(text: str) -> str:
    """Each word of the text once, with a space on each side."""
    return f" {b' '.join(sorted(by_function(_words_of, text))).decode()} "


def imports(text: str) -> list[str]:
    """The top-level modules that the text imports."""
    return sorted(by_function(_imports_in, text))


def by_function(find: Callable[[str], set[T]], text: str) -> set[T]:
    """All that is found in the text. A long one is searched function by function, so that a key costs only one."""
    if len(text) < _LONG_TEXT:
        return find(text)
    return set[T]().union(*(_remembered(find, piece) for piece in text.split(" def ")))


@lru_cache(maxsize=4000)
def _remembered(find: Callable[[str], set[Any]], piece: str) -> set[Any]:
    return find(piece)


def _imports_in(text: str) -> set[str]:
    listed = (names for found in _IMPORT.finditer(text) for names in found["modules"].split(","))
    return {found[0] for found in map(WORD.search, listed) if found}


def dotted_imports(text: str) -> list[str]:
    """All that may be a module: `.kiln` and `.kiln.fire` for `from .kiln import fire`."""
    found = set[str](_IMPORT_CALL.findall(text))
    for statement in _IMPORT_STATEMENT.finditer(text):
        package, names = statement["package"], _IMPORTED.findall(statement["names"])
        prefix = package if package.endswith(".") else f"{package}." if package else ""
        found.update([package], (prefix + name for name in names))
    return sorted(found - {""})


def _words_of(text: str) -> set[bytes]:
    return {word for word in set(text.encode(errors="replace").translate(_SEPARATORS).split()) if word[0] > ord("9")}


def classes(text: str) -> tuple[list[ClassOutline], list[int]]:
    """The classes, and the offset of each one's name."""
    headers = list(_CLASS.finditer(text))
    return [_outline(text, header) for header in headers], [header.start("name") for header in headers]


def _outline(text: str, header: Match) -> ClassOutline:
    start = header.end()
    after = _declaring(0, len(header["indent"])).search(text, start)
    end = after.start() if after else len(text)
    members = set(_FIELD.findall(text, start, end))
    members.update(_ON_SAME_LINE.findall(text[start : start + 200].partition("\n")[0]))
    if first := _FIRST_INDENT.search(text, start, end):
        members.update(_declaring(len(first[1]), len(first[1])).findall(text, start, end))
    return ClassOutline(header["name"], tuple(_BASE.findall(header["bases"])), f" {' '.join(sorted(members))} ")


@cache
def _declaring(least_indent: int, most_indent: int) -> Pattern:
    return plain_pattern(rf"\n [ \t]{{{least_indent},{most_indent}}}+ {_DECLARING} ( \w*+ )")
