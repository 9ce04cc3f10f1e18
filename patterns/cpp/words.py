"""Lists of names that a caller cares about. They let this package read a library's idioms without knowing it."""

from functools import cached_property, lru_cache
from typing import Self

import msgspec

from ..expression import Match, Pattern, pattern

_NEVER = "(*FAIL)"
_REMEMBERED_NAMES = 4096  # a large file calls a few hundred


class Words:
    r"""Names, each given as a regular expression: `Words("class_", r"bind_\w+")`."""

    def __init__(self, *expressions: str) -> None:
        self._expressions = tuple(dict.fromkeys(expressions))
        self._any = pattern("|".join(self._expressions) or _NEVER)
        self._holds = lru_cache(_REMEMBERED_NAMES)(self._is_one)

    def __or__(self, other: "Words") -> "Words":
        return Words(*self._expressions, *other._expressions)

    def __contains__(self, name: str) -> bool:
        """Whether the whole of `name` is one of the words."""
        return self._holds(name)

    def occur_in(self, text: str) -> bool:
        """Whether one of the words stands anywhere in `text`, even as part of a longer one."""
        return self._any.search(text) is not None

    def find(self, code: str) -> list[Match]:
        """Every place where one of the words stands, even as part of a longer one."""
        return find_all(code, *self._each)

    def find_calls(self, code: str) -> list[Match]:
        """Every `word(`. The group `name` is the word, and the match ends just before the parenthesis."""
        return find_all(code, *self._each_called)

    def _is_one(self, name: str) -> bool:
        return self._any.fullmatch(name) is not None

    @cached_property
    def _each(self) -> list[Pattern]:
        return [pattern(expression) for expression in self._expressions]

    @cached_property
    def _each_called(self) -> list[Pattern]:
        return [pattern(rf"\b (?P<name> {expression} ) \s*+ (?=\()") for expression in self._expressions]


class WordLists(msgspec.Struct, frozen=True):
    """A record of `Words` and of tables. `a | b` has the entries of both, field by field."""

    def __or__(self, other: Self) -> Self:
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return type(self)(*(ours | theirs for ours, theirs in pairs))


def find_all(code: str, *patterns: Pattern) -> list[Match]:
    """The matches of all the patterns, in the order of the code.

    A pattern that begins with fixed text runs through a file some 25 times faster than one that begins with a choice.
    So several such searches are quicker than one search for `a | b | c`.
    """
    return sorted((found for each in patterns for found in each.finditer(code)), key=lambda found: found.start())
