"""Settings from `bindnav.toml`, `[tool.bindnav]` in `pyproject.toml`, and the editor."""

import os
import tomllib
from collections.abc import Mapping
from typing import Any

import msgspec

from ...patterns.limits import UnusableFile
from ...providers import UserPattern
from .reading import read_text

FILES = ("bindnav.toml", "pyproject.toml")


class SettingsError(Exception):
    """The message names the file and the key."""


class Settings(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    extra_roots: tuple[str, ...] = ()
    python_paths: tuple[str, ...] = ()
    patterns: tuple[UserPattern, ...] = ()

    def __add__(self, other: "Settings") -> "Settings":
        """Every setting is a list, so two sources add up."""
        return Settings(
            *(a + b for a, b in zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True))
        )


def parse_settings(values: object, origin: str) -> Settings:
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{origin}: {str(error).replace('$.', '').replace('field', 'key')}") from None


def load_settings(root: str) -> Settings:
    own, project = (os.path.join(root, name) for name in FILES)
    if os.path.isfile(own):
        return parse_settings(_table(own), own)
    if not os.path.isfile(project):
        return Settings()
    match _table(project, only_if="bindnav"):
        case {"tool": {"bindnav": values}}:
            return parse_settings(values, f"{project} [tool.bindnav]")
        case _:
            return Settings()


def _table(path: str, only_if: str = "") -> Mapping[str, Any]:
    try:
        text = read_text(path)
        return tomllib.loads(text) if only_if in text else {}
    except (UnusableFile, tomllib.TOMLDecodeError) as error:
        raise SettingsError(f"{path}: {error}") from None
