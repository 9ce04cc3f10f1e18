"""Operator schemas such as `aten::add.Tensor(Tensor self, Tensor other) -> Tensor`, which three conventions share."""

from typing import NamedTuple

from ..patterns.expression import pattern
from ..patterns.types import Derivation
from .facts import Registry

OPS = "torch.ops"
DEFAULT_OVERLOAD = "default"
TENSOR = "torch.Tensor"

_SCHEMA = pattern(r"""
    \s*+ (?: (?P<namespace> \w++ ) :: )? (?P<name> \w++ ) (?: \. (?P<overload> \w++ ) )? \s*+ (?P<signature> \( .* )?
""")
_ALIASING = pattern(r"(?<=\w) \( [^()]*+ \)")
_RETURNED = pattern(r"(?P<type> [\w.]++ ) \?? (?P<list> \[ )? [^,]*+")


class Schema(NamedTuple):
    namespace: str
    name: str
    overload: str
    signature: str
    name_span: tuple[int, int]

    @property
    def returns(self) -> Derivation | None:
        """The result, spelled as a C++ type."""
        _, arrow, result = self.signature.rpartition("->")
        types = [
            f"vector<{_type(found['type'])}>" if found["list"] else _type(found["type"])
            for found in _RETURNED.finditer(_ALIASING.sub("", result) if arrow else "")
        ]
        return Derivation(types[0] if len(types) == 1 else f"tuple<{','.join(types)}>") if types else None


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


def _type(name: str) -> str:
    return "at::Tensor" if name == "Tensor" else name.rpartition(".")[2]
