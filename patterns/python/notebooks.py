"""A Jupyter notebook as one module of Python, and the way between the offsets of that and of its JSON."""

import json
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, cast

from ..expression import plain_pattern, skip
from ..limits import UnusableFile
from ..text import Lines, Span, normalise
from .cells import as_python, blanked

_SPACE = plain_pattern(r"\s*")
# One character of a JSON string: `a`, `\n`, `\u00e9`, or a pair of surrogates
_CHARACTER = plain_pattern(r"\\u[dD][89abAB].. \\u[dD][c-fC-F].. | \\u.... | \\. | .")
_DECODER = json.JSONDecoder()


class Cell(NamedTuple):
    start: int  # in the module
    strings: list[Span]  # of its source in the JSON, without their quotes


class Notebook:
    """Its `source` has every cell in order, each ended by a line feed. Its `code` is the Python in that, in place."""

    def __init__(self, text: str) -> None:
        self.file = Lines(text)
        self.cells: list[Cell] = []
        self._characters: dict[int, list[Span]] = {}
        reader = _Reader(text)
        is_python = _is_python(
            _field(reader.metadata, "language_info", "name"), _field(reader.metadata, "kernelspec", "language")
        )
        sources: list[str] = []
        codes: list[str] = []
        start = 0
        for cell in reader.cells:
            source = normalise("".join(json.loads(text[first - 1 : last + 1]) for first, last in cell.strings))
            is_code = is_python and cell.fields.get("cell_type") == "code"
            is_code = is_code and _is_python(_field(cell.fields, "metadata", "vscode", "languageId"))
            self.cells.append(Cell(start, cell.strings))
            sources.append(f"{source}\n")
            codes.append(f"{as_python(source) if is_code else blanked(source)}\n")
            start += len(sources[-1])
        self.source, self.code = Lines("".join(sources)), "".join(codes)

    def cell_at(self, offset: int) -> int:
        """Counted from 0, among all cells."""
        return max(bisect_right(self._starts, offset) - 1, 0)

    def position_in_cell(self, offset: int, encoding: str) -> tuple[int, int]:
        line, column = self.source.position(offset, encoding)
        return line - self._first_line(self.cell_at(offset)), column

    def offset_in_cell(self, cell: int, line: int, column: int, encoding: str) -> int:
        """A position past the end of the cell is that end."""
        if cell >= len(self.cells):
            return len(self.code)
        end = self._starts[cell + 1] if cell + 1 < len(self.cells) else len(self.code)
        return min(self.source.offset(self._first_line(cell) + line, column, encoding), end - 1)

    def span_in_file(self, span: Span) -> Span:
        """Of a span of the module within one cell."""
        number = self.cell_at(span[0])
        characters = self._characters_of(number) if self.cells else []
        if not characters:
            return 0, 0
        first, last = (offset - self._starts[number] for offset in span)
        start = characters[first][0] if first < len(characters) else characters[-1][1]
        return start, characters[min(last, len(characters)) - 1][1] if last > first else start

    def offset_in_module(self, offset: int) -> int:
        """Of an offset in the JSON. One that is in no cell's source is the module's end."""
        for number, cell in enumerate(self.cells):
            if cell.strings and cell.strings[0][0] <= offset <= cell.strings[-1][1]:
                return cell.start + sum(end <= offset for _, end in self._characters_of(number))
        return len(self.code)

    @cached_property
    def _starts(self) -> list[int]:
        return [cell.start for cell in self.cells]

    def _first_line(self, cell: int) -> int:
        return self.source.position(self._starts[cell])[0] if self.cells else 0

    def _characters_of(self, number: int) -> list[Span]:
        """Where each character of a cell stands in the JSON."""
        if number not in self._characters:
            spans: list[Span] = []
            previous = ""
            for string in self.cells[number].strings:
                for found in _CHARACTER.finditer(self.file.text, *string):
                    character = json.loads(f'"{found[0]}"') if len(found[0]) > 1 else found[0]
                    is_dropped = previous + character in ("\r\n", "\ufeff")  # by `normalise`
                    spans += [] if is_dropped else [found.span()]
                    previous = character
            self._characters[number] = spans
        return self._characters[number]


def escaped(code: str) -> str:
    """As it stands in a notebook's JSON."""
    return json.dumps(code, ensure_ascii=False)[1:-1]


def _is_python(*stated: object) -> bool:
    """Going by the first language that is stated, if any is."""
    return "python" in str(next(filter(None, stated), "python")).lower()


def _field(value: Any, *keys: str) -> object:
    for key in keys:
        value = cast(dict[str, Any], value).get(key) if isinstance(value, dict) else None
    return value


class _CellAsRead(NamedTuple):
    fields: dict[str, Any]  # but for its source
    strings: list[Span]


class _Reader:
    """Walks the JSON down to the cells' sources, since `json` does not say where a string stands."""

    def __init__(self, text: str) -> None:
        self.cells: list[_CellAsRead] = []
        self._text, self._at = text, 0
        try:
            top = (
                self._object({"cells": lambda: self._sequence("[", "]", self._cell)}) if text.strip() else {"cells": 0}
            )
        except (ValueError, RecursionError) as error:
            raise UnusableFile(f"it is not a notebook's JSON: {error}") from None
        if "cells" not in top:
            raise UnusableFile("it is a notebook of a format before 4, or none")
        self.metadata = top.get("metadata")

    def _cell(self) -> None:
        strings: list[Span] = []

        def string() -> None:
            start = self._skip_space()
            if not isinstance(self._value(), str):
                raise json.JSONDecodeError("Expecting a string", self._text, start)
            strings.append((start + 1, self._at - 1))

        def source() -> None:
            if self._text.startswith("[", self._skip_space()):
                self._sequence("[", "]", string)
            else:
                string()

        self.cells.append(_CellAsRead(self._object({"source": source}), strings))

    def _object(self, readers: dict[str, Callable[[], object]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}

        def field() -> None:
            key = str(self._value())
            self._expect(":")
            fields[key] = readers.get(key, self._value)()

        self._sequence("{", "}", field)
        return fields

    def _sequence(self, opening: str, closing: str, read_item: Callable[[], None]) -> None:
        self._expect(opening)
        if not self._takes(closing):
            read_item()
            while self._takes(","):
                read_item()
            self._expect(closing)

    def _value(self) -> Any:
        value, self._at = _DECODER.raw_decode(self._text, self._skip_space())
        return value

    def _expect(self, sign: str) -> None:
        if not self._takes(sign):
            raise json.JSONDecodeError(f"Expecting {sign!r}", self._text, self._at)

    def _takes(self, sign: str) -> bool:
        is_there = self._text.startswith(sign, self._skip_space())
        self._at += is_there
        return is_there

    def _skip_space(self) -> int:
        self._at = skip(_SPACE, self._text, self._at, len(self._text))
        return self._at
