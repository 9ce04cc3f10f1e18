"""A Fortran file as its routines. Names are in lower case, since the language ignores case."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from ..cpp.macros import Macro
from ..expression import WORD, Match, pattern
from ..limits import deeper
from ..text import Span
from . import mask, templates

_PREFIX = r"[a-z]\w*+ (?: [ \t]*+ (?: \* [ \t]*+ \d++ | \*? [ \t]*+ \( (?: [^()\n]++ | \( [^()\n]*+ \) )*+ \) ) )?"
_UNIT = r"subroutine | function | interface | program | python [ \t]++ module | (?: sub )? module | block [ \t]*+ data"
_STATEMENT = pattern(rf"""(?im)
    ^ [ \t\d]*+
    (?: (?P<end> end ) [ \t]*+ (?: (?: {_UNIT} ) [^\n=]*+ )? $
      | (?: (?! end \b ) {_PREFIX} [ \t]*+ ){{0,6}}? \b (?P<unit> subroutine | function ) [ \t]++ (?P<name> \w++ )
        [ \t]*+ (?: \( (?P<arguments> [^()\n]*+ ) \) )? (?P<rest> [^\n]*+ )
      | (?: abstract [ \t]++ )? (?P<unit> interface ) \b (?! [ \t]*+ = )
      | (?P<unit> program | python [ \t]++ module | module | submodule [ \t]*+ \( [^()\n]*+ \) | block [ \t]*+ data )
        [ \t]*+ \b (?P<name> \w++ )? [ \t]*+ $ )
""")
_BOUND_TO_C = pattern(r"""(?i) \b bind \s*+ \( \s*+ c \s*+ (?: , \s*+ name \s*+ = \s*+ ["'] (?P<name> \w++ ) )?""")
_INCLUDE = pattern(r"""(?im) ^ [ \t]*+ include [ \t]*+ ["'] (?P<file> [^"'\n]++ )""")


class Unit(NamedTuple):
    """A routine, a module, an interface block or the like. `kind` is the first word of that."""

    kind: str
    name: str
    span: Span
    extent: Span
    around: tuple["Unit", ...]  # outermost first; their extents are not known
    arguments: tuple[str, ...] = ()
    c_name: str = ""  # that `bind(c)` gives it

    @property
    def is_routine(self) -> bool:
        return self.kind in ("subroutine", "function")

    @property
    def symbol(self) -> str:
        """The name that compilers give it, by which C calls it."""
        return self.c_name or self.scope + symbol_of(self.name)

    @property
    def scope(self) -> str:
        """`oven::` for a routine of the module `oven`."""
        return "".join(f"{each.name}::" for each in self.around if each.kind == "module")


def symbol_of(name: str) -> str:
    return f"{name.lower()}_"


class FortranSource:
    """Offsets count in the `text`, in which a template is written out. `code` has each statement on one line."""

    def __init__(self, text: str, rules: Mapping[str, Macro], is_fixed: bool) -> None:
        self.written = templates.written_out(text, rules)
        self.text = self.written.text
        self.code = mask.statements(self.text, is_fixed)

    @cached_property
    def units(self) -> list[Unit]:
        """In the order of their beginnings. One that is never ended runs to the end of the file."""
        units: list[Unit] = []
        unended: list[int] = []
        for found in _STATEMENT.finditer(self.code):
            if not found["end"]:
                deeper(len(unended))
                units.append(self._unit(found, tuple(units[number] for number in unended)))
                unended.append(len(units) - 1)
            elif unended:
                number = unended.pop()
                units[number] = units[number]._replace(extent=(units[number].extent[0], found.end()))
        return units

    def includes(self) -> list[tuple[str, int]]:
        """Each file's name, with its offset."""
        live = (found for found in _INCLUDE.finditer(self.text) if self.code[slice(*found.span())].strip())
        return [(found["file"], found.start("file")) for found in live]

    def _unit(self, head: Match, around: tuple[Unit, ...]) -> Unit:
        name, kind = (head["name"] or "").lower(), WORD.findall(head["unit"])[0].lower()
        arguments = tuple(WORD.findall((head["arguments"] or "").lower()))
        bound = _BOUND_TO_C.search(self.text, *head.span("rest")) if head["rest"] else None
        c_name = (bound["name"] or name) if bound else ""
        span = head.span("name") if name else head.span("unit")
        return Unit(kind, name, span, (head.start(), len(self.code)), around, arguments, c_name)
