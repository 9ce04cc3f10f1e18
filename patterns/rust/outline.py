"""The functions of a Rust file, and their calls. A method is named `Shelf::size`, and no name has its module."""

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace
from tree_sitter import Node

from ..outline import OWN_CLASS, UNKNOWN_ARITY, CallSite, Function, Outline
from .source import Item, RustSource, descendants
from .types import plain_type

_PATHS = ("identifier", "scoped_identifier", "generic_function")


def outline(source: RustSource) -> Outline:
    in_file = source.written.span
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
            in_file(name.start_byte, name.end_byte),
            name.end_byte,
            (body.start_byte, body.end_byte),
            returns="",
            parameters="...",  # which it takes no overloads to tell apart
            private=not item.attribute("no_mangle", "unsafe"),
            is_qualified=bool(type_),
            extent=in_file(node.start_byte, node.end_byte),
        )
        functions.append(function)
        sites = _Calls(source, type_, parameters).sites(body)
        calls[function.opening] = [replace(site, at=in_file(site.at, site.at)[0]) for site in sites]
    return Outline(functions, [], [], calls=calls)


def _functions(source: RustSource, items: list[Item], type_: str) -> Iterator[tuple[Item, str]]:
    for item in items:
        if item.kind == "function_item":
            yield item, type_
        elif item.kind in ("impl_item", "trait_item", "mod_item"):
            named = item.node.children_by_field_name("name" if item.kind == "trait_item" else "type")
            yield from _functions(source, source.members(item), "".join(source.path(named)[-1:]))


class _Calls:
    """Of one function. `parameters` has the type of each by its name."""

    def __init__(self, source: RustSource, own_type: str, parameters: dict[str, str]) -> None:
        self._source, self._own_type, self._parameters = source, own_type, parameters

    def sites(self, body: Node) -> list[CallSite]:
        """Each once, in the order of the text."""
        found: list[CallSite] = []
        first_seen: dict[str, int] = {}
        for node in descendants(body):
            if node.type == "identifier":
                first_seen.setdefault(self._source[node], node.start_byte)
            elif node.type == "call_expression":
                found += self._of_call(node)
            elif node.type == "token_tree":
                found += self._in_macro(node)
        # A name that is passed, and that the function has spelled before, is a variable.
        sites = (site for site in found if site.form != "value" or first_seen.get(site.name, site.at) == site.at)
        in_order = sorted(sites, key=lambda site: site.at)
        return list({(site.name, site.form, site.receiver): site for site in in_order}.values())

    def _of_call(self, call: Node) -> Iterator[CallSite]:
        called, listed = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        if called and called.type == "field_expression":
            type_ = self._type_of(called.child_by_field_name("value"))
            yield CallSite(self._source.field(called, "field"), called.start_byte, "method", UNKNOWN_ARITY, type_)
        elif called:
            yield from self._of_path(called, "function")
        for argument in listed.named_children if listed else ():
            yield from self._of_path(argument, "value")

    def _type_of(self, receiver: Node | None) -> str:
        name = self._source[receiver] if receiver and receiver.type in ("self", "identifier") else ""
        return OWN_CLASS if name == "self" else self._parameters.get(name, "") if name else ""

    def _of_path(self, node: Node, form: Literal["function", "value"]) -> Iterator[CallSite]:
        if node.type in _PATHS:
            name = "::".join(self._own_type if part == "Self" else part for part in self._source.path([node]))
            if name not in self._parameters:
                yield CallSite(name, node.start_byte, form)

    def _in_macro(self, tokens: Node) -> Iterator[CallSite]:
        """What a macro is given is not parsed, so there a call is a name before a parenthesis."""
        text = self._source.text
        for node in tokens.named_children:
            if node.type == "identifier" and text.startswith("(", node.end_byte):
                form = "method" if text.endswith(".", 0, node.start_byte) else "function"
                yield CallSite(self._source[node], node.start_byte, form)
