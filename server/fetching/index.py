"""A source release from a package index, found and downloaded by unearth, which checks its hash."""

import logging
import os
from pathlib import Path

import httpx2
from unearth import Link, PackageFinder
from unearth.collector import is_secure_origin
from unearth.errors import HashMismatchError, UnpackError

from .archives import check_size
from .reports import FetchFailed, Report, without_password

_MAIN_INDEX = ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL")
_FURTHER_INDEXES = ("PIP_EXTRA_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL")
_HAS_NO_SUCH_PACKAGE = (403, 404, 410)  # indexes on object stores answer with the first
_NETWORK_ERRORS = (httpx2.HTTPError, httpx2.InvalidURL)

logging.getLogger("unearth").setLevel(logging.ERROR)  # what it would warn of is reported here


class Index:
    """`address` takes the place of all the indexes that pip's and uv's variables name."""

    def __init__(self, address: str, name: str) -> None:
        main = address or next(filter(None, map(os.environ.get, _MAIN_INDEX)), "")
        self._name = name
        self._finder = PackageFinder(index_urls=[main] if main else [], no_binary=[name], ignore_compatibility=True)
        if not address:
            for further in " ".join(os.environ.get(variable, "") for variable in _FURTHER_INDEXES).split():
                self._finder.add_index_url(_without_name(further))

    def release(self, version: str) -> Link | None:
        """The source release of just this version, even a yanked one."""
        try:
            failures = [failure for each in self._finder.sources if (failure := self._failure_of(each["url"]))]
            found = list(self._finder.find_matches(f"{self._name}=={version}", True, True))
        except (*_NETWORK_ERRORS, ValueError) as error:
            raise _unreachable(", ".join(each["url"] for each in self._finder.sources), error) from None
        if failures and not found:
            raise failures[0]
        return found[0].link if found else None

    def download(self, link: Link, folder: Path, report: Report) -> Path:
        def show(link: Link, completed: int, total: int | None) -> None:
            check_size(link.filename, max(completed, total or 0))
            report.progress("downloading", completed, total)

        if os.path.basename(link.filename) != link.filename:
            raise FetchFailed(f"{link.filename} is refused, because it would land outside its folder.")
        report.say(f"from {without_password(link.url_without_fragment)}")
        if not link.hash_option:
            report.say("no hash is given for it, so none is checked")
        try:
            return self._finder.download(link, folder, download_reporter=show)
        except HashMismatchError:
            raise FetchFailed(
                f"{link.filename} does not have the hash that is given for it. Try again later."
            ) from None
        except (UnpackError, *_NETWORK_ERRORS) as error:
            cause = str(error).partition("\n")[0].replace(link.normalized, link.filename)
            raise FetchFailed(f"{link.filename} could not be downloaded ({cause}). Check the network.") from None

    def _failure_of(self, index: str) -> FetchFailed | None:
        """unearth takes an index that fails for one that lacks the package."""
        page = Link(f"{index.rstrip('/')}/{self._name}/")
        if page.is_file:
            return None
        if not is_secure_origin(self._finder.session, page):
            return FetchFailed(f"The index {without_password(index)} is not used. Give `--index-url` one with https.")
        status = self._finder.session.get(page.normalized).status_code
        return _unreachable(index, f"status {status}") if status >= 400 and status not in _HAS_NO_SUCH_PACKAGE else None


def _unreachable(indexes: str, cause: object) -> FetchFailed:
    shown = ", ".join(map(without_password, indexes.split(", ")))
    return FetchFailed(f"The index {shown} cannot be reached ({cause}). Check the network, or give `--index-url`.")


def _without_name(index: str) -> str:
    """uv's may be written as `name=address`."""
    name, _, address = index.partition("=")
    return index if ":" in name else address or index
