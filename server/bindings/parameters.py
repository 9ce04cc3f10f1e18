"""What a binding takes, and what the native functions behind it declare."""

from typing import NamedTuple

from msgspec.structs import replace

from ...patterns.names import last_part
from ...patterns.text import Span
from ...patterns.types import parse_type
from ...providers import TRAITS
from ...providers.facts import Body, Parameter, Signature, Takes
from ...providers.signatures import declared_parameters, with_names
from .frames import type_in
from .library import function_of
from .linker import Linker
from .links import Link
from .owners import Frame
from .symbols import Symbols

REST_TYPES = dict(TRAITS.rest_types)


class Declared(NamedTuple):
    """The parameters of a native function or a lambda, whose name stands at `span` of `path`."""

    name: str
    parameters: list[Parameter]
    path: str
    span: Span
    is_member: bool = False


def accepted(linker: Linker, symbols: Symbols, link: Link) -> list[Signature]:
    """A call fits if it fits one of these. Empty if unsure."""
    signatures = signatures_of(linker, symbols, link)
    is_sure = all(each.is_exact for each in signatures)
    return list(dict.fromkeys(Signature(each.parameters) for each in signatures)) if is_sure else []


def signatures_of(linker: Linker, symbols: Symbols, link: Link) -> list[Signature]:
    """Without `self`, and with the types that its function declares. That may be defined for several platforms."""
    signature = link.binding.signature
    if signature is None:
        return _parsed_elsewhere(linker, symbols, link)
    takes_self = signature.may_take_self and linker.kind(link) == "method"
    if signature.lacks_types:
        found = _as_declared(linker, symbols, link, signature, takes_self)
    else:
        found = [Signature(signature.parameters[1:] if takes_self else signature.parameters, is_exact=True)]
    may_be_method = signature.may_take_self and not (link.owner and linker.structure.names(link.owner))
    return [replace(each, is_exact=each.is_exact and signature.is_exact and not may_be_method) for each in found]


def _as_declared(
    linker: Linker, symbols: Symbols, link: Link, signature: Signature, takes_self: bool
) -> list[Signature]:
    """What the binding's functions declare, under the names that it gives."""
    functions = of_link(linker, symbols, link)
    if link.is_symbol:
        return [Signature(tuple(function.parameters), is_exact=True) for function in functions]
    if not functions:
        return [Signature(signature.parameters, is_exact=True)] if signature.parameters else []
    return [
        with_names(declared, list(signature.parameters), REST_TYPES)
        for function in functions
        for declared in (_without_self(function) if takes_self else [function.parameters])
    ]


def _parsed_elsewhere(linker: Linker, symbols: Symbols, link: Link) -> list[Signature]:
    """What the binding's function says that it takes, in another file. Empty unless each of its definitions does."""
    symbol = next((body.symbol for body in link.binding.bodies[:1] if not body.mark), "")
    stated = {(path, each.function): each.signature for path, each in linker.facts.find(Takes, last_part(symbol))}
    if not stated or link.binding.kind not in ("function", "method"):
        return []
    found = [stated.get((each.path, each.function.name)) for each in symbols.functions(symbol, link.file)]
    return [] if None in found else list(dict.fromkeys(filter(None, found)))


def of_link(linker: Linker, symbols: Symbols, link: Link) -> list[Declared]:
    if link.is_symbol:
        function = function_of(linker.store, link)
        return [Declared(link.name, declared_parameters(function.parameters), link.path, function.span)]
    bodies = link.binding.bodies[:1]
    return [each for body in bodies for each in of_body(linker, symbols, body, link.file, link.frame)]


def of_body(linker: Linker, symbols: Symbols, body: Body, path: str, frame: Frame = ()) -> list[Declared]:
    """Each definition of a native body. A cast's types decide, since the overload that it picks may not be here."""
    cast = None if body.parameters is None else declared_parameters(body.parameters)
    if body.mark:
        return [] if cast is None else [Declared(body.symbol, cast, path, linker.facts.span(path, body.mark))]
    scope, _, member = body.symbol.rpartition("::")
    symbol = f"{type_in(scope, frame).name}::{member}" if scope else member
    found: list[Declared] = []
    for each in symbols.functions(symbol, path, body.parameters):
        own = declared_parameters(each.function.parameters)
        parameters = own if cast is None or len(cast) == len(own) else cast
        found.append(Declared(each.function.name, parameters, each.path, each.function.span, symbols.is_method(each)))
    return found


def _without_self(function: Declared) -> list[list[Parameter]]:
    """A member that takes its own class first may be a static one, which an outline does not tell."""
    parameters = function.parameters
    if not function.is_member:
        return [parameters[1:]]
    may_be_static = bool(parameters) and f"{parse_type(parameters[0].type).last}::" in function.name
    return [parameters, parameters[1:]] if may_be_static else [parameters]
