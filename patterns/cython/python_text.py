"""The Python that a Cython file is turned into, character by character, and the types that this takes out of it."""

from typing import NamedTuple

from ..expression import pattern
from .code import Token
from .declarators import Declarator

_BEFORE_OPERAND = r"""
    (?: [(\[{,=:+\-*/%&|^~>] | <(?=[ ]) | \b (?: return | yield | raise | assert | print | del | if | elif | else
      | while | in | is | not | and | or | from | by ) ) [\s\\]*+
"""
_IN_BRACKETS = r"[(\[] (?: [^()\[\]<\n]++ | [(\[] [^()\[\]<\n]*+ [)\]] )*+ [)\]]"  # [int, vector[Pot]]
# `<Pot*>` in `(<Pot*>raw).size`, and not the middle of `a < b > c`
_CAST = pattern(rf"""
    < (?<= (?: {_BEFORE_OPERAND} | \n [ \t]*+ ) < )
    [ ]? (?: const [ ]++ )? (?P<type> [^\W\d] [\w.]*+ )
    (?P<rest> (?: [\w .*&]++ | {_IN_BRACKETS} )*+ ) \?? >
""")
# What can simply be left out.
_FOREIGN = pattern(rf"""
      & (?<= {_BEFORE_OPERAND} & )                                        # &pot
    | new (?<= {_BEFORE_OPERAND} new ) (?= [ ]++ [^\W\d] [\w.]*+ [(\[] )  # new Pot(
    | c (?<! \w c ) (?= " )                                               # c'a'
    | [uUL] (?<= \b \d \w{{0,20}} . ) [lL]*+ \b                             # 1UL
""")
_SIZE_OF = pattern(r"sizeof \s*+ \( \s*+ (?: const [ ]++ )? [\w.]++ (?P<rest> [\w\s*]*+ ) \)")  # sizeof(long long*)
_COUNTING_LOOP = pattern(r"for [ ]++ \w++ [ ]++ (?P<from> from ) \b (?: [^\n:]{0,200}? \b (?P<by> by ) \b )?")


class Typing(NamedTuple):
    """The type of the name or the cast at some offset. An array has none that Python would know."""

    type: Token | None
    mentions: tuple[Token, ...] = ()
    is_array: bool = False
    is_alias: bool = False  # the name is another for the type, and no instance of it
    is_pointer: bool = False


class PythonText:
    """`cdef Pot top = pot` becomes `0;       top = pot`, and `typings` has `Pot` under the offset of `top`.

    A cast becomes a `+`, which binds as tightly.
    """

    def __init__(self, text: str, code: str) -> None:
        self.typings: dict[int, Typing] = {}
        self._characters = list(text)
        self._translate_expressions(code)

    def __str__(self) -> str:
        return "".join(self._characters)

    def put(self, start: int, end: int, text: str = "") -> None:
        """`text` and then spaces, as far as there is room."""
        if start < end:
            self._characters[start:end] = text.ljust(end - start)[: end - start]

    def begin_with(self, start: int, name: Token) -> None:
        """Have a statement begin with `name`, without a change to its indentation."""
        self.put(start, name.start, "0;")

    def note_type(self, declared: Declarator, mentions: tuple[Token, ...] = (), is_alias: bool = False) -> None:
        typing = Typing(
            declared.type, (*declared.mentions, *mentions), declared.is_array, is_alias, declared.is_pointer
        )
        self.typings[declared.name.start] = typing

    def _translate_expressions(self, code: str) -> None:
        for cast in _CAST.finditer(code):
            self.put(*cast.span(), "+")
            self.typings[cast.start()] = Typing(Token(cast["type"], *cast.span("type")), is_array=":" in cast["rest"])
        for foreign in _FOREIGN.finditer(code):
            self.put(*foreign.span())
        for size in _SIZE_OF.finditer(code):
            self.put(*size.span("rest"))
        for loop in _COUNTING_LOOP.finditer(code):
            self.put(*loop.span("from"), "in")
            self.put(*loop.span("by"), ",")
