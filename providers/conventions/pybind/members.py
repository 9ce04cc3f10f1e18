"""The calls that give a module or a class its members, as a rule in a chain.

shelf.def("size", &Shelf::size).def_readonly("pots", &Shelf::pots);
m.attr("HOT") = 1280;
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from ....patterns.cpp.callables import Callee
from ....patterns.cpp.deduction import type_of_literal
from ....patterns.cpp.names import tidy
from ....patterns.cpp.source import NativeSource
from ....patterns.cpp.words import Words
from ....patterns.expression import Match, pattern
from ....patterns.python.specials import RICH_COMPARISONS
from ....patterns.text import Span
from ....patterns.types import Derivation, Type, parse_type
from ...facts import (
    UNREADABLE,
    Access,
    Binding,
    Body,
    Escape,
    Fact,
    Global,
    Kind,
    Member,
    Ownership,
    PassingCall,
    Registry,
    Term,
    Text,
)
from ...files import NativeFile
from . import signatures
from .classes import Classes, doc_among
from .operators import Operator, operator_in

_METHODS = Words(r"def (?: _\w++ )?", "value", "str_value", "attr", "add_object", "export_values")
_SET_ATTRIBUTE = pattern(r"::setattr \s*+ (?=\()")
_EQUALS = pattern(r"\s*+ =(?!=) \s*+")
_CONSTRUCTOR = pattern(r"[\w:\s]*? \b (?: init (?: _alias | _implicit )? | new_ ) \s*+ [<(]")  # py::init<   nb::new_(
_VISITOR = pattern(
    r"(?P<type> (?: \w++ :: )*+ \w++ ) \s*+ (?: <.*> )? \s*+ (?: \( [^()]*+ \) | \{ [^{}]*+ \} )"
)  # Sized()
# (Pot& (Shelf::*)(int))   static_cast<Pot (*)(int)>
_CAST = pattern(r"(?: \( | static_cast \s*+ < ) (?P<result> [^()]++ ) \( [^()]*? \* \s*+ \) \s*+ \(")
_VECTORIZED = pattern(r"[\w:]*? \b vectorize \b")
_ARGUMENT_NAME = pattern(r"""
      \b arg \s*+ \( \s*+ "(?P<name> \w++ )"     # py::arg("heat"
    | "(?P<name> \w++ )" \s*+ _a \b              # "heat"_a
""")
# How the methods' names begin and end, in pybind11 and in nanobind.
_BINDS_FIELD = ("def_read", "def_ro", "def_rw")
_BINDS_PROPERTY = "def_prop"
_HAS_NO_SETTER = ("readonly", "_ro", "readonly_static", "_ro_static")


class Chained(NamedTuple):
    """`owner.method(arguments)`, with its parenthesis at `opening`, in the function `function`."""

    owner: Term | None
    method: str
    arguments: list[Span]
    opening: int
    function: int


class Members:
    def __init__(self, file: NativeFile, convention: str, classes: Classes) -> None:
        self.file, self.source, self.handles = file, file.source, file.handles
        self.convention, self.classes = convention, classes

    def facts(self) -> Iterator[Fact]:
        for call in self.calls():
            if call.method == "export_values":
                yield from self._exported_values(call)
            elif call.arguments and (fact := self._unnamed(call) or self._named(call)):
                yield fact
        yield from self._set_attributes()

    def calls(self) -> Iterator[Chained]:
        for call in self.source.method_calls(_METHODS):
            owner = self.handles.value_before(call.receiver_end)
            if not isinstance(owner, Registry):  # which has another convention's `def`
                yield self.chained(owner, call.name, call.opening)

    def chained(self, owner: Term | None, method: str, opening: int) -> Chained:
        return Chained(owner, method, self.source.arguments(opening), opening, self.handles.function_at(opening))

    def extras(self, parts: list[Span]) -> list[Span]:
        """The options that follow the function, each on its own."""
        return parts

    def _unnamed(self, call: Chained) -> Fact | None:
        """A `def` that is given no name: a constructor, an operator, or a visitor that makes calls of its own."""
        first = call.arguments[0]
        if call.method == "attr" and call.owner and self.source.text[slice(*first)] == '"__dict__"':
            return Escape(call.owner, "takes its dictionary", call.function)
        if call.method != "def" or self.source.code[first[0]] == '"':
            return None
        if constructor := _CONSTRUCTOR.match(self.source.code, *first):
            return self._constructor(call, constructor)
        if operator := operator_in(self.source, first):
            return self._operator(call, operator)
        visitor = _VISITOR.fullmatch(self.source.code, *first) if len(call.arguments) == 1 else None
        is_of_library = self.source[first].partition("::")[0] in self.handles.vocabulary.library_namespaces
        if call.owner is None or is_of_library:
            return None
        if visitor:
            place = self.handles.place(call.opening)
            return PassingCall(f"{visitor['type']}::execute", place, call.function, (call.owner,))
        # Where a name should be, an object that is made in some other way may add anything.
        has_no_function = all(signatures.names_argument(self.file, part) for part in call.arguments[1:])
        is_object = has_no_function and not self.source[first].endswith("...") and not self.source.literal(first)
        return Escape(call.owner, "gives it to an object that is not followed", call.function) if is_object else None

    def _operator(self, call: Chained, operator: Operator) -> Binding:
        """It is implemented by the class's own `operator+`, if `self` is the left or the only operand."""
        binding = self._binding(call, self.file.name(operator.method, self.source.span(*operator.sign)), "function")
        class_ = self._native_type(call).name
        binding = replace(binding, result="bool" if operator.method in RICH_COMPARISONS else "")
        if not class_ or operator.form not in ("left", "unary"):
            return binding
        parameters = class_ if operator.form == "left" else ""
        return replace(binding, bodies=(Body(f"{class_}::operator{self.source[operator.sign]}", None, parameters),))

    def _native_type(self, call: Chained) -> Type:
        return parse_type(self.classes.native_types.get(call.owner, "") if call.owner else "")

    def _constructor(self, call: Chained, found: Match) -> Binding:
        """`py::init(&make)` stands for both the name and the function. `py::init<int>()` calls C++'s constructor."""
        name = self.file.name("__init__", self.source.span(found.start(), found.end() - 1))
        (start, end), *extras = call.arguments
        binding = self._definition(call._replace(arguments=[(start, end), *call.arguments]), name)
        types_end = self.source.brackets.template_end(found.end() - 1) if found[0].endswith("<") else None
        if types_end is None or binding.bodies:
            return replace(binding, signature=binding.signature and replace(binding.signature, may_take_self=False))
        types = tidy(self.source.code[found.end() : types_end - 1])
        class_ = self._native_type(call)
        inside = self.source.arguments(types_end) if self.source.code.startswith("(", types_end) else []
        return replace(
            binding,
            bodies=(Body(f"{class_.name}::{class_.last}", None, types, is_direct=True),) if class_.name else (),
            signature=signatures.of_constructor(self.file, types, self.extras([*inside, *extras])),
        )

    def _named(self, call: Chained) -> Binding | None:
        if (name := self._name(call)) is None:
            return None
        match call.method:
            case "def_submodule":
                doc = doc_among(self.source, call.arguments[1:])
                return self._binding(call, name, "module", value=Member(call.owner, name, submodule=True), doc=doc)
            case "value" | "str_value":
                return self._enumerator(call, name)
            case "attr" | "add_object":
                return self._constant(call, name)
            case _:
                return self._definition(call, name)

    def _name(self, call: Chained) -> Term | None:
        """None where the call names nothing, as in `.def(py::pickle(…))` and `optional.value(x)`."""
        first, *rest = call.arguments
        if not rest and not self.source[first].endswith("...") and call.method not in ("attr", "def_submodule"):
            return None
        name = self.handles.value(first)
        if isinstance(name, Text) and not name.value.isidentifier():
            return None
        if name is not None:
            return name
        text = self.source[first]
        is_operator = call.method.startswith("def") and (text.endswith("]") or "::" in text)
        is_binding = not is_operator and (rest or call.method == "attr")
        return UNREADABLE if is_binding else None

    def _exported_values(self, call: Chained) -> Iterator[Ownership]:
        """`.export_values()` makes an enum's values members of the enum's owner too."""
        if call.owner and (scope := self.classes.owners.get(call.owner)):
            yield Ownership(call.owner, scope, call.function)

    def _enumerator(self, call: Chained, name: Term) -> Binding | None:
        """`.value("Matt", Glaze::Matt, "Not shiny.")`"""
        if call.owner is None or isinstance(call.owner, Global):
            return None
        _, value, *extras = _padded(call.arguments)
        spelling, doc = tidy(self.source[value]), doc_among(self.source, extras[call.method == "str_value" :])
        return self._binding(call, name, "constant", spelling=spelling, doc=doc, needs_owner=True)

    def _constant(self, call: Chained, name: Term) -> Binding | None:
        """`.attr("HOT") = value` and `.add_object("HOT", value)`. An `.attr` that is not assigned only reads."""
        if call.owner is None:
            return None
        brackets = self.source.brackets
        if equals := _EQUALS.match(self.source.code, brackets.closing[call.opening] + 1):
            start, end = brackets.expression(equals.end())
        elif call.method == "add_object":
            start, end = call.arguments[-1]
        else:
            return None
        value, literal = self.handles.value_before(end), type_of_literal(self.source[start, end])
        returns = Derivation(literal) if literal else None
        return self._binding(call, name, "constant", value=value, returns=returns, needs_owner=True)

    def _definition(self, call: Chained, name: Term) -> Binding:
        """`.def("fire", &fire, extras…)`, `.def_property("heat", &get, &set)` and their like."""
        _, function, *extras = _padded(call.arguments)
        is_field, is_property = call.method.startswith(_BINDS_FIELD), call.method.startswith(_BINDS_PROPERTY)
        called = self.file.callee(function)
        bodies = () if is_field else self.file.bodies(called)
        if is_property and extras and not call.method.endswith(_HAS_NO_SETTER):
            bodies += self.file.bodies(self.file.callee(extras[0]))
        is_attribute = is_field or is_property
        may_take_self = call.method == "def" or (isinstance(name, Text) and name.value == "__new__")
        signature = (
            None if is_attribute else signatures.signature(self.file, called, self.extras(extras), may_take_self)
        )
        signature, result = signatures.as_written(self.file, extras, signature)
        if _VECTORIZED.match(self.source.code, *function):
            signature, result = signatures.vectorized(signature), "Any"
        return self._binding(
            call,
            name,
            "attribute" if is_attribute else "function",
            bodies=bodies,
            result=result,
            returns=self._result_of_cast(function) or self.file.returns(called),
            signature=signature,
            access=_access(call.method),
            spelling="" if is_attribute else self._spelling(called, function, call.arguments[-1]),
            doc=doc_among(self.source, extras),
            # Other libraries chain `def` calls too, on an object that is made from nothing.
            needs_owner=isinstance(call.owner, PassingCall) and not call.owner.arguments,
        )

    def _result_of_cast(self, function: Span) -> Derivation | None:
        found = _CAST.match(self.source.code, *function)
        return found and Derivation(self.source.type_at(found["result"], function[0]))

    def _spelling(self, called: Callee | None, function: Span, last_argument: Span) -> str:
        """A lambda's parameters, or else the names that follow the function."""
        if called and called.body:
            return f"({called.parameters})"
        (_, start), (_, end) = function, last_argument
        names = [found["name"] for found in _ARGUMENT_NAME.finditer(self.source.text, start, end)]
        return f"({', '.join(names)})" if names else ""

    def _set_attributes(self) -> Iterator[Binding]:
        """`py::setattr(m, "HOT", value)`"""
        for call in _SET_ATTRIBUTE.finditer(self.source.code):
            match [self.handles.value(part) for part in self.source.arguments(call.end())]:
                case [owner, name, value] if owner and name:
                    function = self.handles.function_at(call.end())
                    yield Binding(name, "constant", self.convention, (owner,), function, value, needs_owner=True)
                case _:
                    pass

    def _binding(self, call: Chained, name: Term, kind: Kind, **details: Any) -> Binding:
        return Binding(name, kind, self.convention, (call.owner,) if call.owner else (), call.function, **details)


def _access(method: str) -> Access:
    if method.endswith("_static"):
        return "static"
    return "read-only" if method.endswith(_HAS_NO_SETTER) else ""


def is_constructor(source: NativeSource, part: Span) -> bool:
    return _CONSTRUCTOR.match(source.code, *part) is not None


def _padded(arguments: list[Span]) -> list[Span]:
    """A forwarded pack stands for both the name and what follows it."""
    return arguments if len(arguments) > 1 else arguments * 2
