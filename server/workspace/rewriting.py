"""Changing some words in files, and no other byte of them. Only `rename --write` does."""

import contextlib
import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

from ...patterns.text import codec_of, decode

_KEEP_BYTES = "surrogateescape"  # a byte that does not decode is one character, as it is in the text that was read


class NotWritten(Exception):
    """The message names the file and the cause, and says whether any file has changed."""

    def __init__(self, path: str, cause: str, changed: Iterable[str] = ()) -> None:
        names = ", ".join(changed)
        outcome = f"these could not be restored: {names}" if names else "no file is changed"
        super().__init__(f"{path}: {cause}; {outcome}")


class Replacement(NamedTuple):
    """A change within one line."""

    line: int  # from 0
    column: int  # from 0, in characters
    end_column: int  # just past what is replaced
    text: str  # it may add lines


class Rewrite(NamedTuple):
    """The changes to one file."""

    text: str  # what the file was read as
    replacements: list[Replacement]  # no two overlap

    def result(self) -> str:
        return _replaced(self.text, self.replacements)

    def changed_lines(self) -> dict[int, str]:
        """What each line that changes becomes, by its number."""
        return _changed_lines(_lines(self.text), self.replacements)


class _Contents(NamedTuple):
    old: bytes  # as it is on the disk
    new: bytes  # with the replacements made


def write_all(rewrites: Mapping[str, Rewrite]) -> None:
    """Each file is replaced whole by a finished copy, and none is until all the copies are made.

    Raises `NotWritten`. The caller holds back signals, which would otherwise end this between two files.
    """
    contents = {path: _contents(path, rewrite) for path, rewrite in rewrites.items()}
    with contextlib.ExitStack() as cleanup:
        copies: dict[str, str] = {}
        for path, (_, new) in contents.items():
            try:
                copies[path] = _copy_beside(path, new, cleanup)
            except OSError as error:
                raise NotWritten(path, _cause(error)) from None
        begun: list[str] = []
        for path, copy in copies.items():
            begun.append(path)
            try:
                _put_in_place(copy, path, contents[path].new, cleanup)
            except OSError as error:
                changed = [each for each in begun if not _restore(each, contents[each].old, cleanup)]
                raise NotWritten(path, _cause(error), changed) from None


def _cause(error: OSError) -> str:
    return f"it cannot be written: {error.strerror}"


def _contents(path: str, rewrite: Rewrite) -> _Contents:
    try:
        with open(path, "r+b") as file:  # a copy could replace a file that is read-only, and must not
            old = file.read()
    except OSError as error:
        raise NotWritten(path, _cause(error)) from None
    if decode(old) != rewrite.text:
        raise NotWritten(path, "it has changed since it was read")
    codec = codec_of(old)
    with contextlib.suppress(UnicodeError):
        text, _ = codec.decode(old, _KEEP_BYTES)
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        new, _ = codec.encode(mark + _replaced(text.removeprefix(mark), rewrite.replacements), _KEEP_BYTES)
        if codec.encode(text, _KEEP_BYTES)[0] == old and decode(new) == rewrite.result():
            return _Contents(old, new)
    raise NotWritten(path, f"it would not stay the same in its encoding, {codec.name}")


def _lines(text: str) -> list[str]:
    """With their ends as they are."""
    return list(io.StringIO(text, newline=""))


def _replaced(text: str, replacements: Iterable[Replacement]) -> str:
    lines = _lines(text)
    changed = _changed_lines(lines, replacements)
    return "".join(changed.get(number, line) for number, line in enumerate(lines))


def _changed_lines(lines: list[str], replacements: Iterable[Replacement]) -> dict[int, str]:
    """A line that is added ends as the one that it is added to."""
    changed: dict[int, str] = {}
    for number, in_line in groupby(sorted(replacements), key=lambda each: each.line):
        line = lines[number]
        ending = line[len(line.rstrip("\r\n")) :] or "\n"
        pieces, done = list[str](), 0
        for _, column, end_column, new in in_line:
            pieces += line[done:column], new.replace("\n", ending)
            done = end_column
        changed[number] = "".join(pieces) + line[done:]
    return changed


def _copy_beside(path: str, data: bytes, cleanup: contextlib.ExitStack) -> str:
    """A new file with this data and with the other's mode. For a symbolic link, it is beside the target."""
    descriptor, copy = tempfile.mkstemp(prefix=".bindnav-", suffix=".tmp", dir=os.path.dirname(os.path.realpath(path)))
    cleanup.callback(_remove, copy)
    with open(descriptor, "wb") as file:
        shutil.copystat(path, copy)  # before the data, which sets the time that a build goes by
        file.write(data)
        file.flush()
        os.fsync(descriptor)
    return copy


def _put_in_place(copy: str, path: str, data: bytes, cleanup: contextlib.ExitStack) -> None:
    """A copy lacks the file's hard links, and may have another owner. It then only stands in while the file changes."""
    target = os.path.realpath(path)
    ours, theirs = os.stat(copy), os.stat(target)
    if theirs.st_nlink == 1 and (ours.st_uid, ours.st_gid) == (theirs.st_uid, theirs.st_gid):
        os.replace(copy, target)
        return
    original = f"{copy}.original"
    os.link(target, original)
    cleanup.callback(_remove, original)
    os.replace(copy, target)
    try:
        with open(original, "r+b") as file:
            file.write(data)
            file.truncate()
    finally:
        os.replace(original, target)


def _restore(path: str, old: bytes, cleanup: contextlib.ExitStack) -> bool:
    """Returns whether the file is as it was."""
    try:
        with open(path, "rb") as file:
            is_changed = file.read() != old
        if is_changed:
            _put_in_place(_copy_beside(path, old, cleanup), path, old, cleanup)
    except OSError:
        return False
    return True


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):  # as a rule, it has been moved into place
        os.remove(path)
