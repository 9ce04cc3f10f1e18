"""Attributes such as `#[pyclass(name = "Shelf", frozen)]`, whose arguments are mere tokens to the parser."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..limits import deeper
from ..text import Span


class Option(NamedTuple):
    """An attribute or one of its arguments: `frozen`, `name = "Shelf"` or `getter(size)`.

    `name` is the last part of its path. A string's `value` is without its quotes. A value that begins with brackets
    has their comma-separated `parts`, without comments.
    """

    name: str
    span: Span
    value: str = ""
    value_span: Span = (0, 0)
    options: tuple["Option", ...] = ()
    parts: tuple[str, ...] | None = None


def attributes_of(text: str, attribute: Node) -> Iterator[Option]:
    """One as a rule. `cfg_attr(condition, a, b)` is `a` and `b`, whatever the condition."""
    pending = list(_options(text, attribute.children, 0))
    for option in pending:
        if option.name == "cfg_attr":
            pending += option.options[1:]
        else:
            yield option


def arguments_of(tree: Node) -> list[list[Node]]:
    """The comma-separated parts of a macro's brackets."""
    return _split(tree.children[1:-1])


def _options(text: str, tokens: list[Node], depth: int) -> Iterator[Option]:
    for part in _split(tokens):
        equals = next((index for index, token in enumerate(part) if token.type == "="), len(part))
        head, value = part[:equals], part[equals + 1 :]
        inner = head.pop().children[1:-1] if head and head[-1].type == "token_tree" else []
        if not head:
            continue
        name = head[-1].child_by_field_name("name") or head[-1]
        span, value_span = content_span([name]), content_span(value) if value else (0, 0)
        options = tuple(_options(text, inner, deeper(depth)))
        is_list = bool(value) and value[0].type == "token_tree"
        parts = tuple(_spelled(text, each) for each in arguments_of(value[0])) if is_list else None
        yield Option(text[slice(*span)].removeprefix("r#"), span, text[slice(*value_span)], value_span, options, parts)


def _spelled(text: str, tokens: list[Node]) -> str:
    """With one space wherever anything stands between two of them."""
    ends = [tokens[0].start_byte, *(token.end_byte for token in tokens)]
    return "".join(
        (" " if end < token.start_byte else "") + text[token.start_byte : token.end_byte]
        for end, token in zip(ends, tokens, strict=False)
    )


def content_span(tokens: list[Node]) -> Span:
    """Of a lone string, what stands between its quotes."""
    start, end = tokens[0].start_byte, tokens[-1].end_byte
    return (start + 1, end - 1) if [token.type for token in tokens] == ["string_literal"] else (start, end)


def _split(tokens: list[Node]) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for token in tokens:
        if token.type == ",":
            parts.append([])
        elif not token.type.endswith("comment"):
            parts[-1].append(token)
    return [part for part in parts if part]
