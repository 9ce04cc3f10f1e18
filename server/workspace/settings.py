"""Settings from `bindnav.toml`, `[tool.bindnav]` in `pyproject.toml`, and the editor."""

import os
import tomllib
from collections.abc import Collection
from typing import Any, NamedTuple, cast

import msgspec

from ...patterns.limits import UnusableFile
from ...providers import UserPattern
from ..rules import rules_named
from .reading import read_text

FILES = ("bindnav.toml", "pyproject.toml")


class Settings(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    extra_roots: tuple[str, ...] = ()
    python_paths: tuple[str, ...] = ()
    patterns: tuple[UserPattern, ...] = ()
    python_environment: str = ""
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for key, names in (("select", self.select), ("ignore", self.ignore)):
            try:
                rules_named(names)
            except ValueError as error:
                raise ValueError(f"{key}: {error}") from None

    def __add__(self, other: "Settings") -> "Settings":
        """Lists add up, and of two single values the later counts."""
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        values: list[Any] = [(later or own) if isinstance(own, str) else own + later for own, later in pairs]
        return Settings(*values)


KEYS = Settings.__struct_encode_fields__


class Parsed(NamedTuple):
    """Whatever was usable, and a message for each key or entry that was not, which names its file and itself."""

    settings: Settings
    errors: list[str]


def parse_settings(values: object, origin: str) -> Parsed:
    if not isinstance(values, dict):
        return Parsed(Settings(), [f"{origin}: this is not a table of keys and values"])
    settings, errors = Settings(), list[str]()
    for key, value in cast(dict[str, object], values).items():
        for number, part in enumerate(_one_by_one(value) if key in KEYS else [value]):
            try:
                settings += msgspec.convert({key: part}, Settings)
            except (msgspec.ValidationError, UnicodeError) as error:
                cause = str(error).replace(f"$.{key}[0]", f"{key}[{number}]").replace("$.", "")
                errors.append(f"{origin}: {cause.replace('field', 'key')}")
    return Parsed(settings, errors)


def _one_by_one(value: object) -> list[object]:
    """A list of one for each entry, so that a bad entry costs only itself."""
    return [[entry] for entry in cast(list[object], value)] if isinstance(value, list) else [value]


def load_settings(root: str) -> Parsed:
    own, project = (os.path.join(root, name) for name in FILES)
    file = own if os.path.isfile(own) else project
    try:
        text = read_text(file) if os.path.isfile(file) else ""
        table = tomllib.loads(text) if file == own or "bindnav" in text else {}
    except (UnusableFile, tomllib.TOMLDecodeError) as error:
        return Parsed(Settings(), [f"{file}: {error}"])
    if file == own:
        return parse_settings(table, own)
    match table:
        case {"tool": {"bindnav": values}}:
            return parse_settings(values, f"{project} [tool.bindnav]")
        case _:
            return Parsed(Settings(), [])


def rules_in_force(
    settings: Settings, otherwise: str, select: Collection[str] = (), ignore: Collection[str] = ()
) -> frozenset[str]:
    """`select` replaces the setting, and a rule that it names outright runs although a setting ignores it."""
    ignored_by_setting = rules_named(settings.ignore).difference(select)
    return rules_named(select or settings.select or [otherwise]) - rules_named(ignore) - ignored_by_setting
