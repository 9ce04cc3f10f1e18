"""A workspace for the length of one command."""

import gc
import logging
import os
import sys
from collections.abc import Generator
from contextlib import closing, contextmanager
from typing import Any

from ..navigator import BadTarget, Listener, Navigator, Target, parse_target
from .terminal import UnusableInput, WarningFormatter


@contextmanager
def session(root: str) -> Generator[Navigator]:
    gc.set_threshold(100_000)
    warnings = logging.StreamHandler()
    warnings.setFormatter(WarningFormatter())
    logging.basicConfig(handlers=[warnings], level=logging.WARNING)
    with closing(_Terminal()) as terminal, closing(Navigator([os.path.abspath(root)], quotes=True)) as navigator:
        navigator.listener = terminal
        if errors := navigator.settings_errors().result():
            raise UnusableInput(*errors)
        yield navigator


def parse(target: str, root: str) -> Target:
    try:
        return parse_target(target, root)
    except BadTarget as error:
        raise UnusableInput(str(error)) from None


class _Terminal(Listener):
    """Shows a progress bar, on a terminal only."""

    def __init__(self) -> None:
        self._bar: Any = None

    def progress(self, activity: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(desc=activity, total=total, unit=" files", leave=False)
        self._bar.update(done - self._bar.n)
        if done == total:
            self.close()

    def bad_settings(self, message: str) -> None:
        """The command ends with it instead."""

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
