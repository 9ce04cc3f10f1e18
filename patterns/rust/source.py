"""A Rust file as a tree of items, each with its attributes and its doc comment."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from ..expression import pattern
from ..limits import deeper
from ..text import Span, one_byte_each, without_conflict_marks
from ..written import Written
from .attributes import Option, attributes_of

_RELATIVE = ("crate", "self", "super", "")  # these say where a path starts, and name nothing
# A bracket outside strings, characters and comments
_BRACKET = pattern(r"""
    (?: // [^\n]*+ | /\* .*? (?: \*/ | \Z ) | \b b? r (?P<fence> \#*+ ) " .*? (?: " (?P=fence) | \Z )
      | " (?: [^"\\]++ | \\. )*+ "? | ' \\? . ' ) (*SKIP)(*FAIL)
    | [(){}\[\]]
""")


class Item(NamedTuple):
    """A function, a struct, a module, a field, a parameter, or whatever else can have attributes."""

    node: Node
    attributes: tuple[Option, ...]
    doc: str
    depth: int

    @property
    def kind(self) -> str:
        return self.node.type

    def attribute(self, *names: str) -> Option | None:
        return next((attribute for attribute in self.attributes if attribute.name in names), None)


class RustSource:
    """Offsets count in the `text`, in which macros may have been expanded."""

    def __init__(self, written: Written) -> None:
        self.written, self.text = written, written.text

    @cached_property
    def root(self) -> Node:
        _check_nesting(self.text)
        return Parser(_grammar()).parse(one_byte_each(without_conflict_marks(self.text))).root_node

    def __getitem__(self, node: Node | None) -> str:
        return self.text[node.start_byte : node.end_byte] if node else ""

    def field(self, node: Node, name: str) -> str:
        return self[node.child_by_field_name(name)]

    def members(self, item: Item) -> list[Item]:
        return list(self.items(item.node.child_by_field_name("body"), deeper(item.depth)))

    def items(self, parent: Node | None, depth: int = 0) -> Iterator[Item]:
        """Without those that only tests compile. Those that the parser found beside a syntax error count too."""
        attributes: list[Option] = []
        doc: list[str] = []
        for node in _flattened(parent):
            if node.type == "attribute_item":
                attributes += (each for inner in node.named_children for each in attributes_of(self.text, inner))
            elif node.type.endswith("comment"):
                doc += [self.field(node, "doc").removeprefix(" ").rstrip()] if node.child_by_field_name("outer") else []
            elif node.type != "visibility_modifier":
                doc += (each.value.removeprefix(" ") for each in attributes if each.name == "doc" and each.value)
                if not any(map(_is_for_tests, attributes)):
                    yield Item(node, tuple(attributes), "\n".join(doc), depth)
                attributes, doc = [], []

    def path(self, nodes: list[Node]) -> tuple[str, ...]:
        """`("shelf", "Shelf")` for `crate::shelf::Shelf<'a>`."""
        written = self.text[nodes[0].start_byte : nodes[-1].end_byte].partition("<")[0] if nodes else ""
        parts = (part.strip().removeprefix("r#") for part in written.split("::"))
        return tuple(part for part in parts if part not in _RELATIVE)

    def imports(self, use: Node) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each name that a `use` brings, with its path."""
        pending: list[tuple[tuple[str, ...], Node]] = [
            ((), argument) for argument in use.children_by_field_name("argument")
        ]
        for prefix, node in pending:
            path = (*prefix, *self.path(node.children_by_field_name("path")))
            if node.type == "use_as_clause":
                yield self.field(node, "alias"), path
            elif node.type == "scoped_use_list":
                pending += ((path, listed) for listed in node.children_by_field_name("list"))
            elif node.type == "use_list":
                pending += ((prefix, each) for each in node.named_children if not each.type.endswith("comment"))
            elif node.type != "use_wildcard" and (whole := (*prefix, *self.path([node]))):
                yield whole[-1], whole


def descendants(node: Node) -> Iterator[Node]:
    """In the order of the text, without going into the functions inside it."""
    pending = node.named_children[::-1]
    while pending:
        yield (inner := pending.pop())
        if inner.type != "function_item":
            pending += reversed(inner.named_children)


def without_lexemes(text: str) -> str:
    """Comments and strings become spaces."""
    letters = list(text)
    for node in _all_nodes(text):
        if node.type.endswith(("comment", "string_literal")):
            letters[node.start_byte : node.end_byte] = " " * (node.end_byte - node.start_byte)
    return "".join(letters)


def strings(text: str) -> list[Span]:
    literals = (node for node in _all_nodes(text) if node.type == "string_literal")
    return sorted((node.start_byte + 1, node.end_byte - 1) for node in literals)


def _check_nesting(text: str) -> None:
    depth = 0
    for bracket in _BRACKET.finditer(text):
        depth = deeper(depth) if bracket[0] in "([{" else max(0, depth - 1)


def _all_nodes(text: str) -> Iterator[Node]:
    pending = [RustSource(Written.unchanged(text)).root]
    while pending:
        node = pending.pop()
        pending += node.named_children
        yield node


@cache
def _grammar() -> Language:
    import tree_sitter_rust  # here, so that a tree without Rust does not load it

    return Language(tree_sitter_rust.language())


def _flattened(parent: Node | None) -> Iterator[Node]:
    pending = parent.named_children[::-1] if parent else []
    while pending:
        node = pending.pop()
        if node.type == "ERROR" or (node.type == "expression_statement" and node.named_child_count == 1):
            pending += reversed(node.named_children)
        else:
            yield node


def _is_for_tests(attribute: Option) -> bool:
    return attribute.name == "cfg" and [option.name for option in attribute.options] == ["test"]
