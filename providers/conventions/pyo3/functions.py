"""Functions, and the methods of a `#[pymethods]` block.

#[pyfunction(signature = (clay, *, heat = 900))]
fn fire(py: Python<'_>, clay: &Clay, heat: u32) -> PyResult<Pot> { … }
"""

from collections.abc import Container, Iterable, Iterator

from msgspec.structs import replace
from tree_sitter import Node

from ....patterns.expression import pattern
from ....patterns.python.specials import RICH_COMPARISONS
from ....patterns.rust.source import Item
from ....patterns.rust.types import plain_type
from ....patterns.types import Derivation, parse_type
from ...facts import UNREADABLE, Binding, Body, Kind, Parameter, Signature, Term, Text
from ...signatures import as_python, python_signature
from .context import CONVENTION, Context, option, options

_OTHER_NAMES = {"__richcmp__": RICH_COMPARISONS, "__traverse__": (), "__clear__": (), "__getbuffer__": ("__buffer__",)}
_LONGEST_MODIFIERS = len("pub(crate) async ")
_ACCESSORS = {"getter": "get_", "setter": "set_", "deleter": "delete_"}  # each with the prefix that it drops
# `*clays`, or `heat: "int" = 900`
_ENTRY = pattern(r"""
    (?P<stars> \*{0,2} ) \s*+ (?: r\# )? (?P<name> \w++ ) \s*+ (?: : \s*+ "[^"]*+" \s*+ )? (?P<default> (?: = .* )? )
""")


def function(context: Context, item: Item, owner: Term) -> Iterator[Binding]:
    if name := context.python_name(item):
        yield _binding(context, item, name, "function", owner, "", has_receiver=bool(option(item, "pass_module")))


def methods(context: Context, block: Item) -> Iterator[Binding]:
    path = context.source.path(block.node.children_by_field_name("type"))
    class_, type_ = context.class_at(path), "".join(path[-1:])
    for item in context.source.members(block):
        if item.kind == "macro_invocation":
            yield Binding(UNREADABLE, "method", CONVENTION, (class_,))
        elif item.kind in ("function_item", "const_item") and (name := context.python_name(item)):
            yield from _member(context, item, name, class_, type_)


def _member(context: Context, item: Item, name: Text, class_: Term, type_: str) -> Iterator[Binding]:
    if item.attribute("classattr"):
        yield replace(_binding(context, item, name, "constant", class_, type_), signature=None, spelling="")
    elif accessor := item.attribute(*_ACCESSORS):
        if accessor.options:  # #[getter(size)]
            name = Text(accessor.options[0].name, context.marks.at(accessor.options[0].span))
        elif not option(item, "name"):
            name = Text(name.value.removeprefix(_ACCESSORS[accessor.name]), name.mark)
        binding = _binding(context, item, name, "attribute", class_, type_)
        binding = replace(binding, signature=None, spelling="")
        rank = list(_ACCESSORS).index(accessor.name)
        yield replace(binding, returns=None, rank=rank) if rank else replace(binding, access="read-only")
    elif item.kind == "function_item":
        is_constructor = bool(item.attribute("new"))
        has_receiver = bool(item.attribute("classmethod")) or not (is_constructor or item.attribute("staticmethod"))
        for each in ("__new__",) if is_constructor else _OTHER_NAMES.get(name.value, (name.value,)):
            yield _binding(context, item, Text(each, name.mark), "method", class_, type_, has_receiver)


