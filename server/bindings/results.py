"""What a binding returns or holds, going by its native code."""

from functools import cache
from typing import NamedTuple

from ...patterns.languages import LANGUAGES, Language, language_of
from ...patterns.types import Type, TypeNames, parse_type
from ...providers import TRAITS
from ...providers.traits import joined
from .frames import type_in
from .linker import Linker
from .links import Link
from .owners import Owner
from .symbols import Symbols

_MOST_UNWRAPPINGS = 6  # aliases, pointers and containers around one another; an alias may name itself


class Shape(NamedTuple):
    """An instance of a bound class, or of the Python type `of` with these `items`."""

    of: Owner | str
    items: tuple[list["Shape"], ...] = ()


class _Seen(NamedTuple):
    """A type, as the file `near` spells it."""

    type: Type
    near: str


def shapes_of(linker: Linker, symbols: Symbols, link: Link) -> list[Shape]:
    return _Derivation(linker, symbols, link).shapes() if link.binding.returns else []


def shapes_of_type(linker: Linker, symbols: Symbols, link: Link, type_: Type) -> list[Shape]:
    """Of a type that the binding's file spells."""
    return _Derivation(linker, symbols, link).of_type(type_, link.file, 0)


@cache
def _type_names(language: Language | None) -> TypeNames:
    """The language's and the conventions'. A schema, which is in no language, is spelled as native functions are."""
    languages = [language] if language and any(language.types) else [each for each in LANGUAGES if each.outline]
    return joined(TypeNames(), [*(each.types for each in languages), *TRAITS.types])


class _Derivation:
    def __init__(self, linker: Linker, symbols: Symbols, link: Link) -> None:
        self._linker, self._symbols, self._link = linker, symbols, link
        self._names = _type_names(language_of(link.file))
        self._in_python = dict(self._names.in_python)

    def shapes(self) -> list[Shape]:
        derivation = self._link.binding.returns
        assert derivation
        seen = _Seen(type_in(derivation.type, self._link.frame), self._link.file)
        for step in derivation.steps:
            if (seen := self._after(seen, step)) is None:
                return []
        return self.of_type(seen.type, seen.near, 0)

    def of_type(self, type_: Type, near: str, depth: int) -> list[Shape]:
        name, arguments = type_.last, type_.arguments
        if depth > _MOST_UNWRAPPINGS or not name:
            return []
        if arguments and name in self._names.pointers:
            return self.of_type(arguments[0], near, depth + 1)
        if arguments and (container := self._container(name)):
            items = tuple(self.of_type(argument, near, depth + 1) for argument in arguments)
            plain = Shape(container, items[:1] if container == "list" else items)
            return [Shape(class_) for class_ in self._bound_containers(type_, near)] or [plain]
        if name in self._in_python:
            return [Shape(self._in_python[name])]
        if classes := self._linker.structure.classes_of(type_, near):
            return [Shape(class_) for class_ in classes]
        alias = self._symbols.alias(type_, near)
        return self.of_type(*alias, depth + 1) if alias else []

    def _container(self, name: str) -> str:
        if name in self._names.sequences:
            return "list"
        if name in self._names.mappings:
            return "dict"
        return "tuple" if name in self._names.tuples else ""

    def _bound_containers(self, type_: Type, near: str) -> list[Owner]:
        """`vector<Pot>` is a class of its own where just that type is bound."""
        classes = self._linker.structure.classes_of(type_, near)
        return [
            class_ for class_ in classes if any(_same(own, type_) for own in self._linker.structure.types_of(class_))
        ]

    def _after(self, seen: _Seen, step: str) -> _Seen | None:
        if step == "*":
            return _Seen(Type(self._names.sequences[0], (seen.type,)), seen.near)
        if not seen.type.name:
            return self._called(step, seen.near)
        type_, near = seen
        for _ in range(_MOST_UNWRAPPINGS):
            if type_.arguments and type_.last in self._names.pointers:
                type_ = type_.arguments[0]
                if step in self._names.dereferences:
                    return _Seen(type_, near)
            elif (step == "[]" or step in self._names.elements) and (element := self._element(type_)):
                return _Seen(element, near)
            elif not self._linker.structure.classes_of(type_, near) and (alias := self._symbols.alias(type_, near)):
                type_, near = alias
            else:
                break
        return self._member(type_, near, step)

    def _called(self, spelling: str, near: str) -> _Seen | None:
        """What a constructor or a function gives."""
        made = type_in(spelling, self._link.frame)
        if (
            self._linker.structure.classes_of(made, near)
            or made.last in self._in_python
            or made.last in self._names.sequences
        ):
            return _Seen(made, near)
        for path, function in self._symbols.functions(made.name, near):
            arguments = dict(zip(function.template, made.arguments, strict=False))
            return _Seen(parse_type(function.returns).substitute(arguments), path)
        return None

    def _element(self, container: Type) -> Type | None:
        if container.arguments and container.last in self._names.sequences:
            return container.arguments[0]
        if container.arguments and container.last in self._names.mappings:
            return container.arguments[:2][-1]
        return None

    def _member(self, type_: Type, near: str, name: str) -> _Seen | None:
        lineage = self._symbols.lineage(type_, near)
        for path, class_, arguments in lineage:
            if declared := class_.members.get("operator[]" if name == "[]" else name):
                return _Seen(parse_type(declared).substitute(arguments), path)
        if not lineage:  # the class is declared where we cannot see it, and its methods may be defined here
            for found in self._symbols.functions(f"{type_.name}::{name}", near):
                if found.scope == type_.last:
                    return _Seen(parse_type(found.function.returns), found.path)
        return None


def _same(one: Type, other: Type) -> bool:
    if one.last != other.last or len(one.arguments) != len(other.arguments):
        return False
    return all(map(_same, one.arguments, other.arguments))
