"""Packed functions and reflected objects in C++.

refl::GlobalDef().def("kiln.fire", Fire);
TVM_REGISTER_GLOBAL("kiln.cool").set_body_typed(Cool);
auto glaze = Function::GetGlobalRequired("kiln.glaze");

TVM_FFI_DECLARE_OBJECT_INFO("kiln.Pot", PotNode, Object);
refl::ObjectDef<PotNode>().def_ro("weight", &PotNode::weight);
"""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.cpp.source import NativeSource
from ....patterns.cpp.words import Words
from ....patterns.expression import pattern
from ....patterns.names import last_part
from ....patterns.outline import Class
from ....patterns.text import Span
from ....patterns.types import TypeNames, parse_type
from ...facts import Binding, Fact, Kind, Lookup, NativeClass, Ownership, PassingCall, Registry, Text
from ...files import NativeFile
from ...provider import Provider
from ...traits import Traits
from ...vocabulary import Vocabulary
from .registries import CONVENTION, FUNCTIONS, OBJECTS, object_with_key

_DEFINES = Words(r"def (?: _\w++ )?")
_REGISTER_MACROS = [f"{library}_REGISTER_(?:GLOBAL|API)" for library in ("TVM", "TVM_FFI", "DGL", "MXNET")]
_REGISTERS = Words(*_REGISTER_MACROS, "Registry::Register")
_LOOKS_UP = Words("GetGlobal (?: Required )?", "Registry::Get")
_DECLARE_MACRO = r"TVM_FFI_DECLARE_OBJECT_INFO\w*+"
_DECLARES_OBJECT = Words(_DECLARE_MACRO)
_SET_BODY = pattern(r"\s*+ \. \s*+ (?: template \s++ )? set_body\w*+ \s*+")  # .set_body_typed
_TYPE_KEY = pattern(r"""\b _type_key \s*+ = \s*+ (?P<literal> "[ ]*+" )""")  # _type_key = "kiln.Pot", as masked
_NODE_SUFFIX = pattern(r"(?: Node | Obj ) $")


class _Object(NamedTuple):
    """What a C++ class with a type key says about itself."""

    key: Text
    bases: tuple[str, ...]


def scan(file: NativeFile) -> Iterator[Fact]:
    objects = _objects(file)
    for type_, object_ in objects.items():
        yield from _class(type_, object_)
    yield from _definitions(file, objects)
    yield from _registrations(file)
    yield from _lookups(file)


def _objects(file: NativeFile) -> dict[str, _Object]:
    """By the name of the class. A key outside any class that we can read stands for the class too."""
    source = file.source
    keys = [key for call in _DECLARES_OBJECT.find_calls(source.code) if (key := source.argument(call.end(), 0))]
    keys += (found.span("literal") for found in _TYPE_KEY.finditer(source.code))
    objects: dict[str, _Object] = {}
    for start, end in keys:
        if literal := source.literal((start, end)):
            key, class_ = file.name(literal.value, source.place(literal)), _class_declaring(source, start)
            objects[class_.name if class_ else key.value] = _Object(key, class_.bases if class_ else ())
    return objects


def _class_declaring(source: NativeSource, key: int) -> Class | None:
    """The class that has the key right in its body, or in the parentheses of a macro there."""
    inner = source.brackets.enclosing(key)
    braces = (inner, source.brackets.enclosing(inner))
    for class_ in reversed(source.outline.classes):  # a nested class follows the one around it
        brace, _ = class_.body
        if brace in braces:
            return class_
    return None


def _class(type_: str, object_: _Object) -> Iterator[Fact]:
    class_ = object_with_key(object_.key.value)
    yield Binding(object_.key, "class", CONVENTION, (OBJECTS,), value=class_)
    # Python sees the node `PotNode` wherever C++ passes its reference `Pot`.
    for spelling in dict.fromkeys((type_, _NODE_SUFFIX.sub("", type_))):
        yield NativeClass(class_, type=spelling, bases=object_.bases)
    yield Ownership(_fields_of(type_), class_)


def _definitions(file: NativeFile, objects: dict[str, _Object]) -> Iterator[Binding]:
    """`GlobalDef().def(name, function)` and `ObjectDef<PotNode>().def_ro(name, field)`"""
    for call in file.source.method_calls(_DEFINES):
        maker, arguments = file.handles.value_before(call.receiver_end), file.source.arguments(call.opening)
        if not isinstance(maker, PassingCall) or len(arguments) < 2:
            continue
        name, body, *_ = arguments
        if last_part(maker.callee) == "GlobalDef":
            yield from _binding(file, name, body, "function", FUNCTIONS)
        elif last_part(maker.callee) == "ObjectDef" and maker.types:
            kind = "attribute" if call.name in ("def_ro", "def_rw") else "method"
            yield from _binding(file, name, body, kind, _owner(parse_type(maker.types[0]).last, objects))


def _owner(type_: str, objects: dict[str, _Object]) -> Registry:
    for name, object_ in objects.items():
        if last_part(name) == type_:
            return object_with_key(object_.key.value)
    return _fields_of(type_)


def _fields_of(type_: str) -> Registry:
    """For fields that are reflected in another file than the one with the type key."""
    return Registry(family=f"fields of {last_part(type_)}")


def _registrations(file: NativeFile) -> Iterator[Binding]:
    source = file.source
    for call in _REGISTERS.find_calls(source.code):
        if name := source.argument(call.end(), 0):
            body = _body_set_at(source, source.brackets.closing[call.end()] + 1)
            yield from _binding(file, name, body, "function", FUNCTIONS)


def _body_set_at(source: NativeSource, at: int) -> Span | None:
    """The `Cool` of `.set_body_typed<void(int)>(Cool)`."""
    method = _SET_BODY.match(source.code, at)
    if method is None:
        return None
    opening = source.brackets.skip_space(source.brackets.skip_template(method.end()))
    return source.argument(opening, 0) if source.code.startswith("(", opening) else None


def _lookups(file: NativeFile) -> Iterator[Lookup]:
    for call in _LOOKS_UP.find_calls(file.source.code):
        name = file.handles.argument(call.end(), 0)
        if isinstance(name, Text):
            yield Lookup(FUNCTIONS, name.value, name.mark)


def _binding(file: NativeFile, name: Span, body: Span | None, kind: Kind, owner: Registry) -> Iterator[Binding]:
    called, (start, _) = body and file.callee(body), name
    if term := file.handles.value(name):
        yield Binding(
            term,
            kind,
            CONVENTION,
            (owner,),
            file.handles.function_at(start),
            bodies=() if kind == "attribute" else file.bodies(called),
            returns=file.returns(called),
            spelling=f"({called.parameters})" if called and called.body else "",
        )


PROVIDER = Provider(
    CONVENTION,
    markers=(
        *("GlobalDef", "_REGISTER_GLOBAL", "_REGISTER_API", "Registry::Register"),
        *("GetGlobal", "Registry::Get"),
        *("ObjectDef<", "_type_key", "DECLARE_OBJECT_INFO"),
    ),
    scan=scan,
    reserved=pattern("|".join((*_REGISTER_MACROS, _DECLARE_MACRO, "TVM_FFI_STATIC_INIT_BLOCK"))),
    traits=Traits(
        types=(
            TypeNames(
                optionals=("Optional",),
                sequences=("Array", "List"),
                mappings=("Map", "Dict"),
                in_python=(("String", "str"),),
            ),
        )
    ),
    vocabulary=Vocabulary(library_calls=_DEFINES),
)
