"""Reading a file that may be anything, or gone."""

import os
import stat

from ...patterns.languages import is_notebook
from ...patterns.limits import FILE_BYTES, NOTEBOOK_BYTES, TransientError, UnusableFile
from ...patterns.text import decode

# Opening a pipe would block until someone writes to it.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_text(path: str) -> str:
    return read_stamped(path)[0]


def text_or_nothing(path: str) -> str:
    try:
        return read_text(path)
    except UnusableFile:
        return ""


def read_stamped(path: str) -> tuple[str, str]:
    """The text, and the stamp that the file had once it was read."""
    try:
        with open(path, "rb", buffering=0, opener=lambda name, _: os.open(name, _FLAGS)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnusableFile("it is not a regular file")
            check_size(path, status.st_size)
            return decode(file.readall()), stamp_of(os.fstat(file.fileno()))
    except OSError as error:
        raise TransientError(f"it cannot be read: {error.strerror}") from None


def check_size(path: str, size: int) -> None:
    if size > (limit := NOTEBOOK_BYTES if is_notebook(path) else FILE_BYTES):
        raise UnusableFile(f"it is larger than the limit of {limit // 2**20} MB")


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[0])


def stamp_of(status: os.stat_result) -> str:
    """Changes whenever the file does, even if a tool restores its modification time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def fingerprint_of(path: str) -> str:
    """A file's stamp, what tells a folder from another one at its path, or nothing if nothing is there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    if stat.S_ISDIR(status.st_mode):
        return f"{status.st_dev}:{status.st_ino}:{status.st_mode}:{os.path.realpath(path)}"
    return stamp_of(status)
