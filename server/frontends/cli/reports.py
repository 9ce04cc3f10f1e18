"""The formats of `check`."""

import os
from collections.abc import Iterator

import msgspec

from ...navigator import Location, Problem, relative_to, repository_top, shown
from .output import as_json, as_text
from .sarif import sarif
from .terminal import printable

_LONGEST_TEXT = 500


class OtherSide(msgspec.Struct, omit_defaults=True):
    message: str
    file: str
    line: int
    column: int
    cell: int = 0

    def __str__(self) -> str:
        return f"{self.message}: {self.file}:{self.line}:{self.column}"


class Report(msgspec.Struct, omit_defaults=True):
    """A finding at a line and a column, both counted from 1. `text` is that line."""

    rule: str
    message: str
    file: str
    line: int
    column: int
    end_column: int
    text: str
    related: list[OtherSide] = []
    cell: int = 0  # of a notebook, from 1


def formatted(problems: list[Problem], root: str, format_: str) -> bytes:
    top = os.path.abspath(root)
    if format_ in ("github", "sarif"):
        problems, top = _from_repository(problems, top)
    if format_ == "sarif":
        return as_json(sarif(problems, top))
    reports = [report(problem, top) for problem in problems]
    if format_ == "json":
        return as_json(reports)
    return as_text(_github(reports) if format_ == "github" else _text(reports))


def report(problem: Problem, top: str) -> Report:
    at = problem.location
    file, end_column = shown(at.path, top), max(at.end_column, at.column)
    others = [problem.other_side] if problem.other_side else []
    related = [
        OtherSide(each.label, shown(each.path, top), each.line + 1, each.column + 1, _cell(each)) for each in others
    ]
    text = at.text[:_LONGEST_TEXT]
    return Report(
        problem.rule, problem.message, file, at.line + 1, at.column + 1, end_column + 1, text, related, _cell(at)
    )


def _cell(at: Location) -> int:
    return at.cell.number + 1 if at.cell else 0


def _text(reports: list[Report]) -> Iterator[str]:
    for item in reports:
        yield printable(f"{item.file}:{item.line}:{item.column}: {item.rule}: {item.message}")
        if item.text.strip():
            # The bar keeps a CI runner from taking the source line for one of its commands.
            yield printable(f"    | {item.text.strip()}")
        yield from (printable(f"    = {other}") for other in item.related)


def _github(reports: list[Report]) -> Iterator[str]:
    def data(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

    for item in reports:
        values = {
            "file": item.file,
            "line": item.line,
            "col": item.column,
            "endColumn": item.end_column,
            "title": f"bindnav: {item.rule}",
        }
        properties = (
            f"{key}={data(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in values.items()
        )
        message = "\n".join([item.message, *map(str, item.related)])
        yield "::error " + printable(f"{','.join(properties)}::{data(message)}")


def _from_repository(problems: list[Problem], root: str) -> tuple[list[Problem], str]:
    """The same problems with the root's links resolved, and the folder from which GitHub takes their paths."""
    real = os.path.realpath(root)

    def resolved(at: Location) -> Location:
        return at._replace(path=os.path.normpath(os.path.join(real, relative_to(at.path, root))))

    def moved(problem: Problem) -> Problem:
        other_side = problem.other_side and resolved(problem.other_side)
        return problem._replace(location=resolved(problem.location), other_side=other_side)

    return list(map(moved, problems)), repository_top(real) or real
