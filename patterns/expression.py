"""Regular expressions, written verbosely and compiled on first use."""

import re
from typing import Any, cast

import regex

# The standard library's types describe what we use of `regex`, and more fully than its own stubs do.
Pattern = re.Pattern[str]
Match = re.Match[str]


class _Deferred:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        found = getattr(regex.compile(self._source, regex.VERBOSE | regex.DOTALL), name)
        setattr(self, name, found)
        return found


def pattern(source: str) -> Pattern:
    """Compiling every expression at import would take longer than a start from the cache does."""
    return cast(Pattern, _Deferred(source))


def plain_pattern(source: str) -> Pattern:
    """The standard library's engine, which knows less syntax, and walks a long text twice as fast.

    Repeat a group as `(?> (?:a|b)* )`, not as `(?:a|b)*+`, which it gets wrong before Python 3.11.5.
    """
    return re.compile(source, re.VERBOSE | re.DOTALL)


WORD = pattern(r"[^\W\d]\w*+")


def skip(what: Pattern, text: str, start: int, end: int) -> int:
    """`start`, moved over `what` if that stands there."""
    found = what.match(text, start, end) if start < end else None
    return found.end() if found else start


def occurrences(text: str, word: str, start: int = 0, end: int | None = None) -> list[int]:
    """The offsets at which `word` stands as a whole word."""
    found: list[int] = []
    at = text.find(word, start, end) if word else -1
    while at >= 0:
        after = at + len(word)
        if not is_word(text[at - 1 : at]) and not is_word(text[after : after + 1]):
            found.append(at)
        at = text.find(word, after, end)
    return found


def is_word(character: str) -> bool:
    return character.isalnum() or character == "_"
