"""How a finding shows a function's own parameters."""

from ...providers.facts import Parameter, Signature
from ...providers.signatures import as_plain_text
from ..bindings.parameters import Declared
from ..project import Place


def names_of(parameters: list[Parameter]) -> list[str]:
    return [each.name for each in parameters]


def spelled(function: Declared) -> str:
    """`fire` takes `(clay, heat)`"""
    listed = as_plain_text(Signature(tuple(function.parameters))).replace(", /", "")
    return f"`{function.name}` takes `{listed}`"


def place_of(function: Declared) -> Place:
    return Place(function.path, function.span, "the function")
