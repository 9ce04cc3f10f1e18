"""Finding the definition of a native function or class from the way that another file spells its name."""

import os
from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.languages import HEADERS
from ...patterns.names import ends_with, is_namespace_macro, last_part, scope_part
from ...patterns.outline import Class, Function
from ...patterns.types import Type, parse_type, parse_types
from ..db.queries import Queries, query
from ..paths import nearness
from ..ranking import best
from .linker import Linker

_PATH_WORD = pattern(r"[^\W_]++")  # `kiln`, `linux` and `c` in `_kiln_linux.c`
_MOST_FILES = 40  # that are looked into for one name; `operator()` and `Compute` are defined in hundreds
_MOST_GENERATIONS = 6  # of bases and aliases, which may run in a circle where two namespaces use one name
_MOST_NAMESAKES = 3  # classes of one name that are equally near


class NativeFunction(NamedTuple):
    path: str
    function: Function

    @property
    def scope(self) -> str:
        return scope_part(self.function.name)


class NativeType(NamedTuple):
    """A class, with the arguments of its template by their names."""

    path: str
    class_: Class
    arguments: dict[str, Type]


class _Closeness(NamedTuple):
    """Of a definition's file to the one that names it."""

    shared_folders: int
    shared_words: int  # `linux` in `_kiln_linux.c` and `arch/linux/fire.c`


