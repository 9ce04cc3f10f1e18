"""`bindnav rename`."""

import os
import sys
from collections.abc import Iterator

import click

from ...navigator import NotWritten, Refused, Renaming, counted, shown, write_all
from . import output
from .diffs import hunks
from .session import parse, session
from .signals import signals_held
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
    for at in renaming.to_review:
        where = f"{shown(at.path, top)}:{at.line + 1}:{at.column + 1}"
        _say(f"{where}: to review, since {at.label}: {output.source_line(at)}".removesuffix(": "))
    counts = f"{counted(len(renaming.edits), 'place')} in {counted(len(renaming.rewrites), 'file')}"
    if renaming.to_review:
        counts += f", with {counted(len(renaming.to_review), 'place')} left to review"
    if not writes:
        _say(f"--write would change {counts}.")
        return
    with signals_held():
        try:
            write_all(renaming.rewrites)
        except NotWritten as error:
            raise UnusableInput(str(error)) from None
        _say(f"changed {counts}.")


def _diff(renaming: Renaming, top: str) -> Iterator[str]:
    for path, rewrite in renaming.rewrites.items():
        yield f"--- a/{shown(path, top)}"
        yield f"+++ b/{shown(path, top)}"
        yield from hunks(rewrite.text, rewrite.changed_lines())


def _say(message: str) -> None:
    click.echo(printable(f"bindnav: {message}"), err=True)
