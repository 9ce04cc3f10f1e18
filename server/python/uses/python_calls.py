"""Which Python function names which other, and which modules a file names.

It is kept with a file's uses, as rows of numbers.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....patterns.python import nodes
from ....patterns.python.scopes import Scope, Suite
from ...workspace.digests import text_digest
from ..resolver.resolver import Resolver
from ..resolver.values import Module, PythonClass, PythonFunction, Value, Values

_ROW = struct.Struct("<qi???")  # the fields of a `Mention`
_NUMBER = struct.Struct("<q")


class Mention(NamedTuple):
    callee: int  # its number under the word that stands here
    at: int
    is_guess: bool
    may_call: bool = True  # unlike an import
    gives_alias: bool = False  # as `import fire as bake` and `bake = fire` do


def number_of(resolver: Resolver, path: str, at: int, word: str) -> int:
    """Stands for the function or class whose name is at this offset, in any process and after edits around it.

    It is another for each word that spells it, so that a search for one word finds the same in a file whose uses are
    all stored as in one that is searched for just that word.
    """
    names = [scope.name for scope in resolver.sources.chain_to(path, at)]
    return resolver.store.files.portable_digest((path, names)) ^ text_digest(word)


def number_of_module(resolver: Resolver, path: str) -> int:
    return resolver.store.files.portable_digest(path)


def aliases_at(scope: Scope, at: int, word: str) -> list[str]:
    """The other names that an import, or an assignment outside functions, gives to the word at this offset."""
    assigned = scope.body.named_after.get(at, ())
    named = (name for name, value in assigned if scope.kind != "function" or _is_import(value))
    return [name for name in named if name != word and not name.startswith(".")]


class Mentions:
    """Collects those of one file."""

    def __init__(self, resolver: Resolver, path: str) -> None:
        self._resolver, self._path = resolver, path
        self._found: dict[tuple[Value, int, str], Mention] = {}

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
        if (module, 0, word) not in self._found and self._resolver.modules.last_name(module.source) == word:
            self._found[module, 0, word] = Mention(number_of_module(self._resolver, module.source), at, is_guess)

    def _add_definition(self, value: PythonFunction | PythonClass, at: int, word: str, is_guess: bool) -> None:
        resolver = self._resolver
        scope = resolver.chain(self._path, at)[-1]
        gives_alias, may_call = bool(aliases_at(scope, at, word)), _may_call(scope.body, at)
        # One for each function is enough. Outside functions, each may belong to another definition's header.
        key = value, scope.at if scope.kind == "function" and not gives_alias else at, word
        if key not in self._found and (may_call or gives_alias):
            number = number_of(resolver, value.path, value.at, word)
            self._found[key] = Mention(number, at, is_guess, may_call, gives_alias)


def _may_call(body: Suite, at: int) -> bool:
    """An import or an annotation runs nothing."""
    site = body.sites.get(at)
    return site is not None and not _is_import(site) and (at in body.calls or at not in body.annotations)


def _is_import(node: nodes.Expression) -> bool:
    return isinstance(node.value if isinstance(node, nodes.Attribute) else node, nodes.Import)


def packed(mentions: Iterable[Mention]) -> bytes:
    return b"".join(_ROW.pack(*each) for each in mentions)


def mentions_in(rows: bytes, callee: int) -> Iterator[Mention]:
    wanted, start = _NUMBER.pack(callee), 0
    while (start := rows.find(wanted, start)) >= 0:
        if start % _ROW.size == 0:
            yield Mention(*_ROW.unpack_from(rows, start))
        start += 1
