"""A Rust module as the other parts of this provider see it: its paths, and the Python names of its items.

An item is declared in one place and added to a Python module in another. So each is bound in a table of its own, its
*row*, and adding it makes that table a part of the module.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from tree_sitter import Node

from ....patterns.names import words_of_name
from ....patterns.rust.attributes import Option
from ....patterns.rust.source import Item, RustSource
from ...facts import GlobalValue, Made, Pathed, Text
from ...marks import Marks

CONVENTION = "pyo3"

_ROW = "'s row"
_WITH_OPTIONS = ("pyo3", "pyclass", "pyfunction", "pyfn", "pymodule")


class Context(NamedTuple):
    """`inline` has the names of the `mod` blocks around, and `imported` the paths of what their `use`s bring."""

    source: RustSource
    marks: Marks
    places: "count[int]"
    inline: tuple[str, ...]
    imported: dict[str, tuple[str, ...]]

    def made(self) -> Made:
        return Made(next(self.places))

    def declare_class(self, name: str, class_: Made) -> GlobalValue:
        return GlobalValue("::".join((*self.inline, name)), class_)

    def declare_row(self, name: str, row: Made) -> GlobalValue:
        return self.declare_class(name + _ROW, row)

    def class_at(self, path: tuple[str, ...]) -> Pathed:
        first, *rest = path or ("",)
        return Pathed("::".join((*self.imported.get(first, (first,) if rest else (*self.inline, first)), *rest)))

    def row_at(self, path: tuple[str, ...]) -> Pathed:
        return Pathed(self.class_at(path).path + _ROW)

    def identifier(self, node: Node) -> Text:
        return Text(self.source[node].removeprefix("r#"), self.marks.at((node.start_byte, node.end_byte)))

    def own_name(self, item: Item) -> Text | None:
        node = item.node.child_by_field_name("name")
        return node and self.identifier(node)

    def python_name(self, item: Item, rule: str = "") -> Text | None:
        """What `name = "…"` says, or else the item's own name, changed by the `rule` of a `rename_all`."""
        if (given := option(item, "name")) and given.value:
            return Text(given.value, self.marks.at(given.value_span))
        own = self.own_name(item)
        return own and Text(_renamed(own.value, rule), own.mark)


def options(item: Item) -> Iterator[Option]:
    for attribute in item.attributes:
        yield from attribute.options if attribute.name in _WITH_OPTIONS else [attribute]


def option(item: Item, *names: str) -> Option | None:
    return next((each for each in options(item) if each.name in names), None)


def option_value(item: Item, name: str) -> str:
    found = option(item, name)
    return found.value if found else ""


def _renamed(name: str, rule: str) -> str:
    words: list[str] = [word.lower() for word in words_of_name(name)] if rule else []
    capitalised = [word.capitalize() for word in words]
    spellings = {
        "camelCase": "".join((*words[:1], *capitalised[1:])),
        "PascalCase": "".join(capitalised),
        "snake_case": "_".join(words),
        "kebab-case": "-".join(words),
        "SCREAMING_SNAKE_CASE": "_".join(words).upper(),
        "SCREAMING-KEBAB-CASE": "-".join(words).upper(),
        "lowercase": name.lower(),
        "UPPERCASE": name.upper(),
    }
    return spellings.get(rule) or name
