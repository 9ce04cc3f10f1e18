"""What a binding returns or holds, going by its native code."""

from typing import NamedTuple

from ...patterns.names import scope_part
from ...patterns.types import Type, parse_type
from .conversion import ITERATOR_TYPE, MOST_UNWRAPPINGS, Conversion
from .frames import type_in
from .linker import Linker
from .links import Link
from .python_types import UNKNOWN, PythonType
from .symbols import Symbols

_SIZES = {"size": "size_t", "length": "size_t", "empty": "bool"}  # of a standard container


class _Seen(NamedTuple):
    """A type, as the file `near` spells it."""

    type: Type
    near: str


def derived_result(linker: Linker, symbols: Symbols, link: Link) -> PythonType:
    return _Derivation(linker, symbols, link).result() if link.binding.returns else UNKNOWN


def native_result(linker: Linker, symbols: Symbols, link: Link) -> Type | None:
    """None unless it is sure."""
    derivation = link.binding.returns
    body = next((each for each in link.binding.bodies[:1] if not each.mark), None)
    if derivation is None or derivation.is_guess:
        return None
    if body and derivation.steps and len(_returned(symbols, link, body.symbol, None)) > 1:
        # A derivation goes by a function's name alone, and its overloads differ.
        chosen = _returned(symbols, link, body.symbol, body.parameters)
        return chosen.pop() if len(chosen) == 1 else None
    seen = _Derivation(linker, symbols, link).seen()
    return seen and seen.type


def sure_result(linker: Linker, symbols: Symbols, link: Link) -> PythonType:
    type_, derivation = native_result(linker, symbols, link), _Derivation(linker, symbols, link)
    if type_ is None:
        return UNKNOWN
    seen, conversion = derivation.seen(), Conversion(linker, symbols, link.file)
    if seen and seen.type == type_:
        return conversion.of_native(*seen)
    return conversion.of_native(conversion.in_scope(type_, scope_part(link.binding.bodies[0].symbol)))


def _returned(symbols: Symbols, link: Link, symbol: str, parameters: str | None) -> set[Type]:
    return {parse_type(each.function.returns) for each in symbols.functions(symbol, link.file, parameters)}


class _Derivation:
    def __init__(self, linker: Linker, symbols: Symbols, link: Link) -> None:
        self._linker, self._symbols, self._link = linker, symbols, link
        self._conversion = Conversion(linker, symbols, link.file)
        self._names = self._conversion.names
        self._holders = (*self._names.pointers, *self._names.optionals)
        self._collections = (*self._names.sequences, *self._names.sets)

    def result(self) -> PythonType:
        seen = self.seen()
        return self._conversion.of_native(*seen) if seen else UNKNOWN

    def seen(self) -> _Seen | None:
        derivation = self._link.binding.returns
        assert derivation
        seen = _Seen(type_in(derivation.type, self._link.frame), self._link.file)
        for step in derivation.steps:
            if (seen := self._after(seen, step)) is None:
                return None
        return seen

    def _after(self, seen: _Seen, step: str) -> _Seen | None:
        if step == "*":
            return _Seen(Type(ITERATOR_TYPE, (seen.type,)), seen.near)
        if not seen.type.name:
            return self._called(step, seen.near)
        type_, near = seen
        for _ in range(MOST_UNWRAPPINGS):
            if type_.arguments and type_.last in self._holders:
                type_ = type_.arguments[0]
                if step in self._names.dereferences:
                    return _Seen(type_, near)
            elif (step == "[]" or step in self._names.elements) and (element := self._element(type_)):
                return _Seen(element, near)
            elif step in _SIZES and self._element(type_):
                return _Seen(Type(_SIZES[step]), near)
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
            or any(self._conversion.annotation_for(made, is_qualified) for is_qualified in (False, True))
            or made.last in self._collections
        ):
            return _Seen(made, near)
        for found in self._symbols.functions(made.name, near):
            arguments = dict(zip(found.function.template, made.arguments, strict=False))
            returned = parse_type(found.function.returns).substitute(arguments)
            return _Seen(self._conversion.in_scope(returned, found.scope), found.path)
        return None

    def _element(self, container: Type) -> Type | None:
        if container.arguments and container.last in self._collections:
            return container.arguments[0]
        if container.arguments and container.last in self._names.mappings:
            return container.arguments[:2][-1]
        return None

    def _member(self, type_: Type, near: str, name: str) -> _Seen | None:
        lineage = self._symbols.lineage(type_, near)
        for path, class_, arguments in lineage:
            if declared := class_.members.get("operator[]" if name == "[]" else name):
                return _Seen(self._conversion.in_scope(parse_type(declared).substitute(arguments), class_.name), path)
        if not lineage:  # the class is declared where we cannot see it, and its methods may be defined here
            for found in self._symbols.functions(f"{type_.name}::{name}", near):
                if found.scope == type_.last:
                    return _Seen(parse_type(found.function.returns), found.path)
        return None
