"""Finding a source release in the first index that has the package. An index that fails ends the search."""

import json
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from packaging.version import InvalidVersion, Version
from unearth import Link
from unearth.collector import IndexPage, parse_html_page, parse_json_response

from ....patterns.expression import pattern
from ..environment.names import canonical_name
from . import connection
from .addresses import file_name_in, host_of, is_local, is_valid
from .archives import SUFFIXES
from .installers.records import Index
from .reports import FetchFailed

_JSON = "application/vnd.pypi.simple.v1+json"
_ACCEPTED = {"Accept": f"{_JSON}, application/vnd.pypi.simple.v1+html; q=0.2, text/html; q=0.1"}
_ABSENT = (404, 410)
_ACTIVE_TAG = pattern(r"(?i) < (?: script | form | i?frame | meta [^>]*? refresh )")  # which a login page has
_TAG = pattern(r"< [^>]*+ >")


class Release(NamedTuple):
    """A file in an index."""

    listed_by: Index  # whose settings its download uses
    link: Link  # its address and its hashes
    version: Version  # as its name has it
    is_source: bool  # or else it is a wheel


class _Page(NamedTuple):
    address: str  # after any redirects
    text: str
    is_json: bool = False  # or else it is HTML

    def links(self) -> list[Link]:
        parse = parse_json_response if self.is_json else parse_html_page
        page = IndexPage(Link(self.address), self.text.encode(), "utf-8", content_type="")
        return [link for link in parse(page) if is_valid(link.url)]


class NoRelease(Exception):
    """The message is a clause that says which indexes were asked."""


def find_release(indexes: list[Index], name: str, installed: Version) -> Release:
    """The source of just this version, even a yanked one. That of `1.0` serves `1.0+cpu`, unless that has its own.

    An index that has only wheels of the version ends the search, since a later one's may be a stranger's package. A
    folder on this machine does not, which as a rule is a cache of wheels from elsewhere.
    """
    asked: list[str] = []
    for index in indexes:
        asked.append(host_of(index.address) or str(Link(index.address).file_path))
        files = _files_in(index, name)
        of_version = [each for each in files if each.version in (installed, Version(installed.public))]
        if sources := [each for each in of_version if each.is_source]:
            return max(sources, key=lambda each: each.version)
        if (files and index.claims_names) or (of_version and not is_local(index.address)):
            raise NoRelease(f"There is no source release of {installed.public} at {asked[-1]}, which has the package")
    where = f"at {', '.join(asked)}" if asked else "without an index"
    raise NoRelease(f"There is no source release of {installed.public} {where}")


def _files_in(index: Index, name: str) -> list[Release]:
    try:
        links = _on_disk(index, name) if is_local(index.address) else _on_host(index, name)
    except (ValueError, TypeError, AttributeError):  # what the parsers raise
        raise _unreachable(index, "its answer is malformed") from None
    return [release for link in links if (release := _as_release(index, link, name))]


def _on_disk(index: Index, name: str) -> list[Link]:
    """A folder of links that is not there is skipped, as pip skips it. An index that is not there has failed."""
    path = Link(index.address).file_path
    if not index.is_flat:
        if not os.path.isdir(path):
            raise _unreachable(index, "there is no such folder")
        page = path / name / "index.html"
        path = page if os.path.isfile(page) else page.parent
    return [link for file in (sorted(path.iterdir()) if path.is_dir() else [path]) for link in _in_file(file)]


def _in_file(path: Path) -> list[Link]:
    """A page's links, or else the file itself."""
    if path.suffix in (".html", ".htm") and path.is_file():
        return _Page(path.as_uri(), path.read_text("utf-8", errors="replace")).links()
    return [Link.from_path(path)] if path.is_file() else []


def _on_host(index: Index, name: str) -> list[Link]:
    page = _page_of(index, name)
    if page is None:
        return []
    links = page.links()
    if not _is_a_listing(page, links, name):
        raise _unreachable(index, "its answer is no list of files, and may be a login page")
    return [link for link in links if not is_local(link.url)]


def _page_of(index: Index, name: str) -> _Page | None:
    parts = urlsplit(index.address)
    address = index.address if index.is_flat else parts._replace(path=f"{parts.path.rstrip('/')}/{name}/").geturl()
    try:
        with connection.get(address, index, _ACCEPTED, must_be_secure=True) as response:
            status = response.status_code
            if status in (*_ABSENT, *index.absent_statuses):
                return None
            if status in connection.REFUSALS:
                raise FetchFailed(f"The index {index.address} refuses (status {status}). {connection.LOGIN_ADVICE}")
            if status != 200:
                raise _unreachable(index, f"status {status}")
            is_json = response.headers.get("Content-Type", "").startswith(_JSON)
            return _Page(str(response.url), response.read().decode(errors="replace"), is_json)
    except connection.RequestFailed as error:
        raise _unreachable(index, error) from None


def _is_a_listing(page: _Page, links: list[Link], name: str) -> bool:
    """Whether it lists releases, or plainly lists nothing: as HTML, it then has at most a heading with the name."""
    if links:
        return any(file_name_in(link.url).endswith((".whl", *SUFFIXES)) for link in links)
    if page.is_json:
        return "files" in json.loads(page.text)
    text = _TAG.sub("", page.text).strip()
    return not _ACTIVE_TAG.search(page.text) and (not text or name in canonical_name(text))


def _as_release(index: Index, link: Link, name: str) -> Release | None:
    """`kiln_core-1.0-py3-none-any.whl` or `kiln-core-1.0.tar.gz`."""
    file = file_name_in(link.url)
    if suffix := next(filter(file.endswith, SUFFIXES), ""):
        package, _, version = file.removesuffix(suffix).rpartition("-")
    elif file.endswith(".whl") and "-" in file:
        package, version, *_ = file.split("-")
    else:
        return None
    try:
        return Release(index, link, Version(version), bool(suffix)) if canonical_name(package) == name else None
    except InvalidVersion:
        return None


def _unreachable(index: Index, cause: object) -> FetchFailed:
    advice = "Check the network, or name another index with `--index-url`."
    return FetchFailed(f"The index {index.address} cannot be reached ({cause}). {advice}")
