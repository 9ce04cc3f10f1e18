"""The formats of `check` and `dump`."""

import json
import os
from collections.abc import Callable, Iterator
from urllib.parse import quote

import msgspec

from .. import VERSION
from ..navigator import FORMAT, RULES, Dump, Problem, shown
from .output import as_json, as_text, printable
from .session import UnusableInput

_LONGEST_TEXT = 500


class Report(msgspec.Struct):
    """A finding at a line and a column, both counted from 1. `text` is that line."""

    rule: str
    message: str
    file: str
    line: int
    column: int
    end_column: int
    text: str


def report(problem: Problem, root: str) -> Report:
    at = problem.location
    file, end_column = shown(at.path, os.path.abspath(root)), max(at.end_column, at.column)
    return Report(
        problem.rule, problem.message, file, at.line + 1, at.column + 1, end_column + 1, at.text[:_LONGEST_TEXT]
    )


def _text(reports: list[Report]) -> Iterator[str]:
    for item in reports:
        yield printable(f"{item.file}:{item.line}:{item.column}: {item.rule}: {item.message}")
        if item.text.strip():
            # The bar keeps a CI runner from taking the source line for one of its commands.
            yield printable(f"    | {item.text.strip()}")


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
        yield f"::error {','.join(properties)}::{data(item.message)}"


def _sarif(reports: list[Report]) -> dict[str, object]:
    def result(item: Report) -> dict[str, object]:
        region = {"startLine": item.line, "startColumn": item.column, "endColumn": item.end_column}
        location = {"artifactLocation": {"uri": quote(item.file), "uriBaseId": "%SRCROOT%"}, "region": region}
        text = item.message.replace("[", "\\[").replace("]", "\\]")  # brackets would make a link
        return {
            "ruleId": item.rule,
            "level": "error",
            "message": {"text": text},
            "locations": [{"physicalLocation": location}],
        }

    rules = [{"id": name, "shortDescription": {"text": rule.summary}} for name, rule in RULES.items()]
    tool = {"driver": {"name": "bindnav", "version": VERSION, "rules": rules}}
    return {
        "version": "2.1.0",
        "runs": [{"tool": tool, "columnKind": "unicodeCodePoints", "results": list(map(result, reports))}],
    }


CHECK_FORMATS: dict[str, Callable[[list[Report]], bytes]] = {
    "text": lambda reports: as_text(_text(reports)),
    "json": as_json,
    "github": lambda reports: as_text(_github(reports)),
    "sarif": lambda reports: as_json(_sarif(reports)),
}


def ctags(dump: Dump) -> bytes:
    """Each binding under its last name, which is the word that an editor looks up, and under its full names."""
    rows = {
        f'{tag}\t{binding.file}\t{binding.line};"\tkind:{binding.kind}'
        for binding in dump.bindings
        for tag in (binding.name.rpartition(".")[2], binding.name, *binding.aliases)
        if f"{tag}{binding.file}".isprintable() and tag
    }
    header = ["!_TAG_FILE_FORMAT\t2\t/extended/", "!_TAG_FILE_SORTED\t1\t/by byte/", "!_TAG_PROGRAM_NAME\tbindnav\t//"]
    return as_text(header + sorted(rows, key=lambda row: row.encode(errors="replace")))


class _Versioned(msgspec.Struct):
    format: int


def load_dump(path: str) -> Dump:
    try:
        with open(path, "rb") as file:
            values = json.load(file)
        if (version := msgspec.convert(values, _Versioned).format) > FORMAT:
            raise UnusableInput(
                f"{path}: this dump has format {version}, and this bindnav reads up to {FORMAT}; upgrade bindnav"
            )
        return msgspec.convert(values, Dump)
    except OSError as error:
        raise UnusableInput(f"{path}: it cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UnusableInput(f"{path}: this is not a whole bindnav dump: {error}") from None
