"""`bindnav rename`."""

import difflib
import io
import os
import sys
from collections.abc import Iterator

import click

from ..navigator import NotWritten, Refused, Renaming, shown, write_all
from . import output
from .session import parse, session
from .terminal import UnusableInput, printable


def rename(target: str, name: str, root: str, writes: bool) -> None:
    parsed, top = parse(target, root), os.path.abspath(root)
    with session(root) as navigator:
        try:
            renaming = navigator.rename(parsed, name).result()
        except Refused as refusal:
            _say(f"{target} is not renamed: {refusal}.")
            sys.exit(1)
    output.write(output.as_text(map(printable, _diff(renaming, top))))
    if writes:
        try:
            write_all(renaming.rewrites)
        except NotWritten as error:
            raise UnusableInput(f"{error}; no file is changed") from None
    for at in renaming.to_review:
        where = f"{shown(at.path, top)}:{at.line + 1}:{at.column + 1}"
        _say(f"{where}: to review, since {at.label}: {output.source_line(at)}")
    counts = f"{_counted(len(renaming.edits), 'place')} in {_counted(len(renaming.rewrites), 'file')}"
    _say(f"changed {counts}." if writes else f"--write would change {counts}.")


def _diff(renaming: Renaming, top: str) -> Iterator[str]:
    for path, rewrite in renaming.rewrites.items():
        before, after = _lines(rewrite.text), _lines(rewrite.result())
        yield from difflib.unified_diff(before, after, f"a/{shown(path, top)}", f"b/{shown(path, top)}", lineterm="")


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _say(message: str) -> None:
    click.echo(printable(f"bindnav: {message}"), err=True)
