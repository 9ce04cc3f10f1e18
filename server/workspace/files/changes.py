"""The files that have changed since a revision, as git tells it."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....patterns.languages import is_notebook
from ....patterns.limits import UnusableFile
from ....patterns.text import decode
from ...paths import is_repository
from ..kinds import is_read
from ..reading import text_or_nothing
from .git import git, git_output
from .hunks import Hunk, hunks_between

_SUBMODULE = "160000"  # as a file's mode
_NO_FILE = "000000"
_LIST_CHANGES = ("diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--ignore-submodules=none")


class NoChanges(Exception):
    """Git cannot tell them. The message says why."""


class Change(NamedTuple):
    path: str  # of a file, or of a submodule whose earlier files git does not have
    status: Literal["added", "changed", "removed"]
    earlier_text: str = ""  # of a file of a kind that is read
    hunks: tuple[Hunk, ...] | None = None  # None for any other


class _Entry(NamedTuple):
    """A file that differs from the revision's."""

    path: str
    earlier_object: str = ""  # empty if the revision does not have it
    was_submodule: bool = False


def changes_since(root: str, revision: str) -> list[Change]:
    """In the whole repository, since HEAD parted from the revision. Uncommitted changes and new files count."""
    try:
        prefix = git(root, ("rev-parse", "--show-prefix"), "\n")[0]
        top = git(root, ("rev-parse", "--show-toplevel"), "\n")[0] if prefix else root
        changes = list(_changes_in(top, _base(top, revision)))
    except OSError as error:
        raise NoChanges(f"{root}: git cannot tell what has changed here: {error}") from None
    # The root may be reached through a link, under which its files are known.
    real_root = os.path.join(top, prefix)
    under_root = (change._replace(path=_moved(change.path, real_root, root)) for change in changes)
    return sorted(under_root, key=lambda change: change.path)


def _moved(path: str, old_folder: str, new_folder: str) -> str:
    return os.path.join(new_folder, path.removeprefix(old_folder)) if path.startswith(old_folder) else path


def _base(top: str, revision: str) -> str:
    """The merge base if there is one, or else the revision's own tree. Before the first commit, HEAD is empty."""
    if ".." in revision:
        raise NoChanges(f"{revision}: give one revision and no range; the changes are those since HEAD parted from it")
    if commit := _object(top, f"{revision}^{{commit}}"):
        with contextlib.suppress(OSError):  # their histories do not meet, as in a shallow clone
            return git(top, ("merge-base", commit, "HEAD"), "\n")[0]
    if tree := _object(top, f"{revision}^{{tree}}"):
        return tree
    if revision == "HEAD":
        return git(top, ("hash-object", "-t", "tree", "--stdin"), "\n")[0]
    raise NoChanges(f"{revision}: the repository has no such revision")


def _object(top: str, name: str) -> str:
    """Its hash, or nothing if the repository does not have it."""
    question = "rev-parse", "--verify", "--quiet", "--end-of-options", name
    return git_output(top, question, statuses=(0, 1)).decode().strip()


def _has_hunks(path: str) -> bool:
    """No test imports a notebook, so it counts as a whole, as data does."""
    return is_read(path) and not is_notebook(path)


def _changes_in(top: str, base: str) -> Iterator[Change]:
    entries = _entries(top, base)
    sources = [each for each in entries if _has_hunks(each.path) and not each.was_submodule]
    earlier_texts = _texts(top, [each.earlier_object for each in sources])
    versions = [
        (each.path, text, text_or_nothing(each.path)) for each, text in zip(sources, earlier_texts, strict=True)
    ]
    for entry, text, hunks in zip(sources, earlier_texts, hunks_between(versions), strict=True):
        yield Change(entry.path, _status(entry), text, tuple(hunks))
    for entry in entries:
        if entry.was_submodule and _has_commit(entry.path, entry.earlier_object):
            yield from _changes_in(entry.path, entry.earlier_object)
        elif entry.was_submodule or not _has_hunks(entry.path):
            yield Change(entry.path, _status(entry))


def _entries(top: str, base: str) -> list[_Entry]:
    found: dict[str, _Entry] = {}
    records = git(top, (*_LIST_CHANGES, base, "--"))
    for record, name in zip(records[::2], records[1::2], strict=True):
        earlier_mode, _, earlier_object, *_ = record.removeprefix(":").split()
        path = os.path.normpath(os.path.join(top, name))
        found[path] = _Entry(path, "" if earlier_mode == _NO_FILE else earlier_object, earlier_mode == _SUBMODULE)
    for name in git(top, ("ls-files", "-z", "--others", "--exclude-standard")):
        path = os.path.normpath(os.path.join(top, name))
        found.setdefault(path, _Entry(path))
    return list(found.values())


def _status(entry: _Entry) -> Literal["added", "changed", "removed"]:
    return "removed" if not os.path.lexists(entry.path) else "changed" if entry.earlier_object else "added"


def _has_commit(submodule: str, commit: str) -> bool:
    return is_repository(submodule) and bool(_object(submodule, f"{commit}^{{commit}}"))


def _texts(top: str, objects: list[str]) -> list[str]:
    """Of each, or nothing for one that is absent or is no text."""
    wanted = list(filter(None, objects))
    output = io.BytesIO(git_output(top, ("cat-file", "--batch"), "".join(f"{each}\n" for each in wanted).encode()))
    texts: dict[str, str] = {}
    for each in wanted:
        _, _, *size = output.readline().split()  # `HASH blob SIZE`, or `HASH missing`
        with contextlib.suppress(UnusableFile):
            texts[each] = decode(output.read(int(size[0]) + 1)[:-1]) if size else ""
    return [texts.get(each, "") for each in objects]
