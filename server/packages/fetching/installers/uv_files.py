"""uv's files: `uv.toml` or `[tool.uv]` in the project, and then the user's and the system's `uv.toml`."""

import glob
import os
import sys
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..addresses import Login
from .files import BadConfiguration, Table, is_true, read_toml

_PYPROJECT = "pyproject.toml"


class IndexEntry(Table):
    """One `[[index]]`."""

    url: str  # or a path from the file
    name: str = ""  # by which pins and variables refer to it
    explicit: bool = False  # only for the packages that are pinned to it
    default: bool = False  # in place of the public index
    format: str = "simple"  # or `flat`
    ignore_error_codes: tuple[int, ...] = ()  # statuses that mean that it lacks a package


class IndexOptions(Table):
    """These may also be in `[pip]`, for `uv pip`. They mean what pip's options of their names do."""

    index_url: str = ""
    extra_index_url: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    no_index: bool | None = None
    index_strategy: str = ""  # `first-index`, or one that looks further


class Settings(IndexOptions):
    index: tuple[IndexEntry, ...] = ()
    allow_insecure_host: tuple[str, ...] = ()  # each a host or an address
    pip: IndexOptions = msgspec.field(default_factory=IndexOptions)


class Pin(Table):
    """An entry of `[tool.uv.sources]`."""

    index: str = ""  # a name; empty for a folder, an address or a repository
    marker: str = ""  # where it applies


class _Workspace(Table):
    members: tuple[str, ...] = ()  # globs of folders
    exclude: tuple[str, ...] = ()  # likewise


class _ProjectTable(Table):
    """What counts in `[tool.uv]` even beside a `uv.toml`."""

    index: tuple[IndexEntry, ...] = ()
    sources: dict[str, Pin | list[Pin]] = msgspec.field(default_factory=dict[str, Pin | list[Pin]])
    workspace: _Workspace = msgspec.field(default_factory=_Workspace)


class _Credential(Table):
    service: str  # the address below which it applies
    username: str = ""
    password: str = ""


class _Store(Table):
    credential: tuple[_Credential, ...] = ()


class SettingsFile(NamedTuple):
    path: Path  # of a `uv.toml` or a `pyproject.toml`
    settings: Settings  # what it says
    is_users: bool  # it is the user's or the system's, and not a project's


class ProjectFile(NamedTuple):
    path: Path  # of a `pyproject.toml`
    table: _ProjectTable  # its `[tool.uv]`


def settings_files(project: Path) -> list[SettingsFile]:
    """Each overrides those after it."""
    if named := os.environ.get("UV_CONFIG_FILE"):
        if not os.path.isfile(named):
            raise BadConfiguration("UV_CONFIG_FILE", f"there is no file {named}")
        projects, users = [], [Path(os.path.abspath(named))]
    elif is_true(os.environ.get("UV_NO_CONFIG", "")):
        return []
    else:
        projects, users = _projects_settings(project), _users_and_systems_settings()
    return [SettingsFile(path, found, path in users) for path in (*projects, *users) if (found := _settings_in(path))]


def project_files(project: Path) -> list[ProjectFile]:
    """That of the project, and then those of its workspace's root and of all the members."""
    root = _workspace_root(project)
    folders = dict.fromkeys((project, root, *_members_of(root)))
    return [ProjectFile(folder / _PYPROJECT, _project_table(folder)) for folder in folders]


def stored_login(address: str) -> Login | None:
    """What `uv auth login` has kept in its file, for this address or one above it."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    usual = os.path.expandvars("$APPDATA/uv/data/credentials") if sys.platform == "win32" else f"{data}/uv/credentials"
    store = read_toml(Path(os.environ.get("UV_CREDENTIALS_DIR") or usual, "credentials.toml"), _Store) or _Store()
    nearest_first = sorted(store.credential, key=lambda each: -len(each.service))
    fitting = (each for each in nearest_first if f"{address}/".startswith(f"{each.service.rstrip('/')}/"))
    return next((Login(each.username, each.password) for each in fitting if each.username or each.password), None)


def _projects_settings(project: Path) -> list[Path]:
    """The nearest file that has any, from the workspace's root upwards."""
    root = _workspace_root(project)
    for folder in (root, *root.parents):
        if os.path.isfile(folder / "uv.toml"):
            return [folder / "uv.toml"]
        if _settings_in(folder / _PYPROJECT):
            return [folder / _PYPROJECT]
    return []


def _users_and_systems_settings() -> list[Path]:
    """Of the system's, only the first counts."""
    if sys.platform == "win32":
        user, system = os.path.expandvars("$APPDATA"), [os.path.expandvars("$SYSTEMDRIVE/ProgramData")]
    else:
        user = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        system = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep), "/etc"]
    present = [path for folder in system if os.path.isfile(path := Path(folder, "uv/uv.toml"))]
    return [Path(user, "uv/uv.toml"), *present[:1]]


def _settings_in(path: Path) -> Settings | None:
    return read_toml(path, Settings, "tool", "uv") if path.name == _PYPROJECT else read_toml(path, Settings)


def _workspace_root(project: Path) -> Path:
    return next((folder for folder in project.parents if project in _members_of(folder)), project)


def _members_of(root: Path) -> list[Path]:
    def folders(globs: tuple[str, ...]) -> set[Path]:
        return {root / found for each in globs for found in glob.glob(each, root_dir=root, recursive=True)}

    workspace = _project_table(root).workspace
    return sorted(folders(workspace.members) - folders(workspace.exclude))


def _project_table(folder: Path) -> _ProjectTable:
    return read_toml(folder / _PYPROJECT, _ProjectTable, "tool", "uv") or _ProjectTable()
