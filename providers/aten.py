"""ATen, whose bindings PyTorch's build generates from `native_functions.yaml`.

    - func: fire.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
      variants: function, method
      structured: True
      dispatch:
        CPU, CUDA: fire_out
      autogen: fire.tile

`derivatives.yaml` has a formula for each `- name:`, and C++ files register the kernels behind a dispatch stub:

    REGISTER_DISPATCH(fire_stub, &fire_kernel);
"""

from collections.abc import Iterator

from ..patterns.expression import Match, pattern
from ..patterns.types import Derivation
from .facts import STUBS, Binding, Body, Fact, Implementation, Named, NativeClass, Term, Text
from .files import NativeFile, TextFile
from .provider import Provider
from .schema import DEFAULT_OVERLOAD, TENSOR, Schema, ops_of, read_schema

CONVENTION = "aten"

_ENTRY = pattern(
    r"(?m) ^ - [ ]++ (?P<key> func | name ) : [ ]++ (?P<schema> [^\n]++ ) (?P<rest> (?: \n (?!-) [^\n]*+ )*+ )"
)
_FIELD = pattern(r"\n (?P<indent> [ ]++ ) (?P<key> \w [\w, ]*+ ) : [ ]*+ (?P<value> [^\n\#]*+ )")
_NAME = pattern(r"[\w.]++")
_STUB = pattern(r"""
    \b (?: ALSO_ )? REGISTER_ (?: (?P<backend> [A-Z\d]++ ) _ )? DISPATCH \s*+ (?=\()
""")
_DTYPE_NAMES = pattern(
    r"""case \s++ [\w:]*? ScalarType::\w++ \s*+ : \s*+ return \s++ (?: std::make_pair \s*+ )? (?=[({])"""
)
_ATEN = ops_of("aten")
_FUNCTIONS, _METHODS = Named("torch._C._VariableFunctions"), Named("torch._C.TensorBase")
_OLD_METHODS = Named("torch._C._TensorBase")
_AUTOGEN_RANK = 1
_CPU_KINDS = ("ARCH", "AVX2", "AVX512", "VSX", "ZVECTOR", "SVE256")
_STUB_BACKENDS = (*_CPU_KINDS, "CUDA", "HIP", "MPS", "XPU", "PRIVATEUSE1")


def scan_yaml(file: TextFile) -> Iterator[Fact]:
    entries = [(entry, schema) for entry in _ENTRY.finditer(file.text) if (schema := read_schema(entry["schema"]))]
    for entry, schema in entries:
        start = entry.start("schema")
        name = Text(schema.name, (start + schema.name_span[0], start + schema.name_span[1]))
        if entry["key"] == "func":
            yield from _function(entry, schema, name)
        else:
            formula = Body("derivative", name.span, role="derivative")
            yield Implementation(_ATEN.name, schema.name, name.span, formula, CONVENTION, schema.overload)
    if any(entry["key"] == "func" for entry, _ in entries):
        for type_ in ("at::Tensor", "Variable", "THPVariable"):
            yield NativeClass(Named(TENSOR), type=type_)


def _function(entry: Match, schema: Schema, name: Text) -> Iterator[Binding]:
    fields: dict[str, Match] = {}
    kernels: dict[str, str] = {}
    indent, section = None, ""
    for field in _FIELD.finditer(entry.string, *entry.span("rest")):
        indent = indent or field["indent"]
        if field["indent"] == indent:
            section = field["key"]
            fields[section] = field
        elif section == "dispatch":
            kernels[field["key"]] = field["value"].strip()
    values = {key: field["value"].strip() for key, field in fields.items()}
    delegate = values.get("structured_delegate", "")
    if "ufunc_inner_loop" not in values and not kernels and not delegate:
        kernels["CompositeImplicitAutograd"] = schema.name + ("_out" if _has_out(schema) else "")
    structured = values.get("structured") == "True"
    bodies = [
        Body(
            f"TORCH_IMPL_FUNC({kernel})" if structured else f"native::{kernel}",
            None,
            schema.signature,
            backend,
            kernel=True,
        )
        for backend, kernel in kernels.items()
    ]
    if delegate:
        overload = "" if schema.overload == DEFAULT_OVERLOAD else schema.overload
        arguments = f"2({schema.name},{overload})" if overload else f"({schema.name})"
        bodies += [Body(f"TORCH_{kind}META_FUNC{arguments}", role="meta") for kind in ("", "PRECOMPUTE_")]
    namespace = ops_of(schema.namespace) if schema.namespace else _ATEN
    yield Binding(
        name,
        "op",
        CONVENTION,
        (namespace, *_python_owners(values)),
        bodies=tuple(bodies),
        returns=schema.returns,
        signature=schema.signature,
        overload=schema.overload,
        delegate=delegate,
    )
    for found in _NAME.finditer(entry.string, *fields["autogen"].span("value")) if "autogen" in fields else ():
        if generated := read_schema(found[0]):
            yield Binding(
                Text(generated.name, (found.start(), found.start() + len(generated.name))),
                "op",
                CONVENTION,
                (namespace,),
                returns=schema.returns,
                overload=generated.overload,
                rank=_AUTOGEN_RANK,
                delegate=f"{schema.name}.{schema.overload}",
            )


def _has_out(schema: Schema) -> bool:
    return "!)" in schema.signature.partition("->")[0].partition("*")[2]


def _python_owners(values: dict[str, str]) -> Iterator[Term]:
    variants, module = values.get("variants", "function"), values.get("python_module")
    if "function" in variants:
        yield Named(f"torch._C._{module}") if module else _FUNCTIONS
    if "method" in variants:
        yield from (_METHODS, _OLD_METHODS)


def scan_native(file: NativeFile) -> Iterator[Fact]:
    source = file.source
    for found in _STUB.finditer(source.code):
        parts = source.arguments(found.end())
        if len(parts) > 1:
            backend = found["backend"] or ""
            for body in file.bodies(file.callee(parts[-1]), "CPU" if backend in _CPU_KINDS else backend):
                yield Implementation(STUBS, source[parts[0]], source.span(*parts[0]), body, CONVENTION)
    # The dtypes are added to `torch` in a loop, under the names that one switch gives.
    for found in _DTYPE_NAMES.finditer(source.code):
        names = [source.literal(part) for part in source.arguments(found.end())]
        for literal in names if len(names) == 2 else ():
            if literal and literal.value.isidentifier():
                name = Text(literal.value, source.place(literal))
                yield Binding(name, "constant", CONVENTION, (Named("torch"),), returns=Derivation("THPDtype"))


YAML_PROVIDER = Provider(
    CONVENTION, ("- func:", "- name:"), scan_yaml, names=("native_functions.yaml", "derivatives.yaml")
)
NATIVE_PROVIDER = Provider(
    CONVENTION,
    ("REGISTER_DISPATCH", *(f"REGISTER_{key}_DISPATCH" for key in _STUB_BACKENDS), "getDtypeNames"),
    scan_native,
    pattern(
        r"""
        (?:ALSO_)?REGISTER_(?:[A-Z\d]+_)?DISPATCH | TORCH_(?:IMPL|META|PRECOMPUTE_META)_FUNC2? |
        (?:DECLARE|DEFINE)_DISPATCH
        """
    ),
)
