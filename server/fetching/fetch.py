"""Which way a package's source is got: from what the user names, from the index, or from its repository."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from unearth import Link

from ...patterns.expression import pattern
from ..environment import sources
from ..environment.distributions import Distribution
from ..environment.finding import Environment
from ..environment.installed import Installed
from ..environment.names import PYTHON, canonical_name
from ..environment.sources import Source
from ..paths import is_repository, is_within
from ..workspace.files.lister import Changes, Lister
from ..workspace.settings import Settings
from . import archives
from .index import Index
from .reports import FetchFailed, Report, without_password
from .repositories import NoSuchRevision, Repository

_CPYTHON = "https://github.com/python/cpython"
_AT_REVISION = pattern(r"(?P<address> (?: \w++ :// )?+ [^/]*+ / .+ ) @ (?P<revision> [^@]++ )")  # host/kiln@v2
_OTHERWISE = "`--from` takes a repository, an archive or a folder."


class _Wanted(NamedTuple):
    """`source` is where it is to be kept. The repository and the commit are as the metadata has them."""

    source: Source
    repository: str
    commit: str = ""
    is_released: bool = False  # an index may have it


def fetch(installed: Installed, name: str, report: Report, index_url: str = "", origin: str = "") -> str:
    """Returns a sentence on where the source now is. What comes from an `origin` replaces what was there."""
    distribution = None if canonical_name(name) == PYTHON else _installed_as(installed, name)
    if distribution and distribution.checkout and os.path.isdir(distribution.checkout):
        return f"{distribution.name} is an editable install, and its source is {distribution.checkout}"
    wanted = _package(distribution) if distribution else _interpreter(installed.environment)
    source = wanted.source
    if os.path.isdir(source.path) and not origin:
        return f"{source.name} {source.version} was fetched before, and is in {source.path}"
    try:
        with sources.scratch() as scratch:
            getter = _Getter(wanted, Index(index_url, source.name), scratch, report)
            sources.keep(getter.from_origin(origin) if origin else getter.as_published(), source, bool(origin))
    except OSError as error:
        raise FetchFailed(f"A file cannot be read or written: {error}.") from None
    return f"{source.name} {source.version} is in {source.path}"


def _installed_as(installed: Installed, name: str) -> Distribution:
    if distribution := installed.named(name):
        return distribution
    if name in sys.stdlib_module_names:
        raise FetchFailed("It is part of Python, whose source `bindnav fetch python` gets.")
    if "=" in name:
        raise FetchFailed("Give its name alone: the version is the one that is installed.")
    raise FetchFailed(
        f"It is not installed in {installed.environment.prefix}. Install it, or set `python-environment`."
    )


def _interpreter(environment: Environment) -> _Wanted:
    if source := sources.place_of(PYTHON, environment.python):
        return _Wanted(source, _CPYTHON)
    raise FetchFailed(f"Nothing in {environment.prefix} gives Python's version. Use a virtual environment.")


def _package(distribution: Distribution) -> _Wanted:
    if source := sources.place_of(distribution.name, distribution.version):
        return _Wanted(source, distribution.repository, distribution.commit, not distribution.is_from_repository)
    raise FetchFailed(f"Its metadata in {distribution.site} gives no valid version. Install it again.")


class _Getter:
    """Each way returns the top of a tree in the `scratch` folder."""

    def __init__(self, wanted: _Wanted, index: Index, scratch: Path, report: Report) -> None:
        self._wanted, self._index, self._scratch, self._report = wanted, index, scratch, report

    def as_published(self) -> Path:
        source, repository, _, is_released = self._wanted
        if is_released and (release := self._index.release(source.version)):
            return self._unpacked(release)
        lack = f"There is no source release of {source.version}"
        if not repository:
            raise FetchFailed(f"{lack}, and its metadata names no repository. {_OTHERWISE}")
        if not repository.startswith("https://"):
            shown = without_password(repository)
            raise FetchFailed(f"{lack}, and the address in its metadata, {shown}, is not https. {_OTHERWISE}")
        if is_released:
            self._report.say(f"the index has no source release of {source.version}")
        return self._checked_out(repository)

    def from_origin(self, origin: str) -> Path:
        origin = origin.removeprefix("git+")  # as pip writes it
        path = os.path.abspath(os.path.expanduser(origin))
        if os.path.isdir(path):
            return self._from_folder(path)
        if origin.partition("#")[0].endswith(archives.SUFFIXES) and (":" in origin or os.path.isfile(path)):
            return self._unpacked(Link.from_path(path) if os.path.isfile(path) else Link(origin))
        if found := _AT_REVISION.fullmatch(origin if ":" in origin else path):
            self._report.say(f"from {without_password(found['address'])}")
            return Repository(found["address"], self._scratch, self._report).at(found["revision"])
        if ":" not in origin:
            raise FetchFailed(f"There is no source at {origin}. {_OTHERWISE}")
        return self._checked_out(origin)

    def _from_folder(self, folder: str) -> Path:
        """A checkout that has no tag for the installed version, as a fork may, is taken as it stands."""
        if os.path.isfile(os.path.join(folder, "HEAD")):  # a repository with no work tree
            return self._checked_out(folder)
        if is_repository(folder):
            try:
                return self._checked_out(folder)
            except NoSuchRevision:
                self._report.say(f"it has no tag for {self._wanted.source.version}, so its files are taken as they are")
        return self._copied(folder)

    def _unpacked(self, archive: Link) -> Path:
        file = self._index.download(archive, self._scratch / "download", self._report)
        return archives.unpack(file, self._scratch / "unpacked", self._report)

    def _checked_out(self, address: str) -> Path:
        source = self._wanted.source
        return Repository(address, self._scratch, self._report).release(
            source.name, source.version, self._wanted.commit
        )

    def _copied(self, folder: str) -> Path:
        """Only what would be read, since a built tree may hold gigabytes more."""
        files = [path for path in Lister().update([folder], Settings(), Changes()).files if is_within(path, folder)]
        if not files:
            raise FetchFailed(f"{folder} holds no source files. {_OTHERWISE}")
        tree = self._scratch / "copy"
        for count, path in enumerate(files, 1):
            copy = tree / os.path.relpath(path, folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
            self._report.progress("copying", count, len(files))
        return tree
