"""What a binding returns or holds, going by its C++."""

from typing import NamedTuple

from ...patterns.cpp.members import member_type
from ...patterns.names import last_part
from ...patterns.types import Type, parse_type
from .linker import Link, Linker
from .symbols import Symbols
from .terms import Owner

_POINTERS = frozenset(
    ("shared_ptr", "unique_ptr", "intrusive_ptr", "optional", "Optional", "reference_wrapper", "ref", "MaybeOwned")
)
_SEQUENCES = frozenset(
    ("vector", "array", "Array", "list", "List", "deque", "set", "unordered_set", "span", "ArrayRef", "SmallVector")
)
_MAPPINGS = frozenset(("map", "Map", "unordered_map", "Dict", "flat_hash_map"))
_PYTHON_TYPES = {
    **dict.fromkeys(("string", "string_view", "str", "String", "char"), "str"),
    **dict.fromkeys(
        ("int", "long", "short", "unsigned", "size_t", "ssize_t", "int32_t", "int64_t", "uint32_t", "uint64_t", "int_"),
        "int",
    ),
    **dict.fromkeys(("double", "float", "float_"), "float"),
    "bool": "bool",
    "void": "None",
    "bytes": "bytes",
    "list": "list",
    "dict": "dict",
    "tuple": "tuple",
    **dict.fromkeys(("ndarray", "array_t"), "ndarray"),
}
_SAME_TYPE = frozenset(("get", "value", "lock", "clone"))
_ELEMENT = frozenset(("[]", "at", "front", "back"))
_DEEPEST = 6


class Shape(NamedTuple):
    """An instance of a bound class, or of the Python type `of` with these `items`. An empty `of` is unknown."""

    of: Owner | str
    items: tuple[list["Shape"], ...] = ()


class Results:
    def __init__(self, linker: Linker, symbols: Symbols) -> None:
        self._linker, self._symbols = linker, symbols

    def of(self, link: Link) -> list[Shape]:
        derivation = link.binding.returns
        if derivation is None:
            return []
        type_: Type | None = self._linker.terms.type_in(derivation.type, link.frame)
        near = link.file
        for step in derivation.steps:
            type_, near = self._step(type_, step, near, link) if type_ else (None, near)
        return self.shapes(type_, near) if type_ else []

    def shapes(self, type_: Type, near: str, depth: int = 0) -> list[Shape]:
        name, arguments = type_.last, type_.arguments
        if depth > _DEEPEST or not name:
            return []
        if name in _POINTERS and arguments:
            return self.shapes(arguments[0], near, depth + 1)
        if arguments and (name in _SEQUENCES or name in _MAPPINGS or name in ("pair", "tuple")):
            items = tuple(self.shapes(argument, near, depth + 1) for argument in arguments)
            bound = [
                c
                for c in self._linker.classes_of(type_, near)
                if any(_same(t, type_) for t in self._linker.types_of(c))
            ]
            plain = (
                Shape("list", items[:1])
                if name in _SEQUENCES
                else Shape("dict" if name in _MAPPINGS else "tuple", items)
            )
            return [Shape(class_) for class_ in bound] or [plain]
        if name in _PYTHON_TYPES:
            return [Shape(_PYTHON_TYPES[name])]
        if classes := self._linker.classes_of(type_, near):
            return [Shape(class_) for class_ in classes]
        alias = self._symbols.alias(type_, near)
        return self.shapes(*alias, depth + 1) if alias else []

    def _step(self, type_: Type, step: str, near: str, link: Link) -> tuple[Type | None, str]:
        if step == "*":
            return Type("vector", (type_,)), near
        if not type_.name:
            made = self._linker.terms.type_in(step, link.frame)
            if self._linker.classes_of(made, near) or made.last in _PYTHON_TYPES or made.last in _SEQUENCES:
                return made, near
            found = self._symbols.functions(made.name, near)
            for path, function in found[:1]:
                return parse_type(function.returns).substitute(
                    dict(zip(function.template, made.arguments, strict=False))
                ), path
            return None, near
        for _ in range(_DEEPEST):
            if type_.last in _POINTERS and type_.arguments:
                type_ = type_.arguments[0]
                if step in _SAME_TYPE:
                    return type_, near
            elif step in _ELEMENT and type_.arguments and type_.last in _SEQUENCES | _MAPPINGS:
                return type_.arguments[type_.last in _MAPPINGS and len(type_.arguments) > 1], near
            elif not self._linker.classes_of(type_, near) and (alias := self._symbols.alias(type_, near)):
                type_, near = alias
            else:
                break
        lineage = self._symbols.lineage(type_, near)
        for path, class_, arguments in lineage:
            if text := member_type(self._symbols.sources.native(path), class_, "operator[]" if step == "[]" else step):
                return parse_type(text).substitute(arguments), path
        found = self._symbols.functions(f"{type_.name}::{step}", near) if not lineage else []
        scoped = [f for f in found if last_part(f.function.name.rpartition("::")[0]) == type_.last]
        return (parse_type(scoped[0].function.returns), scoped[0].path) if scoped else (None, near)


def _same(one: Type, other: Type) -> bool:
    return (
        one.last == other.last
        and len(one.arguments) == len(other.arguments)
        and all(map(_same, one.arguments, other.arguments))
    )
