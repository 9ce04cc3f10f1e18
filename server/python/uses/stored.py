"""The uses in each file. A search resolves just the words that it seeks, unless all of the file's uses are stored."""

from functools import lru_cache
from typing import Any

import msgspec

from ....patterns.languages import uses_bindings
from ....patterns.python.specials import is_special
from ...bindings.links import Key, Link
from ...db.stored import StoredQueries, stored
from ..resolver.resolver import Resolver
from . import finding, python_calls
from .python_calls import Mention
from .records import FileUses, WordUses

_BY_WORD = msgspec.msgpack.Decoder(dict[str, list[WordUses]])


class StoredUses(StoredQueries):
    def __init__(self, resolver: Resolver) -> None:
        super().__init__(resolver.store.storage)
        self._resolver, self._store = resolver, resolver.store

    @stored(FileUses, is_costly=True)
    def in_file(self, path: str) -> FileUses:
        by_word, mentions = finding.of_file(self._resolver, path)
        return FileUses(msgspec.msgpack.encode(by_word), python_calls.packed(mentions))

    def of_file(self, path: str) -> dict[str, list[WordUses]]:
        return _BY_WORD.decode(self.in_file(path).by_word)

    def files_with(self, word: str, keys: set[Key]) -> list[str]:
        """The files in which the word may be a use. A special method is used without its name."""
        store = self._store
        return sorted(filter(uses_bindings, store.files)) if is_special(word) else store.python_index.mentioners(word)

    def of_word(self, path: str, word: str) -> list[WordUses]:
        whole = self.in_file.if_stored(path)
        return _decoder_of(word).decode(whole.by_word).groups if whole else self._resolve_word(path, word)

    def denoting(self, path: str, word: str, keys: set[Key]) -> list[WordUses]:
        return [group for group in self.of_word(path, word) if not keys.isdisjoint(group.keys)]

    def mentions_of(self, path: str, callee: int, name: str) -> list[Mention]:
        """Where a file names the Python function, class or module of this number and name."""
        whole = self.in_file.if_stored(path)
        return list(python_calls.mentions_in(whole.mentions if whole else self._resolve_mentions(path, name), callee))

    def links_at(self, path: str, at: int, word: str) -> list[Link]:
        """The bindings that the word denotes, if that can be told with no work at all."""
        groups = self.of_word(path, word) if self.in_file.if_verified(path) else []
        here = (each for each in groups if any(use.at == at and use.kind != "operator" for use in each.uses))
        links = (self._resolver.linker.with_key(key) for each in here for key in each.keys)
        return [link for link in links if link]

    @stored(list[WordUses])
    def _resolve_word(self, path: str, word: str) -> list[WordUses]:
        return finding.of_word(self._resolver, path, word)

    @stored(bytes)
    def _resolve_mentions(self, path: str, name: str) -> bytes:
        return python_calls.packed(finding.mentions_by_word(self._resolver, path, name))


@lru_cache(maxsize=64)
def _decoder_of(word: str) -> msgspec.msgpack.Decoder[Any]:
    """It leaps over the other words of a file, which a search would otherwise decode for each of a thousand files."""
    field = "groups", list[WordUses], msgspec.field(default_factory=list[WordUses], name=word)
    return msgspec.msgpack.Decoder(msgspec.defstruct("OneWord", [field]))
