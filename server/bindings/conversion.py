"""From a native type or an annotation, as a binding's file spells it, to the type that Python sees."""

import builtins
from functools import cache

from ...patterns.languages import LANGUAGES, Language, language_of
from ...patterns.names import ends_with, last_part
from ...patterns.python import types as annotations
from ...patterns.python.types import ELLIPSIS, UNION, parse_annotation
from ...patterns.types import Type, TypeNames
from ...providers import TRAITS
from ...providers.facts import SELF as OWN_CLASS
from ...providers.traits import joined
from .linker import Linker
from .owners import Owner
from .python_types import ITERATOR, MAYBE_NONE, NONE, ONE_OF, SELF, SEQUENCE, PythonType, union
from .symbols import Symbols

MOST_UNWRAPPINGS = 6  # aliases, pointers and containers around one another; an alias may name itself
ITERATOR_TYPE = "*"  # as a native type's name: what a library makes of a range

_ABSTRACT = {"Sequence": 1, "Iterable": 1, "Iterator": 1, "Mapping": 2, "Generator": 3, "Coroutine": 3, "Callable": 2}
_OF_TYPESHED = ("ReadableBuffer", "WriteableBuffer", "StrPath", "StrOrBytesPath")
_FULL_NAMES = {
    **{name: f"collections.abc.{name}" for name in _ABSTRACT},
    **{name: f"_typeshed.{name}" for name in _OF_TYPESHED},
    **{name.title(): name for name in ("list", "dict", "set", "tuple", "type")},
    **dict.fromkeys(("ndarray", "np.ndarray", "cnp.ndarray"), "numpy.ndarray"),
}
_ARITIES = {**_ABSTRACT, "list": 1, "set": 1, "frozenset": 1, "type": 1, "dict": 2}
# The packages whose classes an annotation may name.
_LIBRARIES = ("numpy.", "pathlib.", "datetime.", "decimal.", *(f"{each}." for each in TRAITS.typed_packages))


@cache
def _type_names(language: Language | None) -> TypeNames:
    """The language's and the conventions'. A schema, which is in no language, is spelled as native functions are."""
    languages = [language] if language and any(language.types) else [each for each in LANGUAGES if each.outline]
    return joined(TypeNames(), [*(each.types for each in languages), *TRAITS.types])


@cache
def _annotations(language: Language | None, is_parameter: bool) -> dict[str, str]:
    names = _type_names(language)
    return dict((*names.in_python, *names.as_parameters) if is_parameter else names.in_python)


