"""An attribute of a receiver whose type is unknown. A wrong jump costs more than none, so it takes good evidence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...patterns.python import nodes
from ..index.library import LIKE_A_LIBRARY
from ..index.linker import Link
from ..index.terms import Owner
from ..paths import best, is_test
from . import attributes, natives
from .values import Instance, Namespace, NativeObject, Unsure, Value, Values, known, union

if TYPE_CHECKING:
    from .resolver import Resolver


_MOST_EVIDENCE = 12
_AMPLE = 5  # attributes, which a class has by more than chance
_MOST_CLASSES = 3
_LARGEST_CLASS = 100_000  # characters


class Guesser:
    """Weighs the native classes that have an attribute against the Python classes that do."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._linker, self._index = resolver, resolver.linker, resolver.index
        self._rivals = resolver.rivals
        self._dotted: dict[Owner, list[Owner]] = {}
        self._candidates: dict[str, list[tuple[Owner, list[Link]]]] = {}

    def attribute(self, path: str, node: nodes.Attribute, receivers: Values) -> Values:
        name, origin_missing = node.name, Unsure.MISSING in receivers
        links = self._linker.named(name)
        if origin_missing and not links and LIKE_A_LIBRARY.search(nodes.last_name(node.value)):
            return natives.native(self._resolver.library.functions(name))
        if not links or name.startswith("__"):
            return ()
        if origin_missing and not self._rivals.have(name):
            tail = f".{nodes.last_name(node.value)}.{name}"
            spelled = [link for link in links if any(full.endswith(tail) for full in self._linker.full_names(link))]
            return natives.native(spelled or self._linker.orphans(name) or links)
        candidates = [(owner, found) for owner, found in self._classes_with(name) if self._within_reach(path, found[0])]
        # A reflected object is of its declared class or of one derived from it, and of no plain Python class.
        declared = [
            entry for r in receivers if isinstance(r, Instance) for entry in attributes.lineage(self._resolver, r.of)
        ]
        if base := next((Owner(entry.registry) for entry in declared if isinstance(entry, Namespace)), None):
            candidates = [candidate for candidate in candidates if base in self._linker.lineage(candidate[0])]
        if not candidates:
            return ()
        used, words = self._used_with(path, node), self._index.words_of(path)
        receiver = nodes.last_name(node.value).replace("_", "").lower()

        def merit(candidate: tuple[Owner, list[Link]]) -> tuple[int, bool, bool, bool]:
            titles = self._linker.titles(candidate[0])
            alike = any(len(title) > 3 and receiver.endswith(title.replace("_", "").lower()) for title in titles)
            mentioned = any(f" {title} " in words for title in titles)
            return self._fit(candidate[0], used, path), alike, self._is_central(candidate[0], path), mentioned

        chosen = best(candidates, merit)
        fit, alike, central, mentioned = merit(chosen[0])
        # A receiver that is named after a class that its file names wins a tie.
        rival = self._rivals.best_fit(path, node, used, anywhere=len(used) >= _AMPLE and not (central or mentioned))
        if not base and (2 * fit <= len(used) or fit + (alike and mentioned) <= rival):
            return ()
        if len({found[0].place for _, found in chosen}) > 1:
            return ()
        return union(
            attributes.attribute(self._resolver, self._instance(owner, path), name)
            for owner, _ in chosen[:_MOST_CLASSES]
        )

    def _used_with(self, path: str, node: nodes.Attribute) -> list[str]:
        """The attributes that the function takes of the same receiver, or that the class does if it is a field."""
        receiver, chain = nodes.dotted(node.value), self._resolver.chain(path, node.at)
        in_method = len(chain) > 2 and chain[-2].kind == "class" and receiver.startswith("self.")
        scopes = (
            chain[-2].body.children if in_method and chain[-2].end - chain[-2].start < _LARGEST_CLASS else chain[-1:]
        )
        accesses = [access for scope in scopes for access in scope.body.accesses.get(receiver, ())]
        nearest = sorted(accesses, key=lambda other: abs(other.at - node.at))
        return list(dict.fromkeys([node.name, *(other.name for other in nearest if self._is_evidence(other.name))]))[
            :_MOST_EVIDENCE
        ]

    def _is_evidence(self, name: str) -> bool:
        """A name that no class has was put on the object from outside, and speaks for none."""
        has_class = self._linker.named(name) or self._rivals.have(name, arrays_too=True)
        return bool(has_class) and not name.startswith("__")

    def _classes_with(self, name: str) -> list[tuple[Owner, list[Link]]]:
        if name not in self._candidates:
            linker = self._linker
            wholes = {whole: None for link in linker.named(name) if link.owner for whole in linker.wholes(link.owner)}
            classes = [owner for owner in wholes if owner in linker.classes and not self._is_namespace(owner)]
            derived = [
                owner
                for owner in linker.classes
                if owner not in wholes and any(base in classes for base in linker.lineage(owner))
            ]
            found = [(owner, linker.preferred(linker.inherited(owner, name))) for owner in (*classes, *derived)]
            self._candidates[name] = [
                (owner, links) for owner, links in found if links and links[0].binding.kind not in ("constant", "class")
            ]
        return self._candidates[name]

    def _is_namespace(self, class_: Owner) -> bool:
        """A type with no state of its own only gathers functions."""
        facts = self._linker.classes[class_]
        return (
            any(found.fact.title for found in facts)
            and not any(found.fact.type for found in facts)
            and len(self._linker.titles(class_)) > 1
        )

    def _within_reach(self, path: str, link: Link) -> bool:
        relative = self._index.listing.relative
        return not is_test(relative(link.path)) or is_test(relative(path))

    def _instance(self, class_: Owner, path: str) -> Value:
        """An instance of the class, or of the Python class that its objects come out as."""
        if class_ not in self._dotted:
            owners = (o for type_ in self._linker.types_of(class_) for o in self._linker.classes_of(type_, class_.path))
            self._dotted[class_] = [owner for owner in owners if owner.name]
        instances = (i for owner in self._dotted[class_] for i in natives.instance_of(self._resolver, owner, path))
        return next(instances, Instance(NativeObject(class_)))

    def _is_central(self, class_: Owner, path: str) -> bool:
        return not class_.name and self._instance(class_, path) != Instance(NativeObject(class_))

    def _fit(self, class_: Owner, used: list[str], path: str) -> int:
        instance = self._instance(class_, path)
        if isinstance(instance, Instance) and isinstance(instance.of, NativeObject):
            declared = [
                s.members for title in self._linker.titles(class_) for _, s in self._rivals.named(title, in_stubs=True)
            ]
            return sum(
                bool(self._linker.inherited(class_, name)) or any(f" {name} " in members for members in declared)
                for name in used
            )
        return sum(bool(known(attributes.attribute(self._resolver, instance, name))) for name in used)
