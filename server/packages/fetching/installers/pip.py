"""pip's configuration: the `PIP_…` variables, and below them the sections `[install]` and `[global]` of its files."""

import configparser
import os
import sys
from pathlib import Path
from typing import NamedTuple

import platformdirs

from .files import BadConfiguration, as_address, as_seconds, authorities_of_requests, is_true, text_of
from .records import PUBLIC_INDEX, USUAL_TIMEOUT, Configuration, Index, Lookup, Transport

_FILE = "pip.ini" if sys.platform == "win32" else "pip.conf"
_SYSTEM_FOLDER = "/etc"
_ALIASES = {"default-timeout": "timeout", "pypi-url": "index-url"}


class _Value(NamedTuple):
    text: str
    place: str  # the file or the variable that has it


class _Options:
    """By their names on pip's command line. One that is not set is empty."""

    def __init__(self, lookup: Lookup) -> None:
        self._project = lookup.project
        sections: dict[str, dict[str, _Value]] = {"global": {}, "install": {}}
        for path in _files(lookup.prefix):
            parser = _parsed(path)
            for section in filter(parser.has_section, sections):
                sections[section] |= {_option(key): _Value(text, str(path)) for key, text in parser.items(section)}
        variables = {_option(key[4:]): _Value(text, key) for key, text in os.environ.items() if key.startswith("PIP_")}
        layers = (*sections.values(), variables)
        self._values = {option: value for layer in layers for option, value in layer.items() if value.text.strip()}

    def text(self, option: str) -> str:
        return self._values[option].text.strip() if option in self._values else ""

    def addresses(self, option: str) -> list[str]:
        return [as_address(word, self._project, self._values[option].place) for word in self.text(option).split()]

    def transport(self) -> Transport:
        timeout = self._values.get("timeout")
        return Transport(
            authorities=self.text("cert") or authorities_of_requests(),
            client_certificate=self.text("client-cert"),
            trusted_hosts=tuple(self.text("trusted-host").split()),
            proxy=self.text("proxy"),
            timeout=as_seconds(*timeout) if timeout else USUAL_TIMEOUT,
        )


def configuration(lookup: Lookup) -> Configuration:
    """pip asks all its indexes alike. The extra ones come first here, since they are the likelier to be private."""
    options = _Options(lookup)
    transport = options.transport()
    flat = [Index(address, transport, is_flat=True) for address in options.addresses("find-links")]
    if is_true(options.text("no-index")):
        return Configuration(flat)
    extra = [Index(address, transport) for address in options.addresses("extra-index-url")]
    default = [Index(each, transport, is_default=True) for each in options.addresses("index-url") or [PUBLIC_INDEX]]
    return Configuration([*flat, *extra, *default])


def transport(lookup: Lookup) -> Transport:
    return _Options(lookup).transport()


def _files(prefix: Path) -> list[Path]:
    """Each overrides those before it."""
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return []
    system = [*platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep), _SYSTEM_FOLDER]
    user = [] if os.path.exists(named) else _user_folders()
    return [*(Path(folder, _FILE) for folder in (*system, *user, prefix)), *([Path(named)] if named else [])]


def _user_folders() -> list[str]:
    legacy = os.path.expanduser("~/pip" if sys.platform == "win32" else "~/.pip")
    usual = platformdirs.user_config_dir("pip", appauthor=False, roaming=True)
    if sys.platform == "darwin" and not os.path.isdir(usual):
        usual = os.path.expanduser("~/.config/pip")
    return [legacy, usual]


def _parsed(path: Path) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(text_of(path))
    except (configparser.DuplicateSectionError, configparser.DuplicateOptionError) as error:
        raise BadConfiguration(path, f"line {error.lineno} repeats a section or an option") from None
    except configparser.MissingSectionHeaderError as error:
        raise BadConfiguration(path, f"line {error.lineno} comes before any section") from None
    except configparser.ParsingError as error:
        raise BadConfiguration(path, f"line {error.errors[0][0]} is no section and no option") from None
    return parser


def _option(key: str) -> str:
    """`index-url` for `INDEX_URL` or `--index-url`."""
    option = key.lower().replace("_", "-").removeprefix("--")
    return _ALIASES.get(option, option)
