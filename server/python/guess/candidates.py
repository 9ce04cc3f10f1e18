"""The native classes that a receiver may be of, going by the attributes that they have."""

from collections import Counter, defaultdict
from collections.abc import Set
from typing import NamedTuple

from ...bindings.linker import Linker
from ...bindings.links import Link
from ...bindings.owners import Owner, home_of
from ...db.queries import Queries, query

_SHORTEST_TITLE = 4  # letters; `op` and `set` end too many names by chance


class Candidacy(NamedTuple):
    """A class's first binding of an attribute. The classes that bind it themselves have the lower numbers."""

    number: int
    link: Link


class Candidates(NamedTuple):
    """The classes that have a method or a property of one name.

    Most are `plain`. The objects of the `subclassed` ones may come out as instances of a Python class.
    """

    bindings: dict[Owner, Candidacy]
    plain: frozenset[Owner]
    subclassed: tuple[Owner, ...]


class NativeClasses(Queries):
    """Answers with sets, so that a guess costs the same however many classes share a name."""

    def __init__(self, linker: Linker) -> None:
        super().__init__(linker.db)
        self._linker = linker

    @query
    def candidates(self, name: str, for_test: bool, base: Owner | None) -> Candidates:
        """A test's classes are candidates only `for_test`. With a `base`, only it and its subclasses are."""
        bindings = {
            class_: Candidacy(number, link)
            for number, (class_, link) in enumerate(self._with_member(name, self._linker.named(name)).items())
            if for_test or not self._linker.store.listing.is_test(link.path)
            if base is None or base in self._linker.structure.lineage(class_)
        }
        subclassed = tuple(filter(self.python_names, bindings))
        return Candidates(bindings, frozenset(bindings).difference(subclassed), subclassed)

    def count_attributes(self, classes: Set[Owner], names: list[str]) -> Counter[Owner]:
        """How many of the names each class binds, or has in its stub. Those that have none are left out."""
        counts = Counter[Owner]()
        for name in names:
            counts.update((self._binding(name) & classes) | (self._declaring(name) & classes))
        return counts

    def has(self, class_: Owner, name: str) -> bool:
        return bool(self._linker.inherited(class_, name)) or class_ in self._declaring(name)

    @query
    def python_names(self, class_: Owner) -> list[Owner]:
        """The named classes that a convention gives for this one's native type."""
        structure, near = self._linker.structure, home_of(class_)
        owners = (owner for type_ in structure.types_of(class_) for owner in structure.classes_of(type_, near))
        return [owner for owner in owners if owner.name]

    def named_like(self, variable: str) -> set[Owner]:
        """`Shelf` for `top_shelf`."""
        letters, by_letters = _letters(variable), self._by_letters
        return {class_ for start in range(len(letters)) for class_ in by_letters.get(letters[start:], ())}

    @query
    def mentioned_in(self, path: str) -> frozenset[Owner]:
        """The classes whose names the file spells."""
        titles = self._linker.store.python_index.words_among(path, self._titles)
        return frozenset(class_ for title in titles for class_ in self._by_title.get(title, ()))

    def _with_member(self, name: str, links: list[Link]) -> dict[Owner, Link]:
        linker = self._linker
        wholes = {whole: None for link in links if link.owner for whole in linker.structure.wholes(link.owner)}
        direct = {
            owner: None for owner in wholes if owner in linker.structure.classes and not self._is_namespace(owner)
        }
        heirs = sorted(self._binding(name) - wholes.keys(), key=self._numbers.__getitem__)
        derived = [class_ for class_ in heirs if not direct.keys().isdisjoint(linker.structure.lineage(class_))]
        found: dict[Owner, Link] = {}
        for class_ in (*direct, *derived):
            bindings = linker.preferred(linker.inherited(class_, name))
            if bindings and bindings[0].binding.kind not in ("constant", "class"):
                found[class_] = bindings[0]
        return found

    @query
    def _binding(self, name: str) -> frozenset[Owner]:
        owners = {link.owner for link in self._linker.named(name) if link.owner}
        return frozenset(class_ for owner in owners for class_ in self._linker.structure.heirs(owner))

    @query
    def _declaring(self, name: str) -> set[Owner]:
        in_stubs = self._linker.store.python_index.declaring(name).in_stubs
        return {class_ for found in in_stubs for class_ in self._by_title.get(found.outline.name, ())}

    def _is_namespace(self, class_: Owner) -> bool:
        """A type that has no state of its own, and is added under several names, only gathers functions."""
        facts = [found.fact for found in self._linker.structure.classes[class_]]
        is_stateless = any(fact.title for fact in facts) and not any(fact.type for fact in facts)
        return is_stateless and len(self._linker.structure.titles(class_)) > 1

    @property
    @query
    def _numbers(self) -> dict[Owner, int]:
        return {class_: number for number, class_ in enumerate(self._linker.structure.classes)}

    @property
    @query
    def _by_title(self) -> dict[str, list[Owner]]:
        found: dict[str, list[Owner]] = defaultdict(list)
        for class_ in self._linker.structure.classes:
            for title in self._linker.structure.titles(class_):
                found[title].append(class_)
        return dict(found)

    @property
    @query
    def _titles(self) -> str:
        return " ".join(sorted(self._by_title))

    @property
    @query
    def _by_letters(self) -> dict[str, list[Owner]]:
        found: dict[str, list[Owner]] = defaultdict(list)
        for title, classes in self._by_title.items():
            if len(title) >= _SHORTEST_TITLE:
                found[_letters(title)] += classes
        return dict(found)


def _letters(name: str) -> str:
    return name.replace("_", "").lower()
