"""Weighing the native classes that have an attribute against one another, and against the Python classes that do."""

from collections.abc import Set
from itertools import islice
from typing import NamedTuple

from ....patterns.python import nodes
from ....providers import TRAITS
from ...bindings.linker import Linker
from ...bindings.links import Link
from ...bindings.owners import Built, Owner
from ..resolver import attributes, natives
from ..resolver.resolver import Resolver
from ..resolver.values import UNKNOWN, Instance, Namespace, Native, NativeObject, Unsure, Value, Values, known, union
from .candidates import Candidates, NativeClasses
from .evidence import attributes_near
from .loaded import LoadedModules
from .rivals import Rivals

_MOST_EVIDENCE = 12  # attributes; those further from the use may be of another object in the same variable
_AMPLE = 5  # attributes, which a class has by more than chance
_MOST_CLASSES = 3  # that inherit one binding, and whose instances are asked for it


class _Choice(NamedTuple):
    """The classes that suit a receiver best, and why. Each of them has `fit` of the attributes that are taken of it."""

    classes: Set[Owner]
    fit: int
    is_named_alike: bool  # the receiver is `top_shelf`, and the class `Shelf`
    is_central: bool  # the project dresses it in a Python class, as it does only with what is used everywhere
    is_mentioned: bool  # the file spells its name


