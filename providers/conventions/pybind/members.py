"""The calls that give a module or a class its members. Each is a *link*, since they come in chains.

shelf.def("size", &Shelf::size).def_readonly("pots", &Shelf::pots);
m.attr("HOT") = 1280;
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ....patterns.cpp.callables import Callee
from ....patterns.cpp.names import tidy
from ....patterns.cpp.source import NativeSource
from ....patterns.cpp.words import Words
from ....patterns.expression import pattern
from ....patterns.text import Span
from ...facts import UNREADABLE, Binding, Fact, Global, Handover, Kind, Member, Ownership, Registry, Term, Text
from ...files import NativeFile

_METHODS = Words(r"def (?: _\w++ )?", "value", "attr", "add_object", "export_values")
_SET_ATTRIBUTE = pattern(r"::setattr \s*+ (?=\()")
_EQUALS = pattern(r"\s*+ =(?!=) \s*+")
_CONSTRUCTOR = pattern(r"[\w:\s]*? \b (?: init | init_alias | new_ ) \s*+ (?: < | \( )")  # py::init<   nb::new_(
_ARGUMENT_NAME = pattern(r"""
      \b arg \s*+ \( \s*+ "(?P<name> \w++ )"     # py::arg("heat"
    | "(?P<name> \w++ )" \s*+ _a \b              # "heat"_a
""")
# How the methods' names begin and end, in pybind11 and in nanobind.
_BINDS_FIELD = ("def_read", "def_ro", "def_rw")
_BINDS_PROPERTY = "def_prop"
_HAS_NO_SETTER = ("readonly", "_ro", "readonly_static", "_ro_static")


class _Link(NamedTuple):
    """`owner.method(arguments)`, with its parenthesis at `opening`, in the function `function`."""

    owner: Term | None
    method: str
    arguments: list[Span]
    opening: int
    function: int


class Members:
    def __init__(self, file: NativeFile, convention: str, class_owners: Mapping[Term, Term]) -> None:
        self.file, self.source, self.handles = file, file.source, file.handles
        self.convention, self.class_owners = convention, class_owners

    def facts(self) -> Iterator[Fact]:
        for call in self.source.method_calls(_METHODS):
            owner = self.handles.value_before(call.receiver_end)
            if isinstance(owner, Registry):  # another convention's `def`
                continue
            arguments, function = self.source.arguments(call.opening), self.handles.function_at(call.opening)
            if fact := self._link(_Link(owner, call.name, arguments, call.opening, function)):
                yield fact
        yield from self._set_attributes()

    def _link(self, link: _Link) -> Fact | None:
        if link.method == "export_values":
            return self._exported_values(link)
        if not link.arguments:
            return None
        start, end = link.arguments[0]
        if constructor := _CONSTRUCTOR.match(self.source.code, start, end):
            # `py::init(…)` stands for both the name and the function.
            name = self.file.name("__init__", self.source.span(start, constructor.end() - 1))
            link = link._replace(arguments=[(start, end), *link.arguments])
        else:
            name = self._name(link)
        if name is None:
            return None
        match link.method:
            case "def_submodule":
                doc = doc_among(self.source, link.arguments[1:])
                return self._binding(link, name, "module", value=Member(link.owner, name, submodule=True), doc=doc)
            case "value":
                return self._enumerator(link, name)
            case "attr" | "add_object":
                return self._constant(link, name)
            case _:
                return self._definition(link, name)

    def _name(self, link: _Link) -> Term | None:
        """None where the link names nothing, as in `.def(py::self + py::self)` and `optional.value(x)`."""
        first, *rest = link.arguments
        if not rest and link.method not in ("attr", "def_submodule"):
            return None
        name = self.handles.value(first)
        if isinstance(name, Text) and not name.value.isidentifier():
            return None
        if name is not None:
            return name
        text = self.source[first]
        is_operator = link.method.startswith("def") and (text.endswith("]") or "::" in text)
        is_binding = not is_operator and (rest or link.method == "attr")
        return UNREADABLE if is_binding else None

    def _exported_values(self, link: _Link) -> Ownership | None:
        """`.export_values()` makes an enum's values members of the enum's owner too."""
        if link.owner and (scope := self.class_owners.get(link.owner)):
            return Ownership(link.owner, scope, link.function)
        return None

    def _enumerator(self, link: _Link, name: Term) -> Binding | None:
        """`.value("Matt", Glaze::Matt, "Not shiny.")`"""
        if link.owner is None or isinstance(link.owner, Global):
            return None
        _, value, *extras = link.arguments
        signature, doc = tidy(self.source[value]), doc_among(self.source, extras)
        return self._binding(link, name, "constant", signature=signature, doc=doc, needs_owner=True)

    def _constant(self, link: _Link, name: Term) -> Binding | None:
        """`.attr("HOT") = value` and `.add_object("HOT", value)`. An `.attr` that is not assigned only reads."""
        if link.owner is None:
            return None
        brackets = self.source.brackets
        if equals := _EQUALS.match(self.source.code, brackets.closing[link.opening] + 1):
            _, end = brackets.expression(equals.end())
        elif link.method == "add_object":
            _, end = link.arguments[1]
        else:
            return None
        return self._binding(link, name, "constant", value=self.handles.value_before(end), needs_owner=True)

    def _definition(self, link: _Link, name: Term) -> Binding:
        """`.def("fire", &fire, extras…)`, `.def_property("heat", &get, &set)` and their like."""
        _, function, *extras = link.arguments
        is_field, is_property = link.method.startswith(_BINDS_FIELD), link.method.startswith(_BINDS_PROPERTY)
        called = self.file.callee(function)
        bodies = () if is_field else self.file.bodies(called)
        if is_property and extras and not link.method.endswith(_HAS_NO_SETTER):
            bodies += self.file.bodies(self.file.callee(extras[0]))
        is_attribute = is_field or is_property
        return self._binding(
            link,
            name,
            "attribute" if is_attribute else "function",
            bodies=bodies,
            returns=self.file.returns(called),
            signature="" if is_attribute else self._signature(called, function, link.arguments[-1]),
            doc=doc_among(self.source, extras),
            # Other libraries chain `def` calls too, on an object that is made from nothing.
            needs_owner=isinstance(link.owner, Handover) and not link.owner.arguments,
        )

    def _signature(self, called: Callee | None, function: Span, last_argument: Span) -> str:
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

    def _binding(self, link: _Link, name: Term, kind: Kind, **details: Any) -> Binding:
        return Binding(name, kind, self.convention, (link.owner,) if link.owner else (), link.function, **details)


def doc_among(source: NativeSource, extras: list[Span]) -> str:
    """The first argument that is a bare string. One in a wrapper, such as `ARG("heat")`, is something else."""
    for start, end in extras:
        if source.code[start] in 'R"' and (literal := source.literal((start, end))):
            return literal.value
    return ""