def _binding(
    context: Context, item: Item, name: Text, kind: Kind, owner: Term, type_: str, has_receiver: bool = False
) -> Binding:
    source, own = context.source, context.own_name(item) or name
    result = source.field(item.node, "return_type") or source.field(item.node, "type") or "()"
    is_async = "async" in source.text[item.node.start_byte : item.node.start_byte + _LONGEST_MODIFIERS].split()
    is_static = bool(item.attribute("staticmethod", "classmethod"))
    signature = replace(_signature(context, item, type_, has_receiver), is_static=is_static)
    return Binding(
        name,
        kind,
        CONVENTION,
        (owner,),
        bodies=(Body(f"{type_}::{own.value}".removeprefix("::"), own.mark),),
        returns=None if is_async else Derivation(plain_type(result, type_)),
        signature=signature,
        spelling=f"({', '.join(parameter.name for parameter in signature.parameters)})",
        doc=item.doc,
        access="class" if item.attribute("classmethod") else "static" if is_static else "",
    )


def _signature(context: Context, item: Item, type_: str, has_receiver: bool) -> Signature:
    """`signature = (…)` gives the defaults and the ways of passing, and the function the types."""
    declared = list(_parameters(context, item, type_, has_receiver))
    written = option(item, "signature")
    if written is None or written.parts is None:
        # Before PyO3 0.24 the last ones may be left out if they are options, and before 0.20 `#[args(…)]` has defaults.
        ends_in_option = any(
            "Option<" in context.source.field(each.node, "type") for each in _items(context, item)[-1:]
        )
        is_exact = not (ends_in_option or _is_conditional(context, item) or item.attribute("args"))
        return Signature(tuple(declared), is_exact=is_exact)
    by_name = {parameter.name: parameter for parameter in declared}

    def joined(given: Parameter) -> Parameter:
        default = given.default and as_python(given.default)
        return replace(by_name[given.name], passing=given.passing, default=default)

    parameters = tuple(map(joined, python_signature(_entries(written.parts, by_name)).parameters))
    return Signature(parameters, is_exact=len(parameters) == len(declared) and not _is_conditional(context, item))


def _entries(parts: Iterable[str], names: Container[str]) -> list[str]:
    """Those of a signature, without annotations.

    Only brackets hold a macro's tokens together. So a part that begins no entry is the rest of the default before it,
    as in `pots = HashMap::<u8, Pot>::new()`.
    """
    entries: list[str] = []
    for part in parts:
        entry = _ENTRY.fullmatch(part)
        if part in ("*", "/"):
            entries.append(part)
        elif entry and entry["name"] in names:
            entries.append(entry["stars"] + entry["name"] + entry["default"])
        elif entries and "=" in entries[-1]:
            entries[-1] += f", {part}"
    return entries


def _items(context: Context, function: Item) -> list[Item]:
    return list(context.source.items(function.node.child_by_field_name("parameters")))


def _is_conditional(context: Context, function: Item) -> bool:
    """It has a parameter such as `#[cfg(unix)] mode: u32`, or a signature for each platform."""
    signatures = [each for each in options(function) if each.name == "signature"]
    return len(signatures) > 1 or any(parameter.attribute("cfg") for parameter in _items(context, function))


def _parameters(context: Context, item: Item, type_: str, has_receiver: bool) -> Iterator[Parameter]:
    """Without the receiver, which may be spelled `slf: PyRef<Self>`, and without those that PyO3 itself passes."""
    source = context.source
    for number, parameter in enumerate(_items(context, item)):
        variable, own_type = parameter.node.child_by_field_name("pattern"), source.field(parameter.node, "type")
        type_name = parse_type(plain_type(own_type)).last
        is_token = context.imported.get(type_name, (type_name,))[-1] == "Python"
        is_given_by_pyo3 = is_token or option(parameter, "cancel_handle")
        if variable and not (has_receiver and number == 0) and not is_given_by_pyo3:
            name = context.identifier(_without_modifiers(variable))
            converted = "" if option(parameter, "from_py_with") else plain_type(own_type, type_)
            yield Parameter(name.value, type=converted, mark=name.mark)


def _without_modifiers(variable: Node) -> Node:
    """`heat` in `ref mut heat`."""
    while variable.type in ("ref_pattern", "mut_pattern"):
        variable = variable.named_children[-1]
    return variable
