"""Packed-function registries and reflected objects, as TVM, DGL and MXNet have them.

    refl::GlobalDef().def("kiln.fire", Fire);
    TVM_REGISTER_GLOBAL("kiln.cool").set_body_typed(Cool);
    auto glaze = Function::GetGlobalRequired("kiln.glaze");

    TVM_FFI_DECLARE_OBJECT_INFO("kiln.Pot", PotNode, Object);
    refl::ObjectDef<PotNode>().def_ro("weight", &PotNode::weight);

and in Python:

    init_ffi_api("kiln", __name__)
    get_global_func("kiln.fire")

    @register_global_func("kiln.glaze")
    def glaze(): ...

    @register_object("kiln.Pot")
    class Pot(Object): ...
"""

from collections.abc import Iterator

from ..patterns.cpp.callables import derivation
from ..patterns.expression import pattern, skip
from ..patterns.names import last_part
from ..patterns.python.nodes import Attribute, Lambda, Name, Operation, String
from ..patterns.text import Span
from ..patterns.types import parse_type
from .facts import Binding, Export, Fact, Handover, Kind, NativeClass, Ownership, Registry, Text, Use
from .files import FoundCall, NativeFile, PythonFile, body_of
from .provider import Provider

CONVENTION = "packed"
FUNCTIONS = Registry("functions:")
OBJECTS = Registry("objects:")

_LINK = pattern(r"(?: \. | -> ) \s*+ (?: template \s++ )? (?P<method> def (?: _\w++ )? ) \s*+ (?=\()")
_REGISTER = pattern(
    r"\b (?: (?:TVM|TVM_FFI|DGL|MXNET) _REGISTER_ (?: GLOBAL | API ) | Registry::Register ) \s*+ (?=\()"
)
_SET_BODY = pattern(r"\s*+ \. \s*+ (?: template \s++ )? set_body\w*+ \s*+")
_LOOKUP = pattern(r"\b (?: GetGlobal (?: Required )? | Registry::Get ) \s*+ (?=\()")
_DECLARE_OBJECT = pattern(r"\b TVM_FFI_DECLARE_OBJECT_INFO\w*+ \s*+ (?=\()")
_TYPE_KEY = pattern(r"""\b _type_key \s*+ = \s*+ (?P<literal> "[ ]*+" )""")
_NODE_SUFFIX = pattern(r"(?: Node | Obj ) $")

_FILLS_MODULE = ("init_ffi_api", "_init_api")
_REGISTERS_FUNCTION = ("register_func", "register_global_func")
_REGISTERS_OBJECT = {
    "register_object": "",
    "register_node": "",
    "register_relay_node": "relay.",
    "register_relay_attr_node": "relay.attrs.",
}


def scan_native(file: NativeFile) -> Iterator[Fact]:
    source, code = file.source, file.source.code
    objects = dict(_objects(file))
    for type_, (key, bases) in objects.items():
        class_ = _object(key.value)
        yield Binding(key, "class", CONVENTION, (OBJECTS,), value=class_)
        # Python sees the node `PotNode` wherever C++ passes its reference `Pot`.
        for spelling in dict.fromkeys((type_, _NODE_SUFFIX.sub("", type_))):
            yield NativeClass(class_, type=spelling, bases=bases)
        yield Ownership(_fields_of(type_), class_)
    for link in _LINK.finditer(code):
        maker = file.handles.receiver(link.start("method"))
        parts = source.arguments(link.end())
        if not isinstance(maker, Handover) or len(parts) < 2:
            continue
        if last_part(maker.callee) == "GlobalDef":
            yield from _binding(file, parts[0], parts[1], "function", FUNCTIONS)
        elif last_part(maker.callee) == "ObjectDef" and maker.types:
            type_ = parse_type(maker.types[0]).last
            own = next((key for name, (key, _) in objects.items() if last_part(name) == type_), None)
            kind = "attribute" if link["method"] in ("def_ro", "def_rw") else "method"
            yield from _binding(file, parts[0], parts[1], kind, _object(own.value) if own else _fields_of(type_))
    for found in _REGISTER.finditer(code):
        after = source.brackets.closing[found.end()] + 1
        opening = skip(_SET_BODY, code, after, len(code))
        opening = (code.startswith("<", opening) and source.brackets.template_end(opening)) or opening
        opening = source.brackets.skip_space(opening) if opening > after else after
        bodies = source.arguments(opening) if opening > after and code.startswith("(", opening) else []
        for name in source.arguments(found.end())[:1]:
            yield from _binding(file, name, next(iter(bodies), None), "function", FUNCTIONS)
    for found in _LOOKUP.finditer(code):
        for name in map(file.handles.value, source.arguments(found.end())[:1]):
            if isinstance(name, Text):
                yield Use(FUNCTIONS.name, name.value, name.span)


