"""Results as text and as JSON."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import msgspec

from ...patterns.expression import pattern
from ..features.dump import position
from ..features.status import Status
from ..features.trace import Step
from ..project import Place, Project
from .session import UnusableInput

_CONTROL = pattern(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")
_LONGEST_LINE = 200


def printable(text: str) -> str:
    """Text from the workspace must not steer the terminal."""
    return _CONTROL.sub(" ", text)


def where(project: Project, place: Place) -> str:
    at = position(project, place.path, place.span[0])
    return f"{at.file}:{at.line}:{at.column}"


def source_line(project: Project, place: Place) -> str:
    lines = project.sources.lines(place.path)
    return lines.line(lines.position(place.span[0])[0]).strip()[:_LONGEST_LINE]


def place_line(project: Project, place: Place) -> str:
    return printable(f"{where(project, place)}: {place.label or source_line(project, place)}")


def place_record(project: Project, place: Place) -> dict[str, object]:
    at = msgspec.structs.asdict(position(project, place.path, place.span[0]))
    return {**at, "name": place.label, "text": source_line(project, place)}


def tree_lines(project: Project, steps: tuple[Step, ...] | list[Step], indent: str = "") -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        last = number == len(steps)
        heading = step.backend if step.kind == "implementation" and step.backend else step.kind
        yield printable(f"{indent}{'└─' if last else '├─'} {heading}: {step.place.label}  {where(project, step.place)}")
        yield from tree_lines(project, step.children, indent + ("   " if last else "│  "))


def tree_record(project: Project, step: Step) -> dict[str, object]:
    children = [tree_record(project, child) for child in step.children]
    return {"kind": step.kind, "backend": step.backend, **place_record(project, step.place), "children": children}


def status_lines(status: Status, cache: Path) -> Iterator[str]:
    for root, settings in status.roots.items():
        yield printable(f"root: {root}")
        chosen = {key: value for key, value in msgspec.to_builtins(settings).items() if value}
        yield from (printable(f"  {key} = {json.dumps(value, ensure_ascii=False)}") for key, value in chosen.items())
    yield f"files: {status.files}"
    yield f"bindings: {sum(status.bindings.values())}"
    yield from (printable(f"  {convention}: {count}") for convention, count in status.bindings.items())
    yield f"skipped: {len(status.skipped)}"
    yield from (printable(f"  {path}: {problem}") for path, problem in status.skipped.items())
    size = sum(file.stat().st_size for file in cache.parent.glob(f"{cache.name}*"))
    yield f"cache: {cache} ({size / 1e6:.1f} MB)" if size else f"cache: {cache} (not in use)"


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
