"""PyTorch operators registered in C++.

TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor clay) -> Tensor"); }
TORCH_LIBRARY_IMPL(kiln, CUDA, m) { m.impl("fire", &fire_cuda); }
static auto old = torch::RegisterOperators().op("kiln::glaze", &glaze);
RegisterOperators script({Operator("prim::cool(Tensor a) -> Tensor", cool, aliasAnalysisFromSchema())});
"""

from collections.abc import Iterator

from ..patterns.cpp.callables import Callee, derivation
from ..patterns.expression import pattern
from ..patterns.names import last_part
from ..patterns.text import Span
from .facts import UNREADABLE, Binding, Body, Fact, Implementation, Parameter, Registry, Term, Text
from .files import NativeFile
from .provider import Provider
from .schema import OPS, Schema, ops_of, read_schema

CONVENTION = "c10"

_REGISTRATION = pattern(r"""
    (?: (?: \. | -> ) \s*+ (?P<method> def | impl | impl_UNBOXED | op )
      | \b (?P<method> Operator (?: Generator (?: Args )? )? ) ) \s*+ (?=\()
""")
_WRAPPED_SCHEMA = pattern(r"[\w:]*+ (?<= schema ) \s*+ (?=\()")
_KERNEL = pattern(r"(?: kernel | catchAllKernel ) \s*+ (?=[<(])")
_DISPATCH_KEY = pattern(
    r"(?: DispatchKey | TensorTypeId | DeviceType ) \s*+ :: \s*+ (\w++) | \b k(CPU|CUDA|Meta|MPS|XPU) \b"
)
_SCRIPT_RANK = 2


def scan(file: NativeFile) -> Iterator[Fact]:
    source = file.source
    for found in _REGISTRATION.finditer(source.code):
        method, parts = found["method"], source.arguments(found.end())
        is_method = method.startswith(("def", "impl"))
        library = file.handles.receiver(found.start("method")) if is_method else None
        if not parts or (is_method and not _is_library(file, library, found.start())):
            continue
        named = _schema(file, parts[0])
        if named is None:
            if library and method == "def":
                yield Binding(UNREADABLE, "op", CONVENTION, (library,), file.handles.function_at(found.start()))
            elif library:
                yield Implementation(
                    library.name if isinstance(library, Registry) else "", "", (0, 0), Body(""), CONVENTION
                )
            continue
        schema, name = named
        registry = ops_of(schema.namespace) if schema.namespace else library
        if registry is None:
            continue
        called = _kernel(file, parts[1:])
        if method.startswith("impl"):
            backend = _backend(file, found.start(), parts[1:])
            if isinstance(registry, Registry):
                for body in file.bodies(called, backend) or (Body(""),):
                    yield Implementation(registry.name, schema.name, name.span, body, CONVENTION, schema.overload)
            continue
        if method.startswith("Operator"):  # TorchScript makes further operators in loops
            yield Binding(UNREADABLE, "op", CONVENTION, (registry,))
        yield Binding(
            name,
            "op",
            CONVENTION,
            (registry,),
            file.handles.function_at(found.start()),
            bodies=file.bodies(called),
            returns=schema.returns or (called and derivation(source, called)),
            signature=schema.signature,
            overload=schema.overload,
            rank=_SCRIPT_RANK if method.startswith("Operator") else 0,
            awaits_kernel=method == "def" and not called,
        )


def _is_library(file: NativeFile, receiver: Term | None, at: int) -> bool:
    if isinstance(receiver, Parameter) and (function := file.source.function_at(at)):
        return "Library" in function.parameters
    return isinstance(receiver, Registry)


def _schema(file: NativeFile, part: Span) -> tuple[Schema, Text] | None:
    source = file.source
    if wrapped := _WRAPPED_SCHEMA.match(source.code, *part):
        part = next(iter(source.arguments(wrapped.end())), part)
    literal = source.literal(part)
    schema = literal and read_schema(literal.value)
    return (schema, Text(schema.name, source.place(literal, *schema.name_span))) if literal and schema else None


def _kernel(file: NativeFile, parts: list[Span]) -> Callee | None:
    for part in parts:
        text = file.source[part]
        if "options()" in text and (kernel := _KERNEL.search(file.source.code, *part)):
            end = file.source.brackets.template_end(kernel.end())
            inside = (
                file.source.brackets.split(kernel.end() + 1, end - 1) if end else file.source.arguments(kernel.end())
            )
            return file.callee(inside[-1]) if inside else None
        if (
            not _DISPATCH_KEY.fullmatch(text.removeprefix("c10::").removeprefix("at::").removeprefix("torch::"))
            and "Tag::" not in text[:30]
        ):
            return file.callee(part)
    return None


def _backend(file: NativeFile, at: int, parts: list[Span]) -> str:
    source = file.source
    key = _DISPATCH_KEY.search(source.code, parts[0][0], min(parts[0][1], parts[0][0] + 80)) if parts else None
    if key:
        return key[1] or key[2]
    block = source.function_at(at)
    if (
        block
        and last_part(block.name).endswith("LIBRARY_IMPL")
        and len(arguments := source.arguments(block.opening)) > 2
    ):
        return source[arguments[1]]
    return ""


PROVIDER = Provider(
    CONVENTION,
    ("TORCH_LIBRARY", "RegisterOperators", "torch::Library", "OperatorGenerator", "m.impl(", '.impl("'),
    scan,
    pattern(r"(?:STABLE_)?TORCH_LIBRARY(?:_IMPL|_FRAGMENT)? | TORCH_SELECTIVE_\w+ | TORCH_FN | TORCH_BOX"),
    namespaces=((OPS, OPS), ("torch._ops.ops", OPS), ("torch.classes", "torch.classes")),
)
