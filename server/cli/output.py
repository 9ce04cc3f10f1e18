"""Results as text and as JSON."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import click
import msgspec

from ..navigator import Location, Status, TraceStep, shown
from .session import UnusableInput

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")  # all but the tab
_LONGEST_LINE = 200


def printable(text: str) -> str:
    """Text from the workspace must not steer the terminal."""
    return _CONTROL.sub(" ", text)


class Printer:
    """Paths are shown relative to the root, and lines and columns counted from 1."""

    def __init__(self, root: str) -> None:
        self._file = cache(partial(shown, root=os.path.abspath(root)))

    def as_text(self, locations: list[Location]) -> bytes:
        return as_text(printable(f"{self._where(each)}: {each.label or _source_line(each)}") for each in locations)

    def as_json(self, locations: list[Location]) -> bytes:
        return as_json(list(map(self._record, locations)))

    def tree_as_text(self, heading: str, steps: list[TraceStep]) -> bytes:
        return as_text([heading, *self._tree_lines(steps, "")] if steps else [])

    def tree_as_json(self, steps: list[TraceStep]) -> bytes:
        return as_json(list(map(self._tree_record, steps)))

    def _where(self, location: Location) -> str:
        return f"{self._file(location.path)}:{location.line + 1}:{location.column + 1}"

    def _record(self, location: Location) -> dict[str, object]:
        at = {"file": self._file(location.path), "line": location.line + 1, "column": location.column + 1}
        return {**at, "name": location.label, "text": _source_line(location)}

    def _tree_lines(self, steps: list[TraceStep], indent: str) -> Iterator[str]:
        for number, step in enumerate(steps, 1):
            branch, below = ("└─", "   ") if number == len(steps) else ("├─", "│  ")
            heading = step.backend if step.kind == "implementation" and step.backend else step.kind
            yield printable(f"{indent}{branch} {heading}: {step.location.label}  {self._where(step.location)}")
            yield from self._tree_lines(step.children, indent + below)

    def _tree_record(self, step: TraceStep) -> dict[str, object]:
        children = list(map(self._tree_record, step.children))
        return {"kind": step.kind, "backend": step.backend, **self._record(step.location), "children": children}


def _source_line(location: Location) -> str:
    return location.text.strip()[:_LONGEST_LINE]


def status_lines(status: Status, caches: list[Path]) -> Iterator[str]:
    for root, settings in status.roots.items():
        yield printable(f"root: {root}")
        chosen = {key: value for key, value in msgspec.to_builtins(settings).items() if value}
        yield from (printable(f"  {key} = {json.dumps(value, ensure_ascii=False)}") for key, value in chosen.items())
    yield f"files: {status.files}"
    yield f"bindings: {sum(status.bindings.values())}"
    yield from (printable(f"  {convention}: {count}") for convention, count in status.bindings.items())
    yield f"skipped: {len(status.skipped)}"
    yield from (printable(f"  {path}: {problem}") for path, problem in status.skipped.items())
    for path in caches:
        size = sum(file.stat().st_size for file in path.parent.glob(f"{path.name}*"))
        yield f"cache: {path} ({size / 1e6:.1f} MB)" if size else f"cache: {path} (not in use)"


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def as_text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def write(data: bytes, file: str | None = None) -> None:
    """UTF-8 in any locale. A file is replaced whole or not at all."""
    if file in (None, "-"):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    try:
        with click.open_file(file, "wb", atomic=os.path.isfile(file) or not os.path.exists(file)) as output:
            output.write(data)
    except OSError as error:
        raise UnusableInput(f"{file}: it cannot be written: {error.strerror}") from None