def _objects(file: NativeFile) -> Iterator[tuple[str, tuple[Text, tuple[str, ...]]]]:
    """Each class that has a type key, with that key and the class's bases."""
    source = file.source
    keys = [part for found in _DECLARE_OBJECT.finditer(source.code) for part in source.arguments(found.end())[:1]]
    keys += (found.span("literal") for found in _TYPE_KEY.finditer(source.code))
    classes = {class_.body[0]: class_ for class_ in source.outline.classes} if keys else {}
    for part in keys:
        block = source.brackets.enclosing(part[0])
        class_ = classes.get(block) or classes.get(source.brackets.enclosing(block))
        if literal := source.literal(part):
            key = Text(literal.value, source.place(literal))
            yield (class_.name, (key, class_.bases)) if class_ else (literal.value, (key, ()))


def _binding(file: NativeFile, name: Span, body: Span | None, kind: Kind, owner: Registry) -> Iterator[Binding]:
    called = body and file.callee(body)
    if term := file.handles.value(name):
        yield Binding(
            term,
            kind,
            CONVENTION,
            (owner,),
            file.handles.function_at(name[0]),
            bodies=() if kind == "attribute" else file.bodies(called),
            returns=called and derivation(file.source, called),
            signature=f"({called.parameters})" if called and called.body else "",
        )


def _object(key: str) -> Registry:
    return Registry(f"object:{key}")


def _fields_of(type_: str) -> Registry:
    """For fields that are reflected in another file than the one with the type key."""
    return Registry(f"fields of {last_part(type_)}:")


def scan_python(file: PythonFile) -> Iterator[Fact]:
    implied = _REGISTERS_OBJECT | dict(_own_registrars(file))
    for found in file.calls((*_FILLS_MODULE, *_REGISTERS_FUNCTION, *implied, "get_global_func")):
        function = found.name
        first = next(
            (a for a in (*found.call.arguments[:1], *dict(found.call.keywords).values()) if isinstance(a, String)), None
        )
        name = first and Text(first.value, (first.at, first.at + len(first.value)))
        if function in implied:
            yield from _registered_class(found, name, implied[function])
        elif function in _REGISTERS_FUNCTION:
            yield from _registered_function(file, found, name)
        elif name and function in _FILLS_MODULE:
            yield from _filled_module(found, name.value)
        elif name:
            yield Use(FUNCTIONS.name, name.value, name.span, gives_binding=True)


def _own_registrars(file: PythonFile) -> Iterator[tuple[str, str]]:
    """A decorator that calls `register_object("kiln." + cls.__name__)` implies that prefix."""
    for found in file.calls(_REGISTERS_OBJECT):
        match found.call.arguments, file.module.chain(found.at):
            case (Operation("+", (String(prefix), Attribute(_, "__name__"))), *_), [_, function]:
                yield function.name, prefix
            case _:
                pass


def _filled_module(found: FoundCall, namespace: str) -> Iterator[Export]:
    """`_init_api("tvm.make")` fills the module of that name from `make.`: the package's name may be left out."""
    target = found.call.argument(1, "target_module_name")
    module = target.value if isinstance(target, String) else "" if target else namespace
    rest = namespace.partition(".")[2]
    yield Export(FUNCTIONS.name, f"{namespace}.", module=module)
    if rest:
        yield Export(FUNCTIONS.name, f"{rest}.", module=module)
    if found.name == "_init_api":
        yield Export(FUNCTIONS.name, module="_api_internal")


def _registered_function(file: PythonFile, found: FoundCall, name: Text | None) -> Iterator[Binding]:
    given = found.call.argument(1, "f")
    body = (
        body_of(found.decorated) if found.decorated else file.body(given) if isinstance(given, Name | Lambda) else None
    )
    if name is None and found.decorated and not found.call.arguments and body and body.span:
        name = Text(body.symbol, body.span)
    if name:
        yield Binding(name, "function", CONVENTION, (FUNCTIONS,), bodies=(body,) if body else ())


def _registered_class(found: FoundCall, key: Text | None, implied_prefix: str) -> Iterator[Fact]:
    class_ = found.decorated
    if class_ is None or (key is None and found.call.arguments):
        return
    name = key.value if key else implied_prefix + class_.name
    yield Export(_object(name).name, at=class_.at)
    yield Use(OBJECTS.name, name, (class_.at, class_.at + len(class_.name)))
    if key:
        yield Use(OBJECTS.name, name, key.span)


NATIVE_PROVIDER = Provider(
    CONVENTION,
    (
        "GlobalDef",
        "ObjectDef<",
        "_REGISTER_GLOBAL",
        "_REGISTER_API",
        "Registry::Register",
        "Registry::Get",
        "GetGlobal",
        "_type_key",
        "DECLARE_OBJECT_INFO",
    ),
    scan_native,
    pattern(
        r"""
        (?:TVM|TVM_FFI|DGL|MXNET) _REGISTER_ (?: GLOBAL | API ) | TVM_FFI_DECLARE_OBJECT_INFO\w* |
        TVM_FFI_STATIC_INIT_BLOCK
        """
    ),
)
PYTHON_PROVIDER = Provider(
    CONVENTION, (*_FILLS_MODULE, *_REGISTERS_FUNCTION, *_REGISTERS_OBJECT, "get_global_func"), scan_python
)
