"""Poetry's sources, which the project lists, with the logins and certificates that its settings give them."""

import os
import sys
from pathlib import Path
from typing import Literal, get_args

import msgspec
import platformdirs

from ...environment.names import canonical_name
from ..addresses import Login, host_of, is_valid
from .files import BadConfiguration, Table, as_address, authorities_of_requests, read_toml
from .records import PUBLIC_INDEX, Configuration, Index, Lookup, Transport

_Priority = Literal["default", "primary", "secondary", "supplemental", "explicit"]  # in Poetry's order
_PUBLIC_NAME = "pypi"


class _Source(Table):
    name: str
    url: str = ""  # none for the public index
    priority: _Priority = "primary"
    default: bool = False  # how Poetry before 1.5 writes that priority
    secondary: bool = False  # likewise

    @property
    def rank(self) -> _Priority:
        return "default" if self.default else "secondary" if self.secondary else self.priority


class _Dependency(Table):
    source: str = ""  # the name of the one that it is pinned to
    markers: str = ""  # where it applies
    platform: str = ""  # likewise, as a value of `sys.platform`


_Dependencies = dict[str, str | _Dependency | list[str | _Dependency]]


class _Group(Table):
    dependencies: _Dependencies = msgspec.field(default_factory=_Dependencies)


class _Project(_Group):
    """`[tool.poetry]`."""

    source: tuple[_Source, ...] = ()
    dev_dependencies: _Dependencies = msgspec.field(default_factory=_Dependencies)
    group: dict[str, _Group] = msgspec.field(default_factory=dict[str, _Group])


class _Settings:
    """The `POETRY_…` variables, and below them the project's `poetry.toml` and the user's two files."""

    def __init__(self, project: Path) -> None:
        usual = platformdirs.user_config_dir("pypoetry", appauthor=False, roaming=True)
        folder = Path(os.environ.get("POETRY_CONFIG_DIR") or usual)
        self._users_files = [folder / "auth.toml", folder / "config.toml"]
        self._files = [project / "poetry.toml", *self._users_files]

    def login(self, source: _Source, address: str) -> Login | None:
        """It goes by the source's name. A project does not get it by giving the user's name for one host to another."""
        users = self._get("repositories", source.name, "url", self._users_files)
        if is_valid(users) and host_of(users) != host_of(address):
            return None
        login = Login(*(self._get("http-basic", source.name, key, self._files) for key in ("username", "password")))
        return login if any(login) else None

    def transport(self, source: _Source, address: str) -> Transport:
        """`cert` is a file, or says whether certificates are checked."""
        cert = self._get("certificates", source.name, "cert", self._files)
        is_flag = cert.lower() in ("", "true", "false", "1", "0")
        return Transport(
            authorities=authorities_of_requests() if is_flag else cert,
            client_certificate=self._get("certificates", source.name, "client-cert", self._files),
            trusted_hosts=(host_of(address),) if cert.lower() in ("false", "0") else (),
            allows_http=True,
        )

    def _get(self, section: str, name: str, key: str, files: list[Path]) -> str:
        variable = f"POETRY_{section}_{name}_{key}".upper().replace("-", "_")
        if variable in os.environ:
            return os.environ[variable]
        tables = (read_toml(file, dict[str, str | bool], section, name) or {} for file in files)
        return next((str(table[key]) for table in tables if key in table), "")


def configuration(lookup: Lookup) -> Configuration:
    path = lookup.project / "pyproject.toml"
    project, settings = read_toml(path, _Project, "tool", "poetry") or _Project(), _Settings(lookup.project)
    pinned = _pinned(project, lookup, path)
    indexes: list[Index] = []
    for source in pinned or _for_any_package(project):
        address = _address_of(source, path)
        transport, login = settings.transport(source, address), settings.login(source, address)
        indexes.append(Index(address, transport, login, is_flat=address.endswith((".html", ".htm"))))
    return Configuration(indexes, bool(pinned))


def _for_any_package(project: _Project) -> list[_Source]:
    """The public index is implied until the project mentions it, or has a primary source of its own."""
    sources = sorted(project.source, key=lambda source: get_args(_Priority).index(source.rank))
    if not any(each.rank in ("default", "primary") or each.name.lower() == _PUBLIC_NAME for each in sources):
        sources.append(_Source(_PUBLIC_NAME))
    return [source for source in sources if source.rank != "explicit"]


def _pinned(project: _Project, lookup: Lookup, path: Path) -> list[_Source]:
    tables = (project.dependencies, project.dev_dependencies, *(group.dependencies for group in project.group.values()))
    own = (each for table in tables for name, each in table.items() if canonical_name(name) == lookup.package)
    alternatives = (one for each in own for one in (each if isinstance(each, list) else [each]))
    by_name = {source.name.lower(): source for source in (_Source(_PUBLIC_NAME), *project.source)}
    found: list[_Source] = []
    for dependency in alternatives:
        if isinstance(dependency, str) or not dependency.source or not _applies(dependency, lookup, path):
            continue
        if dependency.source.lower() not in by_name:
            raise BadConfiguration(path, f"{lookup.package} names the unknown source `{dependency.source}`")
        found.append(by_name[dependency.source.lower()])
    return found


def _applies(dependency: _Dependency, lookup: Lookup, path: Path) -> bool:
    return dependency.platform in ("", sys.platform) and lookup.meets(dependency.markers, path)


def _address_of(source: _Source, path: Path) -> str:
    if not source.url and source.name.lower() != _PUBLIC_NAME:
        raise BadConfiguration(path, f"the source `{source.name}` has no `url`")
    return as_address(source.url or PUBLIC_INDEX, path.parent, path)
