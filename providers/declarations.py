"""Bindings for what a header declares, for the conventions whose generators read headers."""

from collections.abc import Callable, Iterator
from itertools import count

from msgspec.structs import replace

from ..patterns.cpp.brackets import Brackets
from ..patterns.cpp.names import tidy
from ..patterns.cpp.prototypes import Declaration
from ..patterns.expression import pattern
from ..patterns.text import Span
from ..patterns.types import Derivation
from .facts import Binding, Body, Escape, Fact, Made, NativeClass, Parameter, Signature, Term, Text
from .marks import Marks
from .signatures import as_python, declared_parameters

_ANNOTATION = pattern(
    r"\b [A-Z][A-Z\d]*+ _ [A-Z\d_]++ (?: \s*+ \( [^()]*+ \) )? \s++ (?= [^\W\d] \w*+ [^,=]*? [\s*&] \w )"
)  # KILN_OUT
_STATIC = pattern(r"\b static \b")
_FIRST_PLACE = 1_000_000  # apart from the places that `Handles` numbers in the same file


class Binder:
    """`to_file` takes a declaration's span to the file. A `scope` is the native one, such as `kiln::Shelf::`."""

    def __init__(self, convention: str, marks: Marks, to_file: Callable[[int, int], Span]) -> None:
        self._convention, self.marks, self._to_file = convention, marks, to_file
        self._places = count(_FIRST_PLACE)

    def made(self) -> Made:
        return Made(next(self._places))

    def name(self, name: str, span: Span) -> Text:
        return Text(name, self.marks.at(self._to_file(*span)))

    def function(self, declared: Declaration, name: str, owner: Term, scope: str, is_method: bool = False) -> Binding:
        listed = _ANNOTATION.sub("", declared.parameters)
        return Binding(
            self.name(name, declared.span),
            "method" if is_method else "function",
            self._convention,
            (owner,),
            bodies=(Body(scope + declared.name, parameters=tidy(listed)),),
            returns=Derivation(declared.type, is_guess=True) if declared.type else None,  # a generator may change it
            access="static" if is_method and is_static(declared) else "",
            signature=Signature(tuple(_parameters(listed)), is_static=is_static(declared)),
        )

    def variable(self, declared: Declaration, name: str, owner: Term, is_field: bool = False) -> Binding:
        """Also for an enumerator."""
        kind, type_ = "attribute" if is_field else "constant", declared.type
        return Binding(
            self.name(name, declared.span),
            kind,
            self._convention,
            (owner,),
            returns=Derivation(type_, is_guess=True) if type_ else None,
        )

    def class_(self, declared: Declaration, class_: Made, scope: str) -> Iterator[Fact]:
        """Without its name and its members."""
        yield NativeClass(class_, type=scope + declared.name, bases=declared.bases, convention=self._convention)
        yield self.incomplete(class_)

    def class_named(self, name: str, span: Span, class_: Made, owner: Term) -> Binding:
        return Binding(self.name(name, span), "class", self._convention, (owner,), value=class_)

    def incomplete(self, owner: Term) -> Escape:
        return Escape(owner, f"leaves its members to the generator of {self._convention}")


def is_static(declared: Declaration) -> bool:
    return _STATIC.search(declared.lead) is not None


def _parameters(listed: str) -> Iterator[Parameter]:
    parts = (listed[start:end] for start, end in Brackets(listed).split(0, len(listed)))
    for parameter, text in zip(declared_parameters(listed), parts, strict=False):
        passing = "either" if parameter.passing == "position" else parameter.passing
        yield replace(parameter, passing=passing, default=as_python(text.partition("=")[2]))
