"""Getting a package's source, by its route or from what the user names, and keeping it with its origin."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from unearth import Link

from ....patterns.expression import pattern
from ...paths import is_repository, is_within
from ...workspace.files.lister import Changes, Lister
from ...workspace.settings import Settings
from ..environment import sources
from ..environment.distributions import Distribution
from ..environment.installed import Installed
from ..environment.names import PYTHON, canonical_name
from ..environment.sources import Origin
from . import archives
from .addresses import file_name_in, is_valid, without_secrets
from .comparison import plain_difference
from .download import download
from .index import NoRelease, find_release
from .installers.choice import index_at, project_folder
from .installers.records import Index, Lookup
from .lacks import lacks_of
from .reports import OTHERWISE, Fetched, FetchFailed, Report
from .repositories import NoSuchRevision, Repository
from .routes import FromArchive, FromFolder, FromIndexes, FromRepository, Route, hosts_on, repository_route, route_of

_CPYTHON = "https://github.com/python/cpython"
_FOR_THE_REST = "No jump leads into code that is not there. `bindnav fetch --from` takes a fuller tree."
_AT_REVISION = pattern(r"(?P<address> (?: \w++ :// )?+ [^/]*+ / .+ ) @ (?P<revision> [^@]++ )")  # host/kiln@v2


class _Wanted(NamedTuple):
    name: str  # normalised
    version: str  # without the label of a build
    distribution: Distribution | None  # none for Python itself
    lookup: Lookup  # what the installers' configuration is asked

    def route(self, report: Report, index_url: str = "") -> Route:
        if self.distribution is None:
            return FromRepository(_CPYTHON)
        return route_of(self.distribution, self.lookup, report, index_url)


class _Tree(NamedTuple):
    """A source that has been got, and is not yet kept."""

    top: Path  # in the scratch folder
    address: str  # where it came from, which may hold secrets
    is_of_one_build: bool = False  # it was released as `1.0+patched`, say


def fetch(installed: Installed, root: str, name: str, report: Report, index_url: str = "", given: str = "") -> Fetched:
    """`root` is the project's. A source that is `given` replaces the last."""
    wanted = _wanted(installed, root, name)
    distribution, title = wanted.distribution, f"{wanted.name} {wanted.version}"
    if distribution and os.path.isdir(distribution.checkout):
        return Fetched(f"{distribution.name} is an editable install, and its source is {distribution.checkout}")
    earlier = sources.serving(distribution) if distribution else sources.of_version(PYTHON, wanted.version)
    if earlier and not given:
        return Fetched(f"{title} was fetched before, and is in {earlier[0].path}")
    try:
        with sources.scratch() as scratch:
            getter = _Getter(wanted, scratch, report)
            tree = getter.as_given(given) if given else getter.along(wanted.route(report, index_url))
            kept = sources.keep(tree.top, wanted.name, wanted.version, _origin(tree, wanted, bool(given)), earlier)
    except OSError as error:
        raise FetchFailed(f"A file cannot be read or written: {error}.") from None
    lacks = lacks_of(Path(kept.path), distribution is not None and distribution.is_compiled)
    return Fetched(f"{title} is in {kept.path}", " ".join([*lacks, _FOR_THE_REST]) if lacks else "")


def hosts_for(installed: Installed, root: str, name: str) -> list[str]:
    """Those that `fetch` may ask, in order. None of them is asked."""
    return hosts_on(_wanted(installed, root, name).route(Report()))


def _wanted(installed: Installed, root: str, name: str) -> _Wanted:
    environment = installed.environment
    if canonical_name(name) == PYTHON:
        name, version, distribution = PYTHON, environment.python, None
        if not version:
            raise FetchFailed(f"Nothing in {environment.prefix} gives Python's version. Use a virtual environment.")
    else:
        distribution = _installed_as(installed, name)
        name, version = distribution.name, distribution.version
        if not (os.path.isdir(distribution.checkout) or sources.can_keep(name, version)):
            raise FetchFailed(f"Its metadata in {distribution.site} gives no valid version. Install it again.")
    prefix = Path(environment.prefix)
    lookup = Lookup(name, project_folder(Path(root), prefix), prefix, environment.python)
    return _Wanted(name, sources.release_of(version), distribution, lookup)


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


