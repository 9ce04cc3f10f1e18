"""Text from the workspace must steer neither the terminal nor a CI runner that reads the log."""

import logging
import re
import sys
from typing import Any

import click

# All control characters but the tab, and those that turn the direction of writing.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COMMAND_AT_START = re.compile(r"\A(?=\s*::)")  # GitHub's `::error::`, which here can only begin a file's name
_COMMAND_ANYWHERE = re.compile(r"##(?=(?:vso|teamcity)?\[)", re.IGNORECASE)  # `##[error]`, `##vso[task.complete]`


def printable(line: str) -> str:
    return _COMMAND_AT_START.sub("./", _COMMAND_ANYWHERE.sub("## ", _CONTROL.sub(" ", line)))


class ProgressBar:
    """On standard error, if that is a terminal."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._activity = ""

    def show(self, activity: str, done: int, total: int | None, unit: str) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None or activity != self._activity:
            from tqdm import tqdm

            self.close()
            self._activity = activity
            self._bar = tqdm(desc=printable(activity), total=total, unit=unit, unit_scale=not unit, leave=False)
        self._bar.update(done - self._bar.n)
        if done == total:
            self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


class UnusableInput(click.ClickException):
    """Each of the messages gets a line."""

    exit_code = 2

    def __init__(self, *messages: str) -> None:
        super().__init__("\nError: ".join(map(printable, messages)))


class WarningFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        traceback = self.formatException(record.exc_info).split("\n") if record.exc_info else []
        return "\n".join(map(printable, [f"bindnav: {record.getMessage()}", *traceback]))
