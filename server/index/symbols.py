"""Finding the definition of a C++ function or class from the way that another file spells its name."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.names import last_part
from ...patterns.outline import Class, Function
from ...patterns.types import Type, parse_type, parse_types
from ..paths import HEADERS, best, is_test, nearness
from ..workspace.sources import Sources
from .store import Index

_PATH_WORD = pattern(r"[^\W_]++")
_MOST_FILES = 40
_DEEPEST = 6


class Definition(NamedTuple):
    path: str
    function: Function


class Symbols:
    def __init__(self, index: Index, sources: Sources) -> None:
        self.index, self.sources = index, sources

    def functions(self, symbol: str, near: str, parameters: str | None = None) -> list[Definition]:
        """The best definitions of `symbol` as the file `near` sees it: several for overloads or platforms."""
        scope, _, name = symbol.rpartition("::")
        found = self._named(name, near, last_part(scope))
        classes = self.lineage(Type(scope), near) if scope else []
        if classes:
            members = ([f for f in found if _scope(f) == last_part(class_.name)] for _, class_, _ in classes)
            found = next(filter(None, members), None) or [f for f in found if self._overrides(f, last_part(scope))]
        else:
            found = best(found, lambda f: bool(scope) and f"::{f.function.name}".endswith(f"::{symbol}"))
            if not scope or (found and _scope(found[0]) != last_part(scope) and scope[0].islower()):
                found = [f for f in found if f.path == near or not self._is_method(f)]
            found = best(found, lambda f: bool(scope) or not self._is_method(f))
        relative = self.index.listing.relative
        found = best(found, lambda f: (f.path == near, not is_test(relative(f.path)) or is_test(relative(near))))
        if parameters is not None:
            wanted = _words(parameters)
            found = best(found, lambda f: -len(wanted ^ _words(f.function.parameters)))
        # `_kiln_linux.c` is linked with `arch/linux/fire.c`, not with its twin for another platform.
        own_words = set(_PATH_WORD.findall(relative(near)))
        return sorted(
            found,
            key=lambda f: (-nearness(f.path, near), -len(own_words.intersection(_PATH_WORD.findall(relative(f.path))))),
        )

    def lineage(self, type_: Type, near: str, depth: int = 0) -> list[tuple[str, Class, dict[str, Type]]]:
        """The class that a type names and then its bases, each with its file and its template's arguments."""
        if depth > _DEEPEST:
            return []
        outlines = [(path, self.sources.outline(path)) for path in self._definers(type_.last, near)]
        classes = [
            (path, class_)
            for path, outline in outlines
            for class_ in outline.classes
            if last_part(class_.name) == type_.last
        ]
        found: list[tuple[str, Class, dict[str, Type]]] = []
        for path, class_ in best(classes, lambda c: (c[1].name.endswith(type_.name), nearness(c[0], near)))[:3]:
            arguments = dict(zip(class_.template, type_.arguments, strict=False))
            found.append((path, class_, arguments))
            for base in class_.bases:
                found += self.lineage(parse_type(base).substitute(arguments), path, depth + 1)
        if not classes and (alias := self.alias(type_, near)):
            return self.lineage(*alias, depth + 1)
        return found

    def alias(self, type_: Type, near: str) -> tuple[Type, str] | None:
        """What a `using` or `typedef` makes of this name, and its file."""
        for path in self._definers(type_.last, near):
            for alias in self.sources.outline(path).aliases if path == near or path.endswith(HEADERS) else ():
                if alias.name == type_.last and (aliased := parse_type(alias.type)).last != type_.last:
                    return aliased, path
        return None

    def _definers(self, name: str, near: str, scope: str = "") -> list[str]:
        paths = self.index.definers(name)
        if len(paths) > _MOST_FILES:
            homes = {*self.index.definers(scope), *self.index.definers(f"{scope}::{name}")}
            paths = sorted(paths, key=lambda path: (path not in homes, -nearness(path, near)))[:_MOST_FILES]
        return sorted(paths, key=lambda path: -nearness(path, near))

    def _named(self, name: str, near: str, scope: str) -> list[Definition]:
        def all_of(path: str) -> Iterator[Definition]:
            return (Definition(path, f) for f in self.sources.outline(path).functions if last_part(f.name) == name)

        paths = self._definers(name, near, scope)
        own = [f for f in all_of(near) if not scope or _scope(f) == scope] if near in paths else []
        found = own or [definition for path in paths for definition in all_of(path)]
        visible = [f for f in found if f.path == near or f.path.endswith(HEADERS) or not f.function.private]
        # A neighbour's static function is the last resort: some projects include their sources in one another.
        return visible or [f for f in found if os.path.dirname(f.path) == os.path.dirname(near)]

    def _overrides(self, definition: Definition, base: str) -> bool:
        """A pure virtual function is implemented in the classes that derive from its own."""
        lineage = self.lineage(Type(_scope(definition)), definition.path)
        return any(last_part(class_.name) == base for _, class_, _ in lineage)

    def _is_method(self, definition: Definition) -> bool:
        scope = _scope(definition)
        return (definition.function.is_qualified and scope[:1].isupper()) or any(
            last_part(c.name) == scope for c in self.sources.outline(definition.path).classes
        )


def _scope(definition: Definition) -> str:
    return last_part(definition.function.name.rpartition("::")[0])


def _words(parameters: str) -> set[tuple[int, str]]:
    return {(number, type_.last) for number, type_ in enumerate(parse_types(parameters)) if type_.last != "void"}
