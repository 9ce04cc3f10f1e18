"""A workspace for the length of one command."""

import logging
import os
from collections.abc import Generator
from contextlib import closing, contextmanager

from ...navigator import BadTarget, Listener, Navigator, Target, parse_target
from .terminal import ProgressBar, UnusableInput, WarningFormatter


@contextmanager
def session(root: str) -> Generator[Navigator]:
    warnings = logging.StreamHandler()
    warnings.setFormatter(WarningFormatter())
    logging.basicConfig(handlers=[warnings], level=logging.WARNING)
    with closing(_Terminal()) as terminal, closing(Navigator([os.path.abspath(root)], quotes=True)) as navigator:
        navigator.listener = terminal
        if errors := navigator.settings_errors().result():
            raise UnusableInput(*errors)
        try:
            yield navigator
        except BadTarget as error:
            raise UnusableInput(str(error)) from None


def parse(target: str, root: str) -> Target:
    try:
        return parse_target(target, root)
    except BadTarget as error:
        raise UnusableInput(str(error)) from None


class _Terminal(Listener):
    def __init__(self) -> None:
        self._bar = ProgressBar()

    def progress(self, activity: str, done: int, total: int) -> None:
        self._bar.show(activity, done, total, " files")

    def bad_settings(self, message: str) -> None:
        """The command ends with it instead."""

    def close(self) -> None:
        self._bar.close()
