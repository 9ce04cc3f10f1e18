"""Changing some words in files, and no other byte of them. Only `rename --write` does."""

import contextlib
import io
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...patterns.text import codec_of, decode

_KEEP_BYTES = "surrogateescape"  # a byte that does not decode is one character, as it is in the text that was read


class NotWritten(Exception):
    """The message names the file and the cause. No file has changed."""


class Replacement(NamedTuple):
    """Within one line. Lines and columns count from 0, columns in characters."""

    line: int
    column: int
    end_column: int
    text: str


class Rewrite(NamedTuple):
    """`text` is what the file was read as."""

    text: str
    replacements: list[Replacement]

    def result(self) -> str:
        return _replaced(self.text, self.replacements)


def write_all(rewrites: Mapping[str, Rewrite]) -> None:
    """Each file is written in place, which keeps its links, its owner and its mode. A failure undoes the others."""
    contents = {path: _contents(path, rewrite) for path, rewrite in rewrites.items()}
    begun: list[str] = []
    try:
        for path, (_, new) in contents.items():
            begun.append(path)
            _overwrite(path, new)
    except BaseException as error:
        for path in begun:
            with contextlib.suppress(OSError):
                _overwrite(path, contents[path][0])
        if isinstance(error, OSError):
            raise NotWritten(f"{begun[-1]}: it cannot be written: {error.strerror}") from None
        raise


def _contents(path: str, rewrite: Rewrite) -> tuple[bytes, bytes]:
    """Before and after."""
    try:
        with open(path, "r+b") as file:
            old = file.read()
    except OSError as error:
        raise NotWritten(f"{path}: it cannot be written: {error.strerror}") from None
    if decode(old) != rewrite.text:
        raise NotWritten(f"{path}: it has changed since it was read")
    codec = codec_of(old)
    with contextlib.suppress(UnicodeError):
        text, _ = codec.decode(old, _KEEP_BYTES)
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        new, _ = codec.encode(mark + _replaced(text.removeprefix(mark), rewrite.replacements), _KEEP_BYTES)
        if codec.encode(text, _KEEP_BYTES)[0] == old and decode(new) == rewrite.result():
            return old, new
    raise NotWritten(f"{path}: it would not stay the same in its encoding, {codec.name}")


def _replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """A line that is added ends as the one that it is added to."""
    lines = list(io.StringIO(text, newline=""))
    for number, column, end_column, new in sorted(replacements, reverse=True):
        line = lines[number]
        ending = line[len(line.rstrip("\r\n")) :] or "\n"
        lines[number] = line[:column] + new.replace("\n", ending) + line[end_column:]
    return "".join(lines)


def _overwrite(path: str, data: bytes) -> None:
    """The file is cut to length last, so that its old content always fits again, even on a full disk."""
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
