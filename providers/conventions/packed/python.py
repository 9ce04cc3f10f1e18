"""Packed functions and reflected objects in Python.

init_ffi_api("kiln", __name__)
get_global_func("kiln.fire")

@register_global_func("kiln.glaze")
def glaze(): ...

@register_object("kiln.Pot")
class Pot(Object): ...
"""

from collections.abc import Iterator

from ....patterns.python.nodes import Attribute, Call, Operation, String
from ...facts import Binding, Export, Fact, Lookup, Text
from ...files import FoundCall, PythonFile
from ...provider import Provider
from .registries import CONVENTION, FUNCTIONS, OBJECTS, object_with_key

_FILLS_MODULE = ("init_ffi_api", "_init_api")
_REGISTERS_FUNCTION = ("register_func", "register_global_func")
# Each with the prefix that a class's name gets, if no key is given.
_REGISTERS_OBJECT = {
    "register_object": "",
    "register_node": "",
    "register_relay_node": "relay.",
    "register_relay_attr_node": "relay.attrs.",
}
_LOOKS_UP = "get_global_func"


def scan(file: PythonFile) -> Iterator[Fact]:
    prefixes = _REGISTERS_OBJECT | dict(_own_registrars(file))
    for found in file.calls((*_FILLS_MODULE, *_REGISTERS_FUNCTION, *prefixes, _LOOKS_UP)):
        name = _given_name(file, found.call)
        if found.name in prefixes:
            yield from _registered_class(file, found, name, prefixes[found.name])
        elif found.name in _REGISTERS_FUNCTION:
            yield from _registered_function(file, found, name)
        elif name and found.name in _FILLS_MODULE:
            yield from _filled_module(found, name.value)
        elif name:
            yield Lookup(FUNCTIONS, name.value, name.mark, gives_binding=True)


def _given_name(file: PythonFile, call: Call) -> Text | None:
    """The first argument, or else any keyword's, if it is a string."""
    for argument in (*call.arguments[:1], *dict(call.keywords).values()):
        if isinstance(argument, String):
            return file.marks.word(argument.value, argument.at)
    return None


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
    match found.call.argument(1, "target_module_name"):
        case None:
            module = namespace
        case String(name):
            module = name
        case _:  # `__name__`, which is the file itself
            module = ""
    yield Export(FUNCTIONS, f"{namespace}.", module=module)
    _, _, without_package = namespace.partition(".")
    if without_package:
        yield Export(FUNCTIONS, f"{without_package}.", module=module)
    if found.name == "_init_api":
        yield Export(FUNCTIONS, module="_api_internal")


def _registered_function(file: PythonFile, found: FoundCall, name: Text | None) -> Iterator[Binding]:
    body = file.body_of(found.decorated) if found.decorated else file.body(found.call.argument(1, "f"))
    is_bare_decorator = found.decorated and name is None and not found.call.arguments
    if is_bare_decorator and body and body.mark:
        name = Text(body.symbol, body.mark)
    if name:
        yield Binding(name, "function", CONVENTION, (FUNCTIONS,), bodies=(body,) if body else ())


def _registered_class(file: PythonFile, found: FoundCall, key: Text | None, implied_prefix: str) -> Iterator[Fact]:
    class_ = found.decorated
    has_computed_key = key is None and found.call.arguments
    if class_ is None or has_computed_key:
        return
    name = key.value if key else implied_prefix + class_.name
    mark = file.marks.word(class_.name, class_.at).mark
    yield Export(object_with_key(name), mark=mark)
    yield Lookup(OBJECTS, name, mark)
    if key:
        yield Lookup(OBJECTS, name, key.mark)


PROVIDER = Provider(
    CONVENTION, markers=(*_FILLS_MODULE, *_REGISTERS_FUNCTION, *_REGISTERS_OBJECT, _LOOKS_UP), scan=scan
)
