"""Which Python function names which other. It is kept with a file's uses, as pairs of numbers."""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...patterns.python import nodes
from ..resolver.resolver import Resolver
from ..resolver.values import PythonClass, PythonFunction, Values
from ..workspace.digests import text_digest

_PAIR = struct.Struct("<qi")  # the callee's number, and the offset of its mention, which is negative for a guess
_NUMBER = struct.Struct("<q")


class Mention(NamedTuple):
    callee: int
    at: int
    is_guess: bool


def number_of(resolver: Resolver, path: str, at: int) -> int:
    """Stands for the function or class whose name is at this offset, in any process and after edits around it."""
    return text_digest(repr((path, [scope.name for scope in resolver.sources.chain_to(path, at)])))


def mentions_at(resolver: Resolver, path: str, at: int, word: str, values: Values, is_guess: bool) -> Iterator[Mention]:
    """Only by their own names, so that a search needs no aliases. An import is no call."""
    for value in values:
        if isinstance(value, PythonFunction | PythonClass) and resolver.scope(value).name == word:
            site = resolver.chain(path, at)[-1].body.sites.get(at)
            if site and not isinstance(site.value if isinstance(site, nodes.Attribute) else site, nodes.Import):
                yield Mention(number_of(resolver, value.path, value.at), at, is_guess)


def packed(mentions: Iterable[Mention]) -> bytes:
    return b"".join(_PAIR.pack(each.callee, ~each.at if each.is_guess else each.at) for each in mentions)


def mentions_in(pairs: bytes, callee: int) -> Iterator[Mention]:
    wanted, start = _NUMBER.pack(callee), 0
    while (start := pairs.find(wanted, start)) >= 0:
        if start % _PAIR.size == 0:
            _, at = _PAIR.unpack_from(pairs, start)
            yield Mention(callee, ~at if at < 0 else at, at < 0)
        start += 1
