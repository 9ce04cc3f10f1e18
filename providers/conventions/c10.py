"""PyTorch operators registered in C++.

    TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor clay) -> Tensor"); }
    TORCH_LIBRARY_IMPL(kiln, CUDA, m) { m.impl("fire", &fire_cuda); }
    static auto old = torch::RegisterOperators().op("kiln::glaze", &glaze);
    RegisterOperators script({Operator("prim::cool(Tensor a) -> Tensor", cool, aliasAnalysisFromSchema())});

`torch::class_<Shelf>("kiln", "Shelf")` copies pybind11's style, so that provider reads it. `VOCABULARY` tells it where
such a class belongs.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ...patterns.cpp.callables import Callee, Wrappers
from ...patterns.cpp.deduction import TypeWords
from ...patterns.cpp.words import Words
from ...patterns.expression import pattern
from ...patterns.names import last_part
from ...patterns.text import Span
from ..facts import (
    UNREADABLE,
    BackendBlock,
    Binding,
    Body,
    Fact,
    Handed,
    Implementation,
    Registry,
    RegistryBlock,
    Signature,
    Term,
    Text,
)
from ..files import NativeFile
from ..provider import Provider
from ..traits import Traits, joined
from ..vocabulary import ClassRegistry, Vocabulary
from .op_schema import OP_TRAITS, OPS, Schema, ops_of, read_schema, signature_of

CONVENTION = "c10"
_CLASSES = "torch.classes"

_LIBRARY_METHODS = Words("def", "impl (?: _UNBOXED )?")
_FALLBACK = Words("fallback")
_ALL_NAMESPACES = ops_of("_")
# A fallback for all namespaces under any other key, such as `Autocast` or `MPS`, hands the call on to one of these.
_COMPUTING_KEY = pattern(r"CPU | CUDA | PrivateUse \d")
_SCRIPT_OPERATORS = Words("Operator (?: Generator (?: Args )? )?")
_REGISTRATIONS = _LIBRARY_METHODS | _SCRIPT_OPERATORS | Words("op")
_SCHEMA_WRAPPER = pattern(r"[\w:]*+ (?<= schema ) \s*+ (?=\()")  # torch::schema(
_KERNEL_OPTION = pattern(r"(?: kernel | catchAllKernel ) \s*+ (?=[<(])")  # in options().kernel<Fire>(…)
_DISPATCH_KEY = pattern(r"""
    (?: (?: c10 | at | torch ) :: )?
    (?: (?: DispatchKey | TensorTypeId | DeviceType ) \s*+ :: \s*+ (?P<backend> \w++ )   # c10::DispatchKey::CPU
      | \b k (?P<backend> CPU | CUDA | Meta | MPS | XPU ) \b )                           # at::kCPU
