"""The targets of XLA's foreign function interface, which JAX calls by their names.

XLA_FFI_DEFINE_HANDLER_SYMBOL(Fire, FireImpl, ffi::Ffi::Bind());
targets["kiln_fire"] = EncapsulateFfiHandler(Fire);
XLA_FFI_REGISTER_HANDLER(api, "kiln_cool", "Host", Cool);

jax.ffi.register_ffi_target("kiln_glaze", jax.ffi.pycapsule(library.Glaze))
jax.ffi.ffi_call("kiln_fire", shape)(clay)
"""

from collections.abc import Iterator

from ...patterns.cpp.words import Words
from ...patterns.expression import WORD, pattern
from ...patterns.names import last_part
from ...patterns.python.nodes import Call, String, last_name
from ...patterns.text import Span
from ..facts import DECLARED_SYMBOLS, POINTERS, Binding, Body, Fact, Implementation, Lookup, Registry
from ..files import NativeFile, PythonFile
from ..provider import Provider

CONVENTION = "xla"

_TARGETS = Registry(family="XLA targets")
_MACROS = r"XLA_FFI_ (?: (?: DEFINE (?: _AUTO )? | DECLARE ) _HANDLER (?: _SYMBOL )? | REGISTER_HANDLER )"
_HANDLERS = Words(r"XLA_FFI_DEFINE (?: _AUTO )? _HANDLER (?: _SYMBOL )?")
_DECLARATIONS = Words("XLA_FFI_DECLARE_HANDLER_SYMBOL")
_REGISTRATIONS = Words("XLA_FFI_REGISTER_HANDLER")
_ENTRY = pattern(r"""\[ \s*+ (?P<key> " [ ]*+ " ) \s*+ \] \s*+ =(?!=)""")  # targets["kiln_fire"] =
_WRAPS_HANDLER = pattern(r"(?i) encapsulate (?: ffi | function ) \w*+ \s*+ \( [\s&]*+ (?P<name> [\w:]++ )")
_REGISTERS = ("register_ffi_target", "register_custom_call_target")
_CALLS = ("ffi_call", "ffi_lowering", "build_ffi_lowering_function")


def scan_native(file: NativeFile) -> Iterator[Fact]:
    source, handlers = file.source, dict[str, tuple[Body, ...]]()
    for call in (*_DECLARATIONS.find_calls(source.code), *_HANDLERS.find_calls(source.code)):
        for name, *rest in filter(None, [source.arguments(call.end())]):
            bodies = handlers[source[name]] = file.bodies(file.callee(rest[0])) if rest else ()
            yield from (Implementation(POINTERS, source[name], None, body, CONVENTION) for body in bodies)
            if rest:  # Python may take it from the library
                symbol = file.name(source[name], source.span(*name))
                yield Binding(symbol, "function", CONVENTION, (DECLARED_SYMBOLS,), bodies=bodies)
    for key, handler in (*_registered(file), *_entries(file, handlers)):
        if literal := source.literal(key):
            name, bodies = file.name(literal.value, source.place(literal)), handlers.get(handler) or (Body(handler),)
            yield Binding(name, "function", CONVENTION, (_TARGETS,), bodies=bodies)


def _registered(file: NativeFile) -> Iterator[tuple[Span, str]]:
    """Each name, with its handler."""
    for call in _REGISTRATIONS.find_calls(file.source.code):
        match file.source.arguments(call.end()):
            case [_, name, _, handler, *_]:
                yield name, last_part(file.source[handler])
            case _:
                pass


def _entries(file: NativeFile, handlers: dict[str, tuple[Body, ...]]) -> Iterator[tuple[Span, str]]:
    """The name and the handler of each `targets["name"] = handler`."""
    source = file.source
    for entry in _ENTRY.finditer(source.code):
        value = source[source.brackets.expression(entry.end())]
        wrapped = (last_part(found["name"]) for found in _WRAPS_HANDLER.finditer(value))
        named = [word for word in WORD.findall(value) if word in handlers] or list(wrapped)
        yield from ((entry.span("key"), handler) for handler in named[-1:])


def scan_python(file: PythonFile) -> Iterator[Fact]:
    for found in file.calls((*_REGISTERS, *_CALLS)):
        string = found.call.argument(0, "name" if found.name in _REGISTERS else "target_name")
        if not isinstance(string, String):
            continue
        name = file.marks.word(string.value, string.at)
        if found.name in _CALLS:
            yield Lookup(_TARGETS, name.value, name.mark, gives_binding=True)
            continue
        match file.value(found.call.argument(1, "fn")):
            case Call(function, (handler,)) if last_name(function) == "pycapsule":
                yield Binding(name, "function", CONVENTION, (_TARGETS,), bodies=(Body(last_name(handler)),))
            case _:  # native code may have the same name, with its handler
                yield Binding(name, "function", CONVENTION, (_TARGETS,), rank=1)


NATIVE_PROVIDER = Provider(
    CONVENTION,
    markers=("XLA_FFI_", "EncapsulateFfi", "EncapsulateFFI", "EncapsulateFunction"),
    scan=scan_native,
    reserved=pattern(_MACROS),
)
PYTHON_PROVIDER = Provider(CONVENTION, markers=(*_REGISTERS, *_CALLS), scan=scan_python)
