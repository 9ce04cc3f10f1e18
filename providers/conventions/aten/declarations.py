"""The ops of `native_functions.yaml`, and their formulas in `derivatives.yaml`.

- func: fire.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  variants: function, method
  structured: True
  dispatch:
    CPU, CUDA: fire_out
  autogen: fire.tile

- name: fire(Tensor self) -> Tensor
  self: cool(grad)
"""

from collections.abc import Iterator
from functools import partial

from ....patterns.expression import WORD, Match, pattern
from ...facts import Binding, Body, Fact, Implementation, Named, NativeClass, Registry, Term, Text
from ...files import TextFile
from ...provider import Problem, Provider
from ...traits import Traits, joined
from ..op_schema import OP_TRAITS, Schema, ops_of, read_schema, signature_of
from .entries import Entry, Scalar, entries

CONVENTION = "aten"

_OP_NAME = pattern(r"[\w.]++")  # fire.tile
_CALLED = pattern(r"\b (\w+?) (?: _symint )? \(")  # the op `fire` is `fire_symint(` too
_ATEN = ops_of("aten")
_TENSOR = Named("torch.Tensor")
_TENSOR_IN_CPP = ("at::Tensor", "Variable", "THPVariable")
_FUNCTIONS = Named("torch._C._VariableFunctions")
_METHODS = (Named("torch._C.TensorBase"), Named("torch._C._TensorBase"))  # older versions have the second
_AUTOGEN_RANK = 1  # after the overloads that are written out


def scan(file: TextFile) -> Iterator[Fact | Problem]:
    declares_ops = False
    for entry in entries(file.text):
        if isinstance(entry, Problem):
            yield entry
        elif named := _schema(file, entry.scalars.get("func")):
            declares_ops = True
            yield from _op(file, entry, *named)
        elif named := _schema(file, entry.scalars.get("name")):
            yield _derivative(entry, *named)
    if declares_ops:
        yield from (NativeClass(_TENSOR, type=type_) for type_ in _TENSOR_IN_CPP)


def _schema(file: TextFile, written: Scalar | None) -> tuple[Schema, Text] | None:
    if written is None or (schema := read_schema(written.text)) is None:
        return None
    _, name_end = schema.name_span
    start = file.text.find(written.text[:name_end], written.start, written.end)  # after any quote
    return schema, schema.name_at(max(start, written.start), file.marks)


def _derivative(entry: Entry, schema: Schema, name: Text) -> Implementation:
    """A formula for each input, perhaps under a dispatch key. Those for the results serve the forward mode."""
    inputs = set(WORD.findall(schema.signature.partition("->")[0]))
    formulas = (*entry.scalars.items(), *(each for mapping in entry.mappings.values() for each in mapping.items()))
    backward = (scalar.text for key, scalar in formulas if key != "name" and not inputs.isdisjoint(WORD.findall(key)))
    calls = tuple(dict.fromkeys(called for text in backward for called in _CALLED.findall(text)))
    formula = Body(schema.name, name.mark, role="derivative", calls=calls)
    return Implementation(_ATEN, schema.name, name.mark, formula, CONVENTION, schema.overload)


def _op(file: TextFile, entry: Entry, schema: Schema, name: Text) -> Iterator[Binding]:
    namespace = ops_of(schema.namespace) if schema.namespace else _ATEN
    written, delegate = entry.scalars["func"], entry.get("structured_delegate")
    bodies = list(_kernels(entry, schema))
    if delegate:
        bodies += _meta_functions(schema)
    yield Binding(
        name,
        "op",
        CONVENTION,
        (namespace, *_python_owners(entry)),
        bodies=tuple(bodies),
        result=schema.result,
        returns=schema.returns,
        signature=signature_of(schema, file.text, (written.start, written.end), file.marks.at),
        spelling=schema.signature,
        overload=schema.overload,
        delegate=delegate,
    )
    if listed := entry.scalars.get("autogen"):
        yield from _generated(file, listed, schema, namespace)


def _python_owners(entry: Entry) -> Iterator[Term]:
    variants, module = entry.get("variants", "function"), entry.get("python_module")
    if "function" in variants:
        yield Named(f"torch._C._{module}") if module else _FUNCTIONS
    if "method" in variants:
        yield from _METHODS


