"""`bindnav fetch`: getting, listing and removing the sources of packages."""

import contextlib
import os
import sys
from collections import Counter
from collections.abc import Sequence

import click

from ...navigator import NO_ENVIRONMENT, FetchFailed, Report, Source, canonical_name, fetch, fetched_sources, remove
from . import output
from .session import session
from .terminal import ProgressBar, UnusableInput, printable


def fetch_all(names: Sequence[str], root: str, index_url: str, origin: str) -> None:
    """One that fails does not stop the others."""
    with session(root) as navigator:
        installed = navigator.installed().result()
        if installed is None:
            raise UnusableInput(NO_ENVIRONMENT)
        names = names or [package.name for package in navigator.imported_packages(installed).result()]
    if not names:
        _say(f"The project imports no native package of {installed.environment.prefix}.")
    has_failed = False
    for name in names:
        try:
            with contextlib.closing(_OnTerminal(name)) as report:
                outcome = fetch(installed, os.path.abspath(root), name, report, index_url, origin)
                output.write(output.as_text([printable(outcome.where)]))
                if outcome.lacks:
                    report.say(outcome.lacks)
        except FetchFailed as error:
            has_failed = True
            _say(f"Error: {name}: {error}")
    sys.exit(2 if has_failed else 0)


def show(names: Sequence[str]) -> None:
    found = [source for name in names for source in _named(name)] if names else fetched_sources()
    counts = Counter((source.name, source.version) for source in found)
    lines = (_line(source, has_namesakes=counts[source.name, source.version] > 1) for source in found)
    output.write(output.as_text(map(printable, lines)))


def remove_all(names: Sequence[str]) -> None:
    failures = [
        f"{name}: no source of it is here; `bindnav fetch --list` shows which are" for name in names if not _named(name)
    ]
    for source in (source for name in names for source in _named(name)):
        try:
            remove(source)
        except OSError as error:
            failures.append(f"{source.path}: it cannot be removed: {error.strerror}")
        else:
            output.write(output.as_text([printable(f"removed {source.name} {source.version}")]))
    if failures:
        raise UnusableInput(*failures)


def _line(source: Source, has_namesakes: bool) -> str:
    """With its origin, unless it is simply the release of its version."""
    line = f"{source.name} {source.version}  {source.size() / 1e6:.1f} MB  {source.path}"
    origin = source.origin()
    if origin and origin.address and (has_namesakes or origin.serves_any or origin.direct_id or origin.build):
        return f"{line}  from {origin.address}"
    return line


def _named(requirement: str) -> list[Source]:
    """`kiln`, or `kiln==1.2`."""
    name, operator, version = requirement.partition("==")
    release = version.partition("+")[0]
    if operator and not release:  # as from a variable that is not set
        raise UnusableInput(f"{requirement}: no version follows `==`. The name alone means every version.")
    return [each for each in fetched_sources() if each.name == canonical_name(name) and release in ("", each.version)]


def _say(line: str) -> None:
    click.echo(printable(line), err=True)


class _OnTerminal(Report):
    def __init__(self, name: str) -> None:
        self._name, self._bar = name, ProgressBar()

    def say(self, sentence: str) -> None:
        self._bar.close()
        _say(f"{self._name}: {sentence}")

    def progress(self, activity: str, done: int, total: int | None) -> None:
        self._bar.show(f"{self._name}: {activity}", done, total, unit="")

    def close(self) -> None:
        self._bar.close()