class Guesser:
    def __init__(self, linker: Linker) -> None:
        self._linker, self._store = linker, linker.store
        self._classes, self._rivals = NativeClasses(linker), Rivals(linker)
        self._loaded = LoadedModules(linker)

    def of_loaded_module(self, resolver: Resolver, path: str, node: nodes.Attribute, receivers: Values) -> Values:
        if (links := self._loaded.built_from_sources_near(resolver, path, node)) is not None:
            return natives.native(links) or UNKNOWN
        namesakes = natives.native(self._loaded.by_name_alone(node.name))
        if Namespace in map(type, receivers):
            return namesakes or UNKNOWN
        return (
            namesakes
            if namesakes and not known(receivers) and not self._rivals.have(node.name, arrays_too=True)
            else ()
        )

    def of_unknown(self, resolver: Resolver, path: str, node: nodes.Attribute, receivers: Values) -> Values:
        guessed = self._likeliest(resolver, path, node, receivers)
        links = (link for value in guessed if isinstance(value, Native) for link in value.links)
        return guessed if all(self._is_in_sight(link, path) for link in links) else ()

    def _is_in_sight(self, link: Link, path: str) -> bool:
        """An installed package is, from its own files and from those that name it. Python's own never is."""
        listing = self._store.listing
        library = listing.library_at(link.file)
        if library == listing.library_at(path):
            return True
        modules = " ".join(library.modules) if library and library.site else ""
        return bool(self._store.python_index.words_among(path, modules))

    def _likeliest(self, resolver: Resolver, path: str, node: nodes.Attribute, receivers: Values) -> Values:
        name, is_from_missing_module = node.name, Unsure.MISSING in receivers
        if not self._linker.named(name):
            return self._in_library(node) if is_from_missing_module else ()
        if name.startswith("__"):
            return ()
        if is_from_missing_module and not self._rivals.have(name):
            return self._by_name_alone(path, node)
        return self._by_class(resolver, path, node, receivers)

    def _in_library(self, node: nodes.Attribute) -> Values:
        """`from ._missing import lib; lib.kiln_fire()`"""
        is_like_library = any(loader.variable.search(nodes.last_name(node.value)) for loader in TRAITS.loaders)
        return natives.native(self._linker.symbols_named(node.name)) if is_like_library else ()

    def _by_name_alone(self, path: str, node: nodes.Attribute) -> Values:
        """`from ._missing import core; core.fire()`, where no Python class has `fire`."""
        linker, tail = self._linker, f".{nodes.last_name(node.value)}.{node.name}"
        links = linker.named_near(node.name, path)
        spelled = [link for link in links if any(full.endswith(tail) for full in linker.full_names(link))]
        return natives.native(spelled or linker.ownerless(node.name, path) or links)

    def _by_class(self, resolver: Resolver, path: str, node: nodes.Attribute, receivers: Values) -> Values:
        # What is declared as a registry's class is of that or of one derived from it, and of no plain Python class.
        base = next(filter(None, (attributes.registry_of(resolver, receiver) for receiver in receivers)), None)
        candidates = self._classes.candidates(node.name, self._store.listing.is_test(path), base)
        if not candidates.bindings:
            return ()
        used = self._evidence(path, node)
        choice = self._choose(resolver, path, node, candidates, used)
        if not _share_one_binding(choice.classes, candidates):
            return ()
        if not (choice.is_named_alike or choice.is_central) and self._is_name_of_class(nodes.last_name(node.value)):
            return ()
        if base is None and not (
            _has_most(choice, used) and self._beats_python_classes(resolver, path, node, choice, used)
        ):
            return ()
        chosen = sorted(choice.classes, key=lambda class_: candidates.bindings[class_].number)[:_MOST_CLASSES]
        return union(
            [attributes.attribute(resolver, self._instance(resolver, class_, path), node.name) for class_ in chosen]
        )

    def _is_name_of_class(self, receiver: str) -> bool:
        """A module has a class of just this name, as NumPy has `dtype`. Then `x.dtype` is no other class."""
        links = self._linker.named(receiver)
        return any(link.binding.value and link.binding.kind != "module" and link.owner for link in links)

    def _evidence(self, path: str, node: nodes.Attribute) -> list[str]:
        """The attribute, and the others that some class has. Any other was put on the object from outside."""
        others = (name for name in attributes_near(self._store.sources, path, node) if name != node.name)
        speaking = (
            name
            for name in others
            if not name.startswith("__") and (self._linker.named(name) or self._rivals.have(name, arrays_too=True))
        )
        return [node.name, *islice(speaking, _MOST_EVIDENCE - 1)]

    def _choose(
        self, resolver: Resolver, path: str, node: nodes.Attribute, candidates: Candidates, used: list[str]
    ) -> _Choice:
        """Each test in turn narrows the classes, unless none of them passes it."""
        classes, fit = self._best_fitting(resolver, path, candidates, used)
        alike = classes & self._classes.named_like(nodes.last_name(node.value))
        classes = alike or classes
        central = {
            class_ for class_ in candidates.subclassed if class_ in classes and self._is_central(resolver, class_, path)
        }
        classes = central or classes
        mentioned = classes & self._classes.mentioned_in(path)
        return _Choice(mentioned or classes, fit, bool(alike), bool(central), bool(mentioned))

    def _best_fitting(
        self, resolver: Resolver, path: str, candidates: Candidates, used: list[str]
    ) -> tuple[Set[Owner], int]:
        fits = {
            class_: 1 + count for class_, count in self._classes.count_attributes(candidates.plain, used[1:]).items()
        }
        fits |= {class_: self._fit(resolver, class_, used, path) for class_ in candidates.subclassed}
        top = max([*fits.values(), 1 if candidates.plain else 0])
        classes = {class_ for class_, fit in fits.items() if fit == top}
        if top == 1:  # every plain class has the attribute itself
            return (candidates.plain | classes if classes else candidates.plain), top
        return classes, top

    def _beats_python_classes(
        self, resolver: Resolver, path: str, node: nodes.Attribute, choice: _Choice, used: list[str]
    ) -> bool:
        """`pot.fire(); pot.glaze` is no guess for the native `Pot` if a Python class has both too.

        A receiver that is named after a class that its file mentions wins such a tie.
        """
        wins_ties = choice.is_named_alike and choice.is_mentioned
        anywhere = len(used) >= _AMPLE and not (choice.is_central or choice.is_mentioned)
        return not self._rivals.any_fits(
            resolver, path, node, used, choice.fit + 1 if wins_ties else choice.fit, anywhere
        )

    def _instance(self, resolver: Resolver, class_: Owner, path: str) -> Value:
        """An instance of the class, or of the Python class that its objects come out as."""
        for named in self._classes.python_names(class_):
            for instance in natives.instance_of(resolver, named, path):
                return instance
        return Instance(NativeObject(class_))

    def _is_central(self, resolver: Resolver, class_: Owner, path: str) -> bool:
        return isinstance(class_, Built) and self._instance(resolver, class_, path) != Instance(NativeObject(class_))

    def _fit(self, resolver: Resolver, class_: Owner, used: list[str], path: str) -> int:
        instance = self._instance(resolver, class_, path)
        if isinstance(instance, Instance) and isinstance(instance.of, NativeObject):
            return sum(1 for name in used if self._classes.has(class_, name))
        return sum(1 for name in used if known(attributes.attribute(resolver, instance, name)))


def _has_most(choice: _Choice, used: list[str]) -> bool:
    """`x.size(); x.append(1); x.pop()` is no guess for a class that has only `size`."""
    return choice.fit > len(used) / 2


def _share_one_binding(classes: Set[Owner], candidates: Candidates) -> bool:
    """Classes that tie are as good as one if they inherit the attribute from the same place."""
    places = (candidates.bindings[class_].link.place for class_ in classes)
    first = next(places)
    return all(place == first for place in places)
