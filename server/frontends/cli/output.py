"""Results as text and as JSON."""

import errno
import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import click
import msgspec

from ...navigator import (
    Affected,
    Coverage,
    Location,
    Status,
    TraceStep,
    as_unicode,
    heading_of,
    marks_of,
    remark_on,
    shown,
    source_line,
)
from .exits import drop_output
from .terminal import UnusableInput, printable

_LONGEST_HEADING = 200  # characters of a pasted text


class Printer:
    """Paths are shown relative to the root, and lines and columns counted from 1."""

    def __init__(self, root: str) -> None:
        self._file = cache(partial(shown, root=os.path.abspath(root)))

    def as_text(self, locations: list[Location]) -> bytes:
        return as_text(printable(f"{self._where(each)}: {each.label or source_line(each)}") for each in locations)

    def as_json(self, locations: list[Location]) -> bytes:
        return as_json(list(map(self._record, locations)))

    def tree_as_text(self, heading: str, steps: list[TraceStep]) -> bytes:
        first_line = heading.strip().partition("\n")[0][:_LONGEST_HEADING]
        return as_text([printable(first_line), *self._tree_lines(steps, "")] if steps else [])

    def tree_as_json(self, steps: list[TraceStep]) -> bytes:
        return as_json(list(map(self._tree_record, steps)))

    def tests_as_text(self, found: Affected) -> bytes:
        return as_text(map(printable, dict.fromkeys(self._file(test.location.path) for test in found.tests)))

    def tests_as_json(self, found: Affected) -> bytes:
        def record(step: TraceStep) -> dict[str, object]:
            return {"kind": step.kind, **self._record(step.location), **marks_of(step)}

        return as_json(
            [
                {**self._record(location), "name": name, "distance": distance, "path": list(map(record, way))}
                for location, name, distance, way in found.tests
            ]
        )

    def _where(self, location: Location) -> str:
        return f"{self._file(location.path)}:{location.line + 1}:{location.column + 1}"

    def _record(self, location: Location) -> dict[str, object]:
        at = {"file": self._file(location.path), "line": location.line + 1, "column": location.column + 1}
        cell = {"cell": location.cell.number + 1} if location.cell else {}
        return {**at, **cell, "name": location.label, "text": source_line(location)}

    def _tree_lines(self, steps: list[TraceStep], indent: str) -> Iterator[str]:
        for number, step in enumerate(steps, 1):
            branch, below = ("└─", "   ") if number == len(steps) else ("├─", "│  ")
            where = self._where(step.location) if step.url is None else step.url or "(its source is not here)"
            yield printable(
                f"{indent}{branch} {heading_of(step)}: {step.location.label}  {where}  {remark_on(step)}".rstrip()
            )
            yield from self._tree_lines(step.children, indent + below)

    def _tree_record(self, step: TraceStep) -> dict[str, object]:
        children = list(map(self._tree_record, step.children))
        return {
            "kind": step.kind,
            "backend": step.backend,
            **self._record(step.location),
            **marks_of(step),
            "children": children,
        }


def status_lines(status: Status, coverage: Coverage, cache_file: Path) -> Iterator[str]:
    for root, settings in status.roots.items():
        yield printable(f"root: {root}")
        chosen = {key: value for key, value in msgspec.to_builtins(settings).items() if value}
        yield from (printable(f"  {key} = {json.dumps(value, ensure_ascii=False)}") for key, value in chosen.items())
    yield from map(printable, _environment_lines(status))
    yield f"files: {status.files}"
    yield f"bindings: {sum(status.bindings.values())}"
    yield from (printable(f"  {convention}: {count}") for convention, count in status.bindings.items())
    yield f"modules in which check looks for missing names: {len(coverage.checked)}"
    yield f"modules in which it does not: {len(coverage.unchecked)}"
    yield from (printable(f"  {name}: {cause}") for name, cause in coverage.unchecked.items())
    yield f"vendored folders, which it does not check: {len(coverage.vendored)}"
    yield from (printable(f"  {folder}") for folder in coverage.vendored)
    yield f"skipped: {len(status.skipped)}"
    yield from (printable(f"  {path}: {problem}") for path, problem in status.skipped.items())
    size = sum(file.stat().st_size for file in cache_file.parent.glob(f"{cache_file.name}*"))
    yield printable(f"cache: {cache_file} ({size / 1e6:.1f} MB)" if size else f"cache: {cache_file} (not in use)")


def _environment_lines(status: Status) -> Iterator[str]:
    if status.environment is None:
        yield "environment: none found"
        return
    prefix, origin, _, python = status.environment
    yield f"environment: {prefix} ({origin}), Python {python or 'of an unknown version'}, {status.installed} packages"
    for name, version, source in status.imported:
        yield f"  {name} {version}: {source or f'no source; `bindnav fetch {name}` gets it'}"


def as_json(value: object) -> bytes:
    """`##` can only stand in a string, and is spelled so that no CI runner takes `##[error]` for a command."""
    return msgspec.json.format(msgspec.json.encode(value).replace(b"##", b"#\\u0023"), indent=1) + b"\n"


def as_text(lines: Iterable[str]) -> bytes:
    return as_unicode("".join(f"{line}\n" for line in lines)).encode()


def write(data: bytes, file: str | None = None) -> None:
    """UTF-8 in any locale. A file is replaced whole or not at all."""
    if file in (None, "-"):
        _write_to_standard_output(data)
        return
    if not file:
        raise UnusableInput("the name of the output file is empty")
    try:
        with click.open_file(file, "wb", atomic=os.path.isfile(file) or not os.path.exists(file)) as output:
            output.write(data)
    except OSError as error:
        raise UnusableInput(f"{file}: it cannot be written: {error.strerror}") from None


def _write_to_standard_output(data: bytes) -> None:
    """A reader that has seen enough, as `head` does, is no failure."""
    if sys.stdout is None:
        raise UnusableInput("standard output cannot be written: it is closed")
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        drop_output()
        if error.errno != errno.EPIPE:
            raise UnusableInput(f"standard output cannot be written: {error.strerror}") from None