class Symbols(Queries):
    def __init__(self, linker: Linker) -> None:
        super().__init__(linker.db)
        self._linker, self._store, self._outlines = linker, linker.store, linker.store.outlines

    def functions(self, symbol: str, near: str, parameters: str | None = None) -> list[NativeFunction]:
        """The best definitions of `symbol` as the file `near` sees it: several for overloads or platforms."""
        overloads = self._overloads_of(symbol, near)
        if parameters is None:
            return overloads
        wanted = _parameter_types(parameters)
        return self._by_parameters(symbol, near).get(wanted) or best(
            overloads, lambda f: -len(wanted ^ _parameter_types(f.function.parameters))
        )

    @query
    def _by_parameters(self, symbol: str, near: str) -> dict[frozenset[tuple[int, str]], list[NativeFunction]]:
        """Each of a function's many overloads is bound by itself, and asks for its own."""
        found: dict[frozenset[tuple[int, str]], list[NativeFunction]] = {}
        for each in self._overloads_of(symbol, near):
            found.setdefault(_parameter_types(each.function.parameters), []).append(each)
        return found

    @query
    def _overloads_of(self, symbol: str, near: str) -> list[NativeFunction]:
        scope, _, name = symbol.rpartition("::")
        found = self._named(name, near, last_part(scope))
        if not scope:
            found = self._free_functions(found, near)
        elif classes := self.lineage(Type(scope), near):
            found = self._methods(found, classes, last_part(scope))
        else:
            found = self._in_namespace(found, symbol, near)
        is_test = self._store.listing.is_test
        found = best(found, lambda f: f.path == near)
        found = best(found, lambda f: not is_test(f.path) or is_test(near))
        found = self.linked_with(near, found)
        return self._nearest_first(found, near) if len(found) > 1 else found

    def linked_with(self, near: str, found: list[NativeFunction]) -> list[NativeFunction]:
        """Without the namesakes that are built into other modules than the file `near` is."""
        paths = self._linker.structure.builds.linked_with(near, (each.path for each in found))
        return [each for each in found if each.path in paths]

    def _nearest_first(self, found: list[NativeFunction], near: str) -> list[NativeFunction]:
        """`_kiln_linux.c` is linked with `arch/linux/fire.c`, not with its twin for another platform."""
        relative = self._store.listing.relative
        own_words = set(_PATH_WORD.findall(relative(near)))

        def closeness(candidate: NativeFunction) -> _Closeness:
            shared_words = own_words.intersection(_PATH_WORD.findall(relative(candidate.path)))
            return _Closeness(nearness(candidate.path, near), len(shared_words))

        return sorted(found, key=closeness, reverse=True)

    def lineage(self, type_: Type, near: str, depth: int = 0) -> list[NativeType]:
        """The class that a type names, and then its bases."""
        if depth > _MOST_GENERATIONS:
            return []
        classes = [
            NativeType(path, class_, dict(zip(class_.template, type_.arguments, strict=False)))
            for path in self._definers(type_.last, near)
            for class_ in self._outlines.index(path).classes.get(type_.last, ())
        ]
        if not classes:
            alias = self.alias(type_, near)
            return self.lineage(*alias, depth + 1) if alias else []
        found: list[NativeType] = []
        classes = best(classes, lambda each: each.class_.name.endswith(type_.name))
        for each in best(classes, lambda each: nearness(each.path, near))[:_MOST_NAMESAKES]:
            found.append(each)
            for base in each.class_.bases:
                found += self.lineage(parse_type(base).substitute(each.arguments), each.path, depth + 1)
        return found

    def alias(self, type_: Type, near: str) -> tuple[Type, str] | None:
        """What a `using` or `typedef` makes of this name, and its file."""
        for path in self._definers(type_.last, near):
            if path == near or path.endswith(HEADERS):
                for alias in self._outlines.of(path).aliases:
                    if alias.name == type_.last and (aliased := parse_type(alias.type)).last != type_.last:
                        return aliased, path
        return None

    def _free_functions(self, found: list[NativeFunction], near: str) -> list[NativeFunction]:
        """A bare name is a method only where that is in the same file, and there is no function."""
        functions = [f for f in found if not self.is_method(f)] or [f for f in found if f.path == near]
        if len({f.function.name for f in functions}) < 2:
            return functions
        # `fire` is no name for `tiles::fire`, if there is one in a namespace that the file itself is in.
        opened = {f"{function.name}::" for function in self._outlines.of(near).functions}
        return best(functions, lambda f: any(name.startswith(_namespace(f.function.name)) for name in opened | {""}))

    def _methods(self, found: list[NativeFunction], classes: list[NativeType], scope: str) -> list[NativeFunction]:
        for each in classes:
            if members := [f for f in found if f.scope == last_part(each.class_.name)]:
                return members
        # A pure virtual function is implemented in the classes that derive from its own.
        return [f for f in found if self._derives_from(f, scope)]

    def _in_namespace(self, found: list[NativeFunction], symbol: str, near: str) -> list[NativeFunction]:
        # The outer namespaces may be spelled by an alias from a header, which we do not see.
        found = best(found, lambda f: ends_with(f.function.name, symbol))
        found = best(found, lambda f: f.scope == scope_part(symbol))
        is_elsewhere = bool(found) and found[0].scope != scope_part(symbol)
        if is_elsewhere and last_part(symbol).startswith("operator"):
            return []
        if is_elsewhere and symbol[0].islower():
            return [f for f in found if f.path == near or not self.is_method(f)]
        return found

    def _definers(self, name: str, near: str, scope: str = "") -> list[str]:
        paths = self._outlines.definers_for(near, name)
        if len(paths) > _MOST_FILES:
            homes = {*self._outlines.definers(scope), *self._outlines.definers(f"{scope}::{name}")}
            paths = sorted(paths, key=lambda path: (path not in homes, -nearness(path, near)))[:_MOST_FILES]
        return sorted(paths, key=lambda path: -nearness(path, near))

    def _named(self, name: str, near: str, scope: str) -> list[NativeFunction]:
        def all_of(path: str) -> list[NativeFunction]:
            return [NativeFunction(path, f) for f in self._outlines.index(path).functions(name)]

        paths = self._definers(name, near, scope)
        own = [f for f in all_of(near) if not scope or f.scope == scope] if near in paths else []
        found = own or [function for path in paths for function in all_of(path)]
        visible = [f for f in found if f.path == near or f.path.endswith(HEADERS) or not f.function.private]
        # A neighbour's static function is the last resort: some projects include their sources in one another.
        return visible or [f for f in found if os.path.dirname(f.path) == os.path.dirname(near)]

    def _derives_from(self, method: NativeFunction, base: str) -> bool:
        return any(last_part(each.class_.name) == base for each in self.lineage(Type(method.scope), method.path))

    def is_method(self, found: NativeFunction) -> bool:
        if found.function.is_qualified and found.scope[:1].isupper() and not is_namespace_macro(found.scope):
            return True
        return found.scope in self._outlines.index(found.path).classes


def _namespace(name: str) -> str:
    """`kiln::` for `kiln::fire`."""
    return name.removesuffix(last_part(name))


def _parameter_types(parameters: str) -> frozenset[tuple[int, str]]:
    types = enumerate(parse_types(parameters))
    return frozenset((number, type_.last) for number, type_ in types if type_.last != "void")
