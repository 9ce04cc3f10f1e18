"""Where an installed package's source is to be had. Working that out touches no network."""

import os
from pathlib import Path
from typing import NamedTuple

from packaging.version import InvalidVersion, Version
from unearth import Link

from ..environment.distributions import DirectUrl, Distribution
from .addresses import file_name_in, host_of, is_local, is_valid, without_login
from .archives import SUFFIXES
from .installers.choice import index_at, indexes_for
from .installers.files import as_address
from .installers.records import Index, Lookup
from .reports import OTHERWISE, FetchFailed, Report


class FromIndexes(NamedTuple):
    indexes: list[Index]  # in the order in which they are asked
    version: Version  # with the label of its build
    repository: str  # as the metadata has it, for when there is no source release; it may be empty


class FromRepository(NamedTuple):
    address: str
    commit: str = ""  # the only one that will do; without it, the one that the build noted or else the version's tag


class FromArchive(NamedTuple):
    link: Link  # with the hashes that the installer noted


class FromFolder(NamedTuple):
    path: str


Route = FromIndexes | FromRepository | FromArchive | FromFolder


def route_of(distribution: Distribution, lookup: Lookup, report: Report, index_url: str = "") -> Route:
    """`index_url` takes the place of the configured indexes."""
    if distribution.checkout:
        raise FetchFailed(f"It was installed from {distribution.checkout}, which is no longer there. {OTHERWISE}")
    if distribution.direct_url:
        return _direct_route(distribution, distribution.direct_url)
    if index_url:
        indexes = [index_at(as_address(index_url, Path.cwd(), "`--index-url`"), lookup, report)]
    else:
        indexes = indexes_for(lookup, distribution.installer, report)
    try:
        return FromIndexes(indexes, Version(distribution.version), distribution.repository)
    except InvalidVersion:
        raise FetchFailed(f"No index can have its version, {distribution.version}. {OTHERWISE}") from None


def hosts_on(route: Route) -> list[str]:
    """Those that may be asked, in order."""
    match route:
        case FromIndexes(indexes, _, repository):
            addresses = [*(index.address for index in indexes), *filter(_is_https, [repository])]
        case FromRepository(address):
            addresses = [address]
        case FromArchive(link):
            addresses = [link.url]
        case FromFolder():
            addresses = []
    return list(dict.fromkeys(filter(None, map(host_of, addresses))))


def repository_route(address: str, lack: str) -> FromRepository:
    """For an address from a package's metadata. `lack` is a clause that says why it is needed."""
    if not address:
        raise FetchFailed(f"{lack}, and its metadata names no repository. {OTHERWISE}")
    if not _is_https(address):
        raise FetchFailed(f"{lack}, and the address in its metadata, {address}, is not https. {OTHERWISE}")
    return FromRepository(address)


def _direct_route(distribution: Distribution, direct: DirectUrl) -> Route:
    """What came from no index is asked of none, where its name may be a stranger's."""
    address = without_login(direct.url)  # an installer leaves only the names of variables there
    if direct.vcs_info.commit_id:
        return repository_route(address, "It was installed from a repository")._replace(
            commit=direct.vcs_info.commit_id
        )
    if not is_valid(address):
        raise FetchFailed(f"It came from no index, and its direct_url.json does not say from where. {OTHERWISE}")
    if file_name_in(address).endswith(".whl"):
        return repository_route(distribution.repository, f"It was installed from the wheel {address}")
    link = Link(address, hashes=direct.archive_info.all_hashes)
    if is_local(address) and os.path.isdir(link.file_path):
        return FromFolder(str(link.file_path))
    if is_local(address) and not os.path.exists(link.file_path):
        raise FetchFailed(f"It was installed from {link.file_path}, which is no longer there. {OTHERWISE}")
    if not file_name_in(address).endswith(SUFFIXES):
        raise FetchFailed(f"It was installed from {address}, which names no archive of source. {OTHERWISE}")
    return FromArchive(link)


def _is_https(address: str) -> bool:
    return address.startswith("https://") and is_valid(address)
