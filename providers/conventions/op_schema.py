"""PyTorch's operator schemas, such as `aten::add.Tensor(Tensor self, Tensor other) -> Tensor`.

`c10`, `aten` and `torch_library` share this reader, and the traits of ops.
"""

from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.text import Span
from ...patterns.types import Derivation, TypeNames
from ..facts import Registry, Text
from ..marks import Marks
from ..traits import Backend, Traits

OPS = "torch.ops"
DEFAULT_OVERLOAD = "default"

_SCHEMA = pattern(r"""
    \s*+ (?: (?P<namespace> \w++ ) :: )?              # aten::
    (?P<name> \w++ ) (?: \. (?P<overload> \w++ ) )?   # add.Tensor
    \s*+ (?P<signature> \( .* )?                      # (Tensor self, Tensor other) -> Tensor
""")
_ALIASING = pattern(r"(?<=\w) \( [^()]*+ \)")  # the `(a!)` of `Tensor(a!)`
_RESULT = pattern(r"(?P<type> [\w.]++ ) \?? (?P<list> \[ )? [^,]*+")  # Tensor?[] indices

OP_TRAITS = Traits(
    namespaces=((OPS, Registry(OPS)), ("torch._ops.ops", Registry(OPS))),
    qualified_names_in=(OPS,),
    types=(
        TypeNames(
            pointers=("intrusive_ptr", "MaybeOwned"),
            sequences=("List", "ArrayRef", "SmallVector"),
            mappings=("Dict", "flat_hash_map"),
        ),
    ),
    backends=(
        Backend("CPU", "cpu"),
        Backend("Composite"),
        Backend("CUDA", "cuda", (".cu",)),
        Backend("HIP", "hip"),
        Backend("MPS", "mps"),
        Backend("XPU", "xpu"),
    ),
    wrapping_backends=(
        pattern(r"""
            Autograd (?<! plicitAutograd )   # not CompositeExplicitAutograd
            | Autocast | Batched | Vmap | FuncTorch | Functionalize | Tracer
            | ADInplace | Named | Conjugate | Negative | ZeroTensor | BackendSelect
        """),
    ),
    kernel_results=(pattern(r"\b (?: void | Tensor ) \b"),),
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
