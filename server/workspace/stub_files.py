"""The stubs that bindnav writes. Each begins with a hash of its text, which tells it from one that a person owns."""

import contextlib
import hashlib
import os
import tempfile
from enum import Enum
from typing import NamedTuple

from ...patterns.limits import UnusableFile
from .reading import read_text

_SIGN = "# Written by `bindnav stubs`."
_HEADER = f"{_SIGN} To keep edits of your own, delete this line. "
_PARTIAL = "partial\n"  # in `py.typed`: the package's other modules are where it is installed


class State(Enum):
    CURRENT = "is up to date"
    MISSING = "is missing"
    OUTDATED = "is out of date"
    EDITED = "has been edited"
    FOREIGN = "was not written by bindnav"


class StubFile(NamedTuple):
    path: str
    body: str  # without the header
    partial_package: str = ""  # the folder `kiln-stubs`, if it is in one

    @property
    def text(self) -> str:
        return _signed(self.body)

    def state(self) -> State:
        own = _state_of(self.path, self.text)
        return State.OUTDATED if own is State.CURRENT and self._has_other_form() else own

    def write(self) -> None:
        """Whole or not at all. Raises `OSError`."""
        _write(self.path, self.text)
        if self._has_other_form():
            os.remove(self._other_form)
        if self.partial_package and not os.path.lexists(marker := os.path.join(self.partial_package, "py.typed")):
            _write(marker, _PARTIAL)

    @property
    def _other_form(self) -> str:
        """`_core/__init__.pyi` for `_core.pyi`, and the reverse. A module changes form with its first submodule."""
        folder, name = os.path.split(self.path)
        return (
            f"{folder}.pyi" if name == "__init__.pyi" else os.path.join(self.path.removesuffix(".pyi"), "__init__.pyi")
        )

    def _has_other_form(self) -> bool:
        """As an earlier run wrote it, and unedited."""
        return _state_of(self._other_form, "") is State.OUTDATED


def _state_of(path: str, wanted: str) -> State:
    if not os.path.lexists(path):
        return State.MISSING
    try:
        text = read_text(path).replace("\r\n", "\n")
    except UnusableFile:
        return State.FOREIGN
    if os.path.islink(path) or not text.startswith(_SIGN):
        return State.FOREIGN
    if text != _signed(text.partition("\n")[2]):
        return State.EDITED
    return State.CURRENT if text == wanted else State.OUTDATED


def is_written_by_us(path: str) -> bool:
    """Also one that has been edited since."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return _SIGN.encode() in file.read(len(_HEADER))
    return False


def _signed(body: str) -> str:
    return f"{_HEADER}{hashlib.sha256(body.encode()).hexdigest()[:12]}\n{body}"


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".bindnav-", dir=os.path.dirname(path)) as scratch:
        with open(copy := os.path.join(scratch, "stub"), "w", encoding="utf-8", newline="\n") as file:
            file.write(text)
        os.replace(copy, path)
