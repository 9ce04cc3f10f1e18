"""The uses of some bindings in all files: those of their own names, and of every alias that one of those gives them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from ....patterns.languages import uses_bindings
from ....patterns.text import Span
from ....providers.facts import Lookup, Registry
from ...bindings.linker import Linker
from ...bindings.links import Key, Link
from ...db.inputs.store import Store
from .records import Use, WordUses
from .stored import StoredUses


class FoundUses(NamedTuple):
    path: str
    word: str
    uses: list[Use]


class WordIndex(Protocol):
    """`StoredUses` is one, for a search that looks at few words."""

    def files_with(self, word: str) -> Iterable[str]: ...
    def denoting(self, path: str, word: str, keys: set[Key]) -> list[WordUses]: ...


class Preloaded:
    """For a search for every binding, which would otherwise decode each file hundreds of times."""

    def __init__(self, store: Store, stored: StoredUses) -> None:
        self._files: dict[str, list[str]] = defaultdict(list)
        self._by_key: dict[tuple[str, str], dict[Key, list[WordUses]]] = {}
        for path in sorted(filter(uses_bindings, store.files)):
            for word, groups in stored.of_file(path).items():
                self._files[word].append(path)
                by_key = self._by_key.setdefault((path, word), {})
                for group in groups:
                    for key in group.keys:
                        by_key.setdefault(key, []).append(group)

    def files_with(self, word: str) -> Iterable[str]:
        return self._files.get(word, ())

    def denoting(self, path: str, word: str, keys: set[Key]) -> list[WordUses]:
        by_key = self._by_key.get((path, word), {})
        return list({id(each): each for key in by_key.keys() & keys for each in by_key[key]}.values())


def uses_of(index: WordIndex, linker: Linker, links: list[Link]) -> list[FoundUses]:
    """A binding that several owners have, such as an op that is also a method, is sought in all of them."""
    wanted = {linker.key(each) for link in links for each in (link, *linker.at_place_of(link))}
    shared = {link.name.rpartition(".")[2] for link in links}
    pending = [(path, word) for word in sorted(shared) for path in index.files_with(word)]
    searched: set[tuple[str, str]] = set()
    found: list[FoundUses] = []
    for path, word in pending:
        if (path, word) in searched:
            continue
        searched.add((path, word))
        for group in index.denoting(path, word, wanted):
            found.append(FoundUses(path, word, group.uses))
            for alias in group.aliases:
                if alias.name in shared or wanted.isdisjoint(alias.keys):
                    continue
                if alias.is_local:
                    pending.append((path, alias.name))
                else:
                    shared.add(alias.name)
                    pending += ((file, alias.name) for file in index.files_with(alias.name))
    return found


def lookups_of(linker: Linker, links: list[Link]) -> Iterator[tuple[str, Span]]:
    """The strings, in Python or in native code, by which these bindings are fetched from their registries."""
    wanted = dict.fromkeys((link.owner, link.name) for link in links if isinstance(link.owner, Registry))
    for registry, name in wanted:
        for path, lookup in linker.facts.find_anywhere(Lookup, name):
            if (lookup.registry, lookup.name) == (registry, name):
                yield path, linker.facts.span(path, lookup.mark)
