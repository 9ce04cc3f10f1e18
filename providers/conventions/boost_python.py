"""Boost.Python. It chains calls as pybind11 does, but binds in the module that is being loaded, which nothing names.

BOOST_PYTHON_MODULE(_kiln) {
  def("fire", &fire, (arg("clay"), arg("heat") = 900));
  class_<Shelf, bases<Furniture>>("Shelf", init<int>()).add_property("size", &Shelf::size);
  scope().attr("HOT") = 1280;
}
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ...patterns.cpp.names import Name
from ...patterns.cpp.words import Words
from ...patterns.expression import pattern
from ...patterns.names import last_part
from ...patterns.text import Span
from ...patterns.types import parse_type
from ..facts import Binding, Fact, Host, Term
from ..files import NativeFile
from ..handles import extension
from ..provider import Provider
from ..vocabulary import Vocabulary
from . import pybind
from .pybind.classes import Classes
from .pybind.members import Chained, Members, is_constructor

CONVENTION = "boost.python"

_BLOCK = "BOOST_PYTHON_MODULE"
_SIGN = pattern(rf"{_BLOCK} | boost::python")
_INCLUDE = pattern(r"(?m) ^ [ \t]*+ \# [ \t]*+ include [ \t]*+ [<\"] boost/python")
_FREE_DEF = Words("def")
_PROPERTIES = Words("add_property", "add_static_property")
_GROUP = pattern(r"(?: [\w:]*? \b args \s*+ )? (?=\()")
_CURRENT_SCOPE = pattern(r"\b scope \s*+ \( \s*+ \) \s*+ \. \s*+ attr \s*+ (?=\()")  # scope().attr(
# `scope inner = …;`, from which on names are bound in that class or module
_NEW_SCOPE = pattern(r"\b scope \s++ \w++ \s*+ (?: = | \( )")


def scan(file: NativeFile) -> Iterator[Fact]:
    source = file.source
    if not (_SIGN.search(source.code) or _INCLUDE.search(source.text)) or pybind.is_used_in(source):
        return
    classes = _Classes(file, CONVENTION)
    yield from pybind.modules(file, CONVENTION)
    yield from classes.facts()
    yield from map(_with_own_signature, _Members(file, CONVENTION, classes).facts())


def _with_own_signature(fact: Fact) -> Fact:
    """Here `self` may be named, or only some parameters, and `init<int, optional<bool>>` takes one or two."""
    if not (isinstance(fact, Binding) and fact.signature):
        return fact
    parameters = fact.signature.parameters
    is_open = any(each.mark or parse_type(each.type).last == "optional" for each in parameters)
    return replace(fact, signature=replace(fact.signature, is_exact=False)) if is_open else fact


def _scope_at(file: NativeFile, at: int) -> Term:
    source, function = file.source, file.source.function_at(at)
    if function is None:
        return Host()
    for found in reversed(list(_NEW_SCOPE.finditer(source.code, function.body[0], at))):
        _, end = value = source.brackets.expression(found.end(), _end_of_statement(file, found.end()))
        is_in_force = end < at <= source.brackets.closing[source.brackets.enclosing(found.start())]
        if is_in_force and (scope := file.handles.value(value)):
            return scope
    block = source.argument(function.opening, 0) if last_part(function.name) == _BLOCK else None
    return extension(source[block]) if block else Host()


def _end_of_statement(file: NativeFile, at: int) -> int | None:
    """For `scope inner(value);`, the closing parenthesis."""
    return file.source.brackets.closing.get(at - 1)


class _Classes(Classes):
    def arguments(self, opening: int, maker: Name) -> list[Term | None]:
        name = self.handles.argument(opening, 0)
        return [_scope_at(self.file, opening), name] if name else []

    def types(self, maker: Name, opening: int) -> tuple[str, ...]:
        """`class_<Shelf, bases<Furniture>>`"""
        own, *options = super().types(maker, opening) or ("",)
        listed = (type_ for type_ in map(parse_type, options) if type_.last == "bases")
        return own, *(str(base) for type_ in listed for base in type_.arguments)


class _Members(Members):
    def calls(self) -> Iterator[Chained]:
        source = self.source
        yield from (call for call in super().calls() if call.owner and call.method != "attr")
        for call in source.method_calls(_PROPERTIES):
            yield self.chained(self.handles.value_before(call.receiver_end), "def_property", call.opening)
        for found in _FREE_DEF.find_calls(source.code):
            if source.receiver_end(found.start()) is None and source.function_at(found.start()):
                yield self.chained(_scope_at(self.file, found.start()), "def", found.end())
        for found in _CURRENT_SCOPE.finditer(source.code):
            yield self.chained(_scope_at(self.file, found.start()), "attr", found.end())
        for opening in self.classes.constructions:  # class_<Shelf>("Shelf", init<int>())
            for part in source.arguments(opening)[1:]:
                if is_constructor(source, part):
                    yield self.chained(self.handles.made(opening), "def", opening)._replace(arguments=[part])

    def extras(self, parts: list[Span]) -> list[Span]:
        """The names stand together, as `(arg("clay"), arg("heat"))` or `args("clay", "heat")`."""
        source, flat = self.source, list[Span]()
        for start, end in parts:
            group = _GROUP.match(source.code, start, end)
            is_group = group and source.brackets.closing.get(group.end()) == end - 1
            flat += self.extras(source.arguments(group.end())) if group and is_group else [(start, end)]
        return flat


PROVIDER = Provider(
    CONVENTION,
    markers=(_BLOCK, "boost::python", "boost/python"),
    scan=scan,
    reserved=pattern(r"BOOST_PYTHON_(?:MODULE|\w*OVERLOADS)"),
    replaces=(pybind.PROVIDER.name,),
    vocabulary=Vocabulary(module_blocks=Words(_BLOCK), library_namespaces=Words("boost", "python", "bp")),
)