def _kernels(entry: Entry, schema: Schema) -> Iterator[Body]:
    """An op that names no kernel in any way has one of its own name, for every backend."""
    kernels = {backend: kernel.text for backend, kernel in entry.mappings.get("dispatch", {}).items()}
    if not (kernels or entry.get("structured_delegate") or "ufunc_inner_loop" in entry.mappings):
        kernels["CompositeImplicitAutograd"] = f"{schema.name}_out" if _has_out_argument(schema) else schema.name
    for backend, kernel in kernels.items():
        symbol = f"TORCH_IMPL_FUNC({kernel})" if entry.get("structured") == "True" else f"native::{kernel}"
        yield Body(symbol, None, schema.signature, tuple(backend.replace(",", " ").split()), kernel=True)


def _has_out_argument(schema: Schema) -> bool:
    """`(Tensor self, *, Tensor(a!) out)` writes to a keyword-only argument."""
    parameters, _, _ = schema.signature.partition("->")
    _, _, keyword_only = parameters.partition("*")
    return "!)" in keyword_only


def _meta_functions(schema: Schema) -> Iterator[Body]:
    """`TORCH_META_FUNC(fire)`, or `TORCH_META_FUNC2(fire, Scalar)` for an overload."""
    overload = schema.written_overload
    ending = f"2({schema.name},{overload})" if overload else f"({schema.name})"
    for macro in ("TORCH_META_FUNC", "TORCH_PRECOMPUTE_META_FUNC"):
        yield Body(macro + ending, role="meta")


def _generated(file: TextFile, listed: Scalar, original: Schema, namespace: Registry) -> Iterator[Binding]:
    """`autogen: fire.tile, fire.out` names overloads that the build derives from the original."""
    for found in _OP_NAME.finditer(file.text, listed.start, listed.end):
        if generated := read_schema(found[0]):
            yield Binding(
                generated.name_at(found.start(), file.marks),
                "op",
                CONVENTION,
                (namespace,),
                result=original.result,
                returns=original.returns,
                overload=generated.overload,
                rank=_AUTOGEN_RANK,
                delegate=f"{original.name}.{original.overload}",
            )


_BACKWARD_NODE = pattern(r"\b (?P<op> [A-Z][A-Za-z\d]*? ) Backward \d (?: :: \w++ )? $")  # HotBake2DBackward0::apply
_WORD_START = pattern(r"(?<= [A-Za-z] ) (?= [A-Z] ) | (?<= \d ) (?= [A-Z][a-z] )")


def _op_of_node(node: Match, prefix: str = "") -> str:
    """`aten::hot_bake2d`. The node's name also drops an underscore that the op's begins with."""
    return f"aten::{prefix}" + _WORD_START.sub("_", node["op"]).lower()


_TRAITS = Traits(
    generated_names=(
        (pattern(r"\b structured_ (\w++) :: impl $"), r"TORCH_IMPL_FUNC(\1)"),
        (pattern(r"\b meta :: structured_ (\w+?) _ ([A-Z]\w*+) :: meta $"), r"TORCH_META_FUNC2(\1,\2)"),
        (pattern(r"\b meta :: structured_ (\w++) :: meta $"), r"TORCH_META_FUNC(\1)"),
        (pattern(r"\b _ops :: (\w++) :: (?: call | redispatch ) $"), r"aten::\1"),
        (pattern(r"^ at :: (?: cpu | cuda | meta | composite \w++ ) :: (\w++) $"), r"aten::\1"),
        (pattern(r"\b (?: CUDA | CPU ) Functor (?: OnSelf | OnOther )? _ (\w++) $"), r"aten::\1"),  # of a ufunc
        (_BACKWARD_NODE, _op_of_node),
        (_BACKWARD_NODE, partial(_op_of_node, prefix="_")),
    ),
    shipped_copies=(("torchgen/packaged/ATen/", "aten/src/ATen/"), ("torchgen/packaged/autograd/", "tools/autograd/")),
)
PROVIDER = Provider(
    CONVENTION,
    markers=("- func:", "- name:"),
    scan=scan,
    names=("native_functions.yaml", "derivatives.yaml"),
    traits=joined(OP_TRAITS, [_TRAITS]),
)