""")
# How many characters into an argument a key or a tag may stand. Further on, it is part of a lambda's body.
_FARTHEST_KEY = 80  # torch::dispatch(c10::DispatchKey::CompositeExplicitAutograd, …
_FARTHEST_TAG = 30  # {at::Tag::pt2_compliant_tag}
_SCRIPT_RANK = 2  # after the dispatcher's own ops, and after those that ATen generates


class _Registration(NamedTuple):
    """`library.method(schema, options…)` at `at`. `Operator(…)` and `.op(…)` have no library."""

    method: str
    at: int
    library: Term | None
    options: list[Span]


def scan(file: NativeFile) -> Iterator[Fact]:
    source = file.source
    for found in _REGISTRATIONS.find_calls(source.code):
        method, at = found["name"], found.start()
        if method not in _SCRIPT_OPERATORS and source.receiver_end(at) is None:
            continue
        library = file.handles.receiver(at) if method in _LIBRARY_METHODS else None
        if method in _LIBRARY_METHODS and not _is_library(file, library, at):
            continue
        if arguments := source.arguments(found.end()):
            schema, *options = arguments
            yield from _registered(file, _Registration(method, at, library, options), schema)
    yield from _blocks(file)
    yield from _fallbacks(file)


def _blocks(file: NativeFile) -> Iterator[RegistryBlock | BackendBlock]:
    for function in file.source.outline.functions:
        name = last_part(function.name)
        if name.endswith(("LIBRARY", "LIBRARY_FRAGMENT")) and (registry := file.handles.registry_of(function)):
            yield RegistryBlock(registry, is_fragment=name.endswith("FRAGMENT"))
        elif backend := _backend_of_block(file, function.body[0] + 1):
            yield BackendBlock(file.handles.place(function.opening), backend)


def _fallbacks(file: NativeFile) -> Iterator[Implementation]:
    """`m.fallback(f)` is the kernel of each op that has no other, unless it only passes the call on."""
    for call in file.source.method_calls(_FALLBACK):
        library, kernel = file.handles.value_before(call.receiver_end), file.source.argument(call.opening, 0)
        if not (isinstance(library, Registry) and kernel) or "Fallthrough" in file.source[kernel]:
            continue
        if library != _ALL_NAMESPACES:
            yield Implementation(library, "", None, Body(""), CONVENTION)
        elif _COMPUTING_KEY.fullmatch(_backend_of_block(file, call.opening)):
            yield Implementation(Registry(), "", None, Body(""), CONVENTION)


def _is_library(file: NativeFile, receiver: Term | None, at: int) -> bool:
    if isinstance(receiver, Handed) and (function := file.source.function_at(at)):
        return "Library" in function.parameters
    return isinstance(receiver, Registry)


def _registered(file: NativeFile, call: _Registration, part: Span) -> Iterator[Fact]:
    named = _schema(file, part)
    if named is None:
        yield from _unreadable(file, call)
        return
    schema, name = named
    registry = ops_of(schema.namespace) if schema.namespace else call.library
    if registry and not call.method.startswith("impl"):
        yield from _definition(file, call, schema, name, registry, part)
    elif isinstance(registry, Registry | Handed):
        known, library = (registry, None) if isinstance(registry, Registry) else (Registry(), registry)
        for body in file.bodies(_kernel(file, call.options), _backend(file, call)) or (Body(""),):
            yield Implementation(known, schema.name, name.mark, body, CONVENTION, schema.overload, library)


def _unreadable(file: NativeFile, call: _Registration) -> Iterator[Fact]:
    """A library that is given a computed name may hold any op, or any kernel."""
    if call.library is None:
        return
    if call.method == "def":
        yield Binding(UNREADABLE, "op", CONVENTION, (call.library,), file.handles.function_at(call.at))
    else:
        registry = call.library if isinstance(call.library, Registry) else Registry()
        yield Implementation(registry, "", None, Body(""), CONVENTION)


def _definition(
    file: NativeFile, call: _Registration, schema: Schema, name: Text, registry: Term, written: Span
) -> Iterator[Binding]:
    is_script = call.method in _SCRIPT_OPERATORS
    if is_script:  # TorchScript makes further operators in loops
        yield Binding(UNREADABLE, "op", CONVENTION, (registry,))
    kernel = _kernel(file, call.options)
    if kernel and is_script:  # it is given the stack
        kernel = replace(kernel, is_adapted=True)
    signature = signature_of(schema, file.source.text, written, lambda span: file.marks.at(file.source.span(*span)))
    yield Binding(
        name,
        "op",
        CONVENTION,
        (registry,),
        file.handles.function_at(call.at),
        bodies=file.bodies(kernel),
        result=schema.result,
        returns=schema.returns or file.returns(kernel),
        signature=signature or (kernel and Signature((), lacks_types=True, is_exact=not kernel.is_adapted)),
        spelling=schema.signature,
        overload=schema.overload,
        rank=_SCRIPT_RANK if is_script else 0,
        awaits_kernel=call.method == "def" and not kernel,
    )


def _schema(file: NativeFile, part: Span) -> tuple[Schema, Text] | None:
    source = file.source
    if wrapper := _SCHEMA_WRAPPER.match(source.code, *part):
        part = source.argument(wrapper.end(), 0) or part
    literal = source.literal(part)
    if literal and (schema := read_schema(literal.value)):
        return schema, file.name(schema.name, source.place(literal, *schema.name_span))
    return None


def _kernel(file: NativeFile, options: list[Span]) -> Callee | None:
    """The first option that is neither a dispatch key nor a tag."""
    for part in options:
        text = file.source[part]
        if "options()" in text and (option := _KERNEL_OPTION.search(file.source.code, *part)):
            return _kernel_of_option(file, option.end())
        if not _DISPATCH_KEY.fullmatch(text) and "Tag::" not in text[:_FARTHEST_TAG]:
            return file.callee(part)
    return None


def _kernel_of_option(file: NativeFile, bracket: int) -> Callee | None:
    """The last in `kernel<decltype(fire), &fire>(key)`, or in `kernel(key, &fire)`."""
    brackets = file.source.brackets
    end = brackets.template_end(bracket)
    listed = brackets.split(bracket + 1, end - 1) if end else brackets.arguments(bracket)
    return file.callee(listed[-1]) if listed else None


def _backend(file: NativeFile, call: _Registration) -> str:
    """From `m.impl("fire", kCPU, &fire)`, or else from `TORCH_LIBRARY_IMPL(kiln, CPU, m)` around it."""
    source = file.source
    if call.options:
        start, end = call.options[0]
        if key := _DISPATCH_KEY.search(source.code, start, min(end, start + _FARTHEST_KEY)):
            return key["backend"]
    return _backend_of_block(file, call.at)


def _backend_of_block(file: NativeFile, at: int) -> str:
    """Empty outside a `TORCH_LIBRARY_IMPL`."""
    source = file.source
    block = source.function_at(at)
    if block is None or not last_part(block.name).endswith("LIBRARY_IMPL"):
        return ""
    match source.arguments(block.opening):
        case [_, backend, _, *_]:
            return source[backend]
        case _:
            return ""


VOCABULARY = Vocabulary(
    registry_blocks={"TORCH_LIBRARY": OPS},
    handle_types=Words("library"),
    class_registries=frozenset({ClassRegistry(_CLASSES, CONVENTION)}),
    wrappers=Wrappers(take_function_last=Words("dispatch"), keep_parameters=Words("dispatch", "TORCH_FN", "TORCH_BOX")),
    type_words=TypeWords(make_template_argument=Words("make_intrusive")),
)
PROVIDER = Provider(
    CONVENTION,
    markers=("TORCH_LIBRARY", "RegisterOperators", "torch::Library", "OperatorGenerator", "m.impl(", '.impl("'),
    scan=scan,
    reserved=pattern(r"(?:STABLE_)?TORCH_LIBRARY(?:_IMPL|_FRAGMENT)? | TORCH_SELECTIVE_\w+ | TORCH_FN | TORCH_BOX"),
    traits=joined(OP_TRAITS, [Traits(namespaces=((_CLASSES, Registry(_CLASSES)),))]),
    vocabulary=VOCABULARY,
)