class Conversion:
    """For the types of the file `path`. A parameter takes more than a result gives: any sequence for a `vector`."""

    def __init__(self, linker: Linker, symbols: Symbols, path: str, is_parameter: bool = False) -> None:
        self._structure, self._symbols, self._path, self._is_parameter = linker.structure, symbols, path, is_parameter
        self.names, self._annotations = _type_names(language_of(path)), _annotations(language_of(path), is_parameter)

    def of_native(self, type_: Type, near: str = "", depth: int = 0) -> PythonType:
        """`near` is the file that spells it, if that is another."""
        name, near, names = type_.last, near or self._path, self.names
        if depth > MOST_UNWRAPPINGS or not name:
            return PythonType("", spelling=name)
        if type_.name == OWN_CLASS:
            return SELF
        inner = tuple(self.of_native(each, near, depth + 1) for each in type_.arguments)
        if inner and name in names.pointers:
            return inner[0]
        if inner and name in (*names.optionals, *names.variants):
            return union((inner[0], NONE) if name in names.optionals else inner)
        if inner and (container := self._container(type_, inner)):
            return self._bound(type_, near, must_fit=True) or container
        if annotation := self.annotation_for(type_, is_qualified=False):
            return self.of_annotation(annotation)
        if bound := self._bound(type_, near):
            return bound
        # A library's own tree binds what is only a qualified name to others, as a tensor is.
        if annotation := self.annotation_for(type_, is_qualified=True):
            return self.of_annotation(annotation)
        alias = self._symbols.alias(type_, near)
        return self.of_native(*alias, depth + 1) if alias else PythonType("", spelling=name)

    def in_scope(self, type_: Type, scope: str) -> Type:
        """`Shelf::Row` for a `Row` that is spelled in `Shelf`, if that is bound."""
        inner = Type(f"{last_part(scope)}::{type_.name}", type_.arguments)
        if scope and self._classes_bound_for(inner):
            return inner
        return Type(type_.name, tuple(self.in_scope(each, scope) for each in type_.arguments))

    def annotation_for(self, type_: Type, is_qualified: bool) -> str:
        keys = [type_.name] if is_qualified else [*(f"{type_.last}<{a.last}>" for a in type_.arguments), type_.last]
        return next(filter(None, map(self._annotations.get, keys)), "")

    def of_annotation(self, text: str) -> PythonType:
        return self._annotated(parse_annotation(text))

    def _container(self, type_: Type, inner: tuple[PythonType, ...]) -> PythonType | None:
        name, names = type_.last, self.names
        if name in names.sequences and (annotation := self._annotations.get(f"{name}<{type_.arguments[0].last}>")):
            return self.of_annotation(annotation)
        if name in (*names.sequences, ITERATOR_TYPE):
            sequence = ITERATOR if name == ITERATOR_TYPE else SEQUENCE if self._is_parameter else "list"
            return PythonType(sequence, inner[:1])
        if name in names.sets:
            return union(
                PythonType(each, inner[:1]) for each in (("set", "frozenset") if self._is_parameter else ("set",))
            )
        if name in names.mappings and len(inner) > 1:
            return PythonType(_FULL_NAMES["Mapping"] if self._is_parameter else "dict", inner[:2])
        return PythonType("tuple", inner) if name in names.tuples else None

    def _bound(self, type_: Type, near: str, must_fit: bool = False) -> PythonType | None:
        """The one class that is bound for just this type; or else `ONE_OF` the candidates, unless it `must_fit`."""
        likeliest, fitting = self._structure.classes_of(type_, near), self._classes_bound_for(type_)
        fitting = [each for each in fitting if each in likeliest] or fitting
        facts = (each.fact for class_ in fitting for each in self._structure.classes[class_])
        if len(fitting) == 1 and not (self._is_parameter and any(fact.takes_others for fact in facts)):
            return PythonType(fitting[0])
        candidates = fitting if must_fit else fitting or likeliest
        return PythonType(ONE_OF, tuple(map(PythonType, candidates))) if candidates else None

    def _classes_bound_for(self, type_: Type) -> list[Owner]:
        bound = self._structure.bound_types.get(type_.last, ())
        return list(dict.fromkeys(each.class_ for each in bound if _may_be_same(each.type, type_)))

    def _annotated(self, type_: Type) -> PythonType:
        name = type_.name.removeprefix("typing.").removeprefix("collections.abc.")
        inner = tuple(map(self._annotated, type_.arguments))
        if name in (UNION, "Union", "Optional") and inner:
            return union((*inner, NONE) if name == "Optional" else inner)
        if name in ("None", ELLIPSIS) or name.startswith(_LIBRARIES):
            return PythonType(name)
        if name in (annotations.MAYBE_NONE, "Self"):
            return SELF if name == "Self" else MAYBE_NONE
        is_built_in = isinstance(getattr(builtins, name, None), type)
        if not (is_built_in or inner) and (bound := self._bound(Type(name.rpartition(".")[2]), self._path)):
            return bound
        if is_built_in or name in _FULL_NAMES:
            return _generic(_FULL_NAMES.get(name, name), inner)
        return PythonType("", spelling="" if name == "Any" else type_.name)


def _generic(name: str, arguments: tuple[PythonType, ...]) -> PythonType:
    """Without arguments that do not fit it."""
    last = name.rpartition(".")[2]
    if last == "Callable" and len(arguments) == _ARITIES[last]:
        return PythonType(name, (PythonType(ELLIPSIS), arguments[1]))
    is_tuple = name == "tuple" and not any(each.spelling == "()" for each in arguments)
    return PythonType(name, arguments if is_tuple or len(arguments) == _ARITIES.get(last) else ())


def _may_be_same(one: Type, other: Type) -> bool:
    """`kiln::Pot` and `Pot`, and neither `ware::Pot` nor a class's own `Shelf::Pot`."""
    shorter, longer = sorted((one.name, other.name), key=len)
    are_named_alike = ends_with(longer, shorter) and not any(
        each[:1].isupper() for each in longer.removesuffix(shorter).split("::")
    )
    has_arguments_alike = len(one.arguments) == len(other.arguments)
    return are_named_alike and has_arguments_alike and all(map(_may_be_same, one.arguments, other.arguments))
