"""The functions of a Rust file, and their calls. A method is named `Shelf::size`, and no name has its module."""

from collections.abc import Iterator

from tree_sitter import Node

from ..expression import occurrences
from ..outline import OWN_CLASS, UNKNOWN_ARITY, CallSite, Function, Outline
from .source import Item, RustSource, descendants
from .types import plain_type

_PATHS = ("identifier", "scoped_identifier", "generic_function")


def outline(source: RustSource) -> Outline:
    functions: list[Function] = []
    calls: dict[int, list[CallSite]] = {}
    for item, type_ in _functions(source, list(source.items(source.root)), ""):
        node, name, body = item.node, item.node.child_by_field_name("name"), item.node.child_by_field_name("body")
        if name is None or body is None:
            continue
        parameters = {
            source.field(each.node, "pattern"): plain_type(source.field(each.node, "type"), type_)
            for each in source.items(node.child_by_field_name("parameters"))
        }
        function = Function(
            f"{type_}::{source[name]}".removeprefix("::"),
            (name.start_byte, name.end_byte),
            name.end_byte,
            (body.start_byte, body.end_byte),
            returns="",
            parameters="...",  # which it takes no overloads to tell apart
            private=not item.attribute("no_mangle", "unsafe"),
            is_qualified=bool(type_),
            extent=(node.start_byte, node.end_byte),
        )
        functions.append(function)
        sites = (site for inner in descendants(body) if (site := _site(source, inner, function, parameters)))
        calls[function.opening] = list({(site.name, site.form, site.receiver): site for site in sites}.values())
    return Outline(functions, [], [], calls=calls)


def _functions(source: RustSource, items: list[Item], type_: str) -> Iterator[tuple[Item, str]]:
    for item in items:
        if item.kind == "function_item":
            yield item, type_
        elif item.kind in ("impl_item", "trait_item", "mod_item"):
            named = item.node.children_by_field_name("name" if item.kind == "trait_item" else "type")
            yield from _functions(source, source.members(item), "".join(source.path(named)[-1:]))


def _site(source: RustSource, node: Node, caller: Function, parameters: dict[str, str]) -> CallSite | None:
    """What a macro is given is not parsed, so there a call is a name before a parenthesis."""
    parent = node.parent
    if parent is None:
        return None
    is_called = parent.type == "call_expression" and parent.child_by_field_name("function") == node
    if parent.type == "token_tree" and node.type == "identifier" and source.text.startswith("(", node.end_byte):
        form = "method" if source.text.endswith(".", 0, node.start_byte) else "function"
        return CallSite(source[node], node.start_byte, form)
    if is_called and node.type == "field_expression":
        receiver = source.field(node, "value")
        type_ = OWN_CLASS if receiver == "self" else parameters.get(receiver, "")
        return CallSite(source.field(node, "field"), node.start_byte, "method", UNKNOWN_ARITY, type_)
    if node.type not in _PATHS or not (is_called or parent.type == "arguments"):
        return None
    own_type = caller.name.rpartition("::")[0]
    name = "::".join(own_type if part == "Self" else part for part in source.path([node]))
    is_variable = not is_called and occurrences(source.text, name, caller.opening, node.start_byte)
    return (
        None
        if is_variable or name in parameters
        else CallSite(name, node.start_byte, "function" if is_called else "value")
    )
