"""A binding's signature in Python's terms, with what only other files know: its function's types, and their names."""

from msgspec.structs import replace

from ...patterns.types import parse_type, parse_types
from ...providers.facts import Parameter, Signature
from .frames import type_in
from .linker import Linker
from .links import Link
from .parameters import parsed_elsewhere
from .results import Shape, shapes_of, shapes_of_type
from .symbols import Symbols


def in_python(linker: Linker, symbols: Symbols, link: Link) -> Signature | None:
    """Without `self`, and with an annotation in place of each native type."""
    link = next(iter(linker.originals(link)), link)
    signature = link.binding.signature or next(iter(parsed_elsewhere(linker, symbols, link)), None)
    if signature is None:
        return None
    is_method = linker.kind(link) == "method"
    if signature.lacks_types:
        parameters = _with_types(symbols, link, signature, is_method)
    else:
        parameters = signature.parameters[1:] if is_method and signature.may_take_self else signature.parameters
    if parameters is None:
        return None

    def annotated(parameter: Parameter) -> Parameter:
        if not parameter.type or parameter.passing.startswith("rest"):
            return parameter
        shapes = shapes_of_type(linker, symbols, link, type_in(parameter.type, link.frame))
        return replace(parameter, annotation=_spelled(linker, shapes) or parse_type(parameter.type).last)

    result = "" if link.name == "__init__" else signature.result or _spelled(linker, shapes_of(linker, symbols, link))
    return Signature(tuple(map(annotated, parameters)), result)


def _with_types(symbols: Symbols, link: Link, signature: Signature, is_method: bool) -> tuple[Parameter, ...] | None:
    """None if neither the binding nor a function says anything."""
    named = signature.parameters
    bodies = [body for body in link.binding.bodies[:1] if not body.mark or link.is_symbol]
    functions = [found for body in bodies for found in symbols.functions(body.symbol, link.file, body.parameters)]
    if not functions:
        return named or None
    types = [str(type_) for type_ in parse_types(functions[0].function.parameters) if type_.name != "void"]
    if is_method and signature.may_take_self and not symbols.is_method(functions[0]):
        types = types[1:]
    if not named:
        return tuple(Parameter(f"arg{number}", "position", type=type_) for number, type_ in enumerate(types))
    if len(types) != len(named):
        return named
    return tuple(replace(parameter, type=type_) for parameter, type_ in zip(named, types, strict=True))


def _spelled(linker: Linker, shapes: list[Shape]) -> str:
    """`list[Pot]`. Of several classes for one type, the first."""
    if not shapes:
        return ""
    of, items = shapes[0]
    if not isinstance(of, str):
        return next(iter(linker.structure.titles(of)), of.name.rpartition(".")[2])
    inner = [_spelled(linker, item) for item in items]
    return f"{of}[{', '.join(inner)}]" if inner and all(inner) else of
