"""Where a variable is declared or assigned, and what a function's parameters are called."""

import msgspec

from ..expression import occurrences, pattern
from ..outline import Function
from .names import tidy
from .source import NativeSource

# What follows `rows` in `rows[] = …`, `rows(…)`, `rows{…}` and `rows;`.
_AFTER_VARIABLE = pattern(r"\s*+ (?: \[ [^\[\]]*+ \] \s*+ )? (?P<sign> =(?!=) | [({;] )")
# Backwards from `pots`: the `Pot` of `Pot* const pots`, or the `>` of `vector<Pot>& pots`.
_END_OF_TYPE = pattern(r"(?r) (?P<end> \w++ | (?<!-)> ) [\s&*]*+ (?: const \s++ )?")
_NOT_A_TYPE = frozenset(("return", "else", "case", "new", "delete", "throw", "goto", "do"))
# Backwards: the `heat` of `int heat = 900`, and of `int (heat)`, as a macro may write it.
_PARAMETER_NAME = pattern(r"(?r) (?: (?P<name> \w++ ) | \( \s*+ (?P<name> \w++ ) \s*+ \) ) \s*+ (?: = [^=]*+ )?")
_END_OF_STATEMENT = pattern(r"(?r) [;{}]")
_FARTHEST_TYPE = 200  # characters before a variable; a line or two, as a comment may stand between them
# Characters. A chain of calls is one statement of any length, and each link would otherwise reread it all.
_LONGEST_STATEMENT = 2000


class Assignment(msgspec.Struct, frozen=True, gc=False):
    """`sign` is the `=`, `(`, `{` or `;` after a variable's name, and ends at `end`.

    A declaration holds in the `block` that opens at that offset. Any other assignment, and a global, has -1.
    """

    end: int
    sign: str
    block: int

    @property
    def is_local_declaration(self) -> bool:
        return self.block >= 0


class DeclaredParameter(msgspec.Struct, frozen=True, gc=False):
    """`text` is all of `int heat = 900`."""

    name: str
    text: str


class Variables:
    def __init__(self, source: NativeSource) -> None:
        self._source = source
        self._histories: dict[tuple[int | None, str], list[Assignment]] = {}
        self._assignments: dict[tuple[str, int], Assignment | None] = {}
        self._parameters: dict[int, list[DeclaredParameter]] = {}

    def history(self, name: str, function: Function | None) -> list[Assignment]:
        """Where `name` is declared or assigned in a function, or else in the whole file."""
        key = function.opening if function else None, name
        if key not in self._histories:
            start, end = function.body if function else (0, None)
            mentions = occurrences(self._source.code, name, start, end)
            self._histories[key] = [found for at in mentions if (found := self.assignment(name, at))]
        return self._histories[key]

    def assignment(self, name: str, at: int) -> Assignment | None:
        """None if the `name` that stands at `at` is merely used there."""
        if (name, at) not in self._assignments:
            self._assignments[name, at] = self._read_assignment(at, at + len(name))
        return self._assignments[name, at]

    def _read_assignment(self, at: int, end: int) -> Assignment | None:
        after = _AFTER_VARIABLE.match(self._source.code, end)
        if after is None:
            return None
        type_end = self.type_end_before(at)
        if type_end and type_end not in _NOT_A_TYPE:
            return Assignment(after.end(), after["sign"], self._source.brackets.enclosing(at))
        return Assignment(after.end(), "=", -1) if after["sign"] == "=" else None

    def type_end_before(self, at: int) -> str:
        """The word or the `>` that would end the type, if a variable were declared at `at`."""
        found = _END_OF_TYPE.match(self._source.code, max(0, at - _FARTHEST_TYPE), at)
        return found["end"] if found else ""

    def parameters(self, function: Function) -> list[DeclaredParameter]:
        if function.opening not in self._parameters:
            listed = self._source.arguments(function.opening)
            self._parameters[function.opening] = [declared_parameter(self._source[part]) for part in listed]
        return self._parameters[function.opening]

    def statement_start(self, at: int) -> int:
        farthest = max(0, at - _LONGEST_STATEMENT)
        found = _END_OF_STATEMENT.search(self._source.code, farthest, at)
        return found.end() if found else farthest


def declared_parameter(text: str) -> DeclaredParameter:
    found = _PARAMETER_NAME.match(text)
    return DeclaredParameter(found["name"] if found else "", tidy(text))
