"""Exit statuses. Python and click give 1 for any failure, which here means findings, or that nothing was found."""

import contextlib
import os
import sys
import traceback
from typing import Any, NoReturn

import click

from .terminal import printable

_FAILED = 2
_INTERRUPTED = 130


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            try:
                super().main(*arguments, **options)
            except SystemExit as leaving:
                _leave(leaving.code if isinstance(leaving.code, int) else 0)
        except OSError as error:  # click's own output, such as the help, on a full disk
            _fail(f"Error: {error}")
        except Exception:
            _fail(f"Error: bindnav failed, which is a fault of its own:\n{traceback.format_exc().rstrip()}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)


def drop_output() -> None:
    """After a failure to write: Python would try the rest again as it exits, and end with a status of its own."""
    if sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _leave(status: int) -> NoReturn:
    """At once. To free all that a large project has filled would take a fifth of a command's time."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(status)


def _fail(message: str) -> NoReturn:
    with contextlib.suppress(OSError):
        click.echo("\n".join(map(printable, message.split("\n"))), err=True)
    os._exit(_FAILED)
