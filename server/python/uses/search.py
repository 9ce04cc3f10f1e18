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

    def files_with(self, word: str, keys: set[Key]) -> Iterable[str]:
        """Those in which the word may denote one of these bindings."""
        ...

    def denoting(self, path: str, word: str, keys: set[Key]) -> list[WordUses]: ...


class Preloaded:
    """For a search for every binding, which would otherwise decode each file hundreds of times."""

    def __init__(self, store: Store, stored: StoredUses) -> None:
        self._groups: dict[tuple[str, Key], dict[str, list[WordUses]]] = defaultdict(dict)  # by their files
        for path in sorted(filter(uses_bindings, store.files)):
            for word, groups in stored.of_file(path).items():
                for group in groups:
                    for key in group.keys:
                        self._groups[word, key].setdefault(path, []).append(group)

    def files_with(self, word: str, keys: set[Key]) -> Iterable[str]:
        return sorted({path for key in keys for path in self._groups.get((word, key), ())})

    def denoting(self, path: str, word: str, keys: set[Key]) -> list[WordUses]:
        groups = (each for key in keys for each in self._groups.get((word, key), {}).get(path, ()))
        return list({id(each): each for each in groups}.values())


def uses_of(index: WordIndex, linker: Linker, links: list[Link]) -> list[FoundUses]:
    """A binding that several owners have, such as an op that is also a method, is sought in all of them."""
    wanted = {linker.key(each) for link in links for each in (link, *linker.at_place_of(link))}
    shared = {link.name.rpartition(".")[2] for link in links}
    pending = [(path, word) for word in sorted(shared) for path in index.files_with(word, wanted)]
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
                    pending += ((file, alias.name) for file in index.files_with(alias.name, wanted))
    return found


def lookups_of(linker: Linker, links: list[Link]) -> Iterator[tuple[str, Span]]:
    """The strings, in Python or in native code, by which these bindings are fetched from their registries."""
    wanted = dict.fromkeys((link.owner, link.name) for link in links if isinstance(link.owner, Registry))
    for registry, name in wanted:
        for path, lookup in linker.facts.find_anywhere(Lookup, name):
            if (lookup.registry, lookup.name) == (registry, name):
                yield path, linker.facts.span(path, lookup.mark)
