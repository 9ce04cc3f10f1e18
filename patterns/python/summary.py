"""A Python file's summary: its module's scope, in which each outermost function is parsed when it is first asked for.

The *skeleton* is the file without the bodies of those functions. Their headers are part of it.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import msgspec
import tree_sitter_python
from tree_sitter import Language, Node, Parser, Range

from ..expression import occurrences
from ..limits import PYTHON_DEPTH
from ..text import Span, one_byte_each, without_conflict_marks
from .blocks import Block, blocks
from .nodes import Attribute, Expression, Name
from .scopes import Scope, Suite
from .statements import StatementReader

_PYTHON = Language(tree_sitter_python.language())
_DEEPENING = ("(", "[", "{", ".", ":", "-", "+", "~", "**", "if", "not", "await")
_BARE_HEADER = b"def f():"  # stands before a body that is parsed alone


class _Packed(NamedTuple):
    blocks: list[Block]
    suite: msgspec.Raw
    problem: str


_PACKED, _SUITE = msgspec.msgpack.Decoder(_Packed), msgspec.msgpack.Decoder(Suite)


class Translated(NamedTuple):
    """A text as Python, with the same offsets, and the reader for that."""

    text: str
    reader: Callable[[str, Mapping[int, Block]], StatementReader] = StatementReader


class Summary:
    """A language that extends Python says how to `translate` it. That is done only once something must be parsed."""

    def __init__(self, text: str, translate: Callable[[str], Translated] = Translated) -> None:
        self.text = text
        self._code = _Code(text, translate)
        self._packed: _Packed | None = None
        self._fields: dict[tuple[int, str], list[Expression]] = {}

    @property
    def problem(self) -> str:
        """What was left out of the parts that have been parsed so far, and why."""
        return self._code.problem

    def find_problem(self) -> str:
        """The same of the whole file. Only a part with enough brackets and operators to be too deep is parsed."""
        if _may_be_too_deep(self.text):
            candidates = [block for block in self.blocks if _may_be_too_deep(self.text[block.start : block.end])]
            if _may_be_too_deep("".join(self.text[start:end] for start, end in self.skeleton())):
                self.module.chain(0)
            for block in candidates:
                self.module.chain(block.start)
        return self.problem

    @cached_property
    def blocks(self) -> list[Block]:
        return self._packed.blocks if self._packed else blocks(self._code.without_marks)

    @cached_property
    def module(self) -> Scope:
        suite = _SUITE.decode(self._packed.suite) if self._packed else self._code.skeleton(self.blocks, self.skeleton())
        module = Scope("module", "", -1, 0, len(self.text), suite=suite)
        module.defer_to(self._code.body)
        return module

    def pack(self) -> bytes:
        """The skeleton, in a form that `unpack` reads some twenty times faster than it can be parsed."""
        suite = msgspec.Raw(msgspec.msgpack.encode(self.module.suite))
        return msgspec.msgpack.encode(_Packed(self.blocks, suite, self.problem))

    def unpack(self, packed: bytes) -> None:
        self._packed = _PACKED.decode(packed)
        self._code.problem = self._code.problem or self._packed.problem

    def skeleton(self) -> Iterator[Span]:
        ends = [0, *(block.end for block in self.blocks)]
        starts = [*(block.start for block in self.blocks), len(self.text)]
        return zip(ends, starts, strict=True)

    def block_at(self, offset: int) -> int | None:
        """The number of the block whose header or body holds `offset`."""
        number = bisect_right(self._block_offsets, offset) - 1
        return number if number >= 0 and offset <= self.blocks[number].end else None

    def fields(self, class_: Scope, name: str) -> list[Expression]:
        """What the methods of a class assign to `self.name`."""
        if (class_.at, name) not in self._fields:
            methods = dict.fromkeys(map(class_.child_before, self._possible_targets(class_, name)))
            self._fields[class_.at, name] = [value for method in methods for value in _assigned_by(method, name)]
        return self._fields[class_.at, name]

    def _possible_targets(self, class_: Scope, name: str) -> Iterator[int]:
        for at in occurrences(self.text, name, class_.start, class_.end):
            if self.text[at - 1] == "." and not self.text.startswith(("(", ".", "["), at + len(name)):
                yield at

    @cached_property
    def _block_offsets(self) -> list[int]:
        return [block.at for block in self.blocks]


class _Code:
    """Parses parts of a text.

    Scopes hold this and not their summary, so that a summary is freed as soon as it is dropped.
    """

    def __init__(self, text: str, translate: Callable[[str], Translated]) -> None:
        self.text, self.problem, self._translate = text, "", translate

    @cached_property
    def _translated(self) -> Translated:
        return self._translate(self.text)

    @cached_property
    def without_marks(self) -> str:
        return without_conflict_marks(self._translated.text)

    def skeleton(self, blocks: list[Block], parts: Iterable[Span]) -> Suite:
        # The parser leaps over each body to its last character, which is made a whole statement: `def fire(clay):0`.
        source = bytearray(self._bytes(0, len(self.text)))
        for block in blocks:
            source[block.end - 1] = ord("0")
            if block.is_broken:
                source[block.at : block.start] = _mended(bytes(source[block.at : block.start]))
        ranges = _ranges(source, [(max(start - 1, 0), end) for start, end in parts])
        root = Parser(_PYTHON, included_ranges=ranges).parse(bytes(source)).root_node
        reader = self._translated.reader(self._translated.text, {block.end: block for block in blocks})
        suite = reader.module(root)
        self._note_problem(reader)
        return suite

    def body(self, function: Scope) -> Suite:
        tree = Parser(_PYTHON).parse(_BARE_HEADER + self._bytes(function.start, function.end))
        root = tree.root_node_with_offset(function.start - len(_BARE_HEADER), (0, 0))
        reader = self._translated.reader(self._translated.text, {})
        suite = reader.suite(function, _statements(root, function.start))
        self._note_problem(reader)
        return suite

    def _note_problem(self, reader: StatementReader) -> None:
        if reader.too_deep_at is not None and not self.problem:
            line = self.text.count("\n", 0, reader.too_deep_at) + 1
            self.problem = f"what nests deeper than the limit of {PYTHON_DEPTH:,} is left out, at line {line}"

    def _bytes(self, start: int, end: int) -> bytes:
        return one_byte_each(self.without_marks[start:end])


def _mended(header: bytes) -> bytes:
    """`def fire():` for `def fire(clay,`, and as long: the name is cut if there is no room."""
    up_to_name = header.partition(b"(")[0].rstrip(b": ")[: len(header) - len(b"():")]
    return (up_to_name + b"():").ljust(len(header))


def _may_be_too_deep(code: str) -> bool:
    return len(code) > PYTHON_DEPTH and sum(map(code.count, _DEEPENING)) >= PYTHON_DEPTH // 2


def _ranges(source: bytearray, parts: list[Span]) -> list[Range]:
    ranges: list[Range] = []
    line = 0
    for start, end in parts:
        first, line = line, line + source.count(b"\n", start, end)
        ranges.append(Range((first, 0), (line, 0), start, end))
    return ranges


def _statements(root: Node | None, start: int) -> list[Node]:
    """The statements of a body that was parsed alone, and begins at `start`.

    After a syntax error they may lie beside the bare header's function, and that may lie within an error.
    """
    found: list[Node] = []
    while root:
        children = root.named_children
        found[:0] = (node for node in children if node.start_byte >= start)
        root = next((node for node in children if node.start_byte < start < node.end_byte), None)
    return found


def _assigned_by(method: Scope | None, field: str) -> Iterator[Expression]:
    if method is None or not method.parameters:
        return
    for store in method.body.stores:
        match store.target:
            case Attribute(Name(receiver), name) if name == field and receiver == method.parameters[0].name:
                yield store.value
            case _:
                pass


def running_on(text: str) -> tuple[int, int] | None:
    """If a statement would take in what follows the text: its offset, and that of its first faulty part."""
    *others, last = Parser(_PYTHON).parse(one_byte_each(f"{text}\n_ = _\n")).root_node.children
    is_apart = last.start_byte > len(text) and not last.has_error
    if is_apart and not (others and others[-1].has_error):
        return None
    statement = faulty = next((node for node in reversed([*others, last]) if node.has_error), last)
    while not faulty.is_error and (inner := next((child for child in faulty.children if child.has_error), None)):
        faulty = inner
    return min(statement.start_byte, len(text)), min(faulty.start_byte, len(text))