def _origin(tree: _Tree, wanted: _Wanted, is_given: bool) -> Origin:
    address, distribution = without_secrets(tree.address), wanted.distribution
    if is_given or distribution is None:
        return Origin(address, serves_any=True)
    build = distribution.version if tree.is_of_one_build else ""
    return Origin(address, direct_id=distribution.direct_id, build=build, samples=distribution.samples)


class _Getter:
    def __init__(self, wanted: _Wanted, scratch: Path, report: Report) -> None:
        self._wanted, self._scratch, self._report = wanted, scratch, report

    def along(self, route: Route) -> _Tree:
        match route:
            case FromIndexes():
                return self._released(route)
            case FromRepository(address, commit):
                return self._at(address, commit) if commit else self._checked_out(address)
            case FromArchive(link):
                return self._compared(self._unpacked(link))
            case FromFolder(path):
                self._report.say(f"from {path}")
                return self._compared(self._copied(path))

    def as_given(self, given: str) -> _Tree:
        given = given.removeprefix("git+")  # as pip writes it
        path = os.path.abspath(os.path.expanduser(given))
        if os.path.isdir(path):
            return self._from_folder(path)
        if os.path.isfile(path) and path.endswith(archives.SUFFIXES):
            return self._unpacked(Link.from_path(path))
        if is_valid(given) and file_name_in(given).endswith(archives.SUFFIXES):
            return self._unpacked(Link(given))
        if given.startswith(("http:", "https:")) and not is_valid(given):
            raise FetchFailed("The address is not valid. Any `/`, `?` or `#` in a password must be escaped.")
        if found := _AT_REVISION.fullmatch(given if ":" in given else path):
            return self._at(found["address"], found["revision"])
        if ":" not in given:
            raise FetchFailed(f"There is no source at {given}. {OTHERWISE}")
        return self._checked_out(given)

    def _released(self, route: FromIndexes) -> _Tree:
        try:
            release = find_release(route.indexes, self._wanted.name, route.version)
        except NoRelease as lack:
            repository = repository_route(route.repository, str(lack))
            self._report.say(f"the index has no source release of {self._wanted.version}")
            return self.along(repository)
        tree = self._compared(self._unpacked(release.link, release.listed_by))
        return tree._replace(is_of_one_build=release.version.local is not None)

    def _compared(self, tree: _Tree) -> _Tree:
        distribution = self._wanted.distribution
        if distribution and (difference := plain_difference(distribution, tree.top)):
            advice = OTHERWISE if distribution.direct_url else f"`--index-url` names another index, and {OTHERWISE}"
            raise FetchFailed(f"{tree.address} is not the source of what is installed: {difference}. {advice}")
        return tree

    def _from_folder(self, folder: str) -> _Tree:
        """A checkout that has no tag for the installed version, as a fork may, is taken as it stands."""
        if os.path.isfile(os.path.join(folder, "HEAD")):  # a repository with no work tree
            return self._checked_out(folder)
        if is_repository(folder):
            try:
                return self._checked_out(folder)
            except NoSuchRevision:
                self._report.say(f"it has no tag for {self._wanted.version}, so its files are taken as they are")
        return self._copied(folder)

    def _unpacked(self, link: Link, index: Index | None = None) -> _Tree:
        index = index or index_at(link.url, self._wanted.lookup, self._report)
        file = download(link, index, self._scratch, self._report)
        return _Tree(archives.unpack(file, self._scratch / "unpacked", self._report), link.url_without_fragment)

    def _at(self, address: str, revision: str) -> _Tree:
        self._report.say(f"from {without_secrets(address)}")
        return _Tree(Repository(address, self._scratch, self._report).at(revision), f"{address}@{revision}")

    def _checked_out(self, address: str) -> _Tree:
        name, version, distribution, _ = self._wanted
        commit = distribution.commit if distribution else ""
        return _Tree(Repository(address, self._scratch, self._report).release(name, version, commit), address)

    def _copied(self, folder: str) -> _Tree:
        """Only what would be read, since a built tree may hold gigabytes more."""
        files = [path for path in Lister().update([folder], Settings(), Changes()).files if is_within(path, folder)]
        if not files:
            raise FetchFailed(f"{folder} holds no source files. {OTHERWISE}")
        top = self._scratch / "copy"
        for count, path in enumerate(files, 1):
            copy = top / os.path.relpath(path, folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
            self._report.progress("copying", count, len(files))
        return _Tree(top, folder)
