"""`bindnav stubs`."""

import os
import sys
from collections.abc import Sequence

import click

from ...navigator import update_stubs
from . import output
from .session import session
from .signals import signals_held
from .terminal import UnusableInput, printable


def update(modules: Sequence[str], root: str, folder: str, writes: bool) -> None:
    with session(root) as navigator:
        stubs = navigator.stubs(modules, folder and os.path.abspath(folder)).result()
    with signals_held():
        outcome = update_stubs(stubs, os.path.abspath(root), writes)
    output.write(output.as_text(map(printable, outcome.changed)))
    for sentence in outcome.sentences(writes):
        click.echo(printable(f"bindnav: {sentence}"), err=True)
    if outcome.failures:
        raise UnusableInput(*outcome.failures)
    sys.exit(1 if outcome.changed and not writes else 0)
