"""A workspace for the length of one command."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any

import click

from ...patterns.expression import pattern
from ..features import cursor, targets
from ..features.cursor import Subject
from ..navigator import Navigator
from ..paths import language, under_root
from ..project import Project
from ..workspace.scan import ACTIVITIES, NOTICEABLE, Job
from ..workspace.workspace import Workspace

_POSITION = pattern(r"(?P<file> .+? ) : (?P<line> [0-9]{1,9} ) : (?P<column> [0-9]{1,9} ) :?")
_NAME = pattern(r"\w++ (?: (?: \. | :: ) \w++ )*+")


class UnusableInput(click.ClickException):
    exit_code = 2


@contextmanager
def session(root: str) -> Generator[Navigator]:
    gc.set_threshold(100_000)
    logging.basicConfig(format="bindnav: %(message)s", level=logging.WARNING)
    bar = _ProgressBar()
    workspace = Workspace([os.path.abspath(root)], bar.show)
    workspace.on_settings_error = _refuse
    try:
        yield Navigator(workspace)
    finally:
        bar.close()
        workspace.rest()
        workspace.cache.close()


def _refuse(message: str) -> None:
    raise UnusableInput(message)


def locate(target: str, root: str) -> Callable[[Project], Subject]:
    """How to find what TARGET stands for."""
    position = _POSITION.fullmatch(target)
    if not position:
        if not _NAME.fullmatch(target):
            raise click.BadParameter(
                "give a dotted name, an op such as aten::gelu, or FILE:LINE:COLUMN", param_hint="TARGET"
            )
        return lambda project: targets.subject_named(project, target)
    file, line, column = position["file"], int(position["line"]), int(position["column"])
    path = next((os.path.abspath(p) for p in (os.path.join(root, file), file) if os.path.isfile(p)), None)
    if path is None or not language(path):
        raise UnusableInput(f"{file}: {'no such file' if path is None else 'not a Python, C or C++ source file'}")
    if not line or not column:
        raise UnusableInput(f"{target}: lines and columns count from 1")

    def subject(project: Project) -> Subject:
        listed = under_root(path, project.index.listing.roots)
        return cursor.subject_at(project, listed, project.sources.lines(listed).offset(line - 1, column - 1))

    return subject


class _ProgressBar:
    """Shown on a terminal only."""

    def __init__(self) -> None:
        self._bar: Any = None

    def show(self, job: Job, done: int, total: int) -> None:
        if total < NOTICEABLE or not sys.stderr.isatty():
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(desc=ACTIVITIES[job], total=total, unit=" files", leave=False)
        self._bar.update(done - self._bar.n)
        if done == total:
            self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
