"""Which Python function names which other, and which modules a file names.

It is kept with a file's uses, as pairs of numbers.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....patterns.python import nodes
from ....patterns.python.scopes import Suite
from ..resolver.resolver import Resolver
from ..resolver.values import Module, PythonClass, PythonFunction, Value, Values

_PAIR = struct.Struct("<qi")  # the callee's number, and the offset of its mention, which is negative for a guess
_NUMBER = struct.Struct("<q")


class Mention(NamedTuple):
    callee: int
    at: int
    is_guess: bool


def number_of(resolver: Resolver, path: str, at: int) -> int:
    """Stands for the function or class whose name is at this offset, in any process and after edits around it."""
    return resolver.store.files.portable_digest((path, [scope.name for scope in resolver.sources.chain_to(path, at)]))


def number_of_module(resolver: Resolver, path: str) -> int:
    return resolver.store.files.portable_digest(path)


class Mentions:
    """Collects those of one file. They are by their own names only, so that a search needs no aliases."""

    def __init__(self, resolver: Resolver, path: str) -> None:
        self._resolver, self._path = resolver, path
        self._found: dict[tuple[Value, int], Mention] = {}

    def __iter__(self) -> Iterator[Mention]:
        return iter(self._found.values())

    def add(self, at: int, word: str, values: Values, is_guess: bool) -> None:
        for value in values:
            if type(value) is PythonFunction or type(value) is PythonClass:
                self._add_definition(value, at, word, is_guess)
            elif type(value) is Module and value.source:
                self._add_module(value, at, word, is_guess)

    def _add_module(self, module: Module, at: int, word: str, is_guess: bool) -> None:
        """One for the whole file is enough."""
        if (module, 0) not in self._found and self._resolver.modules.last_name(module.source) == word:
            self._found[module, 0] = Mention(number_of_module(self._resolver, module.source), at, is_guess)

    def _add_definition(self, value: PythonFunction | PythonClass, at: int, word: str, is_guess: bool) -> None:
        resolver = self._resolver
        scope = resolver.chain(self._path, at)[-1]
        # One for each function is enough. Outside functions, each may belong to another definition's header.
        key = value, scope.at if scope.kind == "function" else at
        if key not in self._found and resolver.scope(value).name == word and _may_call(scope.body, at):
            self._found[key] = Mention(number_of(resolver, value.path, value.at), at, is_guess)


def _may_call(body: Suite, at: int) -> bool:
    """An import or an annotation runs nothing."""
    site = body.sites.get(at)
    if site is None or isinstance(site.value if isinstance(site, nodes.Attribute) else site, nodes.Import):
        return False
    return at in body.calls or at not in body.annotations


def packed(mentions: Iterable[Mention]) -> bytes:
    return b"".join(_PAIR.pack(each.callee, ~each.at if each.is_guess else each.at) for each in mentions)


def mentions_in(pairs: bytes, callee: int) -> Iterator[Mention]:
    wanted, start = _NUMBER.pack(callee), 0
    while (start := pairs.find(wanted, start)) >= 0:
        if start % _PAIR.size == 0:
            _, at = _PAIR.unpack_from(pairs, start)
            yield Mention(callee, ~at if at < 0 else at, at < 0)
        start += 1
