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
    """Lines of the file as it is, from 0. With a `length` of 0, the lines `removed` stood before the `first`."""

    first: int
    length: int
    removed: tuple[str, ...] = ()


def changes_since(root: str, revision: str) -> dict[str, list[Hunk] | None]:
    """By each file's path, uncommitted changes included. One that is new, gone or not read has None."""
    try:
        untracked = git(root, ("ls-files", "-z", "--others", "--exclude-standard"))
        tree = _tree_of(root, revision)
        changed = {name: _hunks(root, tree, name) for name in git(root, (*_DIFF, "-z", "--name-only", tree, "--"))}
    except OSError as error:
        raise NoChanges(f"{root}: git cannot tell what has changed here: {error}") from None
    everything = changed | dict.fromkeys(untracked)
    return {os.path.normpath(os.path.join(root, name)): hunks for name, hunks in sorted(everything.items())}


def _tree_of(root: str, revision: str) -> str:
    try:
        return git(root, ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}"), "\n")[0]
    except OSError:
        raise NoChanges(f"{revision}: the repository has no such revision") from None


def _hunks(root: str, tree: str, name: str) -> list[Hunk] | None:
    if not (is_read(path := os.path.join(root, name)) and os.path.isfile(path)):
        return None
    hunks: list[Hunk] = []
    for line in git(root, ("--literal-pathspecs", *_DIFF, "--text", "--unified=0", tree, "--", name), "\n"):
        if found := _HUNK.match(line):
            first, length = int(found["first"]), int(found["count"] or 1)
            hunks.append(Hunk(first - 1 if length else first, length))
        elif hunks and line.startswith("-") and not hunks[-1].length:
            hunks[-1] = hunks[-1]._replace(removed=(*hunks[-1].removed, line[1:]))
    return hunks
