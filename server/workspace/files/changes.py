"""What has changed in a root since a revision, as git tells it."""

import os
from typing import NamedTuple

from ....patterns.expression import pattern
from ..jobs import is_read
from .git import git

_HUNK = pattern(r"(?m) ^ @@ [ ] \S++ [ ] \+ (?P<first> \d++ ) (?: , (?P<count> \d++ ) )?")  # @@ -7,2 +9,3 @@
_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--relative")


class NoChanges(Exception):
    """Git cannot tell them. The message says why."""


class Hunk(NamedTuple):
    """Lines of the file as it is now, counted from 0. With a `length` of 0, lines were removed before the `first`."""

    first: int
    length: int


def changes_since(root: str, revision: str) -> dict[str, list[Hunk] | None]:
    """By each file's path, uncommitted changes included. One that is new, gone or not read has None."""
    try:
        git(root, ("rev-parse", "--git-dir"))
    except OSError as error:
        raise NoChanges(f"{root}: git cannot tell what has changed here: {error}") from None
    try:
        (commit,) = git(root, ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}"), "\n")
    except (OSError, ValueError):
        raise NoChanges(f"{revision}: the repository has no such revision") from None
    try:
        untracked = git(root, ("ls-files", "-z", "--others", "--exclude-standard"))
        changed = {name: _hunks(root, commit, name) for name in git(root, (*_DIFF, "-z", "--name-only", commit, "--"))}
    except OSError as error:
        raise NoChanges(f"{root}: git cannot tell what has changed here: {error}") from None
    everything = changed | dict.fromkeys(untracked)
    return {os.path.normpath(os.path.join(root, name)): hunks for name, hunks in sorted(everything.items())}


def _hunks(root: str, commit: str, name: str) -> list[Hunk] | None:
    if not (is_read(path := os.path.join(root, name)) and os.path.isfile(path)):
        return None
    lines = git(root, ("--literal-pathspecs", *_DIFF, "--text", "--unified=0", commit, "--", name), "\n")
    counted = ((int(found["first"]), int(found["count"] or 1)) for found in map(_HUNK.match, lines) if found)
    return [Hunk(first - 1 if count else first, count) for first, count in counted]
