"""PyTorch's operator schemas, such as `aten::add.Tensor(Tensor self, Tensor other) -> Tensor`.

`c10`, `aten` and `torch_library` share this reader, and the traits of ops.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ...patterns.expression import occurrences, pattern
from ...patterns.text import Span
from ...patterns.types import Derivation, TypeNames
from ..facts import Mark, Parameter, Passing, Registry, Signature, Text
from ..marks import Marks
from ..signatures import items_in
from ..traits import Backend, EntryMethod, OpCalls, Traits

OPS = "torch.ops"
DEFAULT_OVERLOAD = "default"

_SCHEMA = pattern(r"""
    \s*+ (?: (?P<namespace> \w++ ) :: )?              # aten::
    (?P<name> \w++ ) (?: \. (?P<overload> \w++ ) )?   # add.Tensor
    \s*+ (?P<signature> \( .* )?                      # (Tensor self, Tensor other) -> Tensor
""")
_ALIASING = pattern(r"(?<=\w) \( [^()]*+ \)")  # the `(a!)` of `Tensor(a!)`
_LISTED = pattern(r"\( (?P<parameters> .*? ) \) \s*+ (?: -> (?P<results> .* ) )? \Z")
_PARAMETER = pattern(r"(?P<type> [^=]+? ) \s++ (?P<name> \w++ ) (?: \s*+ = \s*+ (?P<default> .+ ) )?")  # int dim=0
_AFTER_PARAMETER = pattern(r"""["'\s]*+ [,)=]""")
_RESULT = pattern(r"(?P<type> [\w.]++ ) \?? (?P<list> \[ )? [^,]*+")  # Tensor?[] indices

OP_TRAITS = Traits(
    namespaces=((OPS, Registry(OPS)), ("torch._ops.ops", Registry(OPS))),
    qualified_names_in=(OPS,),
    typed_packages=("torch",),
    types=(
        TypeNames(
            pointers=("intrusive_ptr", "MaybeOwned"),
            sequences=("List", "ArrayRef", "SmallVector"),
            mappings=("Dict", "flat_hash_map"),
            in_python=(
                *((f"{namespace}::Tensor", "torch.Tensor") for namespace in ("at", "torch", "torch::stable")),
                *((f"{namespace}::ScalarType", "torch.dtype") for namespace in ("at", "torch", "c10")),
            ),
        ),
    ),
    backends=(
        Backend("CPU", "cpu", is_main=True),
        Backend("Composite", is_main=True),
        Backend("CUDA", "cuda", (".cu", ".cuh"), is_main=True),
        Backend("HIP", "hip", (".hip",), other_names=("hip", "rocm", "amd", "ck")),  # AMD's Composable Kernel
        Backend("MPS", "mps", other_names=("metal",)),
        Backend("XPU", "xpu"),
    ),
    wrapping_backends=(
        pattern(r"""
            Autograd (?<! plicitAutograd )   # not CompositeExplicitAutograd
            | Autocast | Batched | Vmap | FuncTorch | Functionalize | Tracer
            | ADInplace | Named | Conjugate | Negative | ZeroTensor | BackendSelect
        """),
    ),
    recording_backends=(pattern(r"Autograd (?<! ExplicitAutograd )"),),
    kernel_results=(pattern(r"\b (?: void | Tensor ) \b"),),
    op_calls=(
        OpCalls(
            Registry(f"{OPS}.aten"),
            convention="aten",
            namespaces=("at", "torch", "at::cpu", "at::cuda", "at::redispatch", "at::symint", "torch::stable"),
            types=("Tensor", "TensorBase", "Variable"),
            suffixes=("_out", "_outf", "_symint", "_symint_out"),
        ),
    ),
    minor_ops=(
        pattern(r"""
            _? (?: (?: new_ )? (?: empty | zeros | ones | full ) \w*+ | scalar_tensor | tensor | from_blob | resize\w*+
                 | contiguous | clone | copy_? | to | to_copy | type_as | cpu | cuda | fill_ | zero_ | set_ | detach_?
                 | (?: unsafe_ )? view\w*+ | reshape\w*+ | (?: un )? (?: squeeze | flatten ) _? | expand\w*+ | permute
                 | t_? | transpose_? | narrow | select | slice | as_strided_? | resolve_\w++ | broadcast_\w++
                 | item | (?: sym_ )? (?: size | stride | numel ) | dim | data | is_\w++
                 | (?: assert | check | validate ) \w*+ | parallel_for | device_of
                 | dtype | device | pin_memory | record_stream
                 | (?: make_ )? optional | get_\w++ ) \b
            | .*? -> \s*+ (?: Tensor \( a \) | (?! .* Tensor ) \w )    # a view, or no tensor at all
        """),
    ),
    entry_methods=(
        EntryMethod("forward", "__call__"),
        EntryMethod("forward", "apply"),
        EntryMethod("backward", "apply", is_deferred=True),
    ),
    context_types=("DispatchKeySet",),
    stack_types=("Stack", "StableIValue"),
    schema_types=(
        ("Tensor", pattern(r"(?: \w++ :: )*+ Tensor")),
        ("int", pattern(r"(?: \w++ :: )*+ (?: int64_t | SymInt )")),
        ("float", pattern("double")),
        ("bool", pattern("bool")),
        ("str", pattern(r"(?: \w++ :: )*+ string (?: _view )?")),
    ),
)


class Schema(NamedTuple):
    """`name_span` counts in the schema's own text."""

    namespace: str
    name: str
    overload: str
    signature: str
    name_span: Span

    @property
    def written_overload(self) -> str:
        """Empty for the default overload."""
        return "" if self.overload == DEFAULT_OVERLOAD else self.overload

    @property
    def result(self) -> str:
        """As Python would annotate it."""
        listed = _LISTED.match(self.signature)
        return _result(listed["results"] or "") if listed else ""

    @property
    def returns(self) -> Derivation | None:
        """The result, spelled as a C++ type: `tuple<at::Tensor,vector<int>>` for `(Tensor, int[])`."""
        _, arrow, results = self.signature.rpartition("->")
        if not arrow:
            return None
        types = [
            f"vector<{_cpp_type(found['type'])}>" if found["list"] else _cpp_type(found["type"])
            for found in _RESULT.finditer(_ALIASING.sub("", results))
        ]
        if not types:
            return None
        return Derivation(types[0] if len(types) == 1 else f"tuple<{','.join(types)}>")

    def name_at(self, offset: int, marks: Marks) -> Text:
        """The op's name, for a schema that begins at this offset of a file."""
        start, _ = self.name_span
        return marks.word(self.name, offset + start)


def read_schema(text: str) -> Schema | None:
    found = _SCHEMA.fullmatch(text)
    if not found:
        return None
    signature = " ".join((found["signature"] or "").split())
    return Schema(
        found["namespace"] or "", found["name"], found["overload"] or DEFAULT_OVERLOAD, signature, found.span("name")
    )


def ops_of(namespace: str) -> Registry:
    return Registry(f"{OPS}.{namespace}")


def _cpp_type(name: str) -> str:
    """`Shelf` for `__torch__.torch.classes.kiln.Shelf`."""
    return "at::Tensor" if name == "Tensor" else name.rpartition(".")[2]


def signature_of(schema: Schema, text: str, written: Span, mark: Callable[[Span], Mark]) -> Signature | None:
    """The schema is `written` in this part of a text, of whose spans `mark` makes marks."""
    listed = _LISTED.match(schema.signature)
    if listed is None:
        return None
    parameters: list[Parameter] = []
    passing: Passing = "either"
    items = [item for item, _ in items_in(listed["parameters"])]
    for item in items:
        if item == "*":
            passing = "keyword"
        elif found := _PARAMETER.fullmatch(item):
            name, annotation = found["name"], _annotation(found["type"])
            span = _parameter_in(text, name, *written)
            parameters.append(Parameter(name, passing, annotation, "", found["default"] or "", span and mark(span)))
    is_all_read = len(parameters) == len(items) - items.count("*")  # unlike `(str format, ...)`
    return Signature(tuple(parameters), is_exact=is_all_read)


def _parameter_in(text: str, name: str, start: int, end: int) -> Span | None:
    """Where the schema in this part of a text declares the parameter, even if it is cut into several strings."""
    opening = text.find("(", start, end)
    for at in occurrences(text, name, max(opening, start), end):
        if text[at - 1] in " \"'" and _AFTER_PARAMETER.match(text, at + len(name)):
            return at, at + len(name)
    return None


def _result(results: str) -> str:
    if not results:
        return ""
    listed = items_in(_ALIASING.sub("", results).strip().removeprefix("(").removesuffix(")"))
    types = [_annotation(item.split()[0]) for item, _ in listed]
    return f"tuple[{', '.join(types)}]" if len(types) > 1 else "".join(types) or "None"


@lru_cache(maxsize=1024)
def _annotation(type_: str) -> str:
    """`list[Tensor | None]` for `Tensor(a!)?[]`."""
    type_ = _ALIASING.sub("", type_).replace("!", "").strip()
    if type_.endswith("?"):
        return f"{_annotation(type_[:-1])} | None"
    if type_.endswith("]") and "[" in type_:
        return f"list[{_annotation(type_.rpartition('[')[0])}]"
    return {"SymInt": "int", "SymBool": "bool"}.get(type_, type_.rpartition(".")[2])
