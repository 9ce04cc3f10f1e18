"""Reading configuration. An error names the file and the cause, and quotes no line, which might hold a password."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from .....patterns.limits import UnusableFile
from ....workspace.reading import read_text
from ..addresses import is_valid
from ..reports import FetchFailed

T = TypeVar("T")
_Seconds = Annotated[float, msgspec.Meta(gt=0, le=10**6)]


class BadConfiguration(FetchFailed):
    def __init__(self, place: Path | str, cause: object) -> None:
        """`place` is a file or a variable."""
        super().__init__(f"{place} cannot be used: {str(cause).rstrip('.')}.")


class Table(msgspec.Struct, rename="kebab"):
    """Part of a TOML file. Keys that are not declared are skipped."""


def text_of(path: Path) -> str:
    """Empty if there is no such file."""
    try:
        return read_text(str(path)) if os.path.isfile(path) else ""
    except UnusableFile as error:
        raise BadConfiguration(path, error) from None


def read_toml(path: Path, shape: type[T], *keys: str) -> T | None:
    """The file, or the table that `keys` lead to in it. None if that is not there."""
    try:
        table: object = tomllib.loads(text_of(path))
        for key in keys:
            table = msgspec.convert(table, dict[str, object]).get(key, {})
        return msgspec.convert(table, shape) if table else None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise BadConfiguration(path, error) from None


def as_address(text: str, folder: Path, place: Path | str) -> str:
    """An index is given by its address, or by a path from `folder`. `place` is where that is written."""
    if not text.startswith("file:") and "://" not in text and ("@" not in text or os.path.exists(folder / text)):
        return Path(os.path.abspath(folder / os.path.expanduser(text))).as_uri()
    if not is_valid(text):
        raise BadConfiguration(
            place, "an index's address is not valid. Any `/`, `?` or `#` in a password must be escaped"
        )
    return text


def as_seconds(text: str, place: Path | str) -> float:
    try:
        return msgspec.convert(text, _Seconds, strict=False)
    except msgspec.ValidationError:
        raise BadConfiguration(place, "the timeout is no number of seconds") from None


def is_true(text: str) -> bool:
    return text.lower() in ("1", "true", "t", "yes", "y", "on")


def authorities_of_requests() -> str:
    """pip and Poetry connect through the library `requests`, which these variables give its certificates."""
    return os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE", "")
